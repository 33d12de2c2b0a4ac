"""A fast graph-based dependency parser with link embeddings. docs/python.md is the reference.

Each name is imported on first use, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mstlink.version import __version__ as __version__

if TYPE_CHECKING:
    from mstlink.corpora.constituency.conversion import convert
    from mstlink.corpora.drawing.viewing import view
    from mstlink.corpora.enhancing import enhance, write_enhanced
    from mstlink.corpora.errors import InputError, MstlinkError, MstlinkWarning, UsageError
    from mstlink.corpora.evaluation.evalb import BracketScores, evalb
    from mstlink.corpora.evaluation.scoring import Scores, evaluate
    from mstlink.corpora.noun_chunks import NounChunk
    from mstlink.corpora.reading import read
    from mstlink.corpora.sentence import Sentence
    from mstlink.corpora.word import Word
    from mstlink.embeddings.links import Links
    from mstlink.embeddings.paths import Clusters
    from mstlink.features.transformer import LinkFeatures
    from mstlink.languages.description import InstalledModel
    from mstlink.languages.installed import fitting_model, installed_models
    from mstlink.links.building import (
        build_brown_clusters,
        build_link_embeddings,
        build_word_vectors,
    )
    from mstlink.loading import load
    from mstlink.mstparser import run_mstparser
    from mstlink.pipelines.pipeline import Pipeline
    from mstlink.query.export import table, write_table
    from mstlink.query.request import RequestError
    from mstlink.query.searching import Match, search
    from mstlink.query.word_sketch import Collocation, collocations
    from mstlink.reports.geometry import report_geometry
    from mstlink.rerank.reranker import Reranker
    from mstlink.rerank.training import train_reranker
    from mstlink.teaching.teach import teach
    from mstlink.training.geometry.trainer import train_geometry
    from mstlink.training.trainer import train

__all__ = [
    "BracketScores",
    "Clusters",
    "Collocation",
    "InputError",
    "InstalledModel",
    "LinkFeatures",
    "Links",
    "Match",
    "MstlinkError",
    "MstlinkWarning",
    "NounChunk",
    "Pipeline",
    "RequestError",
    "Reranker",
    "Scores",
    "Sentence",
    "UsageError",
    "Word",
    "build_brown_clusters",
    "build_link_embeddings",
    "build_word_vectors",
    "collocations",
    "convert",
    "enhance",
    "evalb",
    "evaluate",
    "fitting_model",
    "installed_models",
    "load",
    "read",
    "report_geometry",
    "run_mstparser",
    "search",
    "table",
    "teach",
    "train",
    "train_geometry",
    "train_reranker",
    "view",
    "write_enhanced",
    "write_table",
]

_HOMES = {
    "corpora.errors": ("InputError", "MstlinkError", "MstlinkWarning", "UsageError"),
    "corpora.constituency.conversion": ("convert",),
    "corpora.evaluation.evalb": ("BracketScores", "evalb"),
    "rerank.reranker": ("Reranker",),
    "rerank.training": ("train_reranker",),
    "features.transformer": ("LinkFeatures",),
    "corpora.enhancing": ("enhance", "write_enhanced"),
    "corpora.reading": ("read",),
    "corpora.evaluation.scoring": ("Scores", "evaluate"),
    "corpora.sentence": ("Sentence",),
    "corpora.word": ("Word",),
    "corpora.noun_chunks": ("NounChunk",),
    "embeddings.links": ("Links",),
    "links.building": ("build_brown_clusters", "build_link_embeddings", "build_word_vectors"),
    "embeddings.paths": ("Clusters",),
    "corpora.drawing.viewing": ("view",),
    "query.request": ("RequestError",),
    "query.searching": ("Match", "search"),
    "query.word_sketch": ("Collocation", "collocations"),
    "query.export": ("table", "write_table"),
    "reports.geometry": ("report_geometry",),
    "training.geometry.trainer": ("train_geometry",),
    "mstparser": ("run_mstparser",),
    "pipelines.pipeline": ("Pipeline",),
    "languages.description": ("InstalledModel",),
    "languages.installed": ("fitting_model", "installed_models"),
    "loading": ("load",),
    "teaching.teach": ("teach",),
    "training.trainer": ("train",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"mstlink.{module}"), name)
    raise AttributeError(f"module 'mstlink' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
