"""Trains gensim's skip-gram (Mikolov et al. 2013) on tuples, and keeps the targets' vectors."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.errors import UsageError
from mstlink.corpora.io.outputs import atomic_file
from mstlink.embeddings.options import SkipGramOptions
from mstlink.embeddings.tuples import Tuples

_ROWS_PER_WRITE = 100_000


def check_installed(remedy: str = "") -> None:
    if not find_spec("gensim"):
        raise UsageError(f"Skip-gram needs gensim. Install it, or use Python 3.13.{remedy}")


def skip_gram(tuples: Tuples, options: SkipGramOptions, scratch: Path) -> Floats:
    """A vector for each target. The result is reproducible only with one job."""
    from gensim.models import Word2Vec

    # Symbols are written as numbers, because gensim splits on white space and forms may hold some.
    corpus = scratch / "tuples.txt"
    with atomic_file(corpus) as stream:
        for start in range(0, len(tuples.rows), _ROWS_PER_WRITE):
            rows = tuples.rows[start : start + _ROWS_PER_WRITE]
            stream.write(b"%d %d %d %d %d\n" * len(rows) % tuple(rows.ravel().tolist()))
    counts = np.bincount(tuples.rows.ravel(), minlength=tuples.targets + len(tuples.contexts))
    model = Word2Vec(
        sg=1,
        vector_size=options.dimensions,
        window=options.window,
        shrink_windows=False,
        min_count=1,
        sample=0,  # subsampling would throw away the contexts, which are all frequent
        negative=options.negative,
        ns_exponent=options.ns_exponent,
        alpha=options.learning_rate,
        seed=options.seed,
        workers=options.jobs,
    )
    model.build_vocab_from_freq({str(i): max(count, 1) for i, count in enumerate(counts.tolist())})
    # Gensim would encode a name as UTF-8 in any locale, and then wait forever for a missing file.
    model.train(
        corpus_file=os.fsencode(corpus), total_words=tuples.rows.size, epochs=options.epochs
    )
    target_rows = [model.wv.key_to_index[str(i)] for i in range(tuples.targets)]
    vectors: Floats = model.wv.vectors[target_rows]
    return vectors
