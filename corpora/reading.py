"""From chunks to batches, for every format whose words are already apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import InputError, UnfitInputError
from mstlink.corpora.formats import mst
from mstlink.corpora.formats.chunking import Chunk, ReadOptions, read_chunks
from mstlink.corpora.formats.registry import TEXT_FORMATS
from mstlink.corpora.formats.rows import Rows
from mstlink.corpora.io.files import Source, all_files
from mstlink.corpora.sentence import Sentence

_CONLLU_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_NO_VALUES = "\t_" * 8 + "\n"


def batch_of(chunk: Chunk) -> Batch:
    """The words of a chunk in any format but those that need a tokenizer."""
    if chunk.format == "mst":
        return converted_batch(chunk, *mst.to_conllu(chunk), format="mst")
    if chunk.format == "tokens":
        rows = chunk.data.split(b"\n")
        return batch_of_words(([word.decode() for word in row.split()] for row in rows), chunk)
    if chunk.format in TEXT_FORMATS:
        cause = "this looks like plain text, not a treebank"
        remedy = "Give a CoNLL-U, CoNLL-X, CoNLL 2009 or MSTParser file"
        if chunk.data.lstrip().startswith(b"("):
            remedy += "; `mstlink convert` makes one from Penn Treebank brackets"
        raise UnfitInputError(chunk.path, chunk.first_line, cause, remedy)
    return Batch(Rows.scan(chunk))


def batch_of_words(sentences: Iterable[Sequence[str]], origin: Chunk) -> Batch:
    """A CoNLL-U batch of bare words, from consecutive lines of `origin`."""
    rows, lines = [], []
    for line, words in enumerate(sentences, origin.first_line):
        if any(not word.strip() or "\t" in word or "\n" in word for word in words):
            cause = "a word is empty, or holds a tab or a line break"
            raise InputError(origin.path, line, cause, "Give each word as one non-empty string")
        if words:
            rows.append(f"# text = {' '.join(words)}\n")
            rows += [f"{i}\t{word}{_NO_VALUES}" for i, word in enumerate(words, 1)]
            rows.append("\n")
            lines += [line] * len(words)
    return converted_batch(origin, "".join(rows).encode(), lines)


def batch_of_sentences(sentences: Iterable[Any]) -> Batch:
    """A CoNLL-U batch of lists of words, `Sentence`s, or the `conllu` package's `TokenList`s."""
    given, origin = list(sentences), Chunk(b"", "conllu", "<sentences>")
    if any(isinstance(sentence, str | dict) for sentence in given):
        raise TypeError("Give one string of text, or a list with the words of each sentence.")
    if empty := [number for number, sentence in enumerate(given, 1) if not len(sentence)]:
        raise InputError(origin.path, empty[0], "this sentence has no words", "Leave it out")
    if not any(
        hasattr(sentence, "serialize") or isinstance(sentence, Sentence) for sentence in given
    ):
        return batch_of_words(given, replace(origin, path="<words>"))
    return batch_of(replace(origin, data="".join(map(_conllu_of, given)).encode()))


def _conllu_of(sentence: Any) -> str:
    if isinstance(sentence, Sentence):
        return sentence.to_conllu()
    if not hasattr(sentence, "serialize"):
        return batch_of_words([sentence], Chunk(path="<words>")).to_bytes().decode()
    # A token made by hand may lack fields, or have them in any order.
    rows = [
        {name: token.get(name) for name in _CONLLU_FIELDS} | {"id": token.get("id", number)}
        for number, token in enumerate(sentence, 1)
    ]
    text: str = type(sentence)(rows, sentence.metadata).serialize()
    return text


def converted_batch(
    origin: Chunk, conllu: bytes, lines: "Sequence[int] | np.ndarray", format: str = "conllu"
) -> Batch:
    """A batch of CoNLL-U made from another format. `lines` places each word in the original."""
    rows_ = Rows.scan(replace(origin, data=conllu, format=format))
    return Batch(replace(rows_, lines=np.asarray(lines, np.int32)))


def read_batches(
    source: Source, format: str = "auto", encoding: str | None = None
) -> Iterator[Batch]:
    start = Chunk(options=ReadOptions(format=format, encoding=encoding))
    return (batch_of(chunk) for file in all_files(source) for chunk in read_chunks(file, start))


def read(
    source: Source, *, format: str = "auto", encoding: str | None = None
) -> Iterator[Sentence]:
    """Streams the sentences of a treebank or of tokenised lines."""
    for batch in read_batches(source, format, encoding):
        yield from batch
