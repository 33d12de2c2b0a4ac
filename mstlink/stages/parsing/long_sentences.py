"""Exact search is cubic or worse, so a very long sentence is parsed in pieces."""

from __future__ import annotations

import numpy as np

from mstlink.corpora.arrays import Ints, owners, run_starts
from mstlink.corpora.batch import Batch
from mstlink.stages.common.attributes import Attributes

MAX_WORDS = 250
_LEAST = 32  # words in a piece, which has twice as many at most unless it is the last


class Segments:
    """`bounds` are the sentences', with more in long ones: after punctuation, if there is some."""

    def __init__(self, words: Attributes) -> None:
        cuts, self._sentences = [], words.bounds
        self._long = np.flatnonzero(np.diff(words.bounds) > MAX_WORDS)
        for sentence in self._long:
            start, end = words.bounds[sentence : sentence + 2].tolist()
            while end - start > MAX_WORDS:
                start += _LEAST
                marks = np.flatnonzero(words["mark"][start : start + _LEAST])
                start += int(marks[-1]) + 1 if len(marks) else _LEAST
                cuts.append(start)
        self.bounds: Ints = np.sort(np.append(words.bounds, np.array(cuts, np.int32)))

    @property
    def _offsets(self) -> Ints:
        return run_starts(self.bounds) - run_starts(self._sentences)

    def inside(self, heads: Ints | None) -> Ints | None:
        """Heads as each piece counts them, with -1 for those outside it."""
        if heads is None or not len(self._long):
            return heads
        own, sizes = heads - self._offsets, np.diff(self.bounds)[owners(self.bounds)]
        return np.where((own > 0) & (own <= sizes), own, (heads == 0) - 1).astype(np.int32)

    def joined(self, heads: Ints, fixed_heads: Ints | None = None) -> Ints:
        """One tree for each sentence, from its pieces' trees. It has the `fixed_heads` heads."""
        if not len(self._long):
            return heads
        joined = np.where(heads > 0, heads + self._offsets, 0).astype(np.int32)
        for sentence in self._long:
            words = slice(*self._sentences[sentence : sentence + 2])
            fixed = (
                [-1] * len(joined[words]) if fixed_heads is None else fixed_heads[words].tolist()
            )
            joined[words] = _one_tree(joined[words].tolist(), fixed)
        return joined


def _one_tree(wanted: list[int], fixed: list[int]) -> list[int]:
    """A free word gets the head that it wants or, if that is no part of a tree, the root word."""
    heads, tops = [0, *fixed], list(range(len(fixed) + 1))

    def top(word: int) -> int:
        while tops[word] != word:
            tops[word] = tops[tops[word]]
            word = tops[word]
        return word

    for word, head in enumerate(fixed, 1):
        tops[word] = head if head > 0 else word
    root = fixed.index(0) + 1 if 0 in fixed else top(wanted.index(0) + 1)
    heads[root] = 0
    for word, head in enumerate(wanted, 1):
        if heads[word] < 0:
            tops[word] = heads[word] = head if head and top(head) != word else root
    return heads[1:]


def length_warnings(batch: Batch) -> dict[str, str]:
    long = np.flatnonzero(np.diff(batch.bounds) > MAX_WORDS)
    if not len(long):
        return {}
    return {
        "length": f"{batch.place(batch.bounds[long[0]])}: this sentence has over {MAX_WORDS} "
        "words. Such sentences are parsed in pieces, which are then joined into one tree."
    }
