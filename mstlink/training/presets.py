"""Presets are data: each names its templates and sets the switches of the one learner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pruning:
    """Lags and margins are in logits: see kernels/parsing/pruning.pyx."""

    coarse_threshold: float  # the most that an arc may lag after the first pass
    fine_threshold: float  # and after the second
    training_threshold: float  # the margin for the candidates that the parser learns among
    max_heads: int = 8  # candidate heads for a word
    training_max_heads: int = 12
    pruner_weight: float = 0.2  # the share of the pruner's score that is added to an arc's
    nonprojective_penalty: float = (
        1.0  # where arcs may cross, what one pays to be judged apart from any tree
    )
    epochs: int = 2


@dataclass(frozen=True)
class Preset:
    templates: str  # a file of mstlink.features, or "mstparser"
    parts: tuple[str, ...]
    epochs: int
    pruning: Pruning | None
    augment: bool = True  # train against the tree with the highest score plus loss
    shuffle: bool = True
    min_count: int = 0  # of a feature on gold arcs, for it to get a weight
    slots_per_feature: float = 0.5  # the table's size, over the features that the gold trees fire
    max_bits: int = 21


PRESETS = {
    "fast": Preset(
        "fast",
        ("arc", "sibling", "grandparent"),
        4,
        Pruning(2, 2, 7, 4, pruner_weight=0.3),
        max_bits=19,
    ),
    "default": Preset("default", ("arc", "sibling", "grandparent"), 6, Pruning(6, 5.25, 10)),
    "mstparser": Preset(
        "mstparser",
        ("arc", "sibling"),
        epochs=10,
        pruning=None,
        augment=False,
        shuffle=False,
        min_count=1,
        slots_per_feature=2,
        max_bits=25,
    ),
}
