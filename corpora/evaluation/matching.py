"""Pairs a system's words with the gold ones, and finds those with the correct head and label.

The files are read side by side, a window at a time, so that memory does not grow with them.
"""

from __future__ import annotations

import heapq
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat, tee
from os.path import commonprefix

import numpy as np

from mstlink.corpora.arrays import Array, Mask
from mstlink.corpora.errors import InputError
from mstlink.corpora.evaluation.alignment import WordQueue, align_next
from mstlink.corpora.evaluation.attachment import compared_labels, score_attachments
from mstlink.corpora.evaluation.words import ParsedFile, Word

PTB_PUNCTUATION = {"``", "''", ":", ",", "."}
WINDOW_WORDS = 2000  # of both files together
_ROOT, _NO_WORD = -1, -2


class Matching:
    """A window of whole gold sentences, and the system's words for about the same text.

    The system's sentences may run past the window. That loses nothing, since a correct head is
    aligned with a word of the same gold sentence.

    `pairs` has the indices, in `gold` and `system`, of each two words that are aligned. `punct`
    names a scoring convention. With None, every word and the whole label count.
    """

    def __init__(
        self,
        gold: Sequence[Word],
        system: Sequence[Word],
        pairs: Sequence[tuple[int, int]],
        punct: str | None,
    ) -> None:
        self.gold, self.system, self.pairs = gold, system, pairs
        gold_index = {word.position: index for index, word in enumerate(gold)} | {_ROOT: _ROOT}
        aligned_index = {system[s].position: g for g, s in pairs} | {_ROOT: _ROOT}
        # Each gold word's head, and the head that the system gives it, as indices into `gold`.
        self.gold_parents = np.array([gold_index[word.parent] for word in gold], np.int64)
        self.system_parents = np.full(len(gold), _NO_WORD)
        predicted_labels = [""] * len(gold)
        gold_skipped, self.system_skipped = _is_skipped(gold, punct), _is_skipped(system, punct)
        for g, s in pairs:
            self.system_parents[g] = aligned_index.get(system[s].parent, _NO_WORD)
            predicted_labels[g] = system[s].label
            self.system_skipped[s] = gold_skipped[g]
        self._subtypes = punct != "ud"
        self.attachments = score_attachments(
            self.gold_parents + 1,
            self.system_parents + 1,
            [word.label for word in gold],
            predicted_labels,
            subtypes=self._subtypes,
            skipped=gold_skipped,
        )

    def labels(self, words: Sequence[Word]) -> Array:
        """The labels of one side's words, as the convention compares them."""
        return compared_labels([word.label for word in words], self._subtypes)

    def sentence_indices(self) -> Array:
        """Each gold word's sentence, counted from the window's first."""
        ends = np.array([word.ends_sentence for word in self.gold], np.int64)
        indices: Array = np.cumsum(ends) - ends
        return indices


def matchings(
    gold: ParsedFile, systems: Sequence[ParsedFile], punct: str | None
) -> Iterator[tuple[int, Matching]]:
    """Every window of each system, with the system's index. The gold file is read only once."""
    streams = [
        zip(repeat(index), _windows(words, gold.path, systems[index], punct))
        for index, words in enumerate(tee(gold, len(systems)))
    ]

    def progress(item: tuple[int, Matching]) -> int:
        window = item[1]
        return (window.gold or window.system)[0].start

    try:
        yield from heapq.merge(*streams, key=progress)
    except InputError:
        # A malformed file explains a difference in the text, so it is reported first.
        for file in (gold, *systems):
            file.check_rest()
        raise


def _windows(
    gold_words: Iterable[Word], gold_path: str, system_file: ParsedFile, punct: str | None
) -> Iterator[Matching]:
    gold, system = WordQueue(gold_words), WordQueue(system_file)
    gold_text, system_text = _UncheckedText(gold_path), _UncheckedText(system_file.path)
    while gold.next or system.next:
        gold.taken, system.taken = [], []
        pairs = []
        while (gold.next or system.next) and not _is_full(gold.taken, system.taken):
            pairs += align_next(gold, system)
        gold_text.add(gold)
        system_text.add(system)
        if difference := _difference(gold_text, system_text):
            system_file.error = difference
            raise difference
        yield Matching(gold.taken, system.taken, pairs, punct)


def _is_full(gold: Sequence[Word], system: Sequence[Word]) -> bool:
    return len(gold) + len(system) >= WINDOW_WORDS and (not gold or gold[-1].ends_sentence)


class _UncheckedText:
    """The part of a file's text that has been aligned, but not yet compared with the other's."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.text = ""
        self.is_complete = False  # no more text will come
        self._start = 0
        self._words: list[Word] = []

    def add(self, queue: WordQueue) -> None:
        self.text += "".join(word.text for word in queue.taken)
        self._words += queue.taken
        self.is_complete = queue.next is None

    def drop(self, n_characters: int) -> None:
        self.text = self.text[n_characters:]
        self._start += n_characters
        self._words = [word for word in self._words if word.end > self._start] or self._words[-1:]

    def place(self) -> tuple[int, str]:
        """The line of the next character, and the word that is there."""
        word = self._words[0]
        return word.line, repr(word.form[:40]) if self.text else "the end of the file"


def _difference(gold: _UncheckedText, system: _UncheckedText) -> InputError | None:
    """Drops the text that the two share, and describes any place where they differ."""
    n_shared = len(commonprefix([gold.text, system.text]))
    gold.drop(n_shared)
    system.drop(n_shared)
    sides = (gold, system)
    if any(side.text for side in sides) and all(side.text or side.is_complete for side in sides):
        gold_line, expected = gold.place()
        line, actual = system.place()
        cause = f"found {actual} where {gold.path}:{gold_line} has {expected}"
        return InputError(system.path, line, cause, "Compare two files of the same text")
    return None


def _is_skipped(words: Sequence[Word], punct: str | None) -> Mask:
    if punct == "ptb":
        tags = (word.xpos if word.xpos != "_" else word.upos for word in words)
        return np.array([tag in PTB_PUNCTUATION for tag in tags], bool)
    if punct == "conllx":
        forms = (word.form for word in words)
        return np.array([all(unicodedata.category(c)[0] == "P" for c in f) for f in forms], bool)
    return np.zeros(len(words), bool)
