"""Scores constituent trees by their brackets, as Sekine and Collins' EVALB does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from operator import eq
from typing import Any, NamedTuple

from mstlink.corpora.constituency.brackets import Node, TreeParser
from mstlink.corpora.constituency.nbest import first_difference
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.evaluation.evalb_rules import COLLINS, Bracketing, Rules
from mstlink.corpora.io.files import Source, all_files, name_of
from mstlink.corpora.io.lines import numbered_lines

VALID, ERROR, SKIPPED = range(3)


class BracketCounts(NamedTuple):
    """One sentence's counts. Only those of a valid sentence enter the totals."""

    length: int
    status: int
    words: int
    matched: int = 0
    gold: int = 0
    system: int = 0
    right_tags: int = 0
    crossing: int = 0

    @classmethod
    def of(cls, gold: Bracketing, system: Bracketing, crossing: bool = False) -> BracketCounts:
        """Crossing brackets, which are slow to count, are counted only on request."""
        if not system.words or system.words != gold.words:
            return cls(gold.length, ERROR if system.words else SKIPPED, len(gold.words))
        wrong = list((system.brackets - gold.brackets).elements())
        crossed = crossing and sum(
            any(a < start < b < end or start < a < end < b for a, b, _ in gold.brackets)
            for start, end, _ in wrong
        )
        found, right_tags = system.brackets.total(), sum(map(eq, gold.tags, system.tags))
        counts = (found - len(wrong), gold.brackets.total(), found, right_tags, int(crossed))
        return cls(gold.length, VALID, len(gold.words), *counts)

    @property
    def is_exact(self) -> bool:
        return self.status == VALID and self.matched == self.gold == self.system


@dataclass(frozen=True)
class BracketScores:
    """Scores in percent, over the sentences that are neither errors nor skipped."""

    f1: float
    precision: float
    recall: float
    exact: float
    tagging: float
    sentences: int
    errors: int  # sentences whose words differ from the gold tree's
    skipped: int  # sentences with no parse
    by_sentence: Sequence[BracketCounts] = field(repr=False, compare=False)
    cutoff: int = field(repr=False)  # the length up to which EVALB's second summary counts

    @classmethod
    def of(cls, tallies: Sequence[BracketCounts], cutoff: int = COLLINS.cutoff) -> BracketScores:
        total, statuses = total_of(tallies), [tally.status for tally in tallies]
        return cls(
            percent(2 * total.matched, total.gold + total.system),
            percent(total.matched, total.system),
            percent(total.matched, total.gold),
            percent(sum(tally.is_exact for tally in tallies), statuses.count(VALID)),
            percent(total.right_tags, total.words),
            *(len(tallies), statuses.count(ERROR), statuses.count(SKIPPED), tallies, cutoff),
        )

    def to_dict(self) -> dict[str, Any]:
        return {k: v for k, v in asdict(self).items() if k not in ("by_sentence", "cutoff")}

    def __str__(self) -> str:
        return "\n".join(
            f"{name.capitalize():<10}{value:7{'.2f' if isinstance(value, float) else 'd'}}"
            for name, value in self.to_dict().items()
        )


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def total_of(tallies: Iterable[BracketCounts]) -> BracketCounts:
    valid = (tally for tally in tallies if tally.status == VALID)
    return BracketCounts(*map(sum, zip(BracketCounts(0, VALID, 0), *valid, strict=True)))


def evalb(
    gold: Source, system: Source, *, params: Source | None = None, encoding: str | None = None
) -> BracketScores:
    """Scores a file or folder of trees. `params` is an EVALB parameter file, or else COLLINS.prm.

    `encoding` is that of the gold trees.
    """
    rules = COLLINS if params is None else Rules.read(params)
    golds = [entry for entry in _entries(gold, encoding, rules) if not entry.is_blank]
    if not golds:
        raise InputError(name_of(gold), None, "no trees were found", "Give Penn Treebank files")
    ours = _aligned(list(_entries(system, None, rules)), len(golds), name_of(system))
    tallies = [
        BracketCounts.of(g.tree, s.tree, crossing=True) for g, s in zip(golds, ours, strict=True)
    ]
    scores = BracketScores.of(tallies, rules.cutoff)
    if scores.errors:
        at = [tally.status for tally in tallies].index(ERROR)
        difference = first_difference(ours[at].tree.words, golds[at].tree.words)
        cause = f"in sentence {at + 1}, without the deleted words, {difference}"
        if scores.errors + scores.skipped == scores.sentences:
            raise InputError(*ours[at][:2], cause, "Give trees of the same sentences")
        left_out = counted(scores.errors, "such sentence")
        warn(f"{ours[at].path}:{ours[at].line}: {cause}. Left out of the scores: {left_out}.")
    if scores.skipped:
        warn(f"Left out of the scores: {counted(scores.skipped, 'sentence')} with no parse.")
    return scores


class _Entry(NamedTuple):
    path: str
    line: int
    tree: Bracketing
    is_blank: bool


def _entries(given: Source, encoding: str | None, rules: Rules) -> Iterator[_Entry]:
    """Sentences and blank lines. As for EVALB, the trees on one line are one sentence."""
    for source in all_files(given):
        parser = TreeParser(name_of(source), verbatim=True)
        for line, text in numbered_lines(source, encoding):
            if not text.strip() and not parser.open:
                yield _Entry(parser.path, line, rules.bracketing(None), True)
            elif found := list(parser.feed(line, text)):
                trees = tuple(filter(None, found))
                words = tuple(word for tree in trees for word in tree.words)
                whole = Node("TOP", words, trees) if len(trees) > 1 else next(iter(trees), None)
                yield _Entry(parser.path, parser.start, rules.bracketing(whole), False)
                parser.forget()
        parser.finish()


def _aligned(entries: list[_Entry], wanted: int, path: str) -> list[_Entry]:
    """Blank lines are failed parses where that gives an entry for each gold tree."""
    trees = [entry for entry in entries if not entry.is_blank]
    if len(trees) == wanted:
        return trees
    if len(entries) >= wanted and all(entry.is_blank for entry in entries[wanted:]):
        return entries[:wanted]
    cause = f"this has {counted(len(trees), 'tree')}, against {wanted:,} in the gold file"
    raise InputError(path, None, cause, "Give a line for each sentence, blank if it has no parse")
