"""From parsed batches to vectors: count, sample tuples, embed, and for links, cluster."""

import logging
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import MstlinkError, counted
from mstlink.embeddings.links import Links
from mstlink.embeddings.options import LinkOptions, SkipGramOptions
from mstlink.embeddings.pairs import count_pairs
from mstlink.embeddings.skipgram import skip_gram
from mstlink.embeddings.spool import Spool
from mstlink.embeddings.svd import svd_vectors
from mstlink.embeddings.tuples import link_tuples, word_tuples
from mstlink.embeddings.ward import bit_strings

log = logging.getLogger("mstlink")


def build_links(batches: Iterable[Batch], options: LinkOptions, scratch: Path) -> Links:
    spool = Spool.of(batches, scratch / "arcs")
    log.info(f"Counting the links of {counted(spool.words, 'word')}")
    keys, pairs = count_pairs(spool, "forms", "forms", options.min_count, scratch)
    _check_found(len(keys), "link", spool, options)
    _, by_head = count_pairs(spool, "forms", "tags", options.min_count, scratch)
    _, by_dependent = count_pairs(spool, "tags", "forms", options.min_count, scratch)
    tuples = link_tuples(spool, keys, np.array(pairs.counts), options)
    log.info(f"Embedding {counted(len(keys), 'link')} from {counted(len(tuples.rows), 'tuple')}")
    if options.method == "svd":
        vectors = svd_vectors(tuples, options.dimensions, options.window)
    else:
        vectors = skip_gram(tuples, options, scratch)
    log.info("Clustering the links")
    recorded = {name: value for name, value in asdict(options).items() if name != "jobs"}
    return Links(
        *(pairs.heads, pairs.dependents, pairs.counts, pairs.rightward),
        bits=bit_strings(vectors, options.clusters, options.seed),
        vectors=vectors,
        by_head=by_head,
        by_dependent=by_dependent,
        about={"options": recorded, "sentences": spool.sentences, "words": spool.words},
    )


def build_word_vectors(
    batches: Iterable[Batch], options: SkipGramOptions, scratch: Path
) -> tuple[list[str], Floats]:
    """The frequent words, commonest first, and their vectors."""
    spool = Spool.of(batches, scratch / "arcs")
    forms = spool.strings("forms")
    counts = np.zeros(len(forms), np.int64)
    for arcs in spool:
        np.add.at(counts, arcs.forms, 1)
    kept = np.argsort(-counts, kind="stable")[: (counts >= options.min_count).sum()]
    _check_found(len(kept), "word", spool, options)
    tuples = word_tuples(spool, kept, counts[kept], options)
    log.info(f"Embedding {counted(len(kept), 'word')} from {counted(len(tuples.rows), 'tuple')}")
    return [forms[word] for word in kept.tolist()], skip_gram(tuples, options, scratch)


def _check_found(found: int, noun: str, spool: Spool, options: SkipGramOptions) -> None:
    if not found:
        raise MstlinkError(
            f"No {noun} occurs {options.min_count} times in {counted(spool.words, 'word')}. "
            "Give more text, or lower --min-count."
        )
