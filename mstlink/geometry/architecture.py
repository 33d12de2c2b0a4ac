"""The sizes of a network, and the settings that it is trained with. No PyTorch is needed here."""

from dataclasses import dataclass

from mstlink.storage.checks import require

SCORERS = ("distance", "biaffine")
METRICS = ("l1", "l2sq")


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The widths of the layers. The defaults are from Kádár et al. (2021) and Qi et al. (2018)."""

    scorer: str = "distance"
    metric: str = "l1"
    word_dim: int = 75
    tag_dim: int = 50
    char_dim: int = 100
    char_hidden_dim: int = 400
    projection_dim: int = 125  # of the character vector, and of the pretrained vector
    hidden_dim: int = 400
    layers: int = 3
    tree_dim: int = 800  # of the space in which trees are embedded
    biaffine_dim: int = 400
    pretrained_dim: int = 0

    def __post_init__(self) -> None:
        require(self.scorer in SCORERS and self.metric in METRICS, "scorer")
        sizes = list(vars(self).values())[2:]
        require(all(0 <= size <= 4096 for size in sizes) and self.layers <= 16, "layer sizes")


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    epochs: int
    batch_words: int
    learning_rate: float
    dropout: float
    word_dropout: float
    top_dropout: float = 0.2  # before the MLP. A high rate shrinks distances at test time.
    mae_weight: float = 0.1  # when added to another loss; doubled for the triplet loss


SIZES = {
    "small": (
        Architecture(
            word_dim=50,
            tag_dim=32,
            char_dim=32,
            char_hidden_dim=48,
            projection_dim=48,
            hidden_dim=128,
            layers=2,
            tree_dim=128,
            biaffine_dim=96,
        ),
        Hyperparameters(
            epochs=24,
            batch_words=1000,
            learning_rate=4e-3,
            dropout=0.2,
            word_dropout=0.15,
            top_dropout=0.1,
            mae_weight=0.4,
        ),
    ),
    "paper": (
        Architecture(),
        Hyperparameters(
            epochs=120, batch_words=5000, learning_rate=2e-3, dropout=0.5, word_dropout=0.33
        ),
    ),
}
ENCODER_ARCHITECTURE = Architecture(biaffine_dim=256)
ENCODER_HYPERPARAMETERS = Hyperparameters(
    epochs=4, batch_words=400, learning_rate=1e-3, dropout=0.2, word_dropout=0, top_dropout=0.1
)
ENCODER_LEARNING_RATE = 2e-4  # for the pretrained layers
TRAINED_LAYERS = 5  # the highest of an encoder. Training the others costs time, and gains nothing.
