"""Pairs a system's words with the gold ones, and says which have the right head and label."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from os.path import commonprefix

import numpy as np

from mstlink.corpora.arrays import Array, Mask
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import InputError
from mstlink.corpora.evaluation.alignment import Span, align
from mstlink.corpora.sentence import sentences_in
from mstlink.corpora.text.nfc import composed_column
from mstlink.corpora.trees import check_trees, parents_of

PTB_PUNCTUATION = {"``", "''", ":", ",", "."}
_COMPARED = ("upos", "xpos", "feats", "lemma", "label")


@dataclass
class Analysis:
    """One file's words, placed in its text."""

    path: str
    text: str = ""
    words: list[Span] = field(default_factory=list)
    sentences: list[tuple[int, int]] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)  # indices into `words`; -1 for a root
    sizes: list[int] = field(default_factory=list)  # of the sentences, in words
    lines: list[int] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _COMPARED})

    @classmethod
    def of(cls, path: str, batches: Iterable[Batch]) -> Analysis:
        analysis = cls(path)
        for batch in batches:
            check_trees(batch)
            analysis._add(batch)
        if not analysis.words:
            raise InputError(path, None, "no sentences in the file", "Give a parsed file")
        return analysis

    def owners(self) -> Array:
        """Each word's sentence."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def _add(self, batch: Batch) -> None:
        parents = parents_of(batch.heads, batch.bounds)
        self.parents += np.where(parents < 0, -1, parents + len(self.words)).tolist()
        self.sizes += np.diff(batch.bounds).tolist()
        self.lines += batch.rows.lines.tolist()
        for name, values in self.columns.items():
            values += composed_column(batch[name]).strings()
        pieces, end = [], len(self.text)
        for sentence in sentences_in(batch):
            forms, sentence_start = sentence.forms, end
            for token in sentence.tokens:
                pieces.append(_without_spaces(token.form))
                start, end = end, end + len(pieces[-1])
                if len(token.words) == 1:
                    self.words.append(Span(pieces[-1], start, end, False))
                else:
                    self.words += [Span(forms[word], start, end, True) for word in token.words]
            self.sentences.append((sentence_start, end))
        self.text += "".join(pieces)

    def is_skipped(self, punct: str | None) -> Mask:
        if punct == "ptb":
            tags = zip(self.columns["xpos"], self.columns["upos"], strict=True)
            return np.array([(x if x != "_" else u) in PTB_PUNCTUATION for x, u in tags])
        if punct == "conllx":
            forms = (word.form for word in self.words)
            return np.array([all(unicodedata.category(c)[0] == "P" for c in f) for f in forms])
        return np.zeros(len(self.words), bool)


class Matching:
    """`gold[i]` and `system[i]` are one word, and the arrays that follow them are by that i.

    `punct` names a convention of scoring. With None, every word and the whole label count.
    """

    def __init__(self, truth: Analysis, guess: Analysis, punct: str | None) -> None:
        _check_same_text(truth, guess)
        self.gold, self.system = truth, guess
        self.gold_skipped, self.system_skipped = truth.is_skipped(punct), guess.is_skipped(punct)
        self.gold_labels, self.system_labels = (
            np.array(
                [s.split(":")[0] if punct == "ud" else s for s in side.columns["label"]], object
            )
            for side in (truth, guess)
        )
        pairs = np.array(list(align(truth.words, guess.words)), np.int64).reshape(-1, 2)
        self.gold_words, self.system_words = g, s = pairs.T
        self.system_skipped[s] = self.gold_skipped[g]
        partner = np.full(len(guess.words) + 1, -2)  # the root is last
        partner[s], partner[-1] = g, -1
        # The system's head as a gold word: -1 for the root, and -2 if gold has no such word.
        self.system_heads = partner[np.array(guess.parents)[s]]
        self.attached = (np.array(truth.parents)[g] == self.system_heads) & ~self.gold_skipped[g]
        self.labelled = self.attached & (self.gold_labels[g] == self.system_labels[s])


def _check_same_text(gold: Analysis, system: Analysis) -> None:
    if gold.text == system.text:
        return
    at = len(commonprefix([gold.text, system.text]))

    def place(side: Analysis) -> tuple[int, str]:
        index = next((i for i, word in enumerate(side.words) if word.end > at), None)
        if index is None:
            return side.lines[-1], "the end of the file"
        return side.lines[index], repr(side.words[index].form[:40])

    (gold_line, expected), (line, found) = place(gold), place(system)
    cause = f"found {found} where {gold.path}:{gold_line} has {expected}"
    raise InputError(system.path, line, cause, "Compare two files of the same text")


def _without_spaces(form: str) -> str:
    form = unicodedata.normalize("NFC", form)
    if form.isprintable() and " " not in form:
        return form
    return "".join(character for character in form if unicodedata.category(character) != "Zs")
