"""A table's rows become chunks of JSON Lines, in which each document stays on its own line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.format import TEXT_CHUNK_BYTES, Chunk

_json_string = json.JSONEncoder(ensure_ascii=False).encode


class Record(NamedTuple):
    """A row that holds a document."""

    line: int  # on which it starts
    doc_id: str
    text: str
    doubt: str = ""


def chunks_of_records(records: Iterable[Record | InputError], start: Chunk) -> Iterator[Chunk]:
    """An error stands for a bad row. It is raised, unless bad documents are skipped."""
    start = replace(start, options=replace(start.options, text_field="text", id_field=None))
    group: list[Record] = []
    size = 0
    for record in records:
        if isinstance(record, Record):
            group.append(record)
            size += len(record.doc_id) + len(record.text) + 1
        if group and (size >= TEXT_CHUNK_BYTES or isinstance(record, InputError)):
            yield _chunk(group, start)
            group, size = [], 0
        if isinstance(record, InputError):
            if not start.options.skip_bad:
                raise record
            yield replace(start, fault=record)
    if group:
        yield _chunk(group, start)


def _chunk(records: list[Record], start: Chunk) -> Chunk:
    parts = []
    line = first_line = records[0].line
    for record in records:
        parts.append("\n" * (record.line - line))
        parts.append(f'{{"id":{_json_string(record.doc_id)},"text":{_json_string(record.text)}}}')
        line = record.line
    data = "".join([*parts, "\n"]).encode(errors="surrogatepass")
    doubt = next((record.doubt for record in records if record.doubt), "")
    return replace(start, data=data, first_line=first_line, doubt=doubt)
