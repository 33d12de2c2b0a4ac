"""The sizes of a network, and the settings that it is trained with. No PyTorch is needed here."""

from dataclasses import dataclass

from mstlink.corpora.records import stored_as
from mstlink.storage.checks import require

SCORERS, METRICS = ("distance", "biaffine"), ("l1", "l2sq")


@stored_as(
    "Shape",
    scorer="scorer",
    metric="metric",
    word="word",
    tag="tag",
    letter="letter",
    letter_state="letter_state",
    mapped="mapped",
    state="state",
    layers="layers",
    space="space",
    biaffine="biaffine",
    pretrained="pretrained",
)
@dataclass(frozen=True)
class Architecture:
    """The widths of the layers. The defaults are the paper's, after Qi et al. (2018)."""

    scorer: str = "distance"
    metric: str = "l1"
    word: int = 75
    tag: int = 50
    letter: int = 100
    letter_state: int = 400
    mapped: int = 125  # what the letters and the pretrained vector each become
    state: int = 400
    layers: int = 3
    space: int = 800  # in which trees are embedded
    biaffine: int = 400
    pretrained: int = 0

    def __post_init__(self) -> None:
        require(self.scorer in SCORERS and self.metric in METRICS, "scorer")
        sizes = list(vars(self).values())[2:]
        require(all(0 <= size <= 4096 for size in sizes) and self.layers <= 16, "layer sizes")


@dataclass(frozen=True)
class Hyperparameters:
    epochs: int
    batch_words: int
    learning_rate: float
    dropout: float
    word_dropout: float
    top_dropout: float = 0.2  # before the MLP. Much more would shrink distances once it is off.
    mae_weight: float = 0.1  # beside another loss, and twice this beside the triplet loss


SIZES = {
    "small": (
        Architecture("distance", "l1", 50, 32, 32, 48, 48, 128, 2, 128, 96),
        Hyperparameters(24, 1000, 4e-3, 0.2, 0.15, 0.1, 0.4),
    ),
    "paper": (Architecture(), Hyperparameters(120, 5000, 2e-3, 0.5, 0.33)),
}
ENCODER_ARCHITECTURE, ENCODER_HYPERPARAMETERS = (
    Architecture(biaffine=256),
    Hyperparameters(4, 500, 1e-3, 0.2, 0, 0.1),
)
ENCODER_RATE = 1e-4
