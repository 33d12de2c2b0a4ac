"""Plain text, whose lines are either paragraphs or wrapped to a width."""

import re
from codecs import BOM_UTF8
from itertools import groupby, pairwise, zip_longest
from operator import itemgetter

import numpy as np

from mstlink.corpora.formats import wrapping
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.documents import Documents
from mstlink.corpora.formats.format import Chunk, Format
from mstlink.corpora.formats.newdoc import file_heading
from mstlink.corpora.formats.quoting import unquoted
from mstlink.corpora.formats.spacing import is_blank
from mstlink.corpora.io.lines import sample_of, with_padded_lf

_WIDE_SPACE = "\u2003".encode()  # one character of three bytes, as a byte-order mark is
_STOP = re.compile("[.?!。！？।؟]")
_CONTINUED_LINE = re.compile(r"[\w,][ \t]*\n[ \t]*[a-z]")


def _read_documents(chunk: Chunk) -> Documents:
    return Documents(
        original=chunk.data + b"\n",
        text=paragraph_lines(chunk.data, chunk.options.newlines) + b"\n",
        starts=np.zeros(1, np.int32),
        headings=[file_heading(chunk)],
        counts_cr=chunk.is_string,
        first_line=chunk.first_line,
        first_character=chunk.first_character,
    )


TEXT = Format(
    name="text",
    recognises=lambda sample: True,
    read_documents=_read_documents,
    written_as=CONLLU,
    by_lines=True,
    running_text=True,
)


def paragraph_lines(text: bytes, newlines: str) -> bytes:
    """The same length of text, with a line for each paragraph.

    A line end inside a paragraph becomes a vertical tab, which is a space to the tokenizer and
    still counts as a line. The marks of a quoted email become spaces.
    """
    text = with_padded_lf(text).replace(b"\v", b" ")
    if text.startswith(BOM_UTF8):
        text = _WIDE_SPACE + text[len(BOM_UTF8) :]
    newlines = newlines_of(text, newlines) if b"\n" in text or newlines != "auto" else "break"
    text, depths = unquoted(text, newlines)
    if newlines not in ("space", "wrapped"):
        return text
    lines = _stripped_lines(text.decode(errors="replace"))
    wraps: list[bool] = []
    # A paragraph ends where the depth of quoting changes.
    for _, same_depth in groupby(zip_longest(lines, depths), itemgetter(1)):
        block = [line for line, _ in same_depth]
        if newlines == "wrapped":
            wraps += wrapping.wraps_of(block)
        else:
            wraps += [bool(line and following) for line, following in pairwise([*block, ""])]
    values = np.frombuffer(text, np.uint8).copy()
    values[np.flatnonzero(values == ord("\n"))[np.array(wraps[:-1], bool)]] = ord("\v")
    return values.tobytes()


def newlines_of(text: bytes, newlines: str) -> str:
    """As given or, for `auto`, as detected from the text."""
    if newlines != "auto":
        return newlines
    sample = _unquoted_sample(text)
    return "wrapped" if "\n" in sample and wrapping.is_wrapped(_stripped_lines(sample)) else "break"


def newlines_doubt(text: bytes, newlines: str) -> str:
    """A warning, if the text gives reason to doubt what `auto` makes of its line ends."""
    sample = _unquoted_sample(text)
    if newlines != "auto" or "\n" not in sample:
        return ""
    n_lines = sum(bool(line.strip()) for line in sample.split("\n"))
    has_stops = 8 * len(_STOP.findall(sample)) >= n_lines
    if newlines_of(text, newlines) != "break":
        if not has_stops:
            return (
                "its lines look wrapped, so they are joined. Pass --newlines break if each line "
                "ends a sentence, or --newlines space if not."
            )
    elif has_stops and 3 * len(_CONTINUED_LINE.findall(sample)) > max(n_lines, 3):
        return (
            "each line end is taken to end a sentence. Pass --newlines space if the lines are "
            "wrapped, or --newlines break if not."
        )
    return ""


def _stripped_lines(text: str) -> list[str]:
    lines = map(str.strip, text.split("\n"))
    return [line if line.isascii() or not is_blank(line) else "" for line in lines]


def _unquoted_sample(text: bytes) -> str:
    return unquoted(sample_of(text).encode(errors="replace"), "wrapped")[0].decode()
