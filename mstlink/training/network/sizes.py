"""The widths of the network's layers, and the length of its training."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class NetworkSize:
    embedding: int
    layers: int
    hidden: int  # in each direction
    outputs: int  # of each of the layers that the tags, arcs and labels are scored from

    @property
    def cost(self) -> int:
        """Roughly the multiplications for one word."""
        inputs = self.embedding + 2 * self.hidden * (self.layers - 1)
        return (
            8 * self.hidden * (inputs + self.hidden * self.layers) + 10 * self.hidden * self.outputs
        )


NETWORK_SIZES = {
    "small": NetworkSize(embedding=64, layers=2, hidden=64, outputs=64),
    "medium": NetworkSize(embedding=96, layers=2, hidden=96, outputs=96),
    "large": NetworkSize(embedding=96, layers=3, hidden=96, outputs=96),
}

# A smaller treebank needs more epochs. These are for one of 200,000 words.
_EPOCHS, _MAX_EPOCHS, _EPOCHS_AFTER_SILVER = 20, 60, 2
GOLD_PER_SILVER = 0.2  # words


def gold_epochs(n_gold: int, n_silver: int) -> int:
    """The passes over the treebank that follow so many silver words, in all their passes."""
    by_size = min(_EPOCHS * (200_000 / n_gold) ** 0.35, _MAX_EPOCHS)
    in_silver = GOLD_PER_SILVER * n_silver / n_gold
    return max(round(float(by_size - 4 * in_silver)), _EPOCHS_AFTER_SILVER)
