"""One sentence of a batch, whose Python strings are made only when asked for."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mstlink.corpora.errors import UsageError
from mstlink.corpora.formats.registry import FIELDS

if TYPE_CHECKING:
    from conllu import TokenList

    from mstlink.corpora.batch import Batch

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
        self._words = slice(*batch.bounds[index : index + 2].tolist())

    def __len__(self) -> int:
        return int(self._words.stop - self._words.start)

    def __repr__(self) -> str:
        return f"<Sentence {self.text!r}>"

    def __str__(self) -> str:
        """The sentence in the format that it was read from; CoNLL-U for text."""
        return self._batch.to_bytes(self._index).decode()

    def _strings(self, name: str) -> list[str]:
        return self._batch[name][self._words].strings()

    @property
    def format(self) -> str:
        """The format that `str` gives: conllu, conllx, conll09 or mst."""
        return self._batch.rows.format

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
        rows_ = self._batch.rows
        above = rows_.text[rows_.text_bounds[self._index] : rows_.cells[self._words.start, 0]]
        return [line for line in above.decode().split("\n") if line.startswith("#")]

    @property
    def head_probs(self) -> list[float | None]:
        """None, like `label_probs` and `tree_prob`, unless it was parsed with `confidence`."""
        return [_number("HeadProb=", misc.split("|")) for misc in self._strings("misc")]

    @property
    def label_probs(self) -> list[float | None]:
        return [_number("LabelProb=", misc.split("|")) for misc in self._strings("misc")]

    @property
    def tree_prob(self) -> float | None:
        return _number("# tree_prob =", self.comments)

    @property
    def rank(self) -> int | None:
        """None, like `score`, unless it is from a k-best list."""
        return None if (rank := _number("# rank =", self.comments)) is None else int(rank)

    @property
    def score(self) -> float | None:
        return _number("# score =", self.comments)

    @property
    def tokens(self) -> list[Token]:
        rows_, first = self._batch.rows, self._words.start
        rows = rows_.ranges[slice(*np.searchsorted(rows_.ranges[:, 0], [first, self._words.stop]))]
        ranges = {word - first: rest for word, *rest in rows.tolist()}
        spans, at = None if rows_.spans is None else rows_.spans[self._words].tolist(), 0
        forms, miscs, tokens, word = self.forms, self._strings("misc"), [], 0
        while word < len(forms):
            form, misc, size = forms[word], miscs[word], 1
            if word in ranges:
                size, start, end = ranges[word]
                _, form, *_, misc = rows_.text[start:end].decode().split("\t")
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
        if self.format == "conllu":
            return str(self)
        rows = enumerate(zip(*map(self._strings, FIELDS), strict=True), 1)
        words = ["\t".join([str(number), *row, "_", "_"]) for number, row in rows]
        return "\n".join([*self.comments, *words, "\n"])

    def to_tokenlist(self) -> TokenList:
        """The sentence as the `conllu` package holds one."""
        import conllu

        return conllu.parse(self.to_conllu())[0]

    @classmethod
    def from_tokenlist(cls, tokens: TokenList) -> Sentence:
        from mstlink.corpora.reading import batch_of_sentences

        if not tokens:
            raise UsageError("This TokenList is empty. Give one with a word at least.")
        return cls(batch_of_sentences([tokens]), 0)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds this sentence alone, and not its whole batch."""
        rows_ = self._batch.rows
        spans = None if rows_.spans is None else rows_.spans[self._words]
        return _unpickled, (str(self), rows_.format, rows_.path, spans)

    def _repr_svg_(self) -> str:
        """How Jupyter draws it."""
        from mstlink.corpora.drawing import figure, svg

        return svg.draw([figure.Figure.of(self)])


def _unpickled(text: str, format: str, path: str, spans: Any) -> Sentence:
    from mstlink.corpora.formats.chunking import Chunk
    from mstlink.corpora.reading import batch_of

    batch = batch_of(Chunk(text.encode(), format, path))
    return Sentence(replace(batch, rows_=replace(batch.rows, spans=spans)), 0)


def _number(key: str, items: list[str]) -> float | None:
    found = (
        re.fullmatch(rf"{key} *(-?[0-9]+(\.[0-9]*)?(e-?[0-9]{{1,3}})?) *", item) for item in items
    )
    return next((float(match[1]) for match in found if match), None)
