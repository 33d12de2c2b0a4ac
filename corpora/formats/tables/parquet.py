"""Parquet, which pyarrow reads. A row's number, from 1, stands for its line."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import accumulate
from typing import Any

from mstlink.corpora.errors import InputError, StorageError, UnfitInputError, UsageError, reason_of
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.tables.header import document_columns
from mstlink.corpora.formats.tables.records import Record
from mstlink.corpora.io.files import Source, regular_file

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20  # without a buffer, a whole row group is read at once


def parquet_records(
    source: Source, start: Chunk, n_rows: int | None = None
) -> Iterator[Record | InputError]:
    """All the rows, or `n_rows` of them, from the row `start.first_line`."""
    if not find_spec("pyarrow"):
        raise UsageError("Parquet needs pyarrow. Install mstlink with the extra `tables`.")
    import pyarrow
    import pyarrow.parquet

    file = regular_file(source)
    if file is None and (isinstance(source, str | os.PathLike) or not source.seekable()):
        cause = "Parquet is read from its end, so it cannot come through a pipe"
        raise UnfitInputError(start.path, None, cause, "Give the file's name")
    try:
        with pyarrow.parquet.ParquetFile(
            file or source, buffer_size=_BUFFER_BYTES, pre_buffer=False
        ) as table:
            yield from _records(table, start, n_rows)
    except (pyarrow.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            remedy = "Check the path, and the storage that holds it"
            raise StorageError(start.path, None, reason_of(error), remedy) from error
        cause = f"this is not Parquet, or it is damaged ({str(error).splitlines()[0].rstrip('.')})"
        raise InputError(start.path, None, cause, "Copy or write the file again") from error


def _records(table: Any, start: Chunk, n_rows: int | None) -> Iterator[Record | InputError]:
    import pyarrow

    names = table.schema_arrow.names
    columns = document_columns(names, start, None)
    text_name = names[columns.text]
    id_name = text_name if columns.id is None else names[columns.id]
    _check_holds_text(table.schema_arrow.field(text_name), start.path)

    sizes = [table.metadata.row_group(group).num_rows for group in range(table.num_row_groups)]
    firsts = list(accumulate(sizes, initial=1))
    stop = firsts[-1] if n_rows is None else start.first_line + n_rows
    for group in range(len(sizes)):
        line = firsts[group]
        if firsts[group + 1] <= start.first_line:
            continue
        wanted = list({text_name, id_name})
        for batch in table.iter_batches(_BATCH_ROWS, [group], wanted, use_threads=False):
            if line >= stop:
                return
            skipped = max(start.first_line - line, 0)
            rows = batch[skipped : stop - line]
            # As bytes, a text that is not UTF-8 spoils only its own row.
            texts = rows[text_name].cast(pyarrow.large_binary()).to_pylist()
            ids = [None] * len(texts) if columns.id is None else rows[id_name].to_pylist()
            for number, (doc_id, text) in enumerate(zip(ids, texts, strict=True), line + skipped):
                try:
                    yield Record(number, _id_text(doc_id), (text or b"").decode())
                except UnicodeDecodeError:
                    yield InputError(start.path, number, "this row is not UTF-8", "Mend or drop it")
            line += len(batch)


def _check_holds_text(column: Any, path: str) -> None:
    from pyarrow import types

    kind = column.type.value_type if types.is_dictionary(column.type) else column.type
    if str(kind).removeprefix("large_").removesuffix("_view") not in ("string", "binary", "null"):
        cause = f"the column {column.name!r} holds {kind}, and not text"
        raise UnfitInputError(path, None, cause, "Name the text's column with --text-field")


def _id_text(value: object) -> str:
    if value is None:
        return ""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
