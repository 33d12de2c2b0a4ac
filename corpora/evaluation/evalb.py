"""Scores constituent trees by their brackets, as EVALB does (Sekine and Collins 1997)."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import add, eq
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from mstlink.corpora.constituency.brackets import Node, TreeParser
from mstlink.corpora.constituency.nbest import first_difference
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.evaluation.evalb_rules import COLLINS, Bracketing, FlatTree, Rules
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
    correct_tags: int = 0
    crossing: int = 0

    @classmethod
    def of(cls, gold: Bracketing, system: Bracketing, crossing: bool = False) -> BracketCounts:
        """Crossing brackets, which are slow to count, are counted only on request."""
        if not system.words or system.words != gold.words:
            return cls(gold.length, ERROR if system.words else SKIPPED, len(gold.words))
        wrong = list((system.brackets - gold.brackets).elements())
        n_crossing = 0
        if crossing:
            n_crossing = sum(
                any(a < start < b < end or start < a < end < b for a, b, _ in gold.brackets)
                for start, end, _ in wrong
            )
        return cls(
            length=gold.length,
            status=VALID,
            words=len(gold.words),
            matched=system.brackets.total() - len(wrong),
            gold=gold.brackets.total(),
            system=system.brackets.total(),
            correct_tags=sum(map(eq, gold.tags, system.tags)),
            crossing=n_crossing,
        )

    @property
    def is_exact(self) -> bool:
        return self.status == VALID and self.matched == self.gold == self.system


@dataclass(frozen=True)
class BracketScores:
    """The result of `evalb`. Percentages cover the sentences that are neither errors nor skipped.

    Attributes
    ----------
    f1, precision, recall : float
        The scores for brackets, in percent.
    exact : float
        The percentage of sentences whose brackets all match.
    tagging : float
        The percentage of words with the correct tag.
    sentences : int
        The number of sentences, including errors and skipped ones.
    errors : int
        The number of sentences whose words differ from the gold tree's.
    skipped : int
        The number of sentences with no parse.

    Examples
    --------
    >>> scores = mstlink.evalb("test.mrg", "test.mrg")
    >>> scores.f1, scores.sentences
    (100.0, 4)
    """

    f1: float
    precision: float
    recall: float
    exact: float
    tagging: float
    sentences: int
    errors: int
    skipped: int
    by_sentence: Sequence[BracketCounts] = field(repr=False, compare=False)
    cutoff: int = field(repr=False)  # the length up to which EVALB's second summary counts

    @classmethod
    def of(
        cls, by_sentence: Sequence[BracketCounts], cutoff: int = COLLINS.cutoff
    ) -> BracketScores:
        total = total_of(by_sentence)
        statuses = [counts.status for counts in by_sentence]
        return cls(
            f1=percent(2 * total.matched, total.gold + total.system),
            precision=percent(total.matched, total.system),
            recall=percent(total.matched, total.gold),
            exact=percent(sum(counts.is_exact for counts in by_sentence), statuses.count(VALID)),
            tagging=percent(total.correct_tags, total.words),
            sentences=len(by_sentence),
            errors=statuses.count(ERROR),
            skipped=statuses.count(SKIPPED),
            by_sentence=by_sentence,
            cutoff=cutoff,
        )

    def to_dict(self) -> dict[str, Any]:
        """The scores as ``mstlink evalb --json`` prints them.

        Returns
        -------
        dict
            The percentages and the counts of sentences, by name.

        Examples
        --------
        >>> mstlink.evalb("test.mrg", "test.mrg").to_dict()["exact"]
        100.0
        """
        return {k: v for k, v in vars(self).items() if k not in ("by_sentence", "cutoff")}

    def __str__(self) -> str:
        return "\n".join(
            f"{name.capitalize():<10}{value:7{'.2f' if isinstance(value, float) else 'd'}}"
            for name, value in self.to_dict().items()
        )


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def total_of(by_sentence: Iterable[BracketCounts]) -> BracketCounts:
    total = BracketCounts(length=0, status=VALID, words=0)
    for counts in by_sentence:
        if counts.status == VALID:
            total = BracketCounts(*map(add, total, counts))
    return total


def evalb(
    gold: Source, system: Source, *, params: Source | None = None, encoding: str | None = None
) -> BracketScores:
    """Scores constituent trees by their brackets, as EVALB does.

    A sentence with no parse, or with other words than its gold tree, is left out with a warning.

    Parameters
    ----------
    gold, system : path or binary stream
        Files or folders of trees in Penn Treebank brackets, with the sentences in the same order.
    params : path or binary stream, optional
        An EVALB parameter file. The default rules are those of ``COLLINS.prm``.
    encoding : str, optional
        The encoding of the gold trees. The system's trees are read as UTF-8.

    Returns
    -------
    BracketScores

    Examples
    --------
    >>> from io import BytesIO
    >>> gold = BytesIO(b"(S (NP (NNS Dogs)) (VP (VBP bark)))")
    >>> system = BytesIO(b"(S (NNS Dogs) (VP (VBP bark)))")
    >>> mstlink.evalb(gold, system).f1
    80.0
    """
    rules = COLLINS if params is None else Rules.read(params)
    by_sentence = []
    first_error = None
    for gold_entry, entry in _paired_entries(gold, system, encoding):
        gold_tree, tree = rules.bracketings(gold_entry.tree, entry.tree)
        by_sentence.append(BracketCounts.of(gold_tree, tree, crossing=True))
        if by_sentence[-1].status == ERROR and first_error is None:
            difference = first_difference(tree.words, gold_tree.words)
            cause = f"in sentence {len(by_sentence)}, without the deleted words, {difference}"
            first_error = entry, cause
    scores = BracketScores.of(by_sentence, rules.cutoff)
    if first_error:
        entry, cause = first_error
        if scores.errors + scores.skipped == scores.sentences:
            raise InputError(entry.path, entry.line, cause, "Give trees of the same sentences")
        left_out = counted(scores.errors, "such sentence")
        warn(f"{entry.path}:{entry.line}: {cause}. Left out of the scores: {left_out}.")
    if scores.skipped:
        warn(f"Left out of the scores: {counted(scores.skipped, 'sentence')} with no parse.")
    return scores


class _Entry(NamedTuple):
    path: str
    line: int
    tree: FlatTree
    is_blank: bool


def _entries(inputs: Source, encoding: str | None) -> Iterator[_Entry]:
    """Sentences and blank lines. As for EVALB, the trees on one line are one sentence."""
    for source in all_files(inputs):
        parser = TreeParser(name_of(source), verbatim=True)
        for line, text in numbered_lines(source, encoding):
            if not text.strip() and not parser.open:
                yield _Entry(parser.path, line, FlatTree.of(None), is_blank=True)
            elif parsed := list(parser.feed(line, text)):
                trees = tuple(filter(None, parsed))
                words = tuple(word for tree in trees for word in tree.words)
                whole = Node("TOP", words, trees) if len(trees) > 1 else next(iter(trees), None)
                yield _Entry(parser.path, parser.start, FlatTree.of(whole), is_blank=False)
                parser.forget()
        parser.finish()


def _paired_entries(
    gold: Source, system: Source, encoding: str | None
) -> Iterator[tuple[_Entry, _Entry]]:
    """Blank lines are failed parses where that gives an entry for each gold tree.

    That is known only at the ends of both files, so until then the trees wait on disk.
    """
    with TemporaryFile() as gold_spool, TemporaryFile() as system_spool:
        n_gold = 0
        for entry in _entries(gold, encoding):
            if not entry.is_blank:
                pickle.dump(entry, gold_spool)
                n_gold += 1
        if not n_gold:
            raise InputError(name_of(gold), None, "no trees were found", "Give Penn Treebank files")
        n_entries = n_trees = last_tree = 0
        for n_entries, entry in enumerate(_entries(system, None), 1):
            pickle.dump(entry, system_spool)
            if not entry.is_blank:
                n_trees += 1
                last_tree = n_entries
        if n_trees == n_gold:
            entries = (entry for entry in _unspooled(system_spool, n_entries) if not entry.is_blank)
            yield from zip(_unspooled(gold_spool, n_gold), entries, strict=True)
        elif last_tree <= n_gold <= n_entries:
            yield from zip(
                _unspooled(gold_spool, n_gold), _unspooled(system_spool, n_gold), strict=True
            )
        else:
            cause = f"this has {counted(n_trees, 'tree')}, against {n_gold:,} in the gold file"
            remedy = "Give a line for each sentence, blank if it has no parse"
            raise InputError(name_of(system), None, cause, remedy)


def _unspooled(spool: IO[bytes], n_entries: int) -> Iterator[_Entry]:
    spool.seek(0)
    for _ in range(n_entries):
        yield pickle.load(spool)
