"""The counts behind the scores of CoNLL 2018, summed over the windows of two files."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.evaluation.matching import Matching

# The only features that CoNLL 2018 compares.
_UNIVERSAL_FEATURES = {
    *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"),
    *("Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"),
    *("Tense", "VerbForm", "Voice"),
}


class ScoreCounts:
    """For each measure, the correct items, and the items of both files together."""

    def __init__(self) -> None:
        self._correct = Counter[str]()
        self._totals = Counter[str]()
        self._tokens = _SpanCounter()
        self._sentences = _SpanCounter()
        self._by_sentence: list[Array] = []

    def add(self, window: Matching) -> None:
        sides = window.gold, window.system
        tokens = ([(w.start, w.end) for w in side] for side in sides)
        self._count("tokens", *self._tokens.count(*tokens))
        sentences = ([(w.sentence_start, w.end) for w in side if w.ends_sentence] for side in sides)
        self._count("sentences", *self._sentences.count(*sentences))

        pairs = [(window.gold[g], window.system[s]) for g, s in window.pairs]
        n_words = len(window.gold) + len(window.system)
        self._count("words", len(pairs), n_words)
        self._count("upos", sum(g.upos == s.upos for g, s in pairs), n_words)
        self._count("xpos", sum(g.xpos == s.xpos for g, s in pairs), n_words)
        self._count("feats", sum(_same_features(g.feats, s.feats) for g, s in pairs), n_words)
        self._count("lemmas", sum(g.lemma in ("_", s.lemma) for g, s in pairs), n_words)

        arcs = window.attachments
        n_scored = int(arcs.scored.sum() + (~window.system_skipped).sum())
        self._count("uas", int(arcs.attached.sum()), n_scored)
        self._count("las", int(arcs.labelled.sum()), n_scored)
        sentence_ids = window.sentence_indices()
        masks = arcs.scored, arcs.attached, arcs.labelled
        columns = [np.bincount(sentence_ids, weights=mask) for mask in masks]
        self._by_sentence.append(np.column_stack(columns).astype(np.int64))

    def f1(self, measure: str) -> float:
        total = self._totals[measure]
        return 200 * self._correct[measure] / total if total else 0.0

    def by_sentence(self) -> Array:
        """For each gold sentence: its scored words, those with the correct head, and the label."""
        return np.concatenate(self._by_sentence)

    def _count(self, measure: str, n_correct: int, n_both: int) -> None:
        self._correct[measure] += n_correct
        self._totals[measure] += n_both


class _SpanCounter:
    """Counts distinct spans of text. The two files may reach a span in different windows."""

    def __init__(self) -> None:
        self._gold: set[tuple[int, int]] = set()
        self._system: set[tuple[int, int]] = set()

    def count(
        self, gold: Sequence[tuple[int, int]], system: Sequence[tuple[int, int]]
    ) -> tuple[int, int]:
        """How many more spans the files now share, and how many more they have together."""
        shared_before, total_before = self._sizes()
        self._gold.update(gold)
        self._system.update(system)
        shared, total = self._sizes()
        # A span that both files have passed cannot come again.
        passed = min(max((end for _, end in s), default=0) for s in (self._gold, self._system))
        self._gold = {span for span in self._gold if span[1] >= passed}
        self._system = {span for span in self._system if span[1] >= passed}
        return shared - shared_before, total - total_before

    def _sizes(self) -> tuple[int, int]:
        return len(self._gold & self._system), len(self._gold) + len(self._system)


def _same_features(gold: str, system: str) -> bool:
    return gold == system or _universal(gold) == _universal(system)


def _universal(feats: str) -> list[str]:
    return sorted(item for item in feats.split("|") if item.split("=")[0] in _UNIVERSAL_FEATURES)
