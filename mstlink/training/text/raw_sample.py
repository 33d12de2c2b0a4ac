"""A sample of the raw text, in tokens and sentences."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.formats.format import Chunk, FormatOptions
from mstlink.corpora.formats.text import TEXT
from mstlink.runs.parse_options import ParseOptions
from mstlink.stages.text.normalised_text import as_read
from mstlink.stages.text.tokenizer import Tokenizer

_STRETCH_BYTES, _STRETCHES = 20_000, 400


def tokenised_sample(
    tokenizer: Tokenizer, raw_text: Iterable[bytes], seed: int
) -> tuple[Column, Array]:
    """The tokens as a tokenizer reads them, and the length of each sentence."""
    columns, lengths = [Column.of([])], [np.zeros(0, np.int32)]
    for lines in _stretches(raw_text, seed):
        chunk = Chunk(lines, TEXT, options=FormatOptions(newlines="break"))
        batch = Batch(tokenizer.tokenize(chunk, ParseOptions()))
        distinct, numbers = batch["form"].distinct()
        columns.append(Column.of(map(as_read, distinct.strings()))[numbers])
        lengths.append(np.diff(batch.bounds))
    return Column.join(columns), np.concatenate(lengths)


def _stretches(raw_text: Iterable[bytes], seed: int) -> list[bytes]:
    """From all over the text, by reservoir sampling."""
    random = Random(seed)
    kept: list[bytes] = []
    n_seen = 0
    for block in raw_text:
        start = 0
        while start < len(block):
            end = block.find(b"\n", start + _STRETCH_BYTES) + 1 or len(block)
            stretch = block[start : min(end, start + 4 * _STRETCH_BYTES)]
            n_seen += 1
            if len(kept) < _STRETCHES:
                kept.append(stretch)
            elif (place := random.randrange(n_seen)) < _STRETCHES:
                kept[place] = stretch
            start = end
    return [stretch.decode(errors="ignore").encode() for stretch in kept]
