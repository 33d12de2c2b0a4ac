"""JSON Lines: an object on each line, with a document's text and perhaps its id."""

import json
import re
from typing import Any

import numpy as np

from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.documents import Documents
from mstlink.corpora.formats.format import Chunk, Format, FormatOptions
from mstlink.corpora.formats.newdoc import heading_of
from mstlink.corpora.formats.text import text_lines
from mstlink.corpora.io.lines import check_text

_JSON_OBJECT = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:')
_json_value = json.JSONDecoder(strict=False).decode


def _is_jsonl(sample: str) -> bool:
    if _JSON_OBJECT.match(sample.lstrip("[ \n")):
        return True
    first_lines = [line for line in sample.strip().split("\n")[:20] if line.strip()]
    objects = [line for line in first_lines if _JSON_OBJECT.match(line)]
    return 2 * len(objects) >= len(first_lines) > 0


def _read_documents(chunk: Chunk) -> Documents:
    texts, originals, headings, lines = [], [], [], []
    for line, row in enumerate(chunk.data.split(b"\n"), chunk.first_line):
        if row.strip():
            original, text, heading = _document(row, chunk, line)
            texts.append(text)
            if chunk.options.exact_text:
                originals.append(original.encode())
            headings.append(heading)
            lines.append(line)
    return Documents(
        text=b"".join(texts),
        starts=bounds_of(list(map(len, texts)))[:-1],
        headings=headings,
        lines=np.array(lines, np.int32),
        originals=originals if chunk.options.exact_text else None,
    )


def _document(row: bytes, chunk: Chunk, line: int) -> tuple[str, bytes, str]:
    """The text of one line of JSON, the same with a line for each paragraph, and its heading."""
    try:
        text, name = _fields(_json_value(row.decode(errors="surrogatepass")), chunk.options)
        heading = heading_of(name)
        check_text(heading.encode(errors="surrogatepass"), chunk.path, None)
        return text, text_lines(text, chunk.options, chunk.path, line), heading
    except (ValueError, RecursionError) as error:
        cause = f"this line is not JSON ({getattr(error, 'msg', 'it is too deep or too large')})"
        remedy = "Give one JSON object on each line, with no title, and no array around them"
    except LookupError as error:
        cause, remedy = error.args
    except InputError:
        cause = "this document is too long, or holds a NUL or half of a surrogate pair"
        remedy = "Mend or remove it"
    raise InputError(chunk.path, line, cause, remedy)


def _fields(document: Any, options: FormatOptions) -> tuple[str, str]:
    if not isinstance(document, dict):
        raise LookupError("this line is not a JSON object", "Give one object on each line")
    text, name = document.get(options.text_field), document.get(options.id_field or "id")
    keys = ", ".join(repr(key[:30]) for key in list(document)[:8]) or "none"
    if not isinstance(text, str):
        cause = f"this document has no string named {options.text_field!r} (its fields: {keys})"
        raise LookupError(cause, "Name the text's field with --text-field")
    if name is None and options.id_field:
        cause = f"this document has no {options.id_field!r} (its fields: {keys})"
        raise LookupError(cause, "Name the id's field with --id-field")
    if name is None:
        return text, ""
    return text, name if isinstance(name, str) else json.dumps(name)


JSONL = Format(
    name="jsonl",
    recognises=_is_jsonl,
    read_documents=_read_documents,
    written_as=CONLLU,
    by_lines=True,
    document_per_line=True,
)
