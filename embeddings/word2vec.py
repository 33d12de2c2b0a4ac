"""The text format of word2vec and fastText: a line of sizes, then a key and its numbers a line."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import numbered_lines

_REMEDY = "Give word vectors as text: on each line a word and its numbers, separated by spaces"


def write_vectors(stream: IO[bytes], keys: Sequence[str], vectors: Floats) -> None:
    """The format has no room for a space in a key, so one is written as `_`."""
    stream.write(f"{len(keys)} {vectors.shape[1]}\n".encode())
    numbers = " %.5g" * vectors.shape[1] + "\n"
    for key, vector in zip(keys, vectors, strict=True):
        stream.write((key.replace(" ", "_") + numbers % tuple(vector.tolist())).encode())


def read_vectors(source: Source, max_words: int | None = None) -> tuple[list[str], Floats]:
    """The first `max_words` keys and their vectors. The header may be missing, as in GloVe."""
    path = name_of(source)
    lines: Iterator[tuple[int, str]]
    lines = ((line, text.strip(" \t")) for line, text in numbered_lines(source) if text.strip())
    first = next(lines, None)
    if first is None:
        raise InputError(path, None, "no vectors in the file", _REMEDY)
    sizes = first[1].split()
    if len(sizes) == 2 and all(map(str.isdecimal, sizes)):
        declared_size, dimensions = map(int, sizes)
    else:
        declared_size, dimensions = 0, len(sizes) - 1
        lines = chain([first], lines)
    keys, vectors = [], []
    for line, text in islice(lines, max_words):
        key, *numbers = text.replace("\t", " ").rsplit(" ", max(dimensions, 1))
        try:
            vector = np.array(numbers, np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        if not (key and 0 < len(vector) == dimensions and np.isfinite(vector).all()):
            cause = f"this line is not a word and {max(dimensions, 1)} numbers"
            raise InputError(path, line, cause, _REMEDY)
        keys.append(key)
        vectors.append(vector)
    if not keys:
        raise InputError(path, None, "no vectors in the file", _REMEDY)
    if len(keys) < min(declared_size, max_words or declared_size):
        cause = f"the file ends after {len(keys):,} of its {declared_size:,} vectors"
        raise InputError(path, None, cause, "Copy it again")
    return keys, np.array(vectors)
