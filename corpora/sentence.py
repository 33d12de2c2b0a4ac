"""One sentence of a batch, whose Python strings are made only when asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from conllu import TokenList

    from mstlink.corpora.batch import Batch


class Token(NamedTuple):
    """A stretch of the text, which is one word or, as a multiword token, several."""

    form: str
    words: range  # indices into the sentence's lists
    space_after: bool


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
        return self._batch.table.format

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
        table = self._batch.table
        above = table.text[table.text_bounds[self._index] : table.cells[self._words.start, 0]]
        return [line for line in above.decode().split("\n") if line.startswith("#")]

    @property
    def tokens(self) -> list[Token]:
        table, first = self._batch.table, self._words.start
        rows = table.ranges[slice(*np.searchsorted(table.ranges[:, 0], [first, self._words.stop]))]
        ranges = {word - first: rest for word, *rest in rows.tolist()}
        forms, miscs, tokens, word = self.forms, self._strings("misc"), [], 0
        while word < len(forms):
            form, misc, size = forms[word], miscs[word], 1
            if word in ranges:
                size, start, end = ranges[word]
                _, form, *_, misc = table.text[start:end].decode().split("\t")
            tokens.append(Token(form, range(word, word + size), "SpaceAfter=No" not in misc))
            word += size
        return tokens

    @property
    def text(self) -> str:
        """The tokens, with a space wherever SpaceAfter=No does not forbid one."""
        return "".join(token.form + " " * token.space_after for token in self.tokens).rstrip(" ")

    def to_tokenlist(self) -> TokenList:
        """The sentence as the `conllu` package holds one."""
        import conllu

        if self.format == "conllu":
            return conllu.parse(str(self))[0]
        names = ("form", "lemma", "upos", "xpos", "feats", "head", "label")
        rows = enumerate(zip(*map(self._strings, names), strict=True), 1)
        return conllu.parse("".join("\t".join([str(i), *row, "_", "_\n"]) for i, row in rows))[0]
