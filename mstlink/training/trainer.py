"""The order of training, and the choices made on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from mstlink.corpora.batch import coarse_tags
from mstlink.corpora.errors import UsageError, counted
from mstlink.corpora.io.files import Source, all_files, name_of
from mstlink.corpora.treebank import Treebank
from mstlink.features.templates import built_in
from mstlink.loading import load_linear
from mstlink.pipelines.linear import LinearPipeline
from mstlink.runs.progress import log
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.parser import Parser
from mstlink.stages.text.preprocessor import Preprocessor
from mstlink.training import treebank_stats
from mstlink.training.calibrating import calibrate
from mstlink.training.checkpoint import Checkpoint, checkpoint_in
from mstlink.training.options import TrainingKeywords, TrainingOptions
from mstlink.training.parsing import ParserTrainer, parts_of, untrained_parser
from mstlink.training.resources import Resources
from mstlink.training.silver import learn_silver
from mstlink.training.tagging import kept_morphology
from mstlink.training.tokenizing import tokenizer_for
from mstlink.training.user_templates import with_user_templates
from mstlink.training.validation import hits_of, percentages

_LEAST_TO_HOLD_OUT = 50  # sentences
_ENDLESS = 1 << 30  # words, for which tables get their full size


def train(
    treebank: Source | Sequence[Source],
    dev: Source | None = None,
    **options: Unpack[TrainingKeywords],
) -> LinearPipeline:
    """Trains a pipeline on treebank files or folders. `TrainingOptions` lists the options."""
    chosen, sources = TrainingOptions(**options), all_files(treebank)
    base = None if chosen.init is None else load_linear(chosen.init)
    chosen = chosen.continuing(base.metadata["options"]) if base else chosen
    how = chosen.format, chosen.encoding, chosen.partial
    gold, gold_dev = Treebank.read(sources, *how), Treebank.read([dev], *how) if dev else None
    log.info(f"Read {counted(len(gold.sentences), 'sentence')}, {counted(len(gold), 'word')}")
    if (chosen.folds or 0) > len(gold.sentences):
        raise UsageError(f"folds is {chosen.folds}. Give no more than there are sentences.")
    trainer = Trainer(gold, chosen, base)
    if gold_dev:
        treebank_stats.check_tags(gold, coarse_tags(gold_dev).strings(), "the dev file")
    with checkpoint_in(chosen.checkpoint, [gold, gold_dev], chosen.identity()) as checkpoint:
        tokenizer = checkpoint.get("tokenizer", lambda: [tokenizer_for(gold, chosen, base)])[0]
        validation = trainer.cross_validate(gold, checkpoint) if chosen.folds else None
        pipeline = trainer.fit(gold, gold_dev, checkpoint, hold_out=not validation)
    metadata = {
        "options": chosen.recorded(base.metadata["options"] if base else None),
        **pipeline.metadata,
    }
    metadata["licence"] = chosen.licence or (base and base.metadata["licence"])
    metadata["training"]["files"] = [Path(name_of(source)).name for source in sources]
    if base:
        metadata["earlier_training"] = [
            *base.metadata.get("earlier_training", ()),
            base.metadata["training"],
        ]
    if validation:
        metadata["cross_validation"] = {"folds": chosen.folds, **validation}
    if dev and gold_dev:
        scores = percentages("Dev", [hits_of(pipeline, gold_dev)])
        metadata["dev"] = {"file": Path(name_of(dev)).name, **scores}
    return replace(
        pipeline,
        preprocessor=replace(pipeline.preprocessor, tokenizer=tokenizer),
        metadata=metadata,
    )


class Trainer:
    """What is settled from the whole treebank, and holds for any part of it.

    A `base` to fine-tune brings its own templates, resources and front.
    """

    def __init__(
        self, gold: Treebank, options: TrainingOptions, base: LinearPipeline | None = None
    ) -> None:
        self.options, self.base = options, base
        if base:
            treebank_stats.check_new_tags(gold, base.preprocessor)
            self.preprocessor = base.preprocessor
            return
        self.resources = Resources.read(options)
        treebank_stats.check_tags(gold, self.resources.tags, "the links")
        blank = treebank_stats.blank_fields(gold, options.tags == "predicted")
        self.preprocessor = Preprocessor(
            treebank_stats.tagsets_of(gold), blank, word_tables=self.resources.words
        )
        templates = treebank_stats.templates_for(gold, options.settings) | built_in("raw_text")
        self.templates = self.resources.with_templates(templates)
        self.projective = treebank_stats.is_projective(gold, options.decoder)
        if options.templates is not None:
            used = [*parts_of(options.settings, self.projective), "labeller"]
            used += ["pruner", "as_child", "as_head"] * bool(options.settings.pruning)
            used += ["tagger"] * (options.tags == "predicted")
            self.templates = with_user_templates(
                options.templates,
                self.templates,
                used,
                self.resources.links,
                self.preprocessor.with_tables(gold),
            )

    def fit(
        self, gold: Treebank, dev: Treebank | None, checkpoint: Checkpoint, hold_out: bool
    ) -> LinearPipeline:
        """A pipeline without its tokenizer. With `hold_out`, a part of `gold` may stand for dev."""
        preprocessor, train = self._tagged(gold, checkpoint)
        train, dev = treebank_stats.without_long_sentences(train), dev and preprocessor.as_read(dev)
        parser, labeller, silver = self._start(preprocessor, train, checkpoint)
        epochs = self.options.settings.epochs
        calibration = self.base.calibration if self.base else None
        hold_out &= len(train.sentences) >= _LEAST_TO_HOLD_OUT and not self.options.last_epoch
        if hold_out and not dev:
            log.info("No dev file: holding out a tenth of the sentences to choose the epoch")
            held = np.arange(len(train.sentences)) // 10 % 10 == 4  # runs of ten, all through
            rest, tenth = train.select(~held), train.select(held)
            if (tenth.heads >= 0).any():
                parser_trainer = ParserTrainer(parser, self.options, checkpoint.within("trial"))
                trial, epochs = parser_trainer.fit(rest, tenth, epochs)
                calibration = calibrate(trial, self._labeller(labeller, rest, trial), tenth)
            log.info(f"Training on all sentences for {counted(epochs, 'epoch')}")
        parser, epoch = ParserTrainer(parser, self.options, checkpoint).fit(train, dev, epochs)
        labeller = self._labeller(labeller, train, parser)
        training = {"sentences": len(train.sentences), "words": len(train), "epoch": epoch}
        return LinearPipeline(
            preprocessor=preprocessor,
            parser=parser,
            labeller=labeller,
            calibration=calibrate(parser, labeller, dev) if dev else calibration,
            metadata={"training": training | ({"silver_words": silver} if silver else {})},
        )

    def _tagged(self, gold: Treebank, checkpoint: Checkpoint) -> tuple[Preprocessor, Treebank]:
        """The front, and the treebank with the tags that the parser is to learn on."""
        if self.base or self.options.tags == "gold":
            return self.preprocessor, self.preprocessor.as_read(
                gold, self.options.tags == "predicted"
            )
        morphology, tagged = kept_morphology(
            self.preprocessor.with_tables(gold),
            self.templates["tagger"],
            self.preprocessor.blank_fields,
            self.options,
            checkpoint,
        )
        return replace(self.preprocessor, morphology=morphology), tagged

    def _start(
        self, preprocessor: Preprocessor, train: Treebank, checkpoint: Checkpoint
    ) -> tuple[Parser, Labeller | None, int]:
        """What the gold trees will train, and the number of silver words that it has seen."""
        options, silver = self.options, self.options.silver is not None
        if self.base:
            parser, labeller = self.base.parser, self.base.labeller
        else:
            words, size = Attributes(train, train.bounds), _ENDLESS if silver else len(train)
            parser, labeller = (
                untrained_parser(
                    self.templates,
                    self.resources.links,
                    options.settings,
                    self.projective,
                    words,
                    size,
                ),
                None,
            )
        if not silver:
            return parser, labeller, 0
        first = labeller or self._labeller(None, train)
        return checkpoint.get(
            "silver", lambda: learn_silver(parser, first, preprocessor, train, options)
        )

    def _labeller(
        self, start: Labeller | None, train: Treebank, parser: Parser | None = None
    ) -> Labeller:
        """It reads whole trees, so the parser fills in any missing heads."""
        log.info("Training the labeller")
        words, known, seed = Attributes(train, train.bounds), train.heads >= 0, self.options.seed
        heads = (
            parser.predict_heads(words, train.heads) if parser and not known.all() else train.heads
        )
        if self.options.partial and not (blank := train["label"].is_blank()).all():
            known &= ~blank
        if start:
            return start.extended(words, heads, known).continued(words, heads, seed, known=known)
        return Labeller.train(self.templates["labeller"], words, heads, seed, known)

    def cross_validate(self, gold: Treebank, checkpoint: Checkpoint) -> dict[str, float]:
        """Scores each fold with a pipeline trained on the others, for the preset's epochs."""
        count = self.options.folds or 0
        folds, hits = gold.folds(count), []
        for fold in range(count):
            log.info(f"Fold {fold + 1} of {count}")
            own = checkpoint.within(f"fold{fold}")
            pipeline = self.fit(gold.select(folds != fold), None, own, hold_out=False)
            hits.append(hits_of(pipeline, gold.select(folds == fold)))
            percentages(f"Fold {fold + 1}", hits[-1:])
        return percentages(f"Over {count} folds", hits)
