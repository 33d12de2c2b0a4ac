"""Trains the tagger and lemmatizer, and tags the training data by jackknifing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mstlink.corpora.column import Column
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.text.lemma_spelling import kept_kinds, lemma_spelling
from mstlink.corpora.treebank import Treebank
from mstlink.runs.progress import bar, log
from mstlink.runs.threads import ordered_map
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.text.edit_scripts import EditScriptClassifier
from mstlink.stages.text.morphology import Morphology
from mstlink.stages.text.tagger import Tagger
from mstlink.training.checkpoint import Checkpoint
from mstlink.training.options import TrainingOptions

_FOLDS = 5
_MIN_SENTENCES = 20  # with fewer, held-out tags are noise that teaches the parser nothing


def checkpointed_morphology(
    train: Treebank,
    templates: Sequence[str],
    blank: Sequence[str],
    options: TrainingOptions,
    checkpoint: Checkpoint,
) -> tuple[Morphology, Treebank]:
    """`train_morphology`, unless an interrupted run has done it."""

    def fit() -> tuple[Morphology, dict[str, Any]]:
        morphology, tagged = train_morphology(train, templates, blank, options.seed, options.jobs)
        distinct = {name: tagged[name].distinct() for name in ("lemma", *TAG_FIELDS)}
        columns = {name: (values.strings(), index) for name, (values, index) in distinct.items()}
        return morphology, columns

    morphology, saved = checkpoint.get("morphology", fit)
    columns = {name: Column.of(values)[index] for name, (values, index) in saved.items()}
    return morphology, train.with_columns(columns)


def train_morphology(
    train: Treebank, templates: Sequence[str], blank: Sequence[str], seed: int, jobs: int
) -> tuple[Morphology, Treebank]:
    """The morphology, and the treebank with each fold tagged by a model of the other folds.

    A parser trained on gold tags would rely on tags too much, since predicted ones have errors.
    """

    kept = kept_kinds(train["typed"], train["lemma"])

    def fit(treebank: Treebank) -> Morphology:
        words = Attributes(treebank, treebank.bounds)
        forms = lemma_spelling(treebank["typed"], kept)
        sources = Attributes({**treebank.columns, "form": forms}, treebank.bounds)
        return Morphology(
            None if set(TAG_FIELDS) <= set(blank) else Tagger.train(templates, words, seed),
            None if "lemma" in blank else EditScriptClassifier.lemmatizer(sources, seed),
            kept,
        )

    if len(train.sentences) < _MIN_SENTENCES:
        return fit(train), train
    folds = train.folds(_FOLDS)

    def run(fold: int) -> tuple[Morphology, dict[str, Column]]:
        morphology = fit(train.select(folds != fold))
        if fold == _FOLDS:  # no sentence is in this fold, so this model is trained on them all
            return morphology, {}
        held_out = train.select(folds == fold)
        return morphology, morphology.predict(Attributes(held_out, held_out.bounds))

    log.info(f"Training the tagger and lemmatizer, and again for each of {_FOLDS} folds")
    runs = ordered_map(run, range(_FOLDS + 1), jobs)
    *others, (morphology, _) = bar("Tagger", runs, total=_FOLDS + 1)
    sizes = np.bincount(folds, np.diff(train.bounds)).astype(int)
    columns = {}
    for name in ("lemma", *TAG_FIELDS):
        columns[name] = Column.join(
            [tags.get(name, Column.blank(sizes[fold])) for fold, (_, tags) in enumerate(others)]
        )
    return morphology, train.with_columns(columns)
