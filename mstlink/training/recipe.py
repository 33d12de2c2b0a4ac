"""The order of training, and the choices made on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mstlink.attributes import Attributes
from mstlink.corpora.batch import coarse_tags
from mstlink.corpora.errors import UsageError, counted
from mstlink.corpora.files import Source, as_sources, name_of
from mstlink.corpora.treebank import Treebank
from mstlink.features.templates import built_in
from mstlink.pipeline import Pipeline
from mstlink.progress import log
from mstlink.stages.labeller import Labeller
from mstlink.stages.morphology import Morphology
from mstlink.training import survey
from mstlink.training.options import TrainingOptions
from mstlink.training.parsing import ParserTrainer
from mstlink.training.resources import Resources
from mstlink.training.tagging import train_morphology
from mstlink.training.tokenizing import tokenizer_for


def train(
    treebank: Source | Sequence[Source], dev: Source | None = None, **options: Any
) -> Pipeline:
    """Trains a pipeline on one or more treebank files. `TrainingOptions` lists the options."""
    chosen, sources = TrainingOptions(**options), as_sources(treebank)
    gold = Treebank.read(sources, chosen.format, chosen.encoding)
    gold_dev = Treebank.read([dev], chosen.format, chosen.encoding) if dev else None
    log.info(f"Read {counted(len(gold.sentences), 'sentence')}, {counted(len(gold), 'word')}")
    if (chosen.folds or 0) > len(gold.sentences):
        raise UsageError(f"folds is {chosen.folds}. Give no more than there are sentences.")
    recipe = Recipe(gold, chosen, Resources.read(chosen))
    survey.check_tags(gold, recipe.resources.tags, "the links")
    if gold_dev:
        survey.check_tags(gold, coarse_tags(gold_dev).strings(), "the dev file")
    tokenizer = tokenizer_for(gold, chosen)
    validation = recipe.cross_validate(gold, chosen.folds) if chosen.folds else None
    pipeline = recipe.fit(gold, gold_dev, choose_epoch=not validation)
    about = {"options": chosen.recorded(), **pipeline.about, "licence": chosen.licence}
    about["training"]["files"] = [Path(name_of(source)).name for source in sources]
    if validation:
        about["cross_validation"] = {"folds": chosen.folds, **validation}
    if dev and gold_dev:
        scores = _percentages("Dev", [_hits(pipeline, recipe.resources.with_columns(gold_dev))])
        about["dev"] = {"file": Path(name_of(dev)).name, **scores}
    return replace(pipeline, tokenizer=tokenizer, about=about)


class Recipe:
    """What is settled from the whole treebank, and holds for any part of it."""

    def __init__(self, gold: Treebank, options: TrainingOptions, resources: Resources) -> None:
        self.options, self.resources = options, resources
        self.blank = survey.blank_fields(gold, options.tags == "predicted")
        templates = survey.templates_for(gold, options.settings) | built_in("raw_text")
        self.templates = resources.with_templates(templates)
        self.projective = survey.is_projective(gold, options.decoder)

    def fit(self, gold: Treebank, dev: Treebank | None, choose_epoch: bool) -> Pipeline:
        """A pipeline without its tokenizer."""
        options, morphology = self.options, Morphology()
        tagged, dev = self.resources.with_columns(gold), dev and self.resources.with_columns(dev)
        if options.tags == "predicted":
            morphology, tagged = train_morphology(
                tagged, self.templates["tagger"], self.blank, options.seed, options.jobs
            )
            dev = dev and dev.with_columns(morphology.predict(Attributes(dev, dev.bounds)))
        tagged = survey.without_long_sentences(tagged)
        trainer = ParserTrainer(
            self.templates,
            self.resources.links,
            options.settings,
            self.projective,
            options.k,
            options.seed,
        )
        parser, epoch = trainer.fit_best(tagged, dev) if choose_epoch else trainer.fit(tagged, dev)
        log.info("Training the labeller")
        words = Attributes(tagged, tagged.bounds)
        labeller = Labeller.train(self.templates["labeller"], words, tagged.heads, options.seed)
        tagsets = {name: sorted(gold[name].distinct()[0].strings()) for name in ("upos", "xpos")}
        about = {
            "training": {"sentences": len(tagged.sentences), "words": len(tagged), "epoch": epoch}
        }
        return Pipeline(
            None, self.resources.words, morphology, parser, labeller, tagsets, self.blank, about
        )

    def cross_validate(self, gold: Treebank, count: int) -> dict[str, float]:
        """Scores each fold with a pipeline trained on the others, for the preset's epochs."""
        folds, hits = gold.folds(count), []
        for fold in range(count):
            log.info(f"Fold {fold + 1} of {count}")
            pipeline = self.fit(gold.select(folds != fold), None, choose_epoch=False)
            hits.append(_hits(pipeline, self.resources.with_columns(gold.select(folds == fold))))
            _percentages(f"Fold {fold + 1}", hits[-1:])
        return _percentages(f"Over {count} folds", hits)


def _hits(pipeline: Pipeline, gold: Treebank) -> dict[str, Any]:
    """For each measure, which words are right."""
    predicted = pipeline.morphology.predict(Attributes(gold, gold.bounds))
    hits = {name: column.hashes() == gold[name].hashes() for name, column in predicted.items()}
    words = Attributes(gold.with_columns(predicted), gold.bounds)
    heads = pipeline.parser.attach(words)
    labels = zip(
        pipeline.labeller.label(words, heads).strings(), gold["label"].strings(), strict=True
    )
    hits["uas"] = heads == gold.heads
    hits["las"] = hits["uas"] & [a.split(":")[0] == b.split(":")[0] for a, b in labels]
    return hits


def _percentages(heading: str, parts: Sequence[dict[str, Any]]) -> dict[str, float]:
    names = [name for name in parts[0] if all(name in hits for hits in parts)]
    scores = {n: round(100 * float(np.concatenate([p[n] for p in parts]).mean()), 2) for n in names}
    log.info(f"{heading}: " + ", ".join(f"{name} {score:.2f}" for name, score in scores.items()))
    return scores
