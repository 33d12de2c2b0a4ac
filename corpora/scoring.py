"""Scores a system's file against a gold one, under one of three punctuation conventions."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from os.path import commonprefix
from typing import Any

import numpy as np

from mstlink.corpora.alignment import Span, align
from mstlink.corpora.arrays import Array, Mask
from mstlink.corpora.batch import Batch
from mstlink.corpora.bootstrap import SAMPLES, p_value
from mstlink.corpora.errors import InputError, UsageError
from mstlink.corpora.files import Source, name_of
from mstlink.corpora.options import check_choice
from mstlink.corpora.reading import read_batches
from mstlink.corpora.trees import check_trees, extra_roots, parents_of

CONVENTIONS = {
    "ud": "CoNLL 2018: punctuation counts, and labels are cut at ':'",
    "conllx": "CoNLL-X: words made only of punctuation characters are skipped",
    "ptb": "Penn Treebank: words with the gold tags `` '' : , . are skipped",
}
_PTB_PUNCTUATION = {"``", "''", ":", ",", "."}
# The only features that CoNLL 2018 compares.
_UNIVERSAL_FEATURES = {
    *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"),
    *("Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"),
    *("Tense", "VerbForm", "Voice"),
}
_COMPARED = ("upos", "xpos", "feats", "lemma", "label")


@dataclass(frozen=True)
class Comparison:
    """Another system's scores, and the share of bootstrap samples in which it does as well."""

    uas: float
    las: float
    p_uas: float
    p_las: float


@dataclass(frozen=True)
class Scores:
    """F1 in percent, which is accuracy when the two files have the same words."""

    punct: str
    scored_words: int  # gold words that count towards UAS and LAS
    tokens: float
    sentences: float
    words: float
    upos: float
    xpos: float
    feats: float
    lemmas: float
    uas: float
    las: float
    # For each gold sentence: its scored words, those with the right head, and those labelled too.
    by_sentence: Array = field(repr=False, compare=False)
    against: Comparison | None = None

    def to_dict(self) -> dict[str, Any]:
        return {k: v for k, v in asdict(self).items() if k != "by_sentence" and v is not None}

    def __str__(self) -> str:
        names = ("Tokens", "Sentences", "Words", "UPOS", "XPOS", "FEATS", "Lemmas", "UAS", "LAS")
        rows = [f"{name:<10}{getattr(self, name.lower()):7.2f}" for name in names]
        if other := self.against:
            rows.append(f"Against the other system (paired bootstrap, {SAMPLES:,} samples):")
            rows.append(f"UAS       {self.uas - other.uas:+7.2f}  p = {other.p_uas:.2g}")
            rows.append(f"LAS       {self.las - other.las:+7.2f}  p = {other.p_las:.2g}")
        heading = f"Convention: {self.punct} ({CONVENTIONS[self.punct]})"
        return "\n".join([heading, f"Scored words: {self.scored_words:,}", *rows])


@dataclass
class Analysis:
    """One file's words, placed in its text."""

    path: str
    text: str = ""
    words: list[Span] = field(default_factory=list)
    sentences: list[tuple[int, int]] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)  # indices into `words`; -1 for a root
    lines: list[int] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _COMPARED})

    def add(self, batch: Batch) -> None:
        parents = parents_of(batch.heads, batch.bounds)
        self.parents += np.where(parents < 0, -1, parents + len(self.words)).tolist()
        self.lines += batch.table.lines.tolist()
        for name, values in self.columns.items():
            values += batch[name].strings()
        pieces, end = [], len(self.text)
        for sentence in batch:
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

    def is_skipped(self, punct: str) -> Mask:
        if punct == "ptb":
            tags = zip(self.columns["xpos"], self.columns["upos"], strict=True)
            return np.array([(x if x != "_" else u) in _PTB_PUNCTUATION for x, u in tags])
        if punct == "conllx":
            forms = (word.form for word in self.words)
            return np.array([all(unicodedata.category(c)[0] == "P" for c in f) for f in forms])
        return np.zeros(len(self.words), bool)


def evaluate(
    gold: Source,
    system: Source,
    *,
    punct: str = "ud",
    encoding: str | None = None,
    against: Source | None = None,
) -> Scores:
    """`encoding` applies to the gold file, since what we write is always UTF-8."""
    check_choice("punct", punct, CONVENTIONS)
    if [gold, system, against].count("-") > 1:
        raise UsageError("Only one of the files can be standard input.")
    truth = _read(gold, punct, encoding, False)
    ours = _score(truth, _read(system, punct, None, True), punct)
    if against is None:
        return ours
    theirs = _score(truth, _read(against, punct, None, True), punct)
    p_uas, p_las = (p_value(_shares(ours, name) - _shares(theirs, name)) for name in ("uas", "las"))
    return replace(ours, against=Comparison(theirs.uas, theirs.las, p_uas, p_las))


def _shares(scores: Scores, name: str) -> Array:
    """What each sentence adds to a score, whatever the system's own number of words."""
    right = scores.by_sentence[:, 1 if name == "uas" else 2]
    shares: Array = right * (getattr(scores, name) / max(right.sum(), 1))
    return shares


def _score(truth: Analysis, guess: Analysis, punct: str) -> Scores:
    _check_same_text(truth, guess)
    g, s = np.array(list(align(truth.words, guess.words)), np.int64).reshape(-1, 2).T
    words = len(truth.words) + len(guess.words)

    def same(name: str, key: Callable[[str], object] = str) -> Mask:
        ours, theirs = truth.columns[name], guess.columns[name]
        return np.array([key(ours[i]) == key(theirs[j]) for i, j in zip(g, s, strict=True)], bool)

    partner = np.full(len(guess.words) + 1, -2)  # each system word's gold word; the root is last
    partner[s], partner[-1] = g, -1
    gold_skipped, system_skipped = truth.is_skipped(punct), guess.is_skipped(punct)
    system_skipped[s] = gold_skipped[g]
    attached = (np.array(truth.parents)[g] == partner[np.array(guess.parents)[s]]) & ~gold_skipped[
        g
    ]
    labelled = same("label", (lambda label: label.split(":")[0]) if punct == "ud" else str)
    scored = words - int(gold_skipped.sum() + system_skipped.sum())
    no_lemma = np.array(truth.columns["lemma"], object)[g] == "_"
    ends = [end for _, end in truth.sentences]
    owner = np.searchsorted(ends, [word.start for word in truth.words], "right").clip(
        max=len(ends) - 1
    )
    counted = (owner[~gold_skipped], owner[g[attached]], owner[g[attached & labelled]])
    return Scores(
        punct=punct,
        scored_words=int((~gold_skipped).sum()),
        tokens=_span_f1(*({(w.start, w.end) for w in side.words} for side in (truth, guess))),
        sentences=_span_f1(set(truth.sentences), set(guess.sentences)),
        words=_f1(np.ones(len(g)), words),
        upos=_f1(same("upos"), words),
        xpos=_f1(same("xpos"), words),
        feats=_f1(same("feats", _universal), words),
        lemmas=_f1(same("lemma") | no_lemma, words),
        uas=_f1(attached, scored),
        las=_f1(attached & labelled, scored),
        by_sentence=np.column_stack([np.bincount(some, minlength=len(ends)) for some in counted]),
    )


def _read(source: Source, punct: str, encoding: str | None, is_system: bool) -> Analysis:
    analysis = Analysis(name_of(source))
    for batch in read_batches(source, encoding=encoding):
        batch = replace(batch, prefer_predicted=is_system)
        check_trees(batch)
        if punct == "ud" and batch.table.format == "conllu":
            for word in extra_roots(batch.heads, batch.bounds)[:1]:
                remedy = "Give each sentence one root, or score with --punct conllx"
                raise batch.error(word, "a second root, which CoNLL 2018 forbids", remedy)
        analysis.add(batch)
    if not analysis.words:
        raise InputError(analysis.path, None, "no sentences in the file", "Give a parsed file")
    return analysis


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
    if form.isprintable() and " " not in form:
        return form
    return "".join(character for character in form if unicodedata.category(character) != "Zs")


def _universal(feats: str) -> list[str]:
    return sorted(item for item in feats.split("|") if item.split("=")[0] in _UNIVERSAL_FEATURES)


def _f1(hits: Array, both_totals: int) -> float:
    return 200 * float(hits.sum()) / both_totals if both_totals else 0.0


def _span_f1(gold: set[tuple[int, int]], system: set[tuple[int, int]]) -> float:
    return 200 * len(gold & system) / (len(gold) + len(system))
