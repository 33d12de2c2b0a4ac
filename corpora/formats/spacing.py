"""Records white space in MISC, as `SpacesAfter` and `SpacesBefore`, so that text can be restored.

The tokenizer reads a text whose line ends are rewritten. Its original differs from it only in
white space and byte-order marks, so the other bytes align the two.

The last token of a paragraph has the space up to the end of its line, and the first token of the
next has the rest. So a line can be answered before the next one is known.
"""

from codecs import BOM_UTF8

import numpy as np

from mstlink.corpora.arrays import Array, Ints, Mask, bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.text._spacing import line_end, write_spacing
from mstlink.corpora.text.normalisation import INVISIBLE

_PLAIN_MISCS = Column.of(["_", "SpaceAfter=No"])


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
        return line_end(original, start + len(text)) - start
    n_aligned = len(_aligned_bytes(lines))
    if not n_aligned:
        return 0
    size = len(lines) + len(lines) // 8
    while len(aligned := _aligned_bytes(original[start : start + size])) <= n_aligned + 2:
        if start + size >= len(original):
            break
        size *= 2
    return line_end(original, start + int(aligned[n_aligned - 1])) - start


def is_joined(tokens: Column) -> Mask:
    """Whether each token touches the next."""
    joined = np.zeros(len(tokens), bool)
    joined[:-1] = tokens.starts[1:] == tokens.ends[:-1]
    return joined


def plain_spacing(tokens: Column) -> Column:
    """Each token's MISC, with `SpaceAfter=No` alone."""
    return _PLAIN_MISCS[is_joined(tokens).view(np.uint8)]


def exact_spacing(
    tokens: Column, paragraphs: Ints, documents: Ints, originals: list[bytes]
) -> Column:
    """Each token's MISC. `paragraphs` and `documents` number those that each token is in."""
    original = b"".join(originals)
    starts, ends = _original_spans(tokens, original)
    joined = is_joined(tokens).view(np.uint8)
    document_bounds = bounds_of(list(map(len, originals)))
    data, bounds = write_spacing(
        original, starts, ends, joined, paragraphs, documents, document_bounds
    )
    return Column(data, bounds[:-1], bounds[1:])


def _original_spans(tokens: Column, original: bytes) -> tuple[Ints, Ints]:
    no_byte_moved = tokens.data.replace(b"\v", b"\n").startswith(original)
    if no_byte_moved or not len(tokens):
        return tokens.starts, tokens.ends
    aligned = _aligned_bytes(tokens.data)
    shifts = (_aligned_bytes(original) - aligned).astype(np.int32)
    firsts, afters = np.searchsorted(aligned, [tokens.starts, tokens.ends])
    return tokens.starts + shifts[firsts], tokens.ends + shifts[afters - 1]


def _aligned_bytes(text: bytes) -> Array:
    """The offsets of the bytes that no rewriting of line ends adds or removes."""
    values = np.frombuffer(text.replace(BOM_UTF8, b"   "), np.uint8)
    return np.flatnonzero((values != 32) & ((values < 10) | (values > 13)))
