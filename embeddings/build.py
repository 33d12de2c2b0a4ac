"""From parsed text to vectors: sample tuples, embed, and for links, cluster."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mstlink.corpora.arrays import Array, Floats
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import MstlinkError, counted
from mstlink.embeddings.counting import counts_with_words
from mstlink.embeddings.links import Links
from mstlink.embeddings.options import LinkOptions, SkipGramOptions
from mstlink.embeddings.skipgram import skip_gram
from mstlink.embeddings.spool import Spool
from mstlink.embeddings.svd import svd_vectors
from mstlink.embeddings.tuples import link_tuples, word_tuples
from mstlink.embeddings.ward import bit_strings

log = logging.getLogger("mstlink")


def build_links(
    spool: Spool, totals: Sequence[Array], options: LinkOptions, scratch: Path
) -> Links:
    """`totals` has the summed counts of each partition of the keys."""
    keys, (pairs, by_head, by_dependent) = counts_with_words(totals, spool, options.max_links)
    _check_not_empty(len(keys), "link", spool, options)
    tuples = link_tuples(spool, keys, np.array(pairs.counts), options)
    log.info(f"Embedding {counted(len(keys), 'link')} from {counted(len(tuples.rows), 'tuple')}")
    if options.method == "svd":
        vectors = svd_vectors(tuples, options.dimensions, options.window)
    else:
        vectors = skip_gram(tuples, options, scratch)
    log.info("Clustering the links")
    recorded = {name: value for name, value in asdict(options).items() if name != "jobs"}
    return Links(
        heads=pairs.heads,
        dependents=pairs.dependents,
        counts=pairs.counts,
        rightward=pairs.rightward,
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


def _check_not_empty(count: int, noun: str, spool: Spool, options: SkipGramOptions) -> None:
    if not count:
        raise MstlinkError(
            f"No {noun} occurs {options.min_count} times in {counted(spool.words, 'word')}. "
            "Give more text, or lower --min-count."
        )
