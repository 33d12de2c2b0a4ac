"""The raw text that the race parses: whole, a sample of it, and short sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import mstlink
from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.registry import ReadOptions

SHORT_LENGTHS = range(5, 16)  # in words
_SHORT_SENTENCES = 200
_SAMPLE_STEP = 20


def write_inputs(
    pipeline: mstlink.Pipeline, corpus: Sequence[Path], words: int, folder: Path
) -> dict[str, int]:
    """Writes `NAME.txt`, with a paragraph on each line, and returns each name's words."""
    paragraphs = []
    remaining = words
    for index, file in enumerate(sorted(corpus, key=lambda path: path.stat().st_size)):
        share = remaining // (len(corpus) - index)  # what a small file lacks, later ones make up
        for paragraph, size in _paragraphs(pipeline, file):
            paragraphs.append((paragraph, size))
            share -= size
            remaining -= size
            if share <= 0:
                break
    text = "\n".join(paragraph for paragraph, _ in paragraphs)
    sentences = pipeline.parse_lazily(text, format="text", newlines="break", until="tokenizer")
    short = [(s.text, len(s)) for s in sentences if len(s) in SHORT_LENGTHS]
    if not short:
        cause = "the text has no short sentence to time a call on"
        raise InputError(str(corpus[0]), None, cause, "Give more text, or raise --words")
    short = short[:: max(len(short) // _SHORT_SENTENCES, 1)]
    inputs = {
        "whole": paragraphs,
        "sample": paragraphs[::_SAMPLE_STEP],
        "short": short[:_SHORT_SENTENCES],
        "one": short[:1],
    }
    for name, lines in inputs.items():
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line, _ in lines), "utf-8")
    return {name: sum(size for _, size in lines) for name, lines in inputs.items()}


def _paragraphs(pipeline: mstlink.Pipeline, file: Path) -> Iterator[tuple[str, int]]:
    for chunk in read_chunks(file, ReadOptions(format="text", newlines="break")):
        lines = chunk.data.decode().split("\n")
        sizes = np.bincount(
            pipeline.words_of(chunk).rows.lines - chunk.first_line, minlength=len(lines)
        )
        yield from ((line, size) for line, size in zip(lines, sizes.tolist(), strict=True) if size)
