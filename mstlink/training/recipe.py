"""The order of training, and the choices made on the way."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from mstlink.attributes import Attributes
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.files import Source, as_sources, name_of
from mstlink.corpora.treebank import Treebank
from mstlink.corpora.trees import nonprojective_arcs
from mstlink.features.mstparser import mstparser_templates
from mstlink.features.templates import built_in
from mstlink.pipeline import Pipeline, load
from mstlink.presets import Preset
from mstlink.progress import log
from mstlink.stages.labeller import Labeller
from mstlink.stages.morphology import Morphology
from mstlink.stages.parser import MAX_WORDS, Parser
from mstlink.stages.running_text import RunningText
from mstlink.stages.tokenizer import Tokenizer
from mstlink.training.link_tables import link_features
from mstlink.training.options import TrainingOptions
from mstlink.training.parsing import train_parser
from mstlink.training.tagging import train_morphology

# From this share of non-projective arcs, `auto` allows crossing arcs.
_CROSSING_SHARE = 0.01
_LEAST_TO_HOLD_OUT = 50  # sentences
_LOSSES = {
    "lemma": "lemmas",
    "upos": "UPOS tags",
    "xpos": "XPOS tags",
    "feats": "features",
    "label": "labels",
}


def train(
    treebank: Source | Sequence[Source], dev: Source | None = None, **options: Any
) -> Pipeline:
    """Trains a pipeline on one or more treebank files. `TrainingOptions` lists the options."""
    chosen, sources = TrainingOptions(**options), as_sources(treebank)
    gold = Treebank.read(sources, chosen.format, chosen.encoding)
    gold_dev = Treebank.read([dev], chosen.format, chosen.encoding) if dev else None
    log.info(f"Read {counted(len(gold.sentences), 'sentence')}, {counted(len(gold), 'word')}")
    link_templates, links = link_features(chosen)
    blank = _blank_fields(gold, chosen)
    tokenizer, morphology, tagged, tagged_dev = (
        _tokenizer(gold, chosen),
        Morphology(),
        gold,
        gold_dev,
    )
    if chosen.tags == "predicted":
        morphology, tagged = train_morphology(gold, blank, chosen.seed, chosen.jobs)
        if gold_dev:
            predicted = morphology.predict(Attributes(gold_dev, gold_dev.bounds))
            tagged_dev = gold_dev.with_columns(predicted)

    preset, tagged = chosen.settings, _without_long_sentences(tagged)
    templates = _templates(preset, gold)
    templates["arc"] += link_templates
    projective = _is_projective(tagged, chosen.decoder)

    def fit(train: Treebank, dev: Treebank | None, preset: Preset) -> tuple[Parser, int]:
        return train_parser(
            train,
            dev,
            templates,
            links,
            preset,
            projective=projective,
            k=chosen.k,
            seed=chosen.seed,
        )

    parser, epoch = _with_best_epoch(fit, tagged, tagged_dev, preset)
    log.info("Training the labeller")
    words = Attributes(tagged, tagged.bounds)
    labeller = Labeller.train(templates["labeller"], words, tagged.heads, chosen.seed)
    tagsets = {name: sorted(gold[name].distinct()[0].strings()) for name in ("upos", "xpos")}
    about = {
        "options": _recorded(chosen, preset),
        "training": {
            "files": [Path(name_of(source)).name for source in sources],
            "sentences": len(tagged.sentences),
            "words": len(tagged),
            "epoch": epoch,
        },
        "licence": chosen.licence,
    }
    pipeline = Pipeline(tokenizer, morphology, parser, labeller, tagsets, blank, about)
    if dev and gold_dev and tagged_dev:
        scores = _dev_scores(pipeline, gold_dev, tagged_dev)
        log.info("Dev: " + ", ".join(f"{name} {score:.2f}" for name, score in scores.items()))
        about["dev"] = {"file": Path(name_of(dev)).name, **scores}
    return pipeline


def _blank_fields(gold: Treebank, options: TrainingOptions) -> list[str]:
    blank = [name for name in _LOSSES if gold[name].is_blank().all()]
    lost = [_LOSSES[name] for name in blank if options.tags == "predicted" or name == "label"]
    if lost:
        warn(f"The treebank has no {' or '.join(lost)}, so the model will not predict them.")
    return blank


def _tokenizer(gold: Treebank, options: TrainingOptions) -> Tokenizer | None:
    if options.tokenizer_from:
        tokenizer = load(options.tokenizer_from).tokenizer
        if not tokenizer:
            remedy = "Borrow from a model trained without --tags gold"
            raise InputError(
                str(options.tokenizer_from), None, "this model has no tokenizer", remedy
            )
        return tokenizer
    if options.tags == "gold":
        return None
    log.info("Training the tokenizer")
    text = RunningText.of(gold.sentences, options.no_spaces)
    if text.guessed_spacing and not options.no_spaces:
        warn(
            "The treebank does not say where its spaces are (SpaceAfter=No or # text), so the "
            "tokenizer will split only at spaces and punctuation. Borrow a better one with "
            "--tokenizer-from MODEL, or pass --no-spaces if the language is written without them."
        )
    return Tokenizer.train(text, options.no_spaces, options.seed)


def _without_long_sentences(train: Treebank) -> Treebank:
    long = np.diff(train.bounds) > MAX_WORDS
    if not long.any():
        return train
    first = train.bounds[np.argmax(long)]
    if long.all():
        cause = f"every sentence has over {MAX_WORDS} words"
        path = train.paths[first : first + 1].strings()[0]
        raise InputError(path, int(train.lines[first]), cause, "Give shorter sentences")
    warn(
        f"{train.place(first)}: this sentence has over {MAX_WORDS} words. The parser's training "
        f"leaves out {counted(int(long.sum()), 'such sentence')}."
    )
    return train.select(~long)


def _templates(preset: Preset, gold: Treebank) -> dict[str, list[str]]:
    if preset.templates != "mstparser":
        return built_in("default") | built_in(preset.templates)
    items = max(feats.count("|") + 1 for feats in gold["feats"].distinct()[0].strings())
    return {
        "labeller": built_in("default")["labeller"],
        **mstparser_templates(gold.sentences[0].format == "mst", items),
    }


def _is_projective(train: Treebank, decoder: str) -> bool:
    crossing = nonprojective_arcs(train.heads, train.bounds)
    projective = crossing.mean() < _CROSSING_SHARE if decoder == "auto" else decoder == "projective"
    name = "projective" if projective else "non-projective"
    log.info(f"Decoder: {name}; {crossing.mean():.2%} of arcs are non-projective")
    if projective and crossing.any():
        sentences = int(np.count_nonzero(np.add.reduceat(crossing, train.bounds[:-1])))
        report = log.info if decoder == "auto" else warn
        report(
            f"{train.place(int(np.argmax(crossing)))}: a non-projective arc. The projective "
            f"decoder cannot reproduce {counted(sentences, 'non-projective sentence')}, but "
            "learns from them; --decoder nonprojective can."
        )
    return bool(projective)


def _with_best_epoch(
    fit: Callable[[Treebank, Treebank | None, Preset], tuple[Parser, int]],
    train: Treebank,
    dev: Treebank | None,
    preset: Preset,
) -> tuple[Parser, int]:
    if dev is None and len(train.sentences) >= _LEAST_TO_HOLD_OUT and preset.epochs > 1:
        log.info("No dev file: holding out a tenth of the sentences to choose the epoch")
        # Runs of ten sentences, from all through the data.
        held_out = np.arange(len(train.sentences)) // 10 % 10 == 4
        _, epoch = fit(train.select(~held_out), train.select(held_out), preset)
        log.info(f"Training on all sentences for {counted(epoch, 'epoch')}")
        preset = replace(preset, epochs=epoch)
    parser, epoch = fit(train, dev, preset)
    if dev:
        log.info(f"Keeping epoch {epoch}")
    return parser, epoch


def _dev_scores(pipeline: Pipeline, gold: Treebank, tagged: Treebank) -> dict[str, float]:
    words = Attributes(tagged, tagged.bounds)
    heads = pipeline.parser.attach(words)
    labels = pipeline.labeller.label(words, heads).strings()
    pairs = zip(labels, gold["label"].strings(), strict=True)
    right = {
        name: tagged[name].hashes() == gold[name].hashes()
        for name in _LOSSES
        if tagged[name] is not gold[name]
    }
    right["uas"] = heads == gold.heads
    right["las"] = right["uas"] & [a.split(":")[0] == b.split(":")[0] for a, b in pairs]
    return {name: round(100 * float(hits.mean()), 2) for name, hits in right.items()}


def _recorded(options: TrainingOptions, preset: Preset) -> Mapping[str, Any]:
    """The options that shaped the model. Of a path, only the last name is kept."""
    recorded: dict[str, Any] = asdict(options) | {
        "parts": preset.parts,
        "epochs": preset.epochs,
        "min_count": preset.min_count,
        "link_features": options.chosen_link_features if options.links else None,
    }
    for name in ("links", "tokenizer_from"):
        recorded[name] = recorded[name] and Path(os.path.normpath(recorded[name])).name
    unrelated = ("jobs", "format", "encoding", "licence")
    return {name: value for name, value in recorded.items() if name not in unrelated}
