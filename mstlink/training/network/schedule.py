"""What the network learns from, and in which order: any silver trees, and then the treebank."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.errors import counted
from mstlink.corpora.evaluation.attachment import score_attachments
from mstlink.corpora.treebank import Treebank
from mstlink.kernels.parsing.network_scorer import NetworkScorer
from mstlink.kernels.words.words import Words
from mstlink.log import log
from mstlink.stages.text.encoder import Encoder
from mstlink.training.checkpoint import Checkpoint
from mstlink.training.network.examples import Examples, Vocabulary, hidden_rows
from mstlink.training.network.learning import NetworkLearner, one_thread
from mstlink.training.network.parts import NetworkParts
from mstlink.training.network.quantising import load_quantised, quantised
from mstlink.training.network.sizes import GOLD_PER_SILVER, NETWORK_SIZES, gold_epochs
from mstlink.training.options import TrainingOptions
from mstlink.training.reading import encoded, for_tagger
from mstlink.training.silver import silver_blocks

_RATE, _FINE_TUNING_RATE = 6e-3, 2e-3
_FINE_TUNING_EPOCHS = 5
_DROPOUT, _MIN_DROPOUT = 0.28, 0.03
_HIDDEN_PER_DROPOUT = 0.25  # the share of the inputs that is hidden, for a dropout of 1
_ROUNDS_PER_SCORE = 5


class _Round(NamedTuple):
    title: str
    gold: Treebank | None
    silver: Treebank | None
    n_words: int  # that count towards the run's progress


@dataclass(frozen=True, eq=False, kw_only=True)
class Schedule:
    """Each round has its own seed, so a resumed run is the same run."""

    gold: Treebank
    n_silver: int  # words in a pass
    vocabulary: Vocabulary
    encoder: Encoder
    options: TrainingOptions
    start: NetworkParts | None = None  # to fine-tune

    def run(self, dev: Treebank | None, checkpoint: Checkpoint) -> NetworkParts:
        """`dev` serves only to report progress, since the last round is the best."""
        held_out = Examples.of(dev, self.vocabulary, self.encoder, seed=None) if dev else None
        with one_thread():
            learner = self._trained(held_out, checkpoint)
            parts = quantised(learner.network, self.vocabulary)
            if not dev or held_out is None:
                return parts
            scores = {
                "floats": _uas(held_out, learner.best_heads(held_out)),
                "bytes": _uas(
                    held_out,
                    _best_heads(parts, for_tagger(self.encoder, encoded(self.encoder, dev))),
                ),
            }
        log.info(
            "The network alone: dev UAS {floats:.2f}, or {bytes:.2f} in 8 bits".format(**scores)
        )
        return parts._replace(dev_uas=scores)

    def _trained(self, held_out: Examples | None, checkpoint: Checkpoint) -> NetworkLearner:
        learner = self._learner()
        state = checkpoint.load("round")
        if state:
            log.info("Carrying on with the network")
            learner.descent.restore(state)
        total = self.n_silver * self.options.silver_epochs + len(self.gold) * self._epochs
        done = 0
        for number, round in enumerate(self._rounds(), 1):
            progress = done / total, (done + round.n_words) / total
            done += round.n_words
            if state and number <= state["round"]:
                continue
            random = np.random.default_rng([self.options.seed, number])
            examples = self._examples(round, random)
            note = (
                f"loss {learner.learn(examples, self._dropout, progress, random, round.title):.3f}"
            )
            if held_out and number % _ROUNDS_PER_SCORE == 0:
                note += f", dev UAS {_uas(held_out, learner.best_heads(held_out)):.2f}"
            learner.descent.save(checkpoint, "round", round=number)
            log.info(f"{round.title}: {note}")
        return learner

    def _learner(self) -> NetworkLearner:
        options = self.options
        size = self.start.size if self.start else NETWORK_SIZES[options.network_size]
        rate = _FINE_TUNING_RATE if self.start else _RATE
        learner = NetworkLearner(size, self.vocabulary, rate, options.seed, options.device)
        if self.start:
            load_quantised(learner.network, self.start)
        return learner

    @property
    def _epochs(self) -> int:
        if self.options.network_epochs is not None:
            return self.options.network_epochs
        if self.start:
            return _FINE_TUNING_EPOCHS
        return gold_epochs(len(self.gold), self.n_silver * self.options.silver_epochs)

    @property
    def _dropout(self) -> float:
        """The more text there is, the less the network can learn by heart."""
        gold_share = len(self.gold) / (len(self.gold) + self.n_silver)
        return float(max(_DROPOUT * gold_share**0.5, _MIN_DROPOUT))

    def _rounds(self) -> Iterator[_Round]:
        """Each block of silver trees is mixed with some gold ones."""
        random = np.random.default_rng(self.options.seed)
        passes = self.options.silver_epochs if self.n_silver else 0
        for epoch in range(1, passes + 1):
            n_words = 0
            for block in silver_blocks(self.options):
                n_words += len(block)
                share = GOLD_PER_SILVER * len(block) / len(self.gold)
                sampled = random.random(len(self.gold.sentences)) < share
                title = f"Network, pass {epoch} of {passes}, {counted(n_words, 'silver word')}"
                gold = self.gold.select(sampled) if sampled.any() else None
                yield _Round(title, gold, block, len(block))
        for epoch in range(1, self._epochs + 1):
            title = f"Network, epoch {epoch} of {self._epochs}"
            yield _Round(title, self.gold, None, len(self.gold))

    def _examples(self, round: _Round, random: np.random.Generator) -> Examples:
        seed = int(random.integers(1 << 62))
        examples = Examples.join(
            [
                Examples.of(trees, self.vocabulary, self.encoder, seed)
                for trees in (round.gold, round.silver)
                if trees
            ]
        )
        # Silver text has unknown words enough of its own.
        rare = not self.n_silver
        rows = hidden_rows(examples.rows, _HIDDEN_PER_DROPOUT * self._dropout, rare, random)
        return replace(examples, rows=rows)


def _uas(examples: Examples, heads: Ints) -> float:
    return round(score_attachments(examples.heads, heads).uas, 2)


def _best_heads(parts: NetworkParts, words: Words) -> Ints:
    """As `NetworkLearner.best_heads`, but in 8 bits."""
    heads = []
    for scores in NetworkScorer(parts.arcs).scores(parts.network.stage()(words)):
        np.fill_diagonal(scores, -np.inf)
        heads.append(scores[:, 1:].argmax(axis=0))
    return np.concatenate(heads).astype(np.int32)
