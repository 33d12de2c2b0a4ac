"""Tokenised text: a sentence a line, with its words between spaces or tabs."""

import re
from collections.abc import Iterable, Sequence

from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.conll import CONLLU, uncommented_lines
from mstlink.corpora.formats.format import Chunk, Format
from mstlink.corpora.formats.rows import Rows

_NO_VALUES = "\t_" * 8 + "\n"
_DETACHED_STOP = re.compile(r" [.,?!;:](?= |$)", re.MULTILINE)
_ATTACHED_STOP = re.compile(r"[^\W\d_]{4}[.?!](?= |$)|\w[,;](?= )|\w[.?!]$", re.MULTILINE)


def _is_tokenised(sample: str) -> bool:
    """Whether nearly all full stops and commas stand apart from the word before them."""
    detached, attached = len(_DETACHED_STOP.findall(sample)), len(_ATTACHED_STOP.findall(sample))
    return detached > 10 * attached and 4 * detached >= len(uncommented_lines(sample))


def _read(chunk: Chunk) -> Rows:
    sentences = ([word.decode() for word in line.split()] for line in chunk.data.split(b"\n"))
    return rows_of_words(sentences, chunk.path, chunk.first_line)


def rows_of_words(sentences: Iterable[Sequence[str]], path: str, first_line: int = 1) -> Rows:
    """CoNLL-U rows of bare words, from sentences on consecutive lines."""
    rows, lines = [], []
    for line, words in enumerate(sentences, first_line):
        if any(not word.strip() or "\t" in word or "\n" in word for word in words):
            cause = "a word is empty, or holds a tab or a line break"
            raise InputError(path, line, cause, "Give each word as one non-empty string")
        if words:
            rows.append(f"# text = {' '.join(words)}\n")
            rows += [f"{i}\t{word}{_NO_VALUES}" for i, word in enumerate(words, 1)]
            rows.append("\n")
            lines += [line] * len(words)
    return Rows.converted("".join(rows).encode(), path, lines)


TOKENS = Format(
    name="tokens", recognises=_is_tokenised, read=_read, written_as=CONLLU, by_lines=True
)
