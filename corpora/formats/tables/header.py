"""Finds the columns that hold a table's texts and their ids."""

from collections.abc import Sequence
from typing import NamedTuple

from mstlink.corpora.errors import UnfitInputError
from mstlink.corpora.formats.format import Chunk

_LISTED_COLUMNS = 30


class DocumentColumns(NamedTuple):
    text: int
    id: int | None


def columns_named(name: str, header: Sequence[str]) -> list[int]:
    """Those with exactly this name, or else those that differ from it in case or outer spaces."""
    if name in header:
        return [index for index, cell in enumerate(header) if cell == name]
    folded = name.strip().casefold()
    return [index for index, cell in enumerate(header) if cell.strip().casefold() == folded]


def document_columns(header: Sequence[str], start: Chunk, line: int | None) -> DocumentColumns:
    options = start.options
    texts = columns_named(options.text_field, header)
    ids = columns_named(options.id_field or "id", header)
    if not texts:
        cause = f"this table has no column named {options.text_field!r}"
        remedy = "Name the text's column with --text-field, or give --format if it is not a table"
    elif options.id_field and not ids:
        cause = f"this table has no column named {options.id_field!r}"
        remedy = "Name the id's column with --id-field"
    elif len(texts) > 1 or len(ids) > 1:
        name, flag = options.text_field, "--text-field"
        if len(texts) == 1:
            name, flag = options.id_field or "id", "--id-field"
        cause = f"several columns could be {name!r}"
        remedy = f"Give the exact name with {flag}, and rename any other column that has it"
    else:
        return DocumentColumns(texts[0], ids[0] if ids else None)
    listed = [repr(cell[:40]) for cell in header[:_LISTED_COLUMNS]]
    if len(header) > _LISTED_COLUMNS:
        listed.append(f"and {len(header) - _LISTED_COLUMNS} more")
    raise UnfitInputError(start.path, line, f"{cause} (its columns: {', '.join(listed)})", remedy)
