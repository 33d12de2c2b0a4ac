"""Gives each word its head: prune, score, decode. It also weighs a tree, and lists its rivals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from mstlink.corpora.arrays import Array, Floats, Ints
from mstlink.corpora.records import stored_as
from mstlink.kernels.parsing.alternatives import TreeAlternatives
from mstlink.kernels.parsing.inference import TreeInference
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.factored_model import FactoredModel
from mstlink.stages.parsing.long_sentences import MAX_WORDS, Segments
from mstlink.stages.parsing.pruner import Candidates, Pruner
from mstlink.storage.weights import Weights

Ranking: TypeAlias = list[tuple[float, list[int]]]  # scores and heads, best first
_SHORT = 15  # words in a sentence whose every arc can be tried
_ROUNDING = 1e-3


@stored_as("Parser", model="factors", pruner="pruner", projective="projective")
@dataclass(frozen=True, eq=False)
class Parser:
    """Wherever `fixed_heads` is taken, it has the heads that must be kept and -1 for the others."""

    model: FactoredModel
    pruner: Pruner | None
    projective: bool

    def predict_heads(self, words: Attributes, fixed_heads: Ints | None = None) -> Ints:
        """Each word's head. Every sentence gets a tree with one root."""
        segments = Segments(words)
        inside = segments.inside(fixed_heads)
        candidates = self._prune(words, segments.bounds, inside)
        return segments.joined(
            self.inference(words, segments.bounds, candidates).parse(inside), fixed_heads
        )

    def probabilities(
        self,
        words: Attributes,
        heads: Ints,
        fixed_heads: Ints | None,
        temperatures: Sequence[float],
    ) -> tuple[Floats, Array]:
        """A row for each temperature of each head's probability, and one of each tree's."""
        segments = Segments(words)
        own, inside = heads, segments.inside(fixed_heads)
        if cut := len(segments.bounds) > len(words.bounds):
            candidates = self._prune(words, segments.bounds, inside)
            own = self.inference(words, segments.bounds, candidates).parse(inside)
        alternatives = self._alternatives(words, segments.bounds, own, inside)
        of_heads, of_trees = alternatives.marginals(np.array(temperatures, np.float64))
        if cut:  # no search chose the arcs that join the pieces
            of_heads[:, own != segments.inside(heads)] = 0
            of_heads[:, fixed_heads >= 0 if fixed_heads is not None else []] = 1
            whole = np.diff(firsts := np.searchsorted(segments.bounds, words.bounds)) == 1
            of_trees = of_trees[:, firsts[:-1]] * whole
        return of_heads, of_trees

    def k_best(
        self, words: Attributes, heads: Ints, fixed_heads: Ints | None, k: int, moved: int = 0
    ) -> list[Ranking]:
        """Up to k trees for each sentence, the first of which is the one in `heads`.

        In all the others, the word `moved`, if not 0, has another head.
        """
        segments, rankings = Segments(words), []
        inside, own = segments.inside(fixed_heads), segments.inside(heads)
        usual = self._prune(words, segments.bounds, inside)
        assert own is not None
        alternatives = self._alternatives(words, segments.bounds, own, inside)
        spans = zip(words.bounds[:-1].tolist(), words.bounds[1:].tolist(), strict=True)
        for start, end in spans:
            segment, tree = int(np.searchsorted(segments.bounds, start)), heads[start:end].tolist()
            ranking = [(0.0, tree)]
            # Where candidates make too few trees, offer the neighbours, or every head.
            for breadth in (0, 1 + (len(tree) <= _SHORT)) if len(tree) <= MAX_WORDS else ():
                score, rivals = alternatives.k_best(
                    segment, k, breadth, usual and usual.heads, moved
                )
                if len(ranking := _ranked(score, tree, rivals, moved)[:k]) == k:
                    break
            rankings.append(ranking)
        return rankings

    def inference(
        self,
        words: Attributes,
        bounds: Ints,
        candidates: Candidates | None,
        weights: Weights | None = None,
    ) -> TreeInference:
        scorer, matrix = self.model.scorer(weights), self.model.encode(words)
        pruner_weight = self.pruner.pruner_weight if self.pruner else 0
        return TreeInference(scorer, self.projective, matrix, bounds, candidates, pruner_weight)

    def _prune(
        self, words: Attributes, bounds: Ints, fixed_heads: Ints | None, wide: bool = False
    ) -> Candidates | None:
        if self.pruner is None:
            return None
        pruner = self.pruner.widened() if wide else self.pruner
        return pruner.prune(words, bounds, fixed_heads, hold=fixed_heads is not None)

    def _alternatives(
        self, words: Attributes, bounds: Ints, heads: Ints, fixed_heads: Ints | None
    ) -> TreeAlternatives:
        """It has more candidates than parsing does: most words there have no rival to doubt by."""
        wide = self._prune(words, bounds, fixed_heads, wide=True)
        return TreeAlternatives(self.inference(words, bounds, wide), heads, fixed_heads)


def _ranked(score: float, tree: list[int], rivals: Ranking, moved: int) -> Ranking:
    """The chosen tree, and then the distinct rivals that do not pass it."""
    kept = {
        tuple(heads): min(own, score)
        for own, heads in rivals
        if own <= score + _ROUNDING
        and (heads[moved - 1] != tree[moved - 1] if moved else heads != tree)
    }
    return [(score, tree), *((kept[h], list(h)) for h in sorted(kept, key=lambda h: -kept[h]))]
