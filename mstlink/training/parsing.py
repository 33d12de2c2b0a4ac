"""Trains the parser: the pruner, then epochs of MIRA, of which the best on dev is kept."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from mstlink.attributes import Attributes
from mstlink.corpora.errors import counted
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
_LEAST_TO_HOLD_OUT = 50  # sentences


@dataclass(frozen=True, eq=False)
class ParserTrainer:
    templates: Mapping[str, Sequence[str]]
    links: Mapping[str, LinkTable]
    preset: Preset
    projective: bool
    k: int
    seed: int

    def fit_best(self, train: Treebank, dev: Treebank | None) -> tuple[Parser, int]:
        """Like `fit`, but without `dev` a first run on a part of `train` chooses the epoch."""
        if dev or len(train.sentences) < _LEAST_TO_HOLD_OUT or self.preset.epochs == 1:
            return self.fit(train, dev)
        log.info("No dev file: holding out a tenth of the sentences to choose the epoch")
        held_out = np.arange(len(train.sentences)) // 10 % 10 == 4  # runs of ten, all through
        _, epoch = self.fit(train.select(~held_out), train.select(held_out))
        log.info(f"Training on all sentences for {counted(epoch, 'epoch')}")
        return replace(self, preset=replace(self.preset, epochs=epoch)).fit(train, None)

    def fit(self, train: Treebank, dev: Treebank | None) -> tuple[Parser, int]:
        """The parser and its epoch: the best on `dev`, or without one the last."""
        parsers = self._epochs(train)
        if not dev:
            for epoch in range(1, self.preset.epochs + 1):
                parser = next(parsers)
                log.info(f"Epoch {epoch} of {self.preset.epochs}")
            return parser, epoch
        words, highest = Attributes(dev, dev.bounds), -1.0
        for epoch, parser in enumerate(islice(parsers, self.preset.epochs), 1):
            score = 100 * float(np.mean(parser.attach(words) == dev.heads))
            log.info(f"Epoch {epoch} of {self.preset.epochs}: dev UAS {score:.2f}")
            if score >= highest:
                best, highest = (parser, epoch), score
        log.info(f"Keeping epoch {best[1]}")
        return best

    @property
    def parts(self) -> dict[str, Sequence[str]]:
        """The templates of the parts asked for, and of those that come with them."""
        names = list(self.preset.parts)
        names += ["outermost"] * ("sibling" in names)
        names += ["crossing"] * (len(names) > 1 and not self.projective)
        return {name: self.templates[name] for name in names if self.templates.get(name)}

    def _epochs(self, train: Treebank) -> Iterator[Parser]:
        """The averaged parser after each epoch, without end."""
        preset, words = self.preset, Attributes(train, train.bounds)
        pruner, candidates = None, None
        if preset.pruning:
            log.info("Training the pruner")
            pruner, candidates = Pruner.train(
                self.templates,
                self.links,
                words,
                train.heads,
                preset.pruning,
                self.projective,
                self.seed,
            )
        fired = len(train) * sum(" if:" not in t for texts in self.parts.values() for t in texts)
        bits = table_bits(fired * preset.slots_per_feature, preset.most_bits)
        parser = Parser(
            Factors.untrained(self.parts, bits, words, self.links), pruner, self.projective
        )
        mira = Mira(parser.factors.layout.size)
        attacher = parser.attacher(words, train.bounds, candidates, mira.weights)
        if preset.min_count:
            attacher.count_gold_features(train.heads, mira)
            mira.freeze_rare(preset.min_count)
        random = np.random.default_rng(self.seed)
        order = np.arange(len(train.sentences), dtype=np.int32)
        for epoch in count(1):
            if preset.shuffle:
                random.shuffle(order)
            for start in bar(f"Epoch {epoch}", range(0, len(order), _SENTENCES_PER_TICK)):
                some = order[start : start + _SENTENCES_PER_TICK]
                attacher.train(train.heads, some, mira, self.k, preset.augment)
            yield replace(parser, factors=replace(parser.factors, weights=mira.averaged()))
