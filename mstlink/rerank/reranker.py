"""A trained reranker: n-best lists in, a tree for each out."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Array, Floats
from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.constituency.nbest import FAILURE, NBest, read_lists
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.io.files import PathLike, Source
from mstlink.corpora.options import check_choice
from mstlink.features.links import LinkTable
from mstlink.rerank.consensus import CHOICES, brackets_of, consensus
from mstlink.rerank.features import FeatureExtractor
from mstlink.stages.common.containers import KeyTable
from mstlink.storage.checks import require, require_array
from mstlink.storage.modelfile import VERSION, read_model, write_model


@dataclass(frozen=True, eq=False, repr=False)
class Reranker:
    """Chooses the best tree from each of a constituent parser's n-best lists.

    Make one with `mstlink.train_reranker` or `Reranker.load`. It is immutable.

    Examples
    --------
    >>> reranker = mstlink.train_reranker("train.nbest", "train.mrg")
    >>> next(reranker.rerank("test.nbest")).startswith("(")
    True
    """

    templates: Sequence[str]
    links: Mapping[str, LinkTable]  # by their role in templates
    features: KeyTable  # from a feature's key to its place among the weights
    weights: Floats
    score_weight: float  # of the base parser's log probability
    metadata: Mapping[str, Any]
    format_version: int = VERSION  # of the file that it came from

    def __post_init__(self) -> None:
        require_array(self.weights, np.float32, (self.features.limit,), "reranker weights")
        require(np.isfinite(self.weights).all() and math.isfinite(self.score_weight), "weights")
        self.info()  # fails unless the metadata is plain data
        self._extract([Node("X", ("x",))])  # fails if a template has an unknown atom

    @classmethod
    def load(cls, path: PathLike) -> Reranker:
        """Opens a saved reranker.

        Parameters
        ----------
        path : path
            A file written by `save` or by `mstlink rerank train`.

        Returns
        -------
        Reranker

        Examples
        --------
        >>> mstlink.train_reranker("train.nbest", "train.mrg").save("reranker.mstlink")
        >>> mstlink.Reranker.load("reranker.mstlink").info()["stages"]
        ['reranker']
        """
        reranker = read_model(path, (cls, KeyTable, LinkTable))
        if not isinstance(reranker, cls):
            raise InputError(str(path), None, "this model holds no reranker", "Train it again")
        return reranker

    def save(self, path: PathLike) -> None:
        """Writes the reranker, with any links that it uses, to one file.

        Parameters
        ----------
        path : path
            The file to write. An existing file is replaced.

        Examples
        --------
        >>> reranker = mstlink.train_reranker("train.nbest", "train.mrg")
        >>> reranker.save("reranker.mstlink")
        """
        write_model(path, self)

    def info(self) -> dict[str, Any]:
        """Describes what the model holds and how it was trained.

        Returns
        -------
        dict
            Plain data: the numbers of `templates`, `weights` and `links`, the training
            `options`, and under `training` the files and the number of lists.

        Examples
        --------
        >>> reranker = mstlink.train_reranker("train.nbest", "train.mrg")
        >>> reranker.info()["options"]["features"]
        ['config']
        """
        return {
            "format_version": self.format_version,
            "stages": ["reranker"],
            "templates": len(self.templates),
            "weights": len(self.weights),
            "links": {role: int(np.count_nonzero(t.entries)) for role, t in self.links.items()},
            **json.loads(json.dumps(self.metadata)),
        }

    def rerank(
        self,
        nbest: Source | Sequence[Source],
        *,
        choose: str = "consensus",
        log_base: str = "auto",
        encoding: str | None = None,
    ) -> Iterator[str]:
        """Yields the best tree of each list.

        Parameters
        ----------
        nbest : path, binary stream, or a list of them
            Files or folders of n-best lists, as the BLLIP or Berkeley parser writes them.
        choose : {"consensus", "highest"}
            Take the tree with the highest expected F1, or the one with the highest score.
        log_base : {"auto", "2", "e"}
            The base of the lists' log probabilities. "auto" is 2 for BLLIP and e for Berkeley.
        encoding : str, optional
            The files' encoding, if it is not UTF-8.

        Yields
        ------
        str
            The tree as it was written in the list, or `(())` if the list has no tree.

        Examples
        --------
        >>> reranker = mstlink.train_reranker("train.nbest", "train.mrg")
        >>> trees = list(reranker.rerank("test.nbest", choose="highest"))
        >>> "(NP" in trees[0]
        True
        """
        check_choice("choose", choose, CHOICES)
        n_failed = 0
        first_failure = ""
        for candidates in read_lists(nbest, encoding, log_base):
            if not candidates.trees:
                n_failed += 1
                first_failure = first_failure or f"{candidates.path}:{candidates.line}"
                yield FAILURE
                continue
            scores = self._scores(candidates)
            if choose == "highest":
                best = int(scores.argmax())
            else:
                best = consensus(brackets_of(candidates.trees), scores)
            yield candidates.texts[best]
        if n_failed:
            lists = counted(n_failed, "list")
            warn(f"{first_failure}: this list has no parse. Gave {FAILURE} for {lists}.")

    def _scores(self, nbest: NBest) -> Array:
        keys, _, counts = self._extract(nbest.trees)
        indices = self.features.find(keys)
        feature_scores = self.weights[indices[indices >= 0]] @ counts[indices >= 0]
        scores: Array = feature_scores + self.score_weight * np.array(nbest.scores)
        return scores

    @cached_property
    def _extract(self) -> FeatureExtractor:
        return FeatureExtractor(self.templates, self.links)
