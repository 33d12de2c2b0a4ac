"""Presets are data: each names its templates and sets the switches of the one learner."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Pruning:
    """Thresholds are max-marginal gaps, in logits: see kernels/parsing/pruning.pyx."""

    coarse_threshold: float  # the largest gap of an arc that survives the coarse pass
    fine_threshold: float  # and the fine pass
    training_threshold: float  # the fine threshold while the parser is trained
    max_heads: int = 8  # candidate heads for a word
    training_max_heads: int = 12
    pruner_weight: float = 0.2  # the share of the pruner's score that is added to an arc's
    nonprojective_penalty: float = 1.0  # for an arc that is scored outside any projective tree
    epochs: int = 2
    training_weight: float | None = None  # in place of `pruner_weight`, while a new parser learns


@dataclass(frozen=True, kw_only=True)
class Preset:
    templates: str  # a file of mstlink.features, or "mstparser"
    parts: tuple[str, ...]
    epochs: int
    pruning: Pruning | None
    augment: bool = True  # train against the tree with the highest score plus loss
    shuffle: bool = True
    normalises: bool = True  # the spelling of words. A pipeline with a tagger always does.
    min_count: int = 0  # of a feature on gold arcs, for it to get a weight
    slots_per_feature: float = 0.5  # the table's size, over the features that the gold trees fire
    max_bits: int = 21
    network: bool = False  # which then tags and prunes, and adds to the scores of arcs and labels


PRESETS = {
    "fast": Preset(
        templates="fast",
        parts=("arc", "sibling", "grandparent"),
        epochs=4,
        pruning=Pruning(
            coarse_threshold=2,
            fine_threshold=2,
            training_threshold=7,
            max_heads=4,
            pruner_weight=0.3,
        ),
        max_bits=19,
    ),
    "default": Preset(
        templates="default",
        parts=("arc", "sibling", "grandparent"),
        epochs=6,
        pruning=Pruning(coarse_threshold=6, fine_threshold=4.5, training_threshold=10),
    ),
    "accurate": Preset(
        templates="fast",
        parts=("arc", "sibling", "grandparent"),
        epochs=4,
        pruning=Pruning(
            coarse_threshold=5,
            fine_threshold=5,
            training_threshold=14,
            max_heads=4,
            training_max_heads=6,
            pruner_weight=0.4,
            training_weight=0.05,
        ),
        max_bits=20,
        network=True,
    ),
    "mstparser": Preset(
        templates="mstparser",
        parts=("arc", "sibling"),
        epochs=10,
        pruning=None,
        augment=False,
        shuffle=False,
        normalises=False,
        min_count=1,
        slots_per_feature=2,
        max_bits=25,
    ),
}
