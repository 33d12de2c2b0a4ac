"""The options of building links. The defaults are the paper's, but for `cap` and `ns_exponent`."""

from dataclasses import dataclass

from mstlink.corpora.options import check_at_least, check_choice


@dataclass(frozen=True, kw_only=True)
class LinkOptions:
    equation: int = 1
    dimensions: int = 100
    window: int = 2
    min_count: int = 4
    cap: int = 30  # about how many of a link's tuples are sampled; 0 takes all
    epochs: int = 2
    negative: int = 5
    ns_exponent: float = 1.0
    learning_rate: float = 0.025
    clusters: int = 1000
    seed: int = 1
    jobs: int = 1

    def __post_init__(self) -> None:
        check_choice("equation", self.equation, (1, 2))
        positive = ("dimensions", "window", "min_count", "epochs", "negative", "clusters", "jobs")
        check_at_least(1, **{name: getattr(self, name) for name in positive})
        check_at_least(0, cap=self.cap, seed=self.seed, learning_rate=self.learning_rate)
        check_at_least(-1, ns_exponent=self.ns_exponent)
