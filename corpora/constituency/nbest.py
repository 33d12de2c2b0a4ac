"""Reads the n-best lists of the BLLIP and Berkeley parsers. See docs/reranking.md."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from mstlink.corpora.constituency.brackets import Node, TreeParser, read_trees
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.io.files import Source, all_files, name_of
from mstlink.corpora.io.lines import numbered_lines
from mstlink.corpora.options import check_choice

FAILURE = "(())"
LOG_BASES = ("auto", "2", "e")
_HEADER = re.compile(r"([0-9]{1,9})(?:\s[^(]*)?")
_REMEDY = "Give n-best lists as the BLLIP or Berkeley parser writes them"


@dataclass(frozen=True, eq=False)
class NBest:
    """One sentence's trees, which share their equal subtrees. Failed parses are left out."""

    path: str
    line: int
    trees: Sequence[Node]
    texts: Sequence[str]  # each tree as it was written
    scores: Sequence[float]  # natural logs, up to a constant


def read_lists(
    inputs: Source | Sequence[Source], encoding: str | None = None, log_base: str = "auto"
) -> Iterator[NBest]:
    """Streams every list of some files and folders, the empty ones too."""
    check_choice("log_base", log_base, LOG_BASES)
    warned = False
    for source in all_files(inputs):
        draft = None
        for draft in _drafts(source, encoding):
            if len(draft.trees) > 1 and not draft.scores[0] and not warned:
                warned = True
                warn(
                    f"{draft.path}:{draft.line}: this list has no scores, so its order stands in "
                    "for them. The Berkeley parser writes them with -tree_likelihood."
                )
            yield NBest(draft.path, draft.line, draft.trees, draft.texts, draft.logs(log_base))
        if draft is None:
            warn(f"{name_of(source)}: there are no lists in this file.")


def with_gold(
    lists: Iterator[NBest], gold: Source | Sequence[Source], encoding: str | None = None
) -> Iterator[tuple[NBest, Node | None]]:
    """Pairs each list with its gold tree, which must have the same words."""
    files = all_files(gold)
    trees = ((name_of(s), *found) for s in files for found in read_trees(s, encoding))
    remedy = "Give one gold tree for each list, in the same order and with the same words"
    number = 0
    for number, (nbest, found) in enumerate(zip_longest(lists, trees), 1):
        if found is None:
            cause = f"sentence {number} has no gold tree, as there are only {number - 1:,}"
            raise InputError(nbest.path, nbest.line, cause, remedy)
        path, line, tree = found
        words = tree.words if tree else ()
        sentence = f"sentence {number} ({' '.join(words[:6])[:60]!r})"
        if nbest is None:
            cause = f"{sentence} has no list, as there are only {number - 1:,}"
            raise InputError(path, line, cause, remedy)
        if nbest.trees and nbest.trees[0].words != words:
            difference = first_difference(nbest.trees[0].words, words)
            cause = f"{sentence} does not match its gold tree at {path}:{line}: {difference}"
            raise InputError(nbest.path, nbest.line, cause, remedy)
        yield nbest, tree
    if not number:
        raise InputError(name_of(files[0]), None, "no trees were found", "Give Penn Treebank files")


def first_difference(words: Sequence[str], wanted: Sequence[str]) -> str:
    pairs = enumerate(zip_longest(words, wanted), 1)
    number, pair = next((number, pair) for number, pair in pairs if pair[0] != pair[1])
    ours, theirs = ("the end" if word is None else repr(word[:40]) for word in pair)
    return f"word {number} is {ours}, not {theirs}"


@dataclass
class _Draft:
    """A list as it is being read."""

    path: str
    line: int
    promised: int | None = None  # by its header
    entries: int = 0
    waiting: list[float] = field(default_factory=list)  # scores whose tree is still to come
    has_score_lines: bool = False
    trees: list[Node] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    scores: list[list[float]] = field(default_factory=list)

    def add(self, line: int, text: str, parser: TreeParser) -> None:
        """Takes a line of scores, a tree, or both."""
        before, bracket, rest = text.partition("(")
        if before:
            self._check_nothing_waits(line)
            self.waiting = [self._score(line, cell) for cell in before.split(None, 3)]
            self.has_score_lines = not bracket
        if not bracket:
            return
        found = list(parser.feed(line, bracket + rest))
        parser.finish()
        if len(found) > 1:
            raise InputError(self.path, line, "this line holds more than one tree", _REMEDY)
        scores, self.waiting = self.waiting, []
        self.entries += 1
        if (tree := found[0]) is None:
            return
        if self.trees and tree.words != self.trees[0].words:
            difference = first_difference(tree.words, self.trees[0].words)
            cause = f"this tree's words are not those of its list's first tree: {difference}"
            raise InputError(self.path, line, cause, "End each list with a blank line")
        if self.trees and len(scores) != len(self.scores[0]):
            cause = f"this tree has {counted(len(scores), 'score')}, unlike its list's first tree"
            raise InputError(self.path, line, cause, _REMEDY)
        self.trees.append(tree)
        self.texts.append(bracket + rest)
        self.scores.append(scores)

    def finished(self, line: int) -> _Draft:
        self._check_nothing_waits(line)
        # The Berkeley parser, whose scores share the tree's line, may drop trees that it counted.
        may_drop = self.entries and not self.has_score_lines
        if self.promised not in (None, self.entries) and not may_drop:
            cause = f"this list has {counted(self.entries, 'tree')} of the {self.promised} promised"
            raise InputError(self.path, self.line, cause, "Check that the file is whole")
        return self

    def logs(self, log_base: str) -> list[float]:
        """The first column of scores that varies, since p(w) is the same for every tree."""
        if not self.trees or not self.scores[0]:
            return [-math.log(rank) for rank in range(1, len(self.trees) + 1)]
        columns = list(zip(*self.scores, strict=True))
        scores = next((column for column in columns if len(set(column)) > 1), columns[0])
        lowest = min(filter(math.isfinite, scores), default=0.0)
        # The Berkeley parser's imitation of BLLIP has a space before its last bracket.
        is_bllip = self.has_score_lines and re.fullmatch(r"\(S1.*\S\)", self.texts[0])
        unit = math.log(2) if log_base == "2" or (log_base == "auto" and is_bllip) else 1
        return [max(score, lowest) * unit for score in scores]

    def _score(self, line: int, cell: str) -> float:
        try:
            score = float(cell.removesuffix(","))
        except ValueError:
            score = math.nan
        if not (abs(score) < 1e15 or score == -math.inf):
            cause = f"{cell[:20]!r} is neither a log probability nor a tree"
            raise InputError(self.path, line, cause, _REMEDY)
        return score

    def _check_nothing_waits(self, line: int) -> None:
        if self.waiting:
            cause = "a tree should follow the last score"
            raise InputError(self.path, line, cause, "Check that the file is whole")


def _drafts(source: Source, encoding: str | None) -> Iterator[_Draft]:
    """A blank line ends a list, so another one is an empty list, unless lists have headers."""
    path, line = name_of(source), 0
    parser, draft, has_headers = TreeParser(path), None, False
    blanks = range(0)  # held back until the next line shows whether they are lists
    for line, text in numbered_lines(source, encoding):
        text = text.strip()
        if not text:
            if draft:
                yield draft.finished(line)
            else:
                blanks = range(blanks.start if blanks else line, line + 1)
            draft = None
            continue
        is_due = not draft or draft.entries == draft.promised
        header = _HEADER.fullmatch(text) if is_due else None
        if draft and header:
            yield draft.finished(line)
        if header or not draft:
            parser.forget()
            has_headers |= bool(header)
            yield from (_Draft(path, blank) for blank in blanks if not has_headers)
            draft, blanks = _Draft(path, line, int(header[1]) if header else None), range(0)
        if not header:
            draft.add(line, text, parser)
    if draft:
        yield draft.finished(line)
    yield from (_Draft(path, blank) for blank in blanks if not has_headers)
