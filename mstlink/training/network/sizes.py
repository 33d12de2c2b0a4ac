"""The widths of the network's layers."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class NetworkSize:
    embedding: int
    layers: int
    hidden: int  # in each direction
    outputs: int  # of each of the layers that the tags, arcs and labels are scored from


NETWORK_SIZES = {
    "small": NetworkSize(embedding=64, layers=2, hidden=64, outputs=64),
    "medium": NetworkSize(embedding=96, layers=2, hidden=96, outputs=96),
    "large": NetworkSize(embedding=96, layers=3, hidden=96, outputs=96),
}
