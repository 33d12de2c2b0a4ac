"""Trains a reranker from n-best lists and their gold trees."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mstlink.corpora.constituency.nbest import read_lists, with_gold
from mstlink.corpora.errors import InputError, UsageError, counted, warn
from mstlink.corpora.io.files import PathLike, Source, all_files, as_sources, name_of
from mstlink.corpora.options import check_at_least, check_choice, listed
from mstlink.embeddings.links import Links
from mstlink.rerank.examples import Examples
from mstlink.rerank.features import FAMILIES, LINK_FAMILIES, Extractor, templates_for
from mstlink.rerank.learner import L2, costs, fit
from mstlink.rerank.link_atoms import link_tables
from mstlink.rerank.reranker import Reranker
from mstlink.runs.progress import bar, log
from mstlink.stages.common.tables import KeyTable


def train_reranker(
    nbest: Source | Sequence[Source],
    gold: Source | Sequence[Source],
    *,
    features: str | Iterable[str] | None = None,
    links: PathLike | Links | None = None,
    l2: float = L2,
    log_base: str = "auto",
    encoding: str | None = None,
) -> Reranker:
    """`features` are some of config, bits and counts: by default, all that can be had."""
    chosen, nbest, gold = _chosen(features, links is not None), as_sources(nbest), all_files(gold)
    check_at_least(0, l2=l2)
    tables = {}
    if links is not None:
        tables = link_tables(links if isinstance(links, Links) else Links.load(links), chosen)
    templates = templates_for(chosen, tables)
    pairs = with_gold(read_lists(nbest, encoding, log_base), gold, encoding)
    examples = Examples.of(bar("Reading", pairs, unit=" lists"), Extractor(templates, tables))
    useful = int(np.count_nonzero(np.maximum.reduceat(costs(examples), examples.bounds[:-1])))
    if not useful:
        cause = "no list has one tree that is better than another, so there is nothing to learn"
        raise InputError(name_of(nbest[0]), None, cause, "Ask the parser for 50 trees a sentence")
    log.info(f"Read {counted(len(examples), 'list')}; learning from {useful:,} that offer a choice")
    weights, score_weight = fit(examples, l2)
    if score_weight < 0:
        warn("The model prefers trees with lower scores. Check that they are log probabilities.")
    kept = np.flatnonzero(weights)
    metadata = {
        "options": {"features": chosen, "l2": l2},
        "training": {"lists": len(examples), "files": [Path(name_of(s)).name for s in nbest]},
    }
    table = KeyTable.of(examples.keys[kept])
    return Reranker(templates, tables, table, weights[kept], score_weight, metadata)


def _chosen(features: str | Iterable[str] | None, has_links: bool) -> list[str]:
    if features is None:
        return [family for family in FAMILIES if has_links or family not in LINK_FAMILIES]
    chosen = listed(features)
    for family in chosen or [""]:
        check_choice("features", family, FAMILIES)
    needing = [family for family in chosen if family in LINK_FAMILIES]
    if needing and not has_links:
        raise UsageError(f"The features {needing[0]} need links. Pass --links.")
    if has_links and not needing:
        raise UsageError("These features use no links. Add bits or counts, or leave out --links.")
    return chosen
