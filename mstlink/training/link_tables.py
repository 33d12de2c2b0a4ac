"""Turns a links folder into the templates and tables that a parser carries."""

from __future__ import annotations

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.column import Column
from mstlink.corpora.errors import counted
from mstlink.corpora.options import listed
from mstlink.embeddings.folder import Links
from mstlink.embeddings.forms import ROOT
from mstlink.features.links import LinkTable, bit_prefixes, bucket_codes
from mstlink.kernels.frame import ROOT_VALUE
from mstlink.progress import log
from mstlink.tables import KeyTable
from mstlink.training.options import TrainingOptions

_BY_FORMS = ("linkform", "linkform")


def link_features(options: TrainingOptions) -> tuple[list[str], dict[str, LinkTable]]:
    """Arc templates, and the table for each role that they name."""
    if options.links is None:
        return [], {}
    links = Links.load(options.links).commonest(options.max_links)
    log.info(f"Read {counted(len(links), 'link')}")
    keys, atoms, tables = _keys(links.heads, links.dependents), [], {}
    if "bucket" in options.chosen_link_features:
        codes = bucket_codes(links.vectors, options.bucket_width, options.standardise)
        entries = KeyTable.of(keys).entries
        tables["bucket"] = LinkTable(_BY_FORMS, entries, codes)
        atoms.append(f"bucket.each rate:{options.bucket_value**2:g}")
    if "bits" in options.chosen_link_features:
        lengths = listed(options.bit_prefixes)
        strings, clusters = Column.of(links.bits).distinct()
        values = bit_prefixes(strings.strings(), [int(length) for length in lengths])
        entries = KeyTable.of(keys, clusters).entries
        tables["bits"] = LinkTable(_BY_FORMS, entries, values, tuple(lengths))
        atoms += [f"bits.{length}" for length in lengths]
    return [atom + variant for atom in atoms for variant in ("", " distance")], tables


def _keys(heads: list[str], dependents: list[str]) -> Array:
    """The keys that the scorer makes of two words' attributes."""
    head_hashes = Column.of(heads).hashes().astype(np.uint64)
    head_hashes[[head == ROOT for head in heads]] = ROOT_VALUE
    keys: Array = head_hashes << np.uint64(32) | Column.of(dependents).hashes()
    return keys
