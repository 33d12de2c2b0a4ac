"""Gives each word its head: prune, score, decode."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mstlink.attributes import Attributes
from mstlink.corpora.arrays import Ints, owners, run_starts
from mstlink.kernels.attaching import Attacher
from mstlink.stages.factors import Factors
from mstlink.stages.pruner import Candidates, Pruner
from mstlink.weights import Weights

# Exact search is cubic or worse, so a longer sentence is parsed in pieces of at most this length.
MAX_WORDS = 250


@dataclass(frozen=True, eq=False)
class Parser:
    factors: Factors
    pruner: Pruner | None
    projective: bool

    def attach(self, words: Attributes) -> Ints:
        """Each word's head. Every sentence gets a tree with one root."""
        pieces = pieces_of(words)
        candidates = self.pruner.prune(words, pieces) if self.pruner else None
        heads = self.attacher(words, pieces, candidates).parse()
        return heads if len(pieces) == len(words.bounds) else _joined(heads, pieces, words.bounds)

    def attacher(
        self,
        words: Attributes,
        bounds: Ints,
        candidates: Candidates | None,
        weights: Weights | None = None,
    ) -> Attacher:
        scorer, matrix = self.factors.scorer(weights), self.factors.encode(words)
        trust = self.pruner.trust if self.pruner else 0
        return Attacher(scorer, self.projective, matrix, bounds, candidates, trust)


def pieces_of(words: Attributes) -> Ints:
    """The sentence bounds, with more in long sentences: after punctuation, where there is some."""
    cuts = []
    for sentence in np.flatnonzero(np.diff(words.bounds) > MAX_WORDS):
        start, end = words.bounds[sentence : sentence + 2].tolist()
        while end - start > MAX_WORDS:
            marks = np.flatnonzero(words["mark"][start + MAX_WORDS // 4 : start + MAX_WORDS // 2])
            start += MAX_WORDS // 4 + int(marks[-1]) + 1 if len(marks) else MAX_WORDS // 2
            cuts.append(start)
    return np.sort(np.append(words.bounds, np.array(cuts, np.int32)))


def _joined(heads: Ints, pieces: Ints, bounds: Ints) -> Ints:
    """Hangs the root of each later piece on the root of its sentence's first."""
    offsets = run_starts(pieces) - run_starts(bounds)
    roots = np.flatnonzero((heads == 0) & (offsets == 0)) - bounds[:-1] + 1
    joined = np.where(heads > 0, heads + offsets, roots[owners(bounds)] * (offsets > 0))
    return joined.astype(np.int32)
