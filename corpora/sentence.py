"""One sentence of a batch, whose Python strings are made only when asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import UsageError
from mstlink.corpora.formats.annotations import number_in_comments, number_in_misc
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import FORMATS
from mstlink.corpora.formats.tokenlists import conllu_of_tokenlist

if TYPE_CHECKING:
    from conllu import TokenList


_TOKEN_RANGE = re.compile(r"TokenRange=(\d{1,15}):(\d{1,15})")


class Token(NamedTuple):
    """A stretch of the text, which is one word or, as a multiword token, several."""

    form: str
    words: range  # indices into the sentence's lists
    space_after: bool
    start: int  # in characters of the parsed text or document; failing one, of `Sentence.text`
    end: int


class Sentence:
    """Each list has one item per word. Strings are `_` where the column has no value."""

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch, self._index = batch, index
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

    def _word_figures(self, name: str) -> list[float | None]:
        """From the parse that made this batch, or else from the MISC that a file brought."""
        if name in self._batch.annotations:
            return [*self._batch.annotations.numbers(name, self._words)]
        return [number_in_misc(name, misc) for misc in self._strings("misc")]

    def _figure(self, name: str) -> float | None:
        if name in self._batch.annotations:
            return self._batch.annotations.numbers(name, slice(self._index, self._index + 1))[0]
        return number_in_comments(name, self.comments)

    @property
    def format(self) -> str:
        """The format that `str` gives: conllu, conllx, conll09 or mst."""
        return self._batch.format.name

    @property
    def forms(self) -> list[str]:
        return self._strings("form")

    @property
    def lemmas(self) -> list[str]:
        return self._strings("lemma")

    @property
    def upos(self) -> list[str]:
        return self._strings("upos")

    @property
    def xpos(self) -> list[str]:
        return self._strings("xpos")

    @property
    def feats(self) -> list[str]:
        return self._strings("feats")

    @property
    def heads(self) -> list[int]:
        """Counted from 1; the root's is 0, and a missing head is -1."""
        heads: list[int] = self._batch.heads[self._words].tolist()
        return heads

    @property
    def labels(self) -> list[str]:
        return self._strings("label")

    @property
    def comments(self) -> list[str]:
        """The comment lines above the words, each with its `#`."""
        return self._batch.comments(self._index)

    @property
    def head_probs(self) -> list[float | None]:
        """None, like `label_probs` and `tree_prob`, unless it was parsed with `confidence`."""
        return self._word_figures("HeadProb")

    @property
    def label_probs(self) -> list[float | None]:
        return self._word_figures("LabelProb")

    @property
    def tree_prob(self) -> float | None:
        return self._figure("tree_prob")

    @property
    def rank(self) -> int | None:
        """None, like `score`, unless it is from a k-best list."""
        return None if (rank := self._figure("rank")) is None else int(rank)

    @property
    def score(self) -> float | None:
        return self._figure("score")

    @property
    def tokens(self) -> list[Token]:
        rows, first = self._batch.rows, self._words.start
        multiword = rows.ranges[
            slice(*np.searchsorted(rows.ranges[:, 0], [first, self._words.stop]))
        ]
        ranges = {word - first: rest for word, *rest in multiword.tolist()}
        spans, at = None if rows.spans is None else rows.spans[self._words].tolist(), 0
        forms, miscs, tokens, word = self.forms, self._strings("misc"), [], 0
        while word < len(forms):
            form, misc, size = forms[word], miscs[word], 1
            if word in ranges:
                size, start, end = ranges[word]
                _, form, *_, misc = rows.text[start:end].decode().split("\t")
            spaced, span = "SpaceAfter=No" not in misc, _TOKEN_RANGE.search(miscs[word])
            place = (
                spans[word] if spans else map(int, span.groups()) if span else (at, at + len(form))
            )
            tokens.append(Token(form, range(word, word + size), spaced, *place))
            word, at = word + size, at + len(form) + spaced
        return tokens

    @property
    def text(self) -> str:
        """The tokens, with a space wherever SpaceAfter=No does not forbid one."""
        return "".join(token.form + " " * token.space_after for token in self.tokens).rstrip(" ")

    def to_conllu(self) -> str:
        return self._batch.to_conllu(self._index)

    def to_tokenlist(self) -> TokenList:
        """The sentence as the `conllu` package holds one."""
        import conllu

        return conllu.parse(self.to_conllu())[0]

    @classmethod
    def from_tokenlist(cls, tokens: TokenList) -> Sentence:
        if not tokens:
            raise UsageError("This TokenList is empty. Give one with a word at least.")
        chunk = Chunk(conllu_of_tokenlist(tokens).encode(), CONLLU, "<sentences>")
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
