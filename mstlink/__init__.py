"""A fast graph-based dependency parser with link embeddings. docs/python.md is the reference.

Each name is imported on first use, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mstlink.building import build_brown_clusters, build_link_embeddings, build_word_vectors
    from mstlink.corpora.conversion import convert
    from mstlink.corpora.errors import InputError, MstlinkError, MstlinkWarning, UsageError
    from mstlink.corpora.reading import read
    from mstlink.corpora.scoring import Scores, evaluate
    from mstlink.corpora.sentence import Sentence
    from mstlink.embeddings.links import Links
    from mstlink.embeddings.paths import Clusters
    from mstlink.features.transformer import LinkFeatures
    from mstlink.pipeline import Pipeline, load
    from mstlink.training.recipe import train

__version__ = "0.1.0"
__all__ = [
    "Clusters",
    "InputError",
    "LinkFeatures",
    "Links",
    "MstlinkError",
    "MstlinkWarning",
    "Pipeline",
    "Scores",
    "Sentence",
    "UsageError",
    "build_brown_clusters",
    "build_link_embeddings",
    "build_word_vectors",
    "convert",
    "evaluate",
    "load",
    "read",
    "train",
]

_HOMES = {
    "corpora.errors": ("InputError", "MstlinkError", "MstlinkWarning", "UsageError"),
    "corpora.conversion": ("convert",),
    "features.transformer": ("LinkFeatures",),
    "corpora.reading": ("read",),
    "corpora.scoring": ("Scores", "evaluate"),
    "corpora.sentence": ("Sentence",),
    "embeddings.links": ("Links",),
    "building": ("build_brown_clusters", "build_link_embeddings", "build_word_vectors"),
    "embeddings.paths": ("Clusters",),
    "pipeline": ("Pipeline", "load"),
    "training.recipe": ("train",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"mstlink.{module}"), name)
    raise AttributeError(f"module 'mstlink' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
