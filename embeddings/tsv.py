"""The tab-separated files in which links and clusters are kept."""

import re
from collections.abc import Iterable, Mapping
from typing import IO

from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import read_blocks

TEXT, NUMBER, BITS = r"[^\t\n]+", r"[0-9]{1,18}", r"[01]+"


def write_rows(stream: IO[bytes], *columns: Iterable[object]) -> None:
    rows = zip(*(map(str, column) for column in columns), strict=True)
    stream.writelines(("\t".join(row) + "\n").encode() for row in rows)


def read_columns(source: Source, patterns: Mapping[str, str], remedy: str) -> list[list[str]]:
    """A list for each of the named patterns. Blank lines and a heading of the names are skipped."""
    row = re.compile(
        "^" + "\t".join(f"({p})" for p in patterns.values()) + r"[ \t]*$", re.MULTILINE
    )
    columns: list[list[str]] = [[] for _ in patterns]
    for first_line, block in read_blocks(source):
        text = block.decode()
        rows = row.findall(text)
        if len(rows) < text.count("\n"):  # a line did not match
            for number, line in enumerate(text.split("\n"), first_line):
                if not row.match(line) and line.split() not in ([], list(patterns)):
                    cause = f"this line is not {', '.join(patterns)}, separated by tabs"
                    raise InputError(name_of(source), number, cause, remedy)
        for column, values in zip(columns, zip(*rows, strict=True), strict=False):
            column += values
    return columns
