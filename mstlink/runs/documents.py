"""Parses texts from Python in batches, and gives each text its own sentences back."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, TypeAlias

from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import UsageError
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.tables.pairs import chunks_of_pairs
from mstlink.corpora.formats.text import TEXT
from mstlink.corpora.io.lines import count_lines
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.runs.parse_options import ParseOptions
from mstlink.runs.run_stats import ProgressMeter
from mstlink.runs.streaming import ChunkParser, chunk_results

_ByNumber: TypeAlias = dict[int, list[Sentence]]


def parsed_documents(
    pipeline: ChunkParser, texts: Iterable[Any], options: ParseOptions
) -> Iterator[list[Sentence]]:
    if options.format not in ("auto", TEXT.name):
        raise UsageError(f"format is {options.format!r}, but documents are text. Use `parse`.")
    return _documents(pipeline, chunks_of_pairs(texts, options), options)


def _documents(
    pipeline: ChunkParser, chunks: Iterable[Chunk], options: ParseOptions
) -> Iterator[list[Sentence]]:
    work = partial(pipeline.parse_chunk, options=options, finish=_by_number)
    with ProgressMeter() as meter:
        for chunk, parts in chunk_results(work, chunks, options.jobs, meter.add):
            found = {number: each for part in parts for number, each in part.items()}
            for number in range(chunk.first_line, chunk.first_line + count_lines(chunk.data)):
                yield found.get(number, [])


def _by_number(batch: Batch) -> _ByNumber:
    """A document's number is the line of its words."""
    documents: _ByNumber = {}
    numbers = batch.rows.lines[batch.bounds[:-1]].tolist()
    for number, sentence in zip(numbers, sentences_in(batch), strict=True):
        documents.setdefault(number, []).append(sentence)
    return documents
