"""A list's trees packed into integer columns, with each distinct subtree held once.

The trees of a list differ in a few phrases. As in Huang (2008), a feature is computed at the
lowest edge that determines it, and so only once for all the trees that have that edge.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Ints, bounds_of, run_indices
from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.constituency.head_rules import head_child
from mstlink.embeddings.forms import ROOT


@dataclass(frozen=True, eq=False)
class Forest:
    """Node 0 is the root word, at position 0. It heads the TOP node that is put above each tree,
    and stands for any node that is missing. An edge joins a parent to one child.
    """

    words: Sequence[str]  # by position
    # For each node:
    labels: Sequence[str]
    starts: Ints
    ends: Ints  # the position after its last word
    heads: Ints  # the child that heads it; a word's node heads itself
    bounds: Ints  # its edges are those from bounds[node] to bounds[node + 1], left to right
    # For each edge:
    parents: Ints
    children: Ints
    # For each node and tree, 1 if the tree has the node:
    membership: Array

    @classmethod
    def of(cls, trees: Sequence[Node]) -> Forest:
        labels = [ROOT]
        rows = [(0, 1, 0)]  # each node's start, end and head child
        child_lists: list[list[int]] = [[]]
        numbers: dict[tuple[Node, int], int] = {}
        descendants = [[0]]  # each node and all those under it

        def add(label: str, start: int, end: int, children: list[int], head: int) -> int:
            number = len(labels)
            labels.append(label)
            rows.append((start, end, head))
            child_lists.append(children)
            descendants.append([number])
            for child in children:
                descendants[number] += descendants[child]
            return number

        def visit(node: Node, start: int) -> int:
            if (number := numbers.get((node, start))) is None:
                children = []
                end = start
                for child in node.children:
                    children.append(visit(child, end))
                    end += len(child.words)
                categories = tuple(child.label for child in node.children)
                head = children[head_child(node.label, categories)] if children else len(labels)
                number = add(node.label, start, start + len(node.words), children, head)
                numbers[node, start] = number
            return number

        words = (ROOT, *trees[0].words)
        tops = [add("TOP", 1, len(words), [visit(tree, 1)], 0) for tree in trees]
        membership = np.zeros((len(labels), len(trees)), np.float32)
        for tree, top in enumerate(tops):
            membership[descendants[top], tree] = 1
        starts, ends, heads = np.array(rows, np.int32).T
        bounds = bounds_of([len(children) for children in child_lists])
        children = np.array([child for children in child_lists for child in children], np.int32)
        return cls(
            words, labels, starts, ends, heads, bounds, run_indices(bounds), children, membership
        )

    def __len__(self) -> int:
        return len(self.labels)

    def siblings(self, offset: int) -> Ints:
        """For each edge, the child this many places to the right of the edge's child, or 0."""
        edges = np.arange(len(self.children)) + offset
        inside = (self.bounds[self.parents] <= edges) & (edges < self.bounds[self.parents + 1])
        siblings: Ints = np.where(inside, self.children.take(edges, mode="clip"), 0)
        return siblings

    def last_child(self, edges: Array | slice, default: Array) -> Ints:
        """For each node, its last child among these edges, or else its entry in `default`."""
        children = default.astype(np.int32)
        nodes, lasts = np.unique(self.parents[edges][::-1], return_index=True)
        children[nodes] = self.children[edges][::-1][lasts]
        return children
