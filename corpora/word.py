"""One word of a batch."""

from __future__ import annotations

from mstlink.corpora.batch import Batch, subtree_of
from mstlink.corpora.formats.annotations import misc_items


class Word:
    """A word of a `Sentence`, with its tags and its place in the tree.

    It is a read-only view, so making one costs little. A string is ``"_"`` where the column has no
    value. Two views of the same word are equal.

    Examples
    --------
    >>> sentence = next(mstlink.read("test.conllu"))
    >>> dog = sentence.words[2]
    >>> dog.form, dog.label, dog.head.form
    ('dog', 'nsubj', 'crossed')
    >>> [word.form for word in dog.subtree]
    ['The', 'old', 'dog']
    """

    __slots__ = ("_batch", "_index")

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch = batch
        self._index = index

    def __repr__(self) -> str:
        return f"<Word {self.id} {self.form!r}>"

    def __str__(self) -> str:
        return self.form

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Word):
            return NotImplemented
        return self._batch is other._batch and self._index == other._index

    def __hash__(self) -> int:
        return hash((id(self._batch), self._index))

    @property
    def id(self) -> int:
        """The word's number in its sentence, from 1."""
        return self._batch.word_ids[self._index]

    @property
    def form(self) -> str:
        """The word as it is written."""
        return self._batch.strings["form"][self._index]

    @property
    def lemma(self) -> str:
        """Its lemma."""
        return self._batch.strings["lemma"][self._index]

    @property
    def upos(self) -> str:
        """Its universal part-of-speech tag."""
        return self._batch.strings["upos"][self._index]

    @property
    def xpos(self) -> str:
        """Its treebank-specific part-of-speech tag."""
        return self._batch.strings["xpos"][self._index]

    @property
    def feats(self) -> dict[str, str]:
        """Its morphological features, such as ``{"Number": "Sing"}``."""
        items = misc_items(self._batch.strings["feats"][self._index])
        return {name: value for name, _, value in (item.partition("=") for item in items)}

    @property
    def label(self) -> str:
        """The dependency label of the arc from its head."""
        return self._batch.strings["label"][self._index]

    @property
    def head(self) -> Word | None:
        """The word that it depends on. It is None for the root word, and if the head is missing."""
        parent = self._batch.parents[self._index]
        return None if parent < 0 else Word(self._batch, parent)

    @property
    def children(self) -> list[Word]:
        """The words that depend on it, in the sentence's order."""
        return [Word(self._batch, child) for child in self._batch.children[self._index]]

    @property
    def subtree(self) -> list[Word]:
        """The word itself and all its descendants, in the sentence's order."""
        return [Word(self._batch, word) for word in subtree_of(self._index, self._batch.children)]

    @property
    def start(self) -> int:
        """The offset of its first character in the parsed text, or else in `Sentence.text`.

        Words that do not spell their multiword token, as `à les` do not spell `aux`, each have
        the offsets of the whole token.
        """
        return self._batch.spans[self._index][0]

    @property
    def end(self) -> int:
        """The offset after its last character."""
        return self._batch.spans[self._index][1]

    @property
    def head_prob(self) -> float | None:
        """The probability of its head, or None without ``confidence=True``."""
        return self._batch.word_annotations("HeadProb", slice(self._index, self._index + 1))[0]

    @property
    def label_prob(self) -> float | None:
        """The probability of its label, or None without ``confidence=True``."""
        return self._batch.word_annotations("LabelProb", slice(self._index, self._index + 1))[0]
