"""Scores a new pipeline on held-out sentences, from their gold tokens."""

from collections.abc import Sequence

import numpy as np

from mstlink.corpora.arrays import Mask
from mstlink.corpora.treebank import Treebank
from mstlink.pipelines.linear import LinearPipeline
from mstlink.runs.progress import log
from mstlink.stages.common.attributes import Attributes


def hits_of(pipeline: LinearPipeline, gold: Treebank) -> dict[str, Mask]:
    """For each measure, which words are right. Those with no gold head count for neither score."""
    read = pipeline.preprocessor.as_read(gold)
    predicted = [name for name in pipeline.preprocessor.morphology.fields if name in gold.columns]
    hits = {name: read[name].hashes() == gold[name].hashes() for name in predicted}
    heads = pipeline.parser.predict_heads(words := Attributes(read, read.bounds))
    labels = pipeline.labeller.label(words, heads).strings(), gold["label"].strings()
    named = [a.split(":")[0] == b.split(":")[0] for a, b in zip(*labels, strict=True)]
    attached, known = heads == gold.heads, gold.heads >= 0
    return hits | {"uas": attached[known], "las": (attached & named)[known]}


def percentages(heading: str, parts: Sequence[dict[str, Mask]]) -> dict[str, float]:
    names = [name for name in parts[0] if all(name in hits for hits in parts)]
    joined = {name: np.concatenate([hits[name] for hits in parts]) for name in names}
    scores = {name: round(100 * float(h.sum()) / max(len(h), 1), 2) for name, h in joined.items()}
    log.info(f"{heading}: " + ", ".join(f"{name} {score:.2f}" for name, score in scores.items()))
    return scores
