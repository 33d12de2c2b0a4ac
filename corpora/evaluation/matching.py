"""Pairs a system's words with the gold ones, and finds those with the correct head and label."""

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

    def sentence_indices(self) -> Array:
        """Each word's sentence."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def _add(self, batch: Batch) -> None:
        parents = parents_of(batch.heads, batch.bounds)
        self.parents += np.where(parents < 0, -1, parents + len(self.words)).tolist()
        self.sizes += np.diff(batch.bounds).tolist()
        self.lines += batch.rows.lines.tolist()
        for name, values in self.columns.items():
            values += composed_column(batch[name]).strings()
        token_texts = []
        end = len(self.text)
        for sentence in sentences_in(batch):
            forms = sentence.forms
            sentence_start = end
            for token in sentence.tokens:
                token_texts.append(_without_spaces(token.form))
                start, end = end, end + len(token_texts[-1])
                if len(token.words) == 1:
                    self.words.append(Span(token_texts[-1], start, end, in_multiword=False))
                else:
                    self.words += [
                        Span(forms[word], start, end, in_multiword=True) for word in token.words
                    ]
            self.sentences.append((sentence_start, end))
        self.text += "".join(token_texts)

    def is_skipped(self, punct: str | None) -> Mask:
        if punct == "ptb":
            tags = zip(self.columns["xpos"], self.columns["upos"], strict=True)
            return np.array([(x if x != "_" else u) in PTB_PUNCTUATION for x, u in tags])
        if punct == "conllx":
            forms = (word.form for word in self.words)
            return np.array([all(unicodedata.category(c)[0] == "P" for c in f) for f in forms])
        return np.zeros(len(self.words), bool)


class Matching:
    """Pair i aligns the gold word `gold_words[i]` with the system's word `system_words[i]`.

    `system_heads`, `attached` (the head is correct) and `labelled` (so is the label) have an item
    for each pair. `punct` names a scoring convention.
    With None, every word and the whole label count.
    """

    def __init__(self, gold: Analysis, system: Analysis, punct: str | None) -> None:
        _check_same_text(gold, system)
        self.gold, self.system = gold, system
        self.gold_skipped, self.system_skipped = gold.is_skipped(punct), system.is_skipped(punct)
        self.gold_labels = _compared_labels(gold, punct)
        self.system_labels = _compared_labels(system, punct)
        pairs = np.array(list(align(gold.words, system.words)), np.int64).reshape(-1, 2)
        g, s = pairs.T
        self.gold_words, self.system_words = g, s
        self.system_skipped[s] = self.gold_skipped[g]
        gold_index = np.full(len(system.words) + 1, -2)  # the root is last
        gold_index[s] = g
        gold_index[-1] = -1
        # The system's head as a gold word: -1 for the root, and -2 if gold has no such word.
        self.system_heads = gold_index[np.array(system.parents)[s]]
        self.attached = (np.array(gold.parents)[g] == self.system_heads) & ~self.gold_skipped[g]
        self.labelled = self.attached & (self.gold_labels[g] == self.system_labels[s])


def _compared_labels(analysis: Analysis, punct: str | None) -> Array:
    labels = analysis.columns["label"]
    if punct == "ud":
        labels = [label.split(":")[0] for label in labels]
    return np.array(labels, object)


def _check_same_text(gold: Analysis, system: Analysis) -> None:
    if gold.text == system.text:
        return
    offset = len(commonprefix([gold.text, system.text]))

    def place(side: Analysis) -> tuple[int, str]:
        index = next((i for i, word in enumerate(side.words) if word.end > offset), None)
        if index is None:
            return side.lines[-1], "the end of the file"
        return side.lines[index], repr(side.words[index].form[:40])

    gold_line, expected = place(gold)
    line, actual = place(system)
    cause = f"found {actual} where {gold.path}:{gold_line} has {expected}"
    raise InputError(system.path, line, cause, "Compare two files of the same text")


def _without_spaces(form: str) -> str:
    form = unicodedata.normalize("NFC", form)
    if form.isprintable() and " " not in form:
        return form
    return "".join(character for character in form if unicodedata.category(character) != "Zs")
