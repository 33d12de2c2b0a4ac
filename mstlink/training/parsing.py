"""Trains the parser: the pruner, then epochs of MIRA, of which the best on dev is kept."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mstlink.attributes import Attributes
from mstlink.corpora.treebank import Treebank
from mstlink.features.links import LinkTable
from mstlink.kernels.mira import Mira
from mstlink.presets import Preset
from mstlink.progress import bar, log
from mstlink.stages.classifier import table_bits
from mstlink.stages.factors import Factors
from mstlink.stages.parser import Parser
from mstlink.stages.pruner import Pruner

_SENTENCES_PER_TICK = 500


def train_parser(
    train: Treebank,
    dev: Treebank | None,
    templates: Mapping[str, Sequence[str]],
    links: Mapping[str, LinkTable],
    preset: Preset,
    *,
    projective: bool,
    k: int,
    seed: int,
) -> tuple[Parser, int]:
    """The parser and its epoch: the best on `dev`, or without one the last."""
    words, pruner, candidates = Attributes(train, train.bounds), None, None
    if preset.pruning:
        log.info("Training the pruner")
        pruner, candidates = Pruner.train(
            templates, words, train.heads, preset.pruning, projective, seed
        )
    parts = {part: templates[part] for part in _sections(preset, projective) if part in templates}
    fired = len(train) * sum(" if:" not in text for texts in parts.values() for text in texts)
    bits = table_bits(fired * preset.slots_per_feature, preset.most_bits)
    parser = Parser(Factors.untrained(parts, bits, words, links), pruner, projective)
    mira = Mira(parser.factors.layout.size)
    attacher = parser.attacher(words, train.bounds, candidates, mira.weights)
    if preset.min_count:
        attacher.count_gold_features(train.heads, mira)
        mira.freeze_rare(preset.min_count)

    dev_words = Attributes(dev, dev.bounds) if dev else None
    random, order = np.random.default_rng(seed), np.arange(len(train.sentences), dtype=np.int32)
    best, best_epoch, best_score = parser, 0, -1.0
    for epoch in range(1, preset.epochs + 1):
        if preset.shuffle:
            random.shuffle(order)
        for start in bar(f"Epoch {epoch}", range(0, len(order), _SENTENCES_PER_TICK)):
            some = order[start : start + _SENTENCES_PER_TICK]
            attacher.train(train.heads, some, mira, k, preset.augment)
        current = replace(parser, factors=replace(parser.factors, weights=mira.averaged()))
        score = 0.0
        if dev and dev_words:
            score = 100 * float(np.mean(current.attach(dev_words) == dev.heads))
        log.info(f"Epoch {epoch} of {preset.epochs}" + (f": dev UAS {score:.2f}" if dev else ""))
        if score >= best_score:
            best, best_epoch, best_score = current, epoch, score
    return best, best_epoch


def _sections(preset: Preset, projective: bool) -> list[str]:
    """The parts asked for, and those that come with them."""
    sections = list(preset.parts)
    if "sibling" in preset.parts:
        sections.append("outermost")
    if len(preset.parts) > 1 and not projective:
        sections.append("crossing")
    return sections
