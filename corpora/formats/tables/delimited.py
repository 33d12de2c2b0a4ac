"""CSV and TSV, as spreadsheets and programs write them."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from io import StringIO
from itertools import chain, islice
from typing import NamedTuple

from mstlink.corpora.errors import InputError, counted
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.tables.header import DocumentColumns, columns_named, document_columns
from mstlink.corpora.formats.tables.records import Record
from mstlink.corpora.io.files import Source
from mstlink.corpora.io.lines import MAX_LINE_BYTES, check_text, read_blocks

_DELIMITERS = ",;\t"
_NO_DELIMITER = "\x1f"  # for a table of one column, whose texts may have unquoted commas
_HEADER_LINES = 50  # among which the header is looked for
_BAD_BYTE = re.compile("[\0\udc80-\udcff]")


class Row(NamedTuple):
    line: int
    lines: list[str]  # as they are in the file
    cells: list[str] | None  # None if its quotes are malformed


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    spaced: bool = False  # whether spaces follow each delimiter, and are not part of the cell

    def rows(self, lines: Iterable[str], line: int = 1) -> Iterator[Row]:
        """A row takes several lines where a quoted cell has line breaks."""
        unread = _Lines(lines)
        for first in unread:
            taken = [first]
            cells = self._quoted(taken, unread) if '"' in first else None
            if cells is None:
                unread.put_back(taken[1:])
                taken = [first]
                if '"' not in first or self.delimiter not in ",;":  # such files often quote nothing
                    cells = self._split(first)
            yield Row(line, taken, cells)
            line += len(taken)

    def _split(self, line: str) -> list[str]:
        cells = line.rstrip("\r\n").split(self.delimiter)
        return [cell.lstrip(" ") for cell in cells] if self.spaced else cells

    def _quoted(self, taken: list[str], unread: Iterator[str]) -> list[str] | None:
        """The cells of the row that starts with the line in `taken`, to which it adds any more."""

        def lines() -> Iterator[str]:
            yield taken[0]
            for line in unread:
                taken.append(line)
                yield line

        reader = csv.reader(
            lines(), delimiter=self.delimiter, skipinitialspace=self.spaced, strict=True
        )
        try:
            cells = next(reader)
        except csv.Error:
            return None
        # In unquoted TSV, two stray quotes could join whole rows into what seems to be one cell.
        tabs = {line.count("\t") for line in taken}
        if self.delimiter == "\t" and len(taken) > 1 and tabs == {len(cells) - 1} != {0}:
            return None
        return cells


class _Lines(Iterator[str]):
    """An iterator to which lines can be put back."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._waiting: deque[str] = deque()

    def __next__(self) -> str:
        return self._waiting.popleft() if self._waiting else next(self._lines)

    def put_back(self, lines: list[str]) -> None:
        self._waiting.extendleft(reversed(lines))


@dataclass(frozen=True)
class Header:
    """What the top of a file says about all its rows."""

    dialect: Dialect
    cells: list[str]
    columns: DocumentColumns
    end: int  # the number of the first line under it

    def records(self, rows: Iterable[Row], path: str) -> Iterator[Record | InputError]:
        """Leaves out empty rows, and the header where joined files repeat it."""
        for row in rows:
            is_empty = row.cells is not None and not any(map(str.strip, row.cells))
            if row.line >= self.end and not is_empty and row.cells != self.cells:
                try:
                    yield self._record(row, path)
                except InputError as error:
                    yield error

    def _record(self, row: Row, path: str) -> Record:
        text = "".join(row.lines)
        if _BAD_BYTE.search(text):
            check_text(text.encode(errors="surrogateescape"), path, row.line)
        if row.cells is None:
            cause = "a quoted cell of this row is never closed, or has a lone quote inside it"
            remedy = 'End the cell with a quote, and write each quote inside it twice, as ""'
            raise InputError(path, row.line, cause, remedy)
        cells, width, doubt = row.cells, len(self.cells), ""
        if len(cells) != width:
            sizes = f"this row has {counted(len(cells), 'cell')}, and the header has {width}"
            if any(map(str.strip, cells[width:])):
                remedy = f"Put quotes around any cell that has {self.dialect.delimiter!r} in it"
                raise InputError(path, row.line, sizes, remedy)
            if len(cells) < width:
                cells = cells + [""] * (width - len(cells))
                doubt = (
                    f"{path}:{row.line}: {sizes}. The missing cells of such rows are read as "
                    "empty. If a text has a line break, put quotes around it."
                )
        doc_id = "" if self.columns.id is None else cells[self.columns.id]
        return Record(row.line, doc_id, cells[self.columns.text], doubt)


def read_header(source: Source, start: Chunk) -> tuple[Header | None, Iterator[Row]]:
    """The header, or None for an empty file; and the rows, from the top of the file."""
    lines = lines_of(source, start)
    first = next(lines, "")
    lines = chain([first], lines)
    if ends_rows_with_cr(first):
        lines = (part for line in lines for part in StringIO(line, newline=""))
    top = list(islice(lines, _HEADER_LINES))
    header = _header_in(top, start)
    dialect = header.dialect if header else Dialect(",")
    return header, dialect.rows(chain(top, lines))


def ends_rows_with_cr(first_line: str) -> bool:
    """Excel for Mac has done so, while it broke the lines inside a cell with LF."""
    return "\r" in first_line.rstrip("\r\n")


def lines_of(source: Source, start: Chunk) -> Iterator[str]:
    """Each keeps its own line end, which counts in the offsets if it is inside a cell."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    options = start.options
    ends: list[bytes] = []
    check = not options.skip_bad
    for _, block in read_blocks(source, options.encoding, start.first_line, check, line_ends=ends):
        lines = block.split(b"\n")[:-1]
        # The file's last line may have no end of its own.
        for line, end in zip(lines, [*ends, b""], strict=False):
            yield (line + end).decode(errors="surrogateescape")
        del ends[: len(lines)]


def _header_in(top: list[str], start: Chunk) -> Header | None:
    """The first row that names the columns, under any delimiter. Those above it are a title."""
    readings = [
        (row, row.cells, dialect)
        for dialect in [Dialect(mark, spaced) for mark in _DELIMITERS for spaced in (False, True)]
        for row in dialect.rows(top)
        if row.cells and "".join(row.cells).strip(f" {_DELIMITERS}") and _fits(dialect, row)
    ]
    if not readings:
        return None
    readings.sort(key=lambda reading: (reading[0].line, -len(reading[1])))
    options = start.options
    with_text = [each for each in readings if columns_named(options.text_field, each[1])]
    with_id = [each for each in with_text if columns_named(options.id_field or "id", each[1])]
    several = [each for each in readings if _n_filled(each[1]) > 1]
    # A row with one name may be a title, if the next has that name too.
    if with_text and with_text[0] not in several:
        following = [each for each in readings if each[0].line > with_text[0][0].line][:1]
        with_text = [
            each for each in following if each in with_text and each in several
        ] or with_text
    row, cells, dialect = (with_id or with_text or several or readings)[0]
    columns = document_columns(cells, start, row.line)
    if len(cells) == 1:
        dialect = replace(dialect, delimiter=_NO_DELIMITER)
    return Header(dialect, cells, columns, row.line + len(row.lines))


def _fits(dialect: Dialect, header: Row) -> bool:
    """A dialect is spaced if a space follows every delimiter of its header."""
    n_delimiters = header.lines[0].count(dialect.delimiter)
    return dialect.spaced == (0 < n_delimiters == header.lines[0].count(f"{dialect.delimiter} "))


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
