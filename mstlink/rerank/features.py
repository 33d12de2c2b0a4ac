"""Counts the features of a list's trees."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mstlink.corpora._strings import hash_string
from mstlink.corpora.arrays import Array
from mstlink.corpora.constituency.brackets import Node
from mstlink.features.links import LinkTable
from mstlink.features.templates import built_in
from mstlink.kernels.common.joint_keys import joint_keys
from mstlink.rerank.atoms import Nodes, edge_atoms
from mstlink.rerank.forest import Forest
from mstlink.rerank.link_atoms import LinkAtoms

LINK_FAMILIES = ("bits", "counts")
FAMILIES = ("config", *LINK_FAMILIES)


def templates_for(features: Collection[str], tables: Mapping[str, LinkTable]) -> list[str]:
    """The templates of some feature families.

    Without the config family, every prefix of a bit-string is used. With it, only the five
    shortest prefixes and the whole string are.
    """
    sections = built_in("rerank")
    if "bits" in features:
        names = tables["bits"].names
        prefixes = [*names[:-1][:5], "full"] if "config" in features else names
        sections["bits"] = [
            text.replace("bits.N", f"bits.{name}") for name in prefixes for text in sections["bits"]
        ]
    return [text for family in FAMILIES if family in features for text in sections[family]]


class FeatureCounts(NamedTuple):
    """The features in which a list's trees differ."""

    keys: Array
    templates: Array  # the index of each key's template
    counts: Array  # for each key and tree, less the count in the first tree


class FeatureExtractor:
    def __init__(self, templates: Sequence[str], tables: Mapping[str, LinkTable]) -> None:
        self.templates = [(hash_string(text), text.split()) for text in templates]
        self.links = LinkAtoms(tables)

    def __call__(self, trees: Sequence[Node]) -> FeatureCounts:
        if not trees or not self.templates:
            return FeatureCounts(
                np.zeros(0, np.uint64), np.zeros(0, int), np.zeros((0, len(trees)))
            )
        forest = Forest.of(trees)
        keys, templates, edges = self.fired(forest)
        keys, firsts, key_ids = np.unique(keys, return_index=True, return_inverse=True)
        node_counts = sparse.coo_array(
            (np.ones(len(edges), np.float32), (key_ids, forest.parents[edges])),
            (len(keys), len(forest)),
        )
        counts = node_counts @ (forest.membership - forest.membership[:, :1])
        varies = counts.any(axis=1)
        return FeatureCounts(keys[varies], templates[firsts[varies]], counts[varies])

    def fired(self, forest: Forest) -> tuple[Array, Array, Array]:
        """The key, template and edge of each feature. A template fires where no atom is 0."""
        nodes = Nodes(forest)
        link_values = self.links.at_edges(nodes)
        forest_values = edge_atoms(nodes)

        @cache
        def values(atom: str) -> Array:
            return (link_values[atom] if atom in link_values else forest_values(atom)).astype(
                np.uint64
            )

        keys = np.empty((len(self.templates), len(forest.children)), np.uint64)
        fires = np.empty(keys.shape, bool)
        for row, (seed, atoms) in enumerate(self.templates):
            columns = [values(atom) for atom in atoms]
            keys[row] = joint_keys([np.full(keys.shape[1], seed), *columns])
            fires[row] = np.all(columns, axis=0)
        templates, edges = np.nonzero(fires)
        return keys[fires], templates, edges
