"""One sentence of a batch, whose Python strings are made only when asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import ArgumentTypeError, UsageError
from mstlink.corpora.formats.annotations import number_in_comments
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.metadata import Meta, meta_in
from mstlink.corpora.formats.registry import FORMATS
from mstlink.corpora.formats.tokenlists import conllu_of_tokenlist, is_tokenlist
from mstlink.corpora.io.lines import encoded
from mstlink.corpora.tokens import Token, tokens_of
from mstlink.corpora.word import Word, words_at

if TYPE_CHECKING:
    from conllu import TokenList

    from mstlink.corpora.noun_chunks import NounChunk


class Sentence:
    """A sentence with its tags and its tree, as `read` and `Pipeline.parse` give it.

    ``for word in sentence`` gives each `Word`, and ``sentence[0]`` the first. `forms`, `lemmas`,
    `upos`, `xpos`, `feats`, `heads`, `labels` and `deps` are lists with one item for each word. A
    string is ``"_"`` where the column has no value. ``len(sentence)`` is the number of words, and
    ``str(sentence)`` is the sentence in the format that it was read from.

    Examples
    --------
    >>> sentence = next(mstlink.read("test.conllu"))
    >>> len(sentence)
    8
    >>> sentence.forms[2], sentence.upos[2], sentence.heads[2], sentence.labels[2]
    ('dog', 'NOUN', 4, 'nsubj')
    >>> [word.form for word in sentence if word.head == sentence.root]
    ['dog', 'bridge', 'slowly', '.']
    """

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch = batch
        self._index = index
        self._words = batch.words_in(index)
        self._views: tuple[Word, ...] | None = None

    def __len__(self) -> int:
        return int(self._words.stop - self._words.start)

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Word, ...]: ...
    def __getitem__(self, index: int | slice) -> Word | tuple[Word, ...]:
        return self.words[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """A sentence is one item to NumPy, which would otherwise take an array of them apart."""
        array = np.empty((), object)
        array[()] = self
        return array

    def __iter__(self) -> Iterator[Word]:
        return iter(words_at(self._batch, range(self._words.start, self._words.stop)))

    def __repr__(self) -> str:
        return f"<Sentence {self.text!r}>"

    def __str__(self) -> str:
        """The sentence in the format that it was read from; CoNLL-U for text."""
        return self._batch.to_bytes(self._index).decode()

    def _strings(self, name: str) -> list[str]:
        return self._batch.strings[name][self._words]

    def _annotation(self, name: str) -> float | None:
        if name in self._batch.annotations:
            return self._batch.annotations.numbers(name, slice(self._index, self._index + 1))[0]
        return number_in_comments(name, self.comments)

    @property
    def format(self) -> str:
        """The format that `str` gives: conllu, conllx, conll09 or mst."""
        return self._batch.format.name

    @property
    def words(self) -> tuple[Word, ...]:
        """The words. The word with the `id` 1 is ``words[0]``."""
        if self._views is None:
            self._views = tuple(self)
        return self._views

    @property
    def root(self) -> Word | None:
        """The word whose head is 0, or None if the sentence has no tree."""
        heads = self.heads
        return Word(self._batch, self._words.start + heads.index(0)) if 0 in heads else None

    @property
    def noun_chunks(self) -> list[NounChunk]:
        """The base noun phrases, in order. They need the tags and labels of UD."""
        from mstlink.corpora.noun_chunks import noun_chunks_of

        return noun_chunks_of(self.words, self.tokens)

    @property
    def doc_id(self) -> str | None:
        """The name of the sentence's document, from the last ``# newdoc id``, or None."""
        return self._batch.doc_ids[self._index]

    @property
    def meta(self) -> dict[str, str]:
        """Its document's ``# meta::`` fields and `doc_id`, and its own ``# key = value`` lines."""
        meta = {**document_meta(self), **meta_in(self.comments)}
        meta.pop("newdoc id", None)
        return meta if self.doc_id is None else meta | {"doc_id": self.doc_id}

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
    def deps(self) -> list[str]:
        """Each word's enhanced dependencies, such as ``2:nsubj|4:nsubj``."""
        return self._strings("deps")

    @property
    def starts(self) -> list[int]:
        """Each word's `Word.start`: the offset of its first character."""
        return self._batch.spans[0][self._words]

    @property
    def ends(self) -> list[int]:
        """Each word's `Word.end`: the offset after its last character."""
        return self._batch.spans[1][self._words]

    @property
    def comments(self) -> list[str]:
        """The comment lines above the words, each with its `#`."""
        return self._batch.comments(self._index)

    @property
    def head_probs(self) -> list[float | None]:
        """The probability of each word's head; each is None without ``confidence=True``."""
        return self._batch.word_annotations("HeadProb", self._words)

    @property
    def label_probs(self) -> list[float | None]:
        """The probability of each word's label; each is None without ``confidence=True``."""
        return self._batch.word_annotations("LabelProb", self._words)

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
        return tokens_of(self._batch.rows, self._index)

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
        path = self._batch.rows.path
        document = self.doc_id, document_meta(self)
        return _unpickled, (str(self), self.format, path, tokenizer_spans(self), *document)

    def to_svg(self, marks: Mapping[int, str] | Iterable[int] | None = None) -> str:
        """Draws the tree as `mstlink.view` does. An arc with a low `head_prob` looks uncertain.

        Parameters
        ----------
        marks : dict or iterable, optional
            The `id` of each word to mark. A dictionary also gives a name to write under each.

        Returns
        -------
        str
            An ``<svg>`` element, which can be saved as a file or put into a page.

        Examples
        --------
        >>> sentence = next(mstlink.read("test.conllu"))
        >>> sentence.to_svg({3: "subject"}).count('class="word marked"')
        1
        """
        from mstlink.corpora.drawing import figure, svg

        if marks is not None and not isinstance(marks, Mapping):
            marks = dict.fromkeys(marks, "")
        for word in marks or ():
            if word not in range(1, len(self) + 1):
                raise UsageError(f"marks has {word!r}. Give each word's id, from 1 to {len(self)}.")
        return svg.draw([figure.Figure.of(self, marks)])

    def _repr_svg_(self) -> str:
        """How Jupyter draws it."""
        return self.to_svg()


def sentences_in(batch: Batch) -> Iterator[Sentence]:
    return (Sentence(batch, index) for index in range(batch.n_sentences))


def document_meta(sentence: Sentence) -> Meta:
    return sentence._batch.doc_metas[sentence._index]


def tokenizer_spans(sentence: Sentence) -> Array | None:
    """The start and end of each word's token, if the sentence was cut from raw text."""
    spans = sentence._batch.rows.spans
    return None if spans is None else spans[sentence._words]


def _unpickled(
    text: str,
    format: str,
    path: str,
    spans: Any,
    doc_id: str | None = None,
    meta: Meta | None = None,
) -> Sentence:
    """Saved pickles name this function, so it keeps its place and its arguments."""
    batch = batch_of(
        Chunk(text.encode(), FORMATS[format], path, doc_id=doc_id, doc_meta=meta or {})
    )
    return Sentence(replace(batch, rows=replace(batch.rows, spans=spans)), 0)


def file_of(sentence: Sentence) -> str:
    return sentence._batch.rows.path
