"""One sentence of a batch, whose Python strings are made only when asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import ArgumentTypeError, UsageError
from mstlink.corpora.formats.annotations import misc_items, number_in_comments, number_in_misc
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import FORMATS
from mstlink.corpora.formats.tokenlists import conllu_of_tokenlist, is_tokenlist
from mstlink.corpora.io.lines import encoded

if TYPE_CHECKING:
    from conllu import TokenList


_TOKEN_RANGE = re.compile(r"(?:^|\|)TokenRange=(\d{1,15}):(\d{1,15})")


class Token(NamedTuple):
    """A stretch of the text, which is one word or, as a multiword token, several."""

    form: str
    words: range  # indices into the sentence's lists
    space_after: bool
    start: int  # in characters of the parsed text or document, or else of `Sentence.text`
    end: int


class Sentence:
    """A sentence with its tags and its tree, as `read` and `Pipeline.parse` give it.

    `forms`, `lemmas`, `upos`, `xpos`, `feats`, `heads` and `labels` are lists with one item for
    each word. A string is ``"_"`` where the column has no value. ``len(sentence)`` is the number
    of words, and ``str(sentence)`` is the sentence in the format that it was read from.

    Examples
    --------
    >>> sentence = next(mstlink.read("test.conllu"))
    >>> len(sentence)
    8
    >>> sentence.forms[2], sentence.upos[2], sentence.heads[2], sentence.labels[2]
    ('dog', 'NOUN', 4, 'nsubj')
    """

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch = batch
        self._index = index
        self._words = batch.words_in(index)

    def __len__(self) -> int:
        return int(self._words.stop - self._words.start)

    def __repr__(self) -> str:
        return f"<Sentence {self.text!r}>"

    def __str__(self) -> str:
        """The sentence in the format that it was read from; CoNLL-U for text."""
        return self._batch.to_bytes(self._index).decode()

    def _strings(self, name: str) -> list[str]:
        return self._batch[name][self._words].strings()

    def _word_annotations(self, name: str) -> list[float | None]:
        """From the parse that made this batch, or else from the file's MISC column."""
        if name in self._batch.annotations:
            return [*self._batch.annotations.numbers(name, self._words)]
        return [number_in_misc(name, misc) for misc in self._strings("misc")]

    def _annotation(self, name: str) -> float | None:
        if name in self._batch.annotations:
            return self._batch.annotations.numbers(name, slice(self._index, self._index + 1))[0]
        return number_in_comments(name, self.comments)

    @property
    def format(self) -> str:
        """The format that `str` gives: conllu, conllx, conll09 or mst."""
        return self._batch.format.name

    @property
    def forms(self) -> list[str]:
        """Each word as it is written."""
        return self._strings("form")

    @property
    def lemmas(self) -> list[str]:
        """Each word's lemma."""
        return self._strings("lemma")

    @property
    def upos(self) -> list[str]:
        """Each word's universal part-of-speech tag."""
        return self._strings("upos")

    @property
    def xpos(self) -> list[str]:
        """Each word's treebank-specific part-of-speech tag."""
        return self._strings("xpos")

    @property
    def feats(self) -> list[str]:
        """Each word's morphological features, such as ``Case=Nom|Number=Sing``."""
        return self._strings("feats")

    @property
    def heads(self) -> list[int]:
        """Each word's head, counted from 1. It is 0 for the root word, and -1 if missing."""
        heads: list[int] = self._batch.heads[self._words].tolist()
        return heads

    @property
    def labels(self) -> list[str]:
        """The dependency label of the arc from each word's head."""
        return self._strings("label")

    @property
    def comments(self) -> list[str]:
        """The comment lines above the words, each with its `#`."""
        return self._batch.comments(self._index)

    @property
    def head_probs(self) -> list[float | None]:
        """The probability of each word's head; each is None without ``confidence=True``."""
        return self._word_annotations("HeadProb")

    @property
    def label_probs(self) -> list[float | None]:
        """The probability of each word's label; each is None without ``confidence=True``."""
        return self._word_annotations("LabelProb")

    @property
    def tree_prob(self) -> float | None:
        """The probability of the whole tree, or None without ``confidence=True``."""
        return self._annotation("tree_prob")

    @property
    def rank(self) -> int | None:
        """The tree's rank in a k-best list, from 1, or None without `k_best`."""
        rank = self._annotation("rank")
        return None if rank is None else int(rank)

    @property
    def score(self) -> float | None:
        """The tree's score in a k-best list, or None without `k_best`."""
        return self._annotation("score")

    @property
    def tokens(self) -> list[Token]:
        """The surface tokens, with `form`, `words`, `space_after`, `start` and `end`."""
        rows = self._batch.rows
        first = self._words.start
        low, high = np.searchsorted(rows.ranges[:, 0], [first, self._words.stop])
        multiword = {word - first: rest for word, *rest in rows.ranges[low:high].tolist()}
        spans = None if rows.spans is None else rows.spans[self._words].tolist()
        forms, miscs = self.forms, self._strings("misc")
        tokens = []
        word = 0
        offset = 0  # in `text`
        while word < len(forms):
            form, misc = forms[word], miscs[word]
            n_words = 1
            if word in multiword:
                n_words, row_start, row_end = multiword[word]
                _, form, *_, misc = rows.text[row_start:row_end].decode().split("\t")
            if spans:
                start, end = spans[word]
            elif token_range := _TOKEN_RANGE.search(miscs[word]):
                start, end = map(int, token_range.groups())
            else:
                start, end = offset, offset + len(form)
            space_after = "SpaceAfter=No" not in misc_items(misc)
            tokens.append(Token(form, range(word, word + n_words), space_after, start, end))
            word += n_words
            offset += len(form) + 1 if space_after else len(form)
        return tokens

    @property
    def text(self) -> str:
        """The tokens joined by spaces, except where a token has ``SpaceAfter=No``."""
        spaced = (token.form + " " if token.space_after else token.form for token in self.tokens)
        return "".join(spaced).rstrip(" ")

    def to_conllu(self) -> str:
        r"""Writes the sentence in CoNLL-U, whatever format it was read from.

        Returns
        -------
        str
            The comments, a line for each word, and a blank line.

        Examples
        --------
        >>> sentence = next(mstlink.read("test.conllu"))
        >>> sentence.to_conllu().splitlines()[3].split("\t")
        ['1', 'The', 'the', 'DET', 'DT', '_', '3', 'det', '_', '_']
        """
        return self._batch.to_conllu(self._index)

    def to_tokenlist(self) -> TokenList:
        """Converts the sentence for use with the `conllu` package.

        Returns
        -------
        conllu.TokenList

        Examples
        --------
        >>> tokens = next(mstlink.read("test.conllu")).to_tokenlist()
        >>> tokens.metadata["sent_id"], tokens[2]["deprel"]
        ('test-1', 'nsubj')
        """
        import conllu

        return conllu.parse(self.to_conllu())[0]

    @classmethod
    def from_tokenlist(cls, tokens: TokenList) -> Sentence:
        """Converts a sentence of the `conllu` package.

        Parameters
        ----------
        tokens : conllu.TokenList
            At least one word. Its tokens may lack fields.

        Returns
        -------
        Sentence

        Examples
        --------
        >>> from conllu import TokenList
        >>> tokens = TokenList([{"form": "Dogs", "head": 2}, {"form": "bark", "head": 0}])
        >>> mstlink.Sentence.from_tokenlist(tokens).heads
        [2, 0]
        """
        if not is_tokenlist(tokens):
            raise ArgumentTypeError(f"Give a `conllu.TokenList`, not {type(tokens).__name__}.")
        if not tokens:
            raise UsageError("This TokenList is empty. Give one with a word at least.")
        chunk = Chunk(encoded(conllu_of_tokenlist(tokens), "<sentences>", 1), CONLLU, "<sentences>")
        return cls(batch_of(chunk), 0)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds this sentence alone, and not its whole batch."""
        rows = self._batch.rows
        spans = None if rows.spans is None else rows.spans[self._words]
        return _unpickled, (str(self), self.format, rows.path, spans)

    def _repr_svg_(self) -> str:
        """How Jupyter draws it."""
        from mstlink.corpora.drawing import figure, svg

        return svg.draw([figure.Figure.of(self)])


def sentences_in(batch: Batch) -> Iterator[Sentence]:
    return (Sentence(batch, index) for index in range(batch.n_sentences))


def _unpickled(text: str, format: str, path: str, spans: Any) -> Sentence:
    """Saved pickles name this function, so it keeps its place and its arguments."""
    batch = batch_of(Chunk(text.encode(), FORMATS[format], path))
    return Sentence(replace(batch, rows=replace(batch.rows, spans=spans)), 0)
