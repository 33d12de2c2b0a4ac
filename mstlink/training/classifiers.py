"""Trains the linear classifiers and rankers, with averaged MIRA (Crammer and Singer, 2003)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mstlink.corpora.arrays import Floats, Ints, Mask
from mstlink.kernels.linear.classifier import GreedyClassifier
from mstlink.kernels.linear.mira import Mira
from mstlink.kernels.linear.ranker import CandidateRanker
from mstlink.kernels.words.words import Words
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.containers import Lists
from mstlink.stages.common.ranker import Ranker


def fit_classifier(
    classifier: Classifier,
    items: Words,
    candidate_lists: Ints,
    gold: Ints,
    epochs: int,
    seed: int,
    priors: Floats | None = None,
) -> Classifier:
    """Trains from the current weights, if any. Items whose gold class is -1 are skipped."""
    mira = Mira(classifier.size)
    random = np.random.default_rng(seed)
    if classifier.weights:
        mira.start_from(classifier.weights)
    kernel = GreedyClassifier(classifier, mira.weights).on(items, candidate_lists, priors)
    for _ in range(epochs):
        order = random.permutation(len(items.bounds) - 1).astype(np.int32)
        kernel.train(np.ascontiguousarray(gold, np.int32), order, mira)
    return replace(classifier, weights=mira.averaged())


def fit_ranker(
    ranker: Ranker, words: Words, candidates: Words, is_gold: Mask, epochs: int, seed: int
) -> Ranker:
    """Learns from the words that have both a gold candidate and another."""
    mira = Mira(1 << ranker.bits)
    random = np.random.default_rng(seed)
    kernel = CandidateRanker(ranker, mira.weights)
    for _ in range(epochs):
        order = random.permutation(len(words.bounds) - 1).astype(np.int32)
        kernel.train(words, candidates, is_gold.astype(np.uint8), order, mira)
    return replace(ranker, weights=mira.averaged())


def table_bits(features: float, max_bits: int) -> int:
    """The bits of a weight table with about one slot for each feature."""
    return min(max(int(features).bit_length(), 12), max_bits)


def binary_classifier(templates: Sequence[str], n_items: int, history_name: str) -> Classifier:
    """Class 0 is no, and class 1 is yes. Candidate list 0 has both, and list 1 has only yes.

    Templates read the earlier decisions as the attribute `history_name`.
    """
    return Classifier(
        templates,
        class_components=Lists.of([[], [0]]),
        candidate_classes=Lists.of([[0, 1], [1]]),
        bits=table_bits(n_items * 4, max_bits=19),
        history={history_name: np.array([0x68E31DA4, 0xB5297A4D], np.uint32)},
    )


def last_of(bounds: Ints) -> Ints:
    """1 for the last item of each run, and 0 for the others."""
    last = np.zeros(bounds[-1], np.int32)
    last[bounds[1:] - 1] = 1
    return last
