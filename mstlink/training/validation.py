"""Scores a new pipeline on held-out sentences, from their gold tokens."""

from collections.abc import Sequence

import numpy as np

from mstlink.corpora.arrays import Mask
from mstlink.corpora.evaluation.attachment import score_attachments
from mstlink.corpora.treebank import Treebank
from mstlink.pipelines.linear import LinearPipeline
from mstlink.runs.progress import log
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.constraints import Given
from mstlink.stages.parsing.well_formed import labelled_trees


def hits_of(pipeline: LinearPipeline, gold: Treebank) -> dict[str, Mask]:
    """For each measure, which words are correct. UAS and LAS skip words with no gold head."""
    tagged = pipeline.preprocessor.as_read(gold)
    words = Attributes(tagged, tagged.bounds)
    # The lemmas of `tagged` are the parser's spellings, and not those that would be written.
    predicted = pipeline.preprocessor.morphology.predict(Attributes(tagged, tagged.bounds))
    hits = {name: column.hashes() == gold[name].hashes() for name, column in predicted.items()}
    given = Given.only_tags(len(words))._replace(has_tags=np.full(len(words), not predicted))
    heads, labelling = labelled_trees(pipeline.parser, pipeline.labeller, words, given)
    labels = pipeline.labeller.column[labelling.labels].strings()
    arcs = score_attachments(gold.heads, heads, gold["label"].strings(), labels)
    return hits | {"uas": arcs.attached[arcs.scored], "las": arcs.labelled[arcs.scored]}


def percentages(heading: str, folds: Sequence[dict[str, Mask]]) -> dict[str, float]:
    names = [name for name in folds[0] if all(name in hits for hits in folds)]
    joined = {name: np.concatenate([hits[name] for hits in folds]) for name in names}
    scores = {name: round(100 * float(h.sum()) / max(len(h), 1), 2) for name, h in joined.items()}
    log.info(f"{heading}: " + ", ".join(f"{name} {score:.2f}" for name, score in scores.items()))
    return scores
