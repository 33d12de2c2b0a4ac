"""Trains the tagger and lemmatizer, and tags the training data by jackknifing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mstlink.corpora.column import Column
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.treebank import Treebank
from mstlink.log import bar, log
from mstlink.pipelines.stages import Stages
from mstlink.runs.threads import ordered_map
from mstlink.stages.text.encoder import Encoder
from mstlink.stages.text.tagger import Tagger
from mstlink.training.checkpoint import Checkpoint
from mstlink.training.options import TrainingOptions
from mstlink.training.reading import encoded, predicted_columns
from mstlink.training.text.lemmatizing import train_lemmatizer, with_own_lemmas
from mstlink.training.text.retyping import copies_of
from mstlink.training.text.tagger import train_tagger

_FOLDS = 5
_MIN_SENTENCES = 20  # with fewer, held-out tags are noise that teaches the parser nothing


def checkpointed_morphology(
    stages: Stages,
    gold: Treebank,
    templates: Sequence[str],
    options: TrainingOptions,
    checkpoint: Checkpoint,
    tags: Mapping[str, Column] | None = None,
) -> tuple[Stages, Treebank]:
    """`train_morphology`, unless an interrupted run has done it."""

    def fit() -> tuple[Any, ...]:
        trained, tagged = train_morphology(
            stages, gold, templates, options.seed, options.jobs, tags
        )
        distinct = {name: tagged[name].distinct() for name in ("lemma", *TAG_FIELDS)}
        columns = {name: (values.strings(), index) for name, (values, index) in distinct.items()}
        return trained.tagger, trained.lemmatizer, columns

    tagger, lemmatizer, saved = checkpoint.get("morphology", fit)
    columns = {name: Column.of(values)[index] for name, (values, index) in saved.items()}
    return replace(stages, tagger=tagger, lemmatizer=lemmatizer), gold.with_columns(columns)


def train_morphology(
    stages: Stages,
    gold: Treebank,
    templates: Sequence[str],
    seed: int,
    jobs: int,
    tags: Mapping[str, Column] | None = None,
) -> tuple[Stages, Treebank]:
    """With a tagger and a lemmatizer, and the treebank with each fold tagged by the other folds'.

    A parser trained on gold tags would rely on tags too much, since predicted ones have errors.
    If the stages have a tagger already, `tags` are those that it gives the treebank.
    """
    encoder = stages.encoder
    assert encoder.known_words
    is_small = len(gold.sentences) < _MIN_SENTENCES
    columns = {name: (tags or gold)[name] for name in TAG_FIELDS}
    if tags is None and not set(TAG_FIELDS) <= set(encoder.blank_fields):
        if is_small:
            tagger = train_tagger(encoder, gold, templates, seed)
        else:
            tagger, columns = _jackknife(encoder, gold, templates, seed, jobs)
        stages = replace(stages, tagger=tagger)
    if "lemma" not in encoder.blank_fields:
        log.info("Training the lemmatizer")
        learned = with_own_lemmas(gold)
        words, copies = encoded(encoder, learned), copies_of(encoder, learned, seed)
        lemmatizer, lemmas = train_lemmatizer(words, columns, copies, encoder.known_words, seed)
        stages = replace(stages, lemmatizer=lemmatizer)
        columns["lemma"] = lemmas
    return stages, gold if is_small else gold.with_columns(columns)


def _jackknife(
    encoder: Encoder, gold: Treebank, templates: Sequence[str], seed: int, jobs: int
) -> tuple[Tagger, dict[str, Column]]:
    """The tagger of all the sentences, and each fold's tags from a tagger of the other folds."""
    folds = gold.folds(_FOLDS)

    def run(fold: int) -> tuple[Tagger, dict[str, Column]]:
        tagger = train_tagger(encoder, gold.select(folds != fold), templates, seed)
        if fold == _FOLDS:  # no sentence is in this fold, so this tagger is trained on them all
            return tagger, {}
        held_out = gold.select(folds == fold)
        blanks = dict.fromkeys(TAG_FIELDS, Column.blank(len(held_out)))
        return tagger, blanks | predicted_columns(Stages(encoder=encoder, tagger=tagger), held_out)

    log.info(f"Training the tagger, and again for each of {_FOLDS} folds")
    *others, (tagger, _) = bar(
        "Tagger", ordered_map(run, range(_FOLDS + 1), jobs), total=_FOLDS + 1
    )
    return tagger, {name: Column.join([tags[name] for _, tags in others]) for name in TAG_FIELDS}
