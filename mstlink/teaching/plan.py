"""Sizes the work of teaching to the time at hand, and says how long each step should take."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mstlink.corpora.errors import UsageError, counted
from mstlink.geometry.architecture import TRAINED_LAYERS
from mstlink.teaching.options import TeachingOptions
from mstlink.training.network.sizes import NETWORK_SIZES, gold_epochs

# Words a second on one core that multiplies matrices at `_USUAL_FLOPS`.
_USUAL_FLOPS = 85e9
_NETWORK_SPEED = 10_000  # training the medium network
_LINEAR_SPEED = 1500  # training all the other stages on gold trees
_LINEAR_SILVER_SPEED = 12_000
_PARSING_SPEED, _LINKS_SPEED, _CHOOSING_SPEED = 50_000, 40_000, 10_000
_BROWN_SECONDS = 30
# The share of the speed of plain matrix products that a teacher reaches.
_TRAINING_EFFICIENCY, _LABELLING_EFFICIENCY, _GPU_EFFICIENCY = 0.7, 1.25, 0.05
_ENDS_SHARE = 0.08  # of the silver words


class Sizes(NamedTuple):
    """What is measured before the plan is made."""

    gold_words: int
    teacher_words: int  # in one of its epochs
    raw_words: int
    layers: int  # of the encoder
    layer_operations: float  # for one word
    is_trained: bool  # whether the teacher has already learned to parse
    is_ready: bool  # and from this very treebank
    flops: float  # of the teacher's device, with all its threads
    core_flops: float
    has_gpu: bool


@dataclass(frozen=True)
class Plan:
    teacher_layers: int
    teacher_epochs: int
    silver_words: int
    silver_epochs: int

    @property
    def end_words(self) -> int:
        """Those in which the teacher marks the ends of sentences."""
        return int(self.silver_words * _ENDS_SHARE)

    def seconds(self, sizes: Sizes, options: TeachingOptions) -> dict[str, float]:
        """For each step."""
        slowness = (_USUAL_FLOPS / sizes.core_flops) ** 0.5
        forward = self.teacher_layers * sizes.layer_operations / sizes.flops
        backward = 2 * forward * min(TRAINED_LAYERS / self.teacher_layers, 1)
        learning = (forward + backward) / (
            _GPU_EFFICIENCY if sizes.has_gpu else _TRAINING_EFFICIENCY
        )
        labelling = forward / (_GPU_EFFICIENCY if sizes.has_gpu else _LABELLING_EFFICIENCY)
        linear = sizes.gold_words / _LINEAR_SPEED
        base = linear + sizes.gold_words * gold_epochs(sizes.gold_words, 0) / _NETWORK_SPEED
        links = sizes.raw_words / _LINKS_SPEED + _BROWN_SECONDS if options.links else 0
        n_silver = self.silver_words * self.silver_epochs
        n_read = 1.2 * n_silver + sizes.gold_words * gold_epochs(sizes.gold_words, n_silver)
        growth = NETWORK_SIZES[options.network_size].cost / NETWORK_SIZES["medium"].cost
        student = n_read * growth / _NETWORK_SPEED + self.silver_words / _LINEAR_SILVER_SPEED
        return {
            "base model": slowness * (base + sizes.raw_words / _PARSING_SPEED / options.jobs),
            "links and clusters": slowness * links,
            "teacher": learning * sizes.teacher_words * self.teacher_epochs,
            "sentence ends": labelling * self.end_words + slowness * linear,
            "silver trees": self.silver_words * (labelling + slowness / _CHOOSING_SPEED),
            "student": slowness * (student + linear),
        }

    def summary(self, sizes: Sizes, options: TeachingOptions) -> str:
        seconds = self.seconds(sizes, options)
        lines = [
            f"A teacher of {counted(self.teacher_layers, 'layer')} trains for "
            f"{counted(self.teacher_epochs, 'epoch')} and parses "
            f"{counted(self.silver_words, 'word')}. On this machine, that should take about:"
        ]
        for name, time in [*seconds.items(), ("in all", sum(seconds.values()))]:
            lines.append(f"  {name:20}{time / 60:5.0f} min")
        return "\n".join(lines)


def plan_for(sizes: Sizes, options: TeachingOptions) -> Plan:
    """The usual plan, or with `hours` the largest that fits."""
    if options.hours is None:
        return _plan(1, sizes, options)
    for effort in np.geomspace(100, 0.01, 81).tolist():
        plan = _plan(effort, sizes, options)
        hours = sum(plan.seconds(sizes, options).values()) / 3600
        if hours <= options.hours:
            return plan
    raise UsageError(
        f"The least that these options allow takes about {hours:.2f} hours here. Allow that much, "
        "or give less raw text."
    )


def _plan(effort: float, sizes: Sizes, options: TeachingOptions) -> Plan:
    """Time grows roughly with the effort."""
    layers = min(6 if effort < 0.2 else 9, sizes.layers)
    words_read = 45_000 * (sizes.teacher_words / 1000) ** 0.35 * effort**0.4
    epochs = min(max(round(words_read / sizes.teacher_words), 1), 20)
    if sizes.is_trained:
        layers, epochs = sizes.layers, 0 if sizes.is_ready else max(epochs // 2, 1)
    silver_words = int(round(max(500_000, 5 * sizes.gold_words) * effort**0.8, -3))
    plan = Plan(layers, epochs, silver_words, silver_epochs=0)
    given = {name: getattr(options, name) for name in vars(plan)}
    plan = replace(plan, **{name: value for name, value in given.items() if value is not None})
    silver_words = min(plan.silver_words, sizes.raw_words)
    return replace(
        plan,
        teacher_layers=min(plan.teacher_layers, sizes.layers),
        silver_words=silver_words,
        silver_epochs=plan.silver_epochs or (8 if silver_words < 1_000_000 else 5),
    )
