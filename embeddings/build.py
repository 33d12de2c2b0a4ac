"""From parsed batches to links: count, sample tuples, embed, cluster."""

import logging
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import MstlinkError, counted
from mstlink.embeddings.counting import count_keys
from mstlink.embeddings.folder import Links
from mstlink.embeddings.options import LinkOptions
from mstlink.embeddings.skipgram import skip_gram
from mstlink.embeddings.spool import Spool
from mstlink.embeddings.tuples import sample_tuples
from mstlink.embeddings.ward import bit_strings

log = logging.getLogger("mstlink")


def build_links(batches: Iterable[Batch], options: LinkOptions, scratch: Path) -> Links:
    spool = Spool(scratch / "arcs")
    for batch in batches:
        spool.add(batch)
    log.info(f"Counting the links of {counted(spool.words, 'word')}")
    keys, counts = count_keys((arcs.links for arcs in spool), options.min_count, scratch)
    if not len(keys):
        raise MstlinkError(
            f"No link occurs {options.min_count} times in {counted(spool.words, 'word')}. "
            "Give more text, or lower --min-count."
        )
    tuples = sample_tuples(spool, keys, counts, options)
    log.info(f"Embedding {counted(len(keys), 'link')} from {counted(len(tuples.rows), 'tuple')}")
    order = np.argsort(-counts, kind="stable")
    vectors = skip_gram(tuples, options, scratch)[order]
    log.info("Clustering the links")
    forms = spool.forms.strings()
    recorded = {name: value for name, value in asdict(options).items() if name != "jobs"}
    return Links(
        [forms[number] for number in (keys[order] >> 32).tolist()],
        [forms[number] for number in (keys[order] & 0xFFFFFFFF).tolist()],
        counts[order].tolist(),
        bit_strings(vectors, options.clusters, options.seed),
        vectors,
        {"options": recorded, "sentences": spool.sentences, "words": spool.words},
    )
