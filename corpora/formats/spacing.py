"""Records white space in MISC, as `SpacesAfter` and `SpacesBefore`, so that text can be restored.

The tokenizer reads a text whose line ends are rewritten. Its original differs from it only in
white space and byte-order marks, so the other bytes align the two.

The last token of a paragraph has the space up to the end of its line, and the first token of the
next has the rest. So a line can be answered before the next one is known.
"""

import re
from codecs import BOM_UTF8
from functools import lru_cache

import numpy as np

from mstlink.corpora.arrays import Array, Ints
from mstlink.corpora.column import Column
from mstlink.corpora.text.normalisation import INVISIBLE

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_REST_OF_LINE = re.compile(rb"[^\r\n]*(?:[ \t\r]*\n|\r)?")
_NO_ITEM, _NO_SPACE = range(2)


def is_blank(line: str) -> bool:
    """Whether a line has no token."""
    return not (line if line.isascii() else INVISIBLE.sub("", line)).strip()


def text_length(lines: bytes) -> int:
    """The length of whole lines without the blank ones at their end."""
    end = len(lines)
    while end:
        start = lines.rfind(b"\n", 0, end - 1) + 1
        if not is_blank(lines[start:end].decode(errors="replace")):
            break
        end = start
    return end


def original_length(lines: bytes, original: bytes, start: int = 0) -> int:
    """How much of `original`, from `start`, stands for `lines` up to their last line of text."""
    text = lines.rstrip()
    if text and original.startswith(text, start) and not text.endswith(BOM_UTF8):
        return _line_end(original, start + len(text)) - start
    n_aligned = len(_aligned_bytes(lines))
    if not n_aligned:
        return 0
    size = len(lines) + len(lines) // 8
    while len(aligned := _aligned_bytes(original[start : start + size])) <= n_aligned + 2:
        if start + size >= len(original):
            break
        size *= 2
    return _line_end(original, start + int(aligned[n_aligned - 1])) - start


def plain_spacing(tokens: Column) -> Column:
    """Each token's MISC, with `SpaceAfter=No` alone."""
    return _miscs(tokens.starts, tokens.ends, {})


def exact_spacing(
    tokens: Column, paragraphs: Ints, documents: Ints, original: bytes, document_starts: Ints
) -> Column:
    """Each token's MISC. `paragraphs` and `documents` number those that each token is in."""
    if not len(tokens):
        return plain_spacing(tokens)
    starts, ends = _original_spans(tokens, original)
    sizes = np.append(starts[1:] - ends[:-1], 0)
    is_space = (sizes == 1) & (np.frombuffer(original, np.uint8).take(ends, mode="clip") == 32)
    ends_paragraph = np.diff(paragraphs, append=-1) != 0
    ends_document = np.diff(documents, append=-1) != 0
    document_ends = np.append(document_starts[1:], len(original))
    stops = np.where(ends_document, document_ends[documents], np.roll(starts, -1))

    firsts = np.flatnonzero(np.roll(ends_document, 1))
    spans = (firsts, document_starts[documents[firsts]], starts[firsts])
    before = {token: original[a:b] for token, a, b in np.column_stack(spans).tolist()}
    after = {}
    unusual = np.flatnonzero(ends_paragraph | ((sizes > 0) & ~is_space))
    divided = ends_paragraph & ~ends_document
    rows = np.column_stack([unusual, ends[unusual], stops[unusual], divided[unusual]])
    for token, start, end, is_divided in rows.tolist():
        after[token] = space = original[start:end]
        if is_divided:
            cut = _line_end(space, 0)
            after[token], before[token + 1] = space[:cut], space[cut:]
    spaces = {token: (before.get(token, b""), after.get(token, b"")) for token in before | after}
    return _miscs(tokens.starts, tokens.ends, spaces)


def _miscs(starts: Ints, ends: Ints, spaces: dict[int, tuple[bytes, bytes]]) -> Column:
    joined = np.append(starts[1:], -1)[: len(starts)] == ends
    index = np.where(joined, _NO_SPACE, _NO_ITEM)
    index[list(spaces)] = 2 + np.arange(len(spaces))
    miscs = map(_misc, spaces.values(), joined[list(spaces)].tolist())
    return Column.of(["_", "SpaceAfter=No", *miscs])[index]


@lru_cache(1 << 8)
def _misc(spaces: tuple[bytes, bytes], joined: bool) -> str:
    before, after = ("".join(map(_escaped, space.decode())) for space in spaces)
    items = {"SpaceAfter": "No" if joined else "", "SpacesAfter": after, "SpacesBefore": before}
    return "|".join(f"{name}={value}" for name, value in items.items() if value) or "_"


def _escaped(character: str) -> str:
    if ord(character) > 0xFFFF:
        return character
    return _ESCAPES.get(character) or f"\\u{ord(character):04X}"


def _line_end(text: bytes, start: int) -> int:
    match = _REST_OF_LINE.match(text, start)
    assert match
    return match.end()


def _original_spans(tokens: Column, original: bytes) -> tuple[Array, Array]:
    if tokens.data.replace(b"\v", b"\n").startswith(original):  # no byte has moved
        return tokens.starts, tokens.ends
    aligned = _aligned_bytes(tokens.data)
    shifts = _aligned_bytes(original) - aligned
    firsts, afters = np.searchsorted(aligned, [tokens.starts, tokens.ends])
    return tokens.starts + shifts[firsts], tokens.ends + shifts[afters - 1]


def _aligned_bytes(text: bytes) -> Array:
    """The offsets of the bytes that no rewriting of line ends adds or removes."""
    values = np.frombuffer(text.replace(BOM_UTF8, b"   "), np.uint8)
    return np.flatnonzero((values != 32) & ((values < 10) | (values > 13)))
