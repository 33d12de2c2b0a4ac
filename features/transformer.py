"""Link features for any task, as a scikit-learn transformer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils.validation import check_is_fitted

from mstlink.corpora.arrays import Array
from mstlink.corpora.distances import DISTANCE_NAMES, distance_bins
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.options import check_choice, listed
from mstlink.corpora.sentence import Sentence
from mstlink.embeddings.links import Links, arcs_of
from mstlink.features.links import bucket_codes


class LinkFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns parsed sentences into a sparse matrix: how often each fires each link feature.

    The features are the parser's `bits` and `bucket`, each alone and with the signed distance.
    """

    def __init__(
        self,
        links: Links | PathLike,
        features: str | Sequence[str] = "bits",
        bit_prefixes: Sequence[int] = (4, 6, 8, 12),
        bucket_width: float = 0.25,
    ) -> None:
        self.links, self.features = links, features
        self.bit_prefixes, self.bucket_width = bit_prefixes, bucket_width

    def fit(self, X: Iterable[Sentence], y: object = None) -> LinkFeatures:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Sentence], y: object = None) -> Any:
        for feature in listed(self.features):
            check_choice("features", feature, ("bits", "bucket"))
        self.links_ = self.links if isinstance(self.links, Links) else Links.load(self.links)
        self.buckets_ = None
        if "bucket" in listed(self.features):
            self.buckets_ = bucket_codes(self.links_.vectors, self.bucket_width, True)
        self.vectorizer_ = DictVectorizer()
        return self.vectorizer_.fit_transform(Counter(self._fire(sentence)) for sentence in X)

    def transform(self, X: Iterable[Sentence]) -> Any:
        check_is_fitted(self)
        return self.vectorizer_.transform(Counter(self._fire(sentence)) for sentence in X)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        names: Array = self.vectorizer_.get_feature_names_out()
        return names

    def _fire(self, sentence: Sentence) -> Iterator[str]:
        prefixes = self.bit_prefixes if "bits" in listed(self.features) else ()
        for head, child, link in arcs_of(sentence):
            row, distance = (
                self.links_.index.get(link, -1),
                DISTANCE_NAMES[distance_bins(child - head)],
            )
            names = [
                f"bits{n}={self.links_.bits[row][:n] if row >= 0 else 'UNK'}" for n in prefixes
            ]
            if self.buckets_ is not None:
                codes = enumerate(self.buckets_[row].tolist())
                names += [f"bucket{i}={code if row >= 0 else 'UNK'}" for i, code in codes]
            yield from (name + variant for name in names for variant in ("", f" {distance}"))
