"""Plain text, whose lines are either paragraphs or wrapped to a width."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mstlink.corpora.formats import wrapping
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.documents import Documents
from mstlink.corpora.formats.format import Chunk, Format, FormatOptions
from mstlink.corpora.formats.newdoc import file_heading
from mstlink.corpora.formats.spacing import is_blank
from mstlink.corpora.io.lines import check_text, sample_of

_LINE_WRAP = re.compile(rb"(?<=\S)([ \t]*)\n(?=[ \t]*\S)")
_STOP = re.compile("[.?!。！？।؟]")
_CONTINUED_LINE = re.compile(r"[\w,][ \t]*\n[ \t]*[a-z]")


def _read_documents(chunk: Chunk) -> Documents:
    return Documents(
        text=chunk.data,
        starts=np.zeros(1, np.int32),
        headings=[file_heading(chunk)],
        first_line=chunk.first_line,
        first_character=chunk.first_character,
        originals=None if chunk.original is None else [chunk.original],
    )


TEXT = Format(
    name="text",
    recognises=lambda sample: True,
    read_documents=_read_documents,
    written_as=CONLLU,
    by_lines=True,
    running_text=True,
)


def text_chunk(text: str, origin: Chunk) -> Chunk:
    """A string as a chunk of text, in which every character keeps its offset."""
    original = text.encode(errors="surrogatepass") if origin.options.exact_text else None
    data = text_lines(text, origin.options, origin.path, origin.first_line)
    return replace(origin, data=data, format=TEXT, original=original)


def text_lines(text: str, options: FormatOptions, path: str, first_line: int) -> bytes:
    """A line for each paragraph of a string, checked, with every character at its own offset."""
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    plain = text.replace("\r\n", " \n").replace("\r", "\n")
    data = paragraph_lines(plain.encode(errors="surrogatepass"), options)
    check_text(data, path, first_line, wrapped=True)
    return data + b"\n"


def paragraph_lines(text: bytes, options: FormatOptions) -> bytes:
    """The same length of text, with a line for each paragraph.

    A line end inside a paragraph becomes a vertical tab, which is a space to the tokenizer and
    still counts as a line.
    """
    text = text.replace(b"\v", b" ")
    newlines = newlines_of(text, options)
    if newlines not in ("space", "wrapped"):
        return text
    if newlines == "space" and not options.exact_text:
        return _LINE_WRAP.sub(b"\\1\v", text)
    lines = _stripped_lines(text.decode(errors="replace"))
    if newlines == "wrapped":
        wraps = wrapping.wraps_of(lines)[:-1]
    else:
        wraps = [bool(line and following) for line, following in pairwise(lines)]
    values = np.frombuffer(text, np.uint8).copy()
    values[np.flatnonzero(values == ord("\n"))[np.array(wraps, bool)]] = ord("\v")
    return values.tobytes()


def newlines_of(text: bytes, options: FormatOptions) -> str:
    """As given or, for `auto`, as detected from the text."""
    if options.newlines != "auto":
        return options.newlines
    if b"\n" not in text:
        return "break"
    sample = sample_of(text)
    if options.exact_text:
        return "wrapped" if wrapping.is_wrapped(_stripped_lines(sample)) else "break"
    return "space" if _is_wrapped_throughout(sample) else "break"


def newlines_doubt(text: bytes, options: FormatOptions) -> str:
    """A warning, if the text gives reason to doubt what `auto` makes of its line ends."""
    if options.newlines != "auto" or b"\n" not in text:
        return ""
    sample = sample_of(text)
    n_lines = sum(bool(line.strip()) for line in sample.split("\n"))
    has_stops = 8 * len(_STOP.findall(sample)) >= n_lines
    if newlines_of(text, options) != "break":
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


def _is_wrapped_throughout(sample: str) -> bool:
    """Whether prose is broken into lines of a set width, as models of version 1 decide it."""
    lines = [line.strip() for line in sample.split("\n")]
    joins = [(line, following) for line, following in pairwise(lines) if line and following]
    width = max(map(len, lines))
    inside_sentences = sum(
        len(line) > 0.6 * width and (line[-1].isalnum() or line[-1] == ",") for line, _ in joins
    )
    continued = any(following[0].islower() or not following[0].isascii() for _, following in joins)
    return 30 <= width <= 132 and continued and 2 * inside_sentences >= len(joins)
