"""Scores a system's file against a gold one, under one of three punctuation conventions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Array, Mask
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import UsageError
from mstlink.corpora.evaluation.bootstrap import SAMPLES, p_value
from mstlink.corpora.evaluation.error_analysis import Details
from mstlink.corpora.evaluation.matching import Analysis, Matching
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.options import check_choice
from mstlink.corpora.reading import read_batches
from mstlink.corpora.trees import extra_roots

CONVENTIONS = {
    "ud": "CoNLL 2018: punctuation counts, and labels are cut at ':'",
    "conllx": "CoNLL-X: words made only of punctuation characters are skipped",
    "ptb": "Penn Treebank: words with the gold tags `` '' : , . are skipped",
}
# The only features that CoNLL 2018 compares.
_UNIVERSAL_FEATURES = {
    *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"),
    *("Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"),
    *("Tense", "VerbForm", "Voice"),
}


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
    details: Details | None = None

    def to_dict(self) -> dict[str, Any]:
        return {k: v for k, v in asdict(self).items() if k != "by_sentence" and v is not None}

    def __str__(self) -> str:
        names = ("Tokens", "Sentences", "Words", "UPOS", "XPOS", "FEATS", "Lemmas", "UAS", "LAS")
        rows = [f"{name:<10}{getattr(self, name.lower()):7.2f}" for name in names]
        if other := self.against:
            rows.append(f"Against the other system (paired bootstrap, {SAMPLES:,} samples):")
            rows.append(f"UAS       {self.uas - other.uas:+7.2f}  p = {other.p_uas:.2g}")
            rows.append(f"LAS       {self.las - other.las:+7.2f}  p = {other.p_las:.2g}")
        rows += ["", str(self.details)] if self.details else []
        heading = f"Convention: {self.punct} ({CONVENTIONS[self.punct]})"
        return "\n".join([heading, f"Scored words: {self.scored_words:,}", *rows])


def evaluate(
    gold: Source,
    system: Source,
    *,
    punct: str = "ud",
    encoding: str | None = None,
    against: Source | None = None,
    details: bool = False,
) -> Scores:
    """`encoding` applies to the gold file, since what we write is always UTF-8."""
    check_choice("punct", punct, CONVENTIONS)
    if [gold, system, against].count("-") > 1:
        raise UsageError("Only one of the files can be standard input.")
    truth = _read(gold, punct, encoding, False)
    match = Matching(truth, _read(system, punct, None, True), punct)
    ours = replace(_score(match, punct), details=Details.of(match) if details else None)
    if against is None:
        return ours
    theirs = _score(Matching(truth, _read(against, punct, None, True), punct), punct)
    p_uas, p_las = (p_value(_shares(ours, name) - _shares(theirs, name)) for name in ("uas", "las"))
    return replace(ours, against=Comparison(theirs.uas, theirs.las, p_uas, p_las))


def _shares(scores: Scores, name: str) -> Array:
    """What each sentence adds to a score, whatever the system's own number of words."""
    right = scores.by_sentence[:, 1 if name == "uas" else 2]
    shares: Array = right * (getattr(scores, name) / max(right.sum(), 1))
    return shares


def _score(match: Matching, punct: str) -> Scores:
    truth, guess, g, s = match.gold, match.system, match.gold_words, match.system_words
    words = len(truth.words) + len(guess.words)

    def same(name: str, key: Callable[[str], object] = str) -> Mask:
        ours, theirs = truth.columns[name], guess.columns[name]
        return np.array([key(ours[i]) == key(theirs[j]) for i, j in zip(g, s, strict=True)], bool)

    scored = words - int(match.gold_skipped.sum() + match.system_skipped.sum())
    no_lemma, owners = np.array(truth.columns["lemma"], object)[g] == "_", truth.owners()
    counted = (~match.gold_skipped, g[match.attached], g[match.labelled])
    return Scores(
        punct=punct,
        scored_words=int((~match.gold_skipped).sum()),
        tokens=_span_f1(*({(w.start, w.end) for w in side.words} for side in (truth, guess))),
        sentences=_span_f1(set(truth.sentences), set(guess.sentences)),
        words=_f1(np.ones(len(g)), words),
        upos=_f1(same("upos"), words),
        xpos=_f1(same("xpos"), words),
        feats=_f1(same("feats", _universal), words),
        lemmas=_f1(same("lemma") | no_lemma, words),
        uas=_f1(match.attached, scored),
        las=_f1(match.labelled, scored),
        by_sentence=np.column_stack(
            [np.bincount(owners[some], minlength=len(truth.sizes)) for some in counted]
        ),
    )


def _read(source: Source, punct: str, encoding: str | None, is_system: bool) -> Analysis:
    def checked(batch: Batch) -> Batch:
        batch = replace(batch, prefer_predicted=is_system)
        if punct == "ud" and batch.format is CONLLU:
            for word in extra_roots(batch.heads, batch.bounds)[:1]:
                remedy = "Give each sentence one root, or score with --punct conllx"
                raise batch.error(word, "a second root, which CoNLL 2018 forbids", remedy)
        return batch

    return Analysis.of(name_of(source), map(checked, read_batches(source, encoding=encoding)))


def _universal(feats: str) -> list[str]:
    return sorted(item for item in feats.split("|") if item.split("=")[0] in _UNIVERSAL_FEATURES)


def _f1(hits: Array, both_totals: int) -> float:
    return 200 * float(hits.sum()) / both_totals if both_totals else 0.0


def _span_f1(gold: set[tuple[int, int]], system: set[tuple[int, int]]) -> float:
    return 200 * len(gold & system) / (len(gold) + len(system))
