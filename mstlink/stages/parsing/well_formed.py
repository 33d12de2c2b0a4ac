"""Chooses a tree and its labels together, where the best tree has no good labelling."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Hashes, Ints, run_lengths, select_runs
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.constraints import Given, Labelling
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.long_sentences import MAX_WORDS
from mstlink.stages.parsing.parser import Parser, TreeSearch

_TREES_TRIED = 8


class _Rival(NamedTuple):
    sentence: int
    heads: Ints
    deficit: float  # how far its score is below the best tree's


def labelled_trees(
    parser: Parser,
    labeller: Labeller,
    words: Attributes,
    given: Given,
    fixed_heads: Ints | None = None,
) -> tuple[Ints, Labelling]:
    """Each word's head, and the labelling of those trees.

    If keeping the constraints costs a sentence's labels too much, some head is probably wrong. The
    sentence then gets that one of its best trees whose score, less that cost, is highest.
    """
    search = parser.search(words, fixed_heads)
    heads = search.best_heads()
    labelling = labeller.labelling(words, heads, given)
    rivals = []
    if labeller.constraints:
        is_costly = labelling.costs > labeller.constraints.max_cost
        is_whole = run_lengths(words.bounds) <= MAX_WORDS
        for sentence in np.flatnonzero(is_costly & is_whole).tolist():
            rivals += _rivals(search, sentence, heads, labelling)
    if not rivals:
        return heads, labelling
    copies, bounds = select_runs(words.bounds, np.array([rival.sentence for rival in rivals]))
    rival_heads = np.concatenate([rival.heads for rival in rivals])
    others = labeller.labelling(_Copies(words, copies, bounds), rival_heads, given.select(copies))
    for index, rival in enumerate(rivals):
        cost = rival.deficit + others.costs[index]
        if cost < labelling.costs[rival.sentence]:
            labelling.costs[rival.sentence] = cost
            copy = slice(bounds[index], bounds[index + 1])
            heads[copies[copy]] = rival.heads
            labelling.labels[copies[copy]] = others.labels[copy]
            labelling.tags[copies[copy]] = others.tags[copy]
    return heads, labelling


def _rivals(search: TreeSearch, sentence: int, heads: Ints, labelling: Labelling) -> list[_Rival]:
    """The next best trees that could win, and that move a word which breaks a constraint."""
    words = slice(*search.bounds[sentence : sentence + 2])
    scores, trees = search.best_trees(sentence, _TREES_TRIED)
    deficits = scores[:1] - scores
    moves_one = ((trees != heads[words]) & labelling.broken[words]).any(axis=1)
    ranks = np.flatnonzero(moves_one & (deficits < labelling.costs[sentence]))
    return [_Rival(sentence, trees[rank], deficits[rank]) for rank in ranks]


def passed_over(labeller: Labeller) -> int:
    """How many trees may score above the one that `labelled_trees` gives."""
    return _TREES_TRIED - 1 if labeller.constraints else 0


class _Copies(Attributes):
    """Copies of whole sentences, whose attributes are not computed again."""

    def __init__(self, words: Attributes, copies: Ints, bounds: Ints) -> None:
        super().__init__({}, bounds)
        self._words, self._copies = words, copies

    def __getitem__(self, name: str) -> Hashes:
        return self._words[name][self._copies]
