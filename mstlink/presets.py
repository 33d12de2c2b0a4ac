"""Presets are data: each names its templates and sets the switches of the one learner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pruning:
    most: int  # candidate heads for a word
    margin: float  # in logits below the best head
    trust: float  # the share of the pruner's score that is added to an arc's
    reach: float = 6.0  # in logits below the sieve's best head
    epochs: int = 2
    folds: int = 1


@dataclass(frozen=True)
class Preset:
    templates: str  # a file of mstlink.features, or "mstparser"
    parts: tuple[str, ...]
    epochs: int
    pruning: Pruning | None
    augment: bool = True  # train against the tree with the highest score plus loss
    shuffle: bool = True
    min_count: int = 0  # of a feature on gold arcs, for it to get a weight
    slots_per_feature: float = 0.12  # the table's size, over the features that the gold trees fire
    most_bits: int = 20


PRESETS = {
    "default": Preset("default", ("arc", "sibling", "grandparent"), 4, Pruning(7, 4.5, 0.15)),
    "mstparser": Preset(
        "mstparser",
        ("arc", "sibling"),
        epochs=10,
        pruning=None,
        augment=False,
        shuffle=False,
        min_count=1,
        slots_per_feature=2,
        most_bits=25,
    ),
}
