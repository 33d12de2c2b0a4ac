"""Batches and sentences, from files and from Python objects."""

from collections.abc import Iterable, Iterator
from typing import Any

from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.corpora.formats.tokenlists import conllu_of_tokenlist, is_tokenlist
from mstlink.corpora.formats.tokens import rows_of_words
from mstlink.corpora.io.files import Source, all_files
from mstlink.corpora.sentence import Sentence, sentences_in


def batch_of_sentences(sentences: Iterable[Any]) -> Batch:
    """A CoNLL-U batch of lists of words, `Sentence`s, or the `conllu` package's `TokenList`s."""
    sentences = list(sentences)
    if any(isinstance(sentence, str | dict) for sentence in sentences):
        raise TypeError("Give one string of text, or a list with the words of each sentence.")
    for number, sentence in enumerate(sentences, 1):
        if not len(sentence):
            raise InputError("<sentences>", number, "this sentence has no words", "Leave it out")
    if not any(is_tokenlist(sentence) or isinstance(sentence, Sentence) for sentence in sentences):
        return Batch(rows_of_words(sentences, "<words>"))
    return batch_of(Chunk("".join(map(_conllu_of, sentences)).encode(), CONLLU, "<sentences>"))


def _conllu_of(sentence: Any) -> str:
    if isinstance(sentence, Sentence):
        return sentence.to_conllu()
    if is_tokenlist(sentence):
        return conllu_of_tokenlist(sentence)
    return rows_of_words([sentence], "<words>").text.decode()


def read_batches(
    source: Source, format: str = "auto", encoding: str | None = None
) -> Iterator[Batch]:
    options = ReadOptions(format=format, encoding=encoding)
    return (batch_of(chunk) for file in all_files(source) for chunk in read_chunks(file, options))


def read(
    source: Source, *, format: str = "auto", encoding: str | None = None
) -> Iterator[Sentence]:
    """Yields each sentence of a treebank, or of a file of tokenised lines.

    The file is streamed, so it may be larger than memory. Raw text needs `Pipeline.parse_files`.

    Parameters
    ----------
    source : path or binary stream
        A file, which may be compressed; a folder of files; or ``"-"`` for standard input.
    format : str
        ``"conllu"``, ``"conllx"``, ``"conll09"``, ``"mst"`` or ``"tokens"``. By default it is
        detected from the start of the file.
    encoding : str, optional
        The file's encoding, if it is not UTF-8 and has no byte-order mark.

    Yields
    ------
    Sentence

    Raises
    ------
    InputError
        If the file is missing or malformed.

    Examples
    --------
    >>> sentence = next(mstlink.read("test.conllu"))
    >>> sentence.text
    'The old dog crossed the bridge slowly.'
    >>> sentence.heads
    [3, 3, 4, 0, 6, 4, 4, 4]
    """
    for batch in read_batches(source, format, encoding):
        yield from sentences_in(batch)
