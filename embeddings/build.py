"""From parsed text to vectors: sample tuples, embed, and for links, cluster."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mstlink.corpora.arrays import Array, Floats
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import MstlinkError, UsageError, counted, warn
from mstlink.embeddings.composed.vectors import ComposedVectors
from mstlink.embeddings.counting import counts_with_words
from mstlink.embeddings.links import Links
from mstlink.embeddings.options import LinkOptions, SkipGramOptions
from mstlink.embeddings.skipgram import skip_gram
from mstlink.embeddings.spool import Spool
from mstlink.embeddings.svd import svd_vectors
from mstlink.embeddings.tuples import link_tuples, word_tuples
from mstlink.embeddings.ward import bit_strings

log = logging.getLogger("mstlink")
# Skip-gram keeps its vocabulary, and three arrays of 32-bit vectors. The SVD needs a little less.
_BYTES_PER_LINK = 500
_BYTES_PER_DIMENSION = 12
_BYTES_PER_TUPLE = 24


def build_links(
    spool: Spool,
    totals: Sequence[Array],
    options: LinkOptions,
    scratch: Path,
    memory: int | None,
    learn_composed: Callable[[], ComposedVectors],
) -> Links:
    """`totals` has the summed counts of each partition of the keys. `memory` is in bytes."""
    keys, (pairs, by_head, by_dependent) = counts_with_words(totals, spool, options.max_links)
    _check_not_empty(len(keys), "link", spool, options)
    counts = np.array(pairs.counts)
    if options.method != "none":
        _check_memory(counts, options, memory)
    composed = learn_composed()
    vectors, bits = _embed_and_cluster(spool, keys, counts, options, scratch)
    recorded = {name: value for name, value in asdict(options).items() if name != "jobs"}
    return Links(
        heads=pairs.heads,
        dependents=pairs.dependents,
        counts=pairs.counts,
        rightward=pairs.rightward,
        bits=bits,
        vectors=vectors,
        by_head=by_head,
        by_dependent=by_dependent,
        about={"options": recorded, "sentences": spool.sentences, "words": spool.words},
        composed=composed,
    )


def _embed_and_cluster(
    spool: Spool, keys: Array, counts: Array, options: LinkOptions, scratch: Path
) -> tuple[Floats, list[str]]:
    """Each link's own vector, and its bit-string."""
    if options.method == "none":
        return np.zeros((len(keys), 0), np.float32), []
    tuples = link_tuples(spool, keys, counts, options)
    log.info(f"Embedding {counted(len(keys), 'link')} from {counted(len(tuples.rows), 'tuple')}")
    if options.method == "svd":
        vectors = svd_vectors(tuples, options.dimensions, options.window)
    else:
        vectors = skip_gram(tuples, options, scratch)
    log.info("Clustering the links")
    return vectors, bit_strings(vectors, options.clusters, options.seed)


def build_word_vectors(
    batches: Iterable[Batch], options: SkipGramOptions, scratch: Path
) -> tuple[list[str], Floats]:
    """The frequent words, commonest first, and their vectors."""
    spool = Spool.of(batches, scratch)
    counts = Counter[str]()
    for part in spool:
        part_counts = np.bincount(part.numbers["forms"]).tolist()
        counts.update(dict(zip(part.strings["forms"], part_counts, strict=False)))
    words = [word for word, count in counts.most_common() if count >= options.min_count]
    _check_not_empty(len(words), "word", spool, options)
    tuples = word_tuples(spool, words, np.array([counts[word] for word in words]), options)
    log.info(f"Embedding {counted(len(words), 'word')} from {counted(len(tuples.rows), 'tuple')}")
    return words, skip_gram(tuples, options, scratch)


def _check_memory(counts: Array, options: LinkOptions, memory: int | None) -> None:
    """Says how much the links' own vectors need, and refuses skip-gram if that is over a limit."""
    tuples = np.minimum(counts, options.cap) if options.cap else counts
    bytes_per_link = _BYTES_PER_LINK + _BYTES_PER_DIMENSION * options.dimensions
    needed = np.cumsum(bytes_per_link + _BYTES_PER_TUPLE * tuples)
    megabytes = f"{math.ceil(needed[-1] / 1e6)}MB"
    need = f"The vectors of {counted(len(counts), 'link')} need about {megabytes} of memory"
    if memory is None or needed[-1] <= memory:
        log.info(need)
        return
    fitting = max(int(np.searchsorted(needed, memory, side="right")), 1)
    remedy = (
        f"Pass --memory {megabytes}, --max-links {fitting} or --min-count "
        f"{counts[min(fitting, len(counts) - 1)] + 1}, or do without them with --method none"
    )
    if options.method == "skipgram":
        raise UsageError(f"{need}, which is over --memory. {remedy}. The counts are kept.")
    warn(f"{need}, which is over --memory. {remedy}.")


def _check_not_empty(count: int, noun: str, spool: Spool, options: SkipGramOptions) -> None:
    if not count:
        raise MstlinkError(
            f"No {noun} occurs {options.min_count} times in {counted(spool.words, 'word')}. "
            "Give more text, or lower --min-count."
        )
