"""Reads the n-best lists of the BLLIP and Berkeley parsers. See docs/papers.md."""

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
        builder = None
        for builder in _list_builders(source, encoding):
            if len(builder.trees) > 1 and not builder.scores[0] and not warned:
                warned = True
                warn(
                    f"{builder.path}:{builder.line}: this list has no scores, so its order stands "
                    "in for them. The Berkeley parser writes them with -tree_likelihood."
                )
            yield NBest(
                builder.path,
                builder.line,
                builder.trees,
                builder.texts,
                builder.log_probs(log_base),
            )
        if builder is None:
            warn(f"{name_of(source)}: there are no lists in this file.")


def with_gold(
    lists: Iterator[NBest], gold: Source | Sequence[Source], encoding: str | None = None
) -> Iterator[tuple[NBest, Node | None]]:
    """Pairs each list with its gold tree, which must have the same words."""
    files = all_files(gold)
    trees = (
        (name_of(file), line, tree) for file in files for line, tree in read_trees(file, encoding)
    )
    remedy = "Give one gold tree for each list, in the same order and with the same words"
    number = 0
    for number, (nbest, gold_entry) in enumerate(zip_longest(lists, trees), 1):
        if gold_entry is None:
            cause = f"sentence {number} has no gold tree, as there are only {number - 1:,}"
            raise InputError(nbest.path, nbest.line, cause, remedy)
        path, line, tree = gold_entry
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


def first_difference(words: Sequence[str], expected: Sequence[str]) -> str:
    pairs = enumerate(zip_longest(words, expected), 1)
    number, pair = next((number, pair) for number, pair in pairs if pair[0] != pair[1])
    word, expected_word = ("the end" if word is None else repr(word[:40]) for word in pair)
    return f"word {number} is {word}, not {expected_word}"


@dataclass
class _ListBuilder:
    """A list as it is being read."""

    path: str
    line: int
    declared_size: int | None = None  # the number of trees that its header gives
    n_entries: int = 0
    pending_scores: list[float] = field(default_factory=list)  # scores whose tree is still to come
    has_score_lines: bool = False
    trees: list[Node] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    scores: list[list[float]] = field(default_factory=list)

    def add(self, line: int, text: str, parser: TreeParser) -> None:
        """Takes a line of scores, a tree, or both."""
        before, bracket, rest = text.partition("(")
        if before:
            self._check_no_pending_scores(line)
            self.pending_scores = [self._score(line, cell) for cell in before.split(None, 3)]
            self.has_score_lines = not bracket
        if not bracket:
            return
        trees = list(parser.feed(line, bracket + rest))
        parser.finish()
        if len(trees) > 1:
            raise InputError(self.path, line, "this line holds more than one tree", _REMEDY)
        scores = self.pending_scores
        self.pending_scores = []
        self.n_entries += 1
        tree = trees[0]
        if tree is None:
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

    def finished(self, line: int) -> _ListBuilder:
        self._check_no_pending_scores(line)
        # The Berkeley parser, whose scores share the tree's line, may drop trees that it counted.
        may_drop = self.n_entries and not self.has_score_lines
        if self.declared_size not in (None, self.n_entries) and not may_drop:
            trees = counted(self.n_entries, "tree")
            cause = f"this list has {trees} of the {self.declared_size} promised"
            raise InputError(self.path, self.line, cause, "Check that the file is whole")
        return self

    def log_probs(self, log_base: str) -> list[float]:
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

    def _check_no_pending_scores(self, line: int) -> None:
        if self.pending_scores:
            cause = "a tree should follow the last score"
            raise InputError(self.path, line, cause, "Check that the file is whole")


def _list_builders(source: Source, encoding: str | None) -> Iterator[_ListBuilder]:
    """A blank line ends a list, so another one is an empty list, unless lists have headers."""
    path = name_of(source)
    parser = TreeParser(path)
    line = 0
    builder = None
    has_headers = False
    blanks = range(0)  # blank lines, kept until the next line shows whether they are empty lists
    for line, text in numbered_lines(source, encoding):
        text = text.strip()
        if not text:
            if builder:
                yield builder.finished(line)
            else:
                blanks = range(blanks.start if blanks else line, line + 1)
            builder = None
            continue
        may_be_header = not builder or builder.n_entries == builder.declared_size
        header = _HEADER.fullmatch(text) if may_be_header else None
        if builder and header:
            yield builder.finished(line)
        if header or not builder:
            parser.forget()
            has_headers |= bool(header)
            if not has_headers:
                yield from (_ListBuilder(path, blank) for blank in blanks)
            builder = _ListBuilder(path, line, declared_size=int(header[1]) if header else None)
            blanks = range(0)
        if not header:
            builder.add(line, text, parser)
    if builder:
        yield builder.finished(line)
    if not has_headers:
        yield from (_ListBuilder(path, blank) for blank in blanks)
