"""The atoms that a reranking template can read at an edge of a forest.

The features follow Charniak and Johnson (2005) and Huang (2008). features/rerank.txt lists them.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mstlink.corpora.arrays import Array, Hashes, Ints, run_starts
from mstlink.corpora.column import Column
from mstlink.corpora.constituency.conversion import coarse_tag
from mstlink.corpora.distances import length_bins
from mstlink.corpora.evaluation.matching import PTB_PUNCTUATION
from mstlink.embeddings.forms import link_form
from mstlink.kernels.common.joint_keys import joint_hashes
from mstlink.rerank.forest import Forest

_BIN_STARTS = np.array([0, 1, 2, 3, 5])  # where each bin of lengths starts
_NONE = np.uint32(1)  # "none" as a value, since 0 would stop a template from firing


def _binned(numbers: Array) -> Array:
    return np.searchsorted(_BIN_STARTS, numbers, "right")


def _descend(step: Ints, values: Array) -> tuple[Ints, Hashes]:
    """Follows `step` from each node down to a leaf. Returns it, and a hash of the path's values."""
    current = np.arange(len(step), dtype=np.int32)
    path = values.astype(np.uint32)
    while (moving := np.flatnonzero(step[current] != current)).size:
        current[moving] = step[current[moving]]
        path[moving] = joint_hashes([path[moving], values[current[moving]]])
    return current, path


class Nodes:
    """The columns of a forest that have a value for each node."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.label = Column.of(forest.labels).hashes()
        self.coarse = Column.of(map(coarse_tag, forest.labels)).hashes()
        self.is_punctuation = np.array([label in PTB_PUNCTUATION for label in forest.labels])
        self.is_phrase = np.diff(forest.bounds) > 0
        itself = np.arange(len(forest))
        first = np.where(
            self.is_phrase, forest.children.take(forest.bounds[:-1], mode="clip"), itself
        )
        last = np.where(self.is_phrase, forest.children[forest.bounds[1:] - 1], itself)
        self.first_leaf, self.left_spine = _descend(first, self.label)
        self.last_leaf, self.right_spine = _descend(last, self.label)
        self.head_leaf, self.head_tree = _descend(forest.heads, self._head_contexts())
        self.position = forest.starts[self.head_leaf]

    def _head_contexts(self) -> Hashes:
        """Each node's label, with those of the children beside its head."""
        forest = self.forest
        contexts = self.label.copy()
        edges = forest.children == forest.heads[forest.parents]
        family = (forest.parents, forest.siblings(-1), forest.siblings(1))
        contexts[forest.parents[edges]] = joint_hashes(self.label[nodes[edges]] for nodes in family)
        return contexts

    def rule(self) -> Hashes:
        """A hash of each node's grammar rule: its label, and each child's label and position."""
        forest = self.forest
        rule = self.label.copy()
        positions = np.arange(len(forest.children), dtype=np.uint32) - run_starts(forest.bounds)
        hashes = joint_hashes([self.label[forest.children], positions.astype(np.uint32)])
        np.add.at(rule, forest.parents, joint_hashes([hashes]))
        return rule

    def by_position(self) -> dict[str, Array]:
        """Each word's columns, with the first tree's tags. The last entry is past the end."""
        forest = self.forest
        leaves = np.append(0, np.flatnonzero(~self.is_phrase & (forest.membership[:, 0] > 0)))
        forms = Column.of(link_form(word).lower() for word in forest.words).hashes()
        marks = np.where(self.is_punctuation[leaves], forms, _NONE)
        columns = {"word": forms, "tag": self.label[leaves], "mark": marks}
        return {name: np.append(values, _NONE) for name, values in columns.items()}

    def columns(self) -> dict[str, Array]:
        forest = self.forest
        words = self.by_position()
        starts, ends = forest.starts, forest.ends
        sentence_end = len(forest.words)
        last_word = np.flatnonzero(words["mark"][:-1] == _NONE)[-1]
        is_after_head = starts[forest.children] == ends[forest.heads[forest.parents]]
        inner = self.head_leaf[forest.last_child(is_after_head, np.zeros(len(forest)))]
        columns = {
            "label": self.label,
            "rule": self.rule(),
            "is_phrase": self.is_phrase,
            "is_word": ~self.is_phrase,
            "word": words["word"][self.position],
            "tag": self.label[self.head_leaf],
            "coarse": self.coarse[self.head_leaf],
            "inner_word": words["word"][starts[inner]],
            "inner_tag": self.label[inner],
            "length": _binned(ends - starts),
            "to_end": _binned(sentence_end - ends),
            "is_rightmost": np.where((starts <= last_word) & (last_word < ends), 2, 1),
            "left_spine": self.left_spine,
            "right_spine": self.right_spine,
            "head_tree": self.head_tree,
        }
        places = {"first": starts, "last": ends - 1, "before": starts - 1, "after": ends}
        for place, positions in places.items():
            columns |= {f"{place}_{name}": values[positions] for name, values in words.items()}
        boundary_leaves = {"first_tag": self.first_leaf, "last_tag": self.last_leaf}
        return columns | {name: self.label[leaves] for name, leaves in boundary_leaves.items()}


def edge_atoms(nodes: Nodes) -> Callable[[str], Array]:
    """Returns a function that gives an atom's value at each edge."""
    forest = nodes.forest
    node_columns = nodes.columns()
    parents, children = forest.parents, forest.children
    heads = forest.heads[parents]
    lefts, rights = forest.siblings(-1), forest.siblings(1)
    starts, ends = forest.starts, forest.ends
    gaps = np.maximum(starts[children] - ends[heads], starts[heads] - ends[children])
    offsets = nodes.position[children] - nodes.position[heads]

    # In a coordination, every child is a conjunct except conjunctions and punctuation.
    is_conjunction = np.array([label in ("CC", "CONJP") for label in forest.labels])[children]
    is_coordination = np.bincount(parents, is_conjunction & (lefts > 0) & (rights > 0)) > 0
    is_conjunct = is_coordination[parents] & ~is_conjunction & ~nodes.is_punctuation[children]
    conjuncts = np.flatnonzero(is_conjunct)
    previous_conjuncts = np.zeros(len(children), np.int32)
    follows = parents[conjuncts[1:]] == parents[conjuncts[:-1]]
    previous_conjuncts[conjuncts[1:][follows]] = children[conjuncts[:-1][follows]]
    length_difference = (ends - starts)[children] - (ends - starts)[previous_conjuncts]
    last_conjuncts = forest.last_child(conjuncts, np.zeros(len(forest)))[parents]

    roles = {
        "p": parents,
        "c": children,
        "h": heads,
        "l": lefts,
        "r": rights,
        "k": previous_conjuncts,
    }
    edge_columns = {
        "is_modifier": children != heads,
        "has_left": lefts > 0,
        "no_head_left": (lefts > 0) & (lefts != heads),
        "side": 2 + np.sign(offsets),
        "head_place": 1 + (lefts == heads) + 2 * (children == heads) + 3 * (rights == heads),
        "adjacent": np.where(gaps == 0, 2, 1),
        "gap": _binned(gaps),
        "distance": 8 + np.sign(offsets) * length_bins(offsets),
        "is_conjunct": previous_conjuncts > 0,
        "is_last": np.where(last_conjuncts == children, 2, 1),
        "growth": 6 + length_difference.clip(-5, 5),
    }

    def values(atom: str) -> Array:
        role, dot, name = atom.partition(".")
        column: Array = node_columns[name][roles[role]] if dot else edge_columns[atom]
        return column

    return values
