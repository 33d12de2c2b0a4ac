"""The chunks of a table."""

from collections.abc import Iterable, Iterator

from mstlink.corpora.errors import InputError, UnfitInputError
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import PARQUET
from mstlink.corpora.formats.tables.delimited import read_header
from mstlink.corpora.formats.tables.parquet import parquet_records
from mstlink.corpora.formats.tables.records import Record, chunks_of_records
from mstlink.corpora.io.files import Source


def table_chunks(source: Source, start: Chunk) -> Iterator[Chunk]:
    """The chunks of a whole table, whose format is that of `start`."""
    if start.format is PARQUET:
        return readable_chunks(parquet_records(source, start), start)
    return readable_chunks(_delimited_records(source, start), start)


def _delimited_records(source: Source, start: Chunk) -> Iterator[Record | InputError]:
    header, rows = read_header(source, start)
    if header:
        yield from header.records(rows, start.path)


def readable_chunks(records: Iterable[Record | InputError], start: Chunk) -> Iterator[Chunk]:
    """Damage that ends a file early counts as one more bad row."""

    def until_damage() -> Iterator[Record | InputError]:
        try:
            yield from records
        except UnfitInputError:
            raise
        except InputError as error:
            yield error.ending_file() if start.options.skip_bad else error

    return chunks_of_records(until_damage(), start)
