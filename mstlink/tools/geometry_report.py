"""How well a model parses, and how well its distances keep those of the gold trees."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from io import BytesIO
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.errors import UsageError
from mstlink.corpora.evaluation.scoring import evaluate
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.reading import read
from mstlink.corpora.trees import tree_distances
from mstlink.loading import load_geometry
from mstlink.pipelines.pipeline import Pipeline

_LENGTHS = range(5, 51)  # of the sentences that DSpr counts
_FURTHEST = 10  # of the true distances that get a box


def report_geometry(
    model: Pipeline | PathLike, gold: PathLike, retag: bool = False
) -> dict[str, Any]:
    """`uas`, `las`, the `error_map` of `evaluate`, and for a distance model `dspr` and `boxes`."""
    if gold == "-":
        raise UsageError("The gold trees are read more than once. Give a file.")
    model, parsed = load_geometry(model), BytesIO()
    model.write_parsed(gold, parsed, retag=retag)
    scores = evaluate(gold, BytesIO(parsed.getvalue()), details=True)
    assert scores.details
    report = {"uas": scores.uas, "las": scores.las, "error_map": scores.details.error_map}
    if model.architecture.scorer != "distance":
        return report | {"dspr": None, "boxes": []}
    chosen = [sentence for sentence in read(gold) if len(sentence) in _LENGTHS]
    text = BytesIO("".join(map(str, chosen)).encode())
    pairs = [
        (tree_distances(sentence.heads)[1:, 1:], embedding.distances[1:, 1:])
        for sentence, embedding in zip(chosen, model.embed(text, retag=retag), strict=True)
    ]
    return report | {"dspr": dspr(pairs), "boxes": boxes(pairs)}


def dspr(pairs: Iterable[tuple[Array, Array]]) -> float | None:
    """Spearman's rho between each word's true and predicted distances (Hewitt and Manning 2019).

    It is averaged over the words of all sentences of one length, and then over the lengths.
    """
    from scipy.stats import rankdata

    by_length = defaultdict(list)
    for matrices in pairs:
        true, found = (rankdata(matrix, axis=1) - (len(matrix) + 1) / 2 for matrix in matrices)
        spread = np.sqrt((true**2).sum(1) * (found**2).sum(1))
        by_length[len(true)].append(((true * found).sum(1) / np.maximum(spread, 1e-12)).mean())
    return float(np.mean([np.mean(some) for some in by_length.values()])) if by_length else None


def boxes(pairs: list[tuple[Array, Array]]) -> list[dict[str, Any]]:
    """For each true distance, the 5th, 25th, 50th, 75th and 95th percentiles of those predicted."""
    true, found = (np.concatenate([[], *(pair[i].ravel() for pair in pairs)]) for i in (0, 1))
    return [
        {"distance": distance, "percentiles": np.percentile(some, [5, 25, 50, 75, 95]).tolist()}
        for distance in range(1, _FURTHEST + 1)
        if len(some := found[true == distance])
    ]
