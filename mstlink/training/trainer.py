"""The order of training, and the choices made on the way."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from mstlink.corpora.batch import coarse_tags
from mstlink.corpora.errors import UsageError, counted
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.treebank import Treebank
from mstlink.engine.long_sentences import MAX_WORDS
from mstlink.features.composed import ComposedTable
from mstlink.features.templates import built_in
from mstlink.kernels.words.words import Words
from mstlink.loading import load_mst
from mstlink.log import log
from mstlink.pipelines.mst import MstPipeline
from mstlink.pipelines.stages import Stages
from mstlink.runs.threads import Start, other_threads
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.parser import Parser
from mstlink.stages.text.encoder import Encoder
from mstlink.stages.text.language import Language
from mstlink.stages.text.tokenizer import Tokenizer
from mstlink.training import treebank_stats
from mstlink.training.blank_columns import with_blanks_filled
from mstlink.training.calibrating import calibrate
from mstlink.training.checkpoint import Checkpoint, checkpoint_in
from mstlink.training.constraints import with_constraints
from mstlink.training.labelling import continued, extended, train_labeller
from mstlink.training.network.parts import NetworkParts
from mstlink.training.network.trainer import (
    as_if_unseen,
    check_torch,
    fine_tuned_network,
    network_templates,
    trained_network,
)
from mstlink.training.network.weighing import weighed
from mstlink.training.options import TrainingKeywords, TrainingOptions
from mstlink.training.parsing import ParserTrainer, untrained_parser
from mstlink.training.pruning import network_pruner
from mstlink.training.reading import as_read, encoded
from mstlink.training.resources import Resources
from mstlink.training.silver import learn_silver
from mstlink.training.splits import training_files
from mstlink.training.text.known_words import known_words_for
from mstlink.training.text.tagging import checkpointed_morphology
from mstlink.training.text.tokenizing import tokenizer_maker
from mstlink.training.user_templates import with_user_templates
from mstlink.training.validation import hits_of, no_worse_than, percentages

_MIN_TO_HOLD_OUT = 50  # sentences
_UNBOUNDED_SIZE = 1 << 30  # a number of words that gives the weight tables their full size


def train(
    treebank: Source | Sequence[Source],
    dev: Source | None = None,
    **options: Unpack[TrainingKeywords],
) -> MstPipeline:
    """Trains a tokenizer, tagger, lemmatizer, parser and labeller on a treebank.

    Parameters
    ----------
    treebank : path, binary stream, or a list of them
        The training files, or folders of them. Of a folder with a `*train.conllu`, only that is
        trained on, and its `*dev.conllu` is the default for `dev`.
    dev : path or binary stream, optional
        Held-out trees, for choosing the best epoch and calibrating probabilities. Without them,
        a tenth of the treebank is held out, unless the treebank is very small.
    **options
        The flags of `mstlink train`, with `_` in place of `-`. `mstlink train --help` describes
        them all. The commonest are:

        preset : {"default", "fast", "accurate", "mstparser"}
            The features and the settings of the learner. "accurate" adds a small network, which
            needs PyTorch to train but not to parse.
        tags : {"predicted", "gold"}
            With "gold", no tokenizer or tagger is trained, and the parser needs tagged input.
        epochs : int
            The number of passes over the treebank. The default depends on the preset.
        links : path or Links
            Link embeddings to use as features.
        init : path or Pipeline
            A model to fine-tune. If that lowers its held-out LAS, its weights stay as they were.
        seed : int
            The same seed, data and options give the same model.

    Returns
    -------
    Pipeline
        The trained model. Call its `save` to keep it.

    Examples
    --------
    >>> pipeline = mstlink.train("train.conllu", dev="dev.conllu", epochs=1)
    >>> pipeline.parse("The keeper slept.")[0].forms
    ['The', 'keeper', 'slept', '.']
    """
    return _train(treebank, dev, TrainingOptions(**options))


def _train(
    treebank: Source | Sequence[Source], dev: Source | None, options: TrainingOptions
) -> MstPipeline:
    sources, dev = training_files(treebank, dev)
    base = None if options.init is None else load_mst(options.init)
    if base:
        options = options.continuing(base.metadata["options"])
    elif options.settings.network:
        check_torch()
    gold = Treebank.read(sources, options.format, options.encoding, options.partial)
    gold = with_blanks_filled(gold)
    gold_dev = None
    if dev:
        gold_dev = Treebank.read([dev], options.format, options.encoding, options.partial)
    log.info(f"Read {counted(len(gold.sentences), 'sentence')}, {counted(len(gold), 'word')}")
    if (options.folds or 0) > len(gold.sentences):
        raise UsageError(f"folds is {options.folds}. Give no more than there are sentences.")
    trainer = Trainer(gold, options, base)
    if gold_dev:
        treebank_stats.check_tags(gold, coarse_tags(gold_dev).strings(), "the dev file")
    with checkpoint_in(options.checkpoint, [gold, gold_dev], options.identity()) as checkpoint:
        tokenizer = tokenizer_maker(gold, options, base, trainer.stages.encoder.known_words)
        validation = trainer.cross_validate(gold, checkpoint) if options.folds else None
        hold_out = base is not None or not validation
        pipeline = trainer.fit(gold, gold_dev, checkpoint, hold_out, make_tokenizer=tokenizer)
    metadata = {
        "options": options.recorded(base.metadata["options"] if base else None),
        **pipeline.metadata,
    }
    metadata["licence"] = options.licence or (base and base.metadata["licence"])
    metadata["training"]["files"] = [Path(name_of(source)).name for source in sources]
    if base:
        metadata["earlier_training"] = [
            *base.metadata.get("earlier_training", ()),
            base.metadata["training"],
        ]
    if validation:
        metadata["cross_validation"] = {"folds": options.folds, **validation}
    if dev and gold_dev:
        scores = percentages("Dev", [hits_of(pipeline, gold_dev)])
        metadata["dev"] = {"file": Path(name_of(dev)).name, **scores}
    language = base.language if base else Language.of(sentence.text for sentence in gold.sentences)
    return replace(pipeline, metadata=metadata, language=language)


class Trainer:
    """Trains on any part of a treebank, with the templates and decoding that suit the whole.

    A `base` model to fine-tune supplies the templates, resources and first stages instead.
    """

    def __init__(
        self, gold: Treebank, options: TrainingOptions, base: MstPipeline | None = None
    ) -> None:
        self.options, self.base = options, base
        if base:
            treebank_stats.check_new_tags(gold, base)
            self.stages = Stages(**base.by_name())
            return
        self.resources = Resources.read(options)
        treebank_stats.check_tags(gold, self.resources.tags, "the links")
        blank = treebank_stats.blank_fields(gold, options.tags == "predicted")
        known_words = known_words_for(gold, options) if options.tags == "predicted" else None
        encoder = Encoder(
            treebank_stats.tagsets_of(gold),
            blank,
            word_tables=self.resources.words,
            known_words=known_words,
            normalises=options.settings.normalises or options.tags == "predicted",
        )
        self.stages = Stages(encoder=encoder)
        templates = treebank_stats.templates_for(gold, options.settings) | built_in("raw_text")
        self.templates = self.resources.with_templates(templates)
        if options.lexicon is not None:
            self.templates["tagger"] += self.templates["tagger_lexicon"]
        if options.settings.network:
            self.templates["network"] = network_templates(self.templates, blank, options)
        self.decoding = treebank_stats.decoding_for(gold, options.decoder)
        if options.templates is not None:
            used = [*self.decoding.parts(options.settings.parts), "labeller"]
            if options.settings.pruning and not options.settings.network:
                used += ["pruner", "as_child", "as_head"]
            if options.tags == "predicted" and not options.settings.network:
                used.append("tagger")
            self.templates = with_user_templates(
                options.templates,
                self.templates,
                used,
                self.resources.links,
                encoded(encoder, gold.select(np.arange(len(gold.sentences)) == 0)),
            )

    def fit(
        self,
        gold: Treebank,
        dev: Treebank | None,
        checkpoint: Checkpoint,
        hold_out: bool,
        make_tokenizer: Callable[[], Tokenizer | None] = lambda: None,
    ) -> MstPipeline:
        """With `hold_out`, a part of `gold` may stand for dev."""
        hold_out = hold_out and not dev and not self.options.last_epoch
        # A trial run would cost a second network, and would leave a fine-tuned model unchecked.
        stays_out = self.options.settings.network or self.base
        if hold_out and stays_out and len(gold.sentences) >= _MIN_TO_HOLD_OUT:
            log.info("No dev file: a tenth of the sentences serves as one, and is not trained on")
            gold, dev = _without_tenth(gold)
            hold_out = False
        if not self.base:
            return self._fit(gold, dev, checkpoint, hold_out, make_tokenizer)
        if not dev:
            log.info("No sentences are held out, so the result is not compared with --init's model")
            return self._fit(gold, dev, checkpoint, False, make_tokenizer)
        before = percentages("Before fine-tuning", [hits_of(self.base, dev)])
        tuned = self._fit(gold, dev, checkpoint, False, make_tokenizer)
        return no_worse_than(self.base, before, tuned, dev, self.options.last_epoch)

    def _fit(
        self,
        gold: Treebank,
        dev: Treebank | None,
        checkpoint: Checkpoint,
        hold_out: bool,
        make_tokenizer: Callable[[], Tokenizer | None],
    ) -> MstPipeline:
        """With `hold_out`, a trial run on a part of `gold` chooses the number of epochs."""
        network = self._network(gold, dev, checkpoint)
        stages, train = self._tagged(gold, network, checkpoint)
        train = treebank_stats.without_long_sentences(train)
        if dev:
            dev = as_read(stages, dev)
        # The parser learns on one thread, which leaves the others to the tokenizer and labeller.
        with other_threads(self.options.jobs) as start:
            tokenizer = start(lambda: checkpoint.get("tokenizer", lambda: [make_tokenizer()])[0])
            parser, first, silver_words = self._start(stages, train, network, checkpoint)
            epochs = self.options.settings.epochs
            calibration = self.base.calibration if self.base else None
            if hold_out and len(train.sentences) >= _MIN_TO_HOLD_OUT:
                log.info("No dev file: holding out a tenth of the sentences to choose the epoch")
                rest, tenth = _without_tenth(train)
                if tenth:
                    trial, labeller, epochs = self._fit_trees(
                        parser, first, rest, tenth, epochs, checkpoint.within("trial"), start
                    )
                    calibration = calibrate(trial, labeller, tenth)
                log.info(f"Training on all sentences for {counted(epochs, 'epoch')}")
            parser, labeller, epoch = self._fit_trees(
                parser, first, train, dev, epochs, checkpoint, start
            )
            stages = replace(stages, tokenizer=tokenizer())
        if network:
            labeller = network.in_labeller(labeller)
            if dev:
                parser, labeller = weighed(parser, labeller, dev)
        with_gold_tags = as_read(Stages(encoder=stages.encoder), gold, retag=False)
        labeller = with_constraints(labeller, with_gold_tags, fine_tuned=self.base is not None)
        training: dict[str, Any] = {
            "sentences": len(train.sentences),
            "words": len(train),
            "epoch": epoch,
        }
        if silver_words:
            training["silver_words"] = silver_words
        if network and network.dev_uas:
            training["network_dev_uas"] = network.dev_uas
        return MstPipeline(
            **stages.by_name(),
            parser=parser,
            labeller=labeller,
            calibration=calibrate(parser, labeller, dev) if dev else calibration,
            metadata={"training": training},
        )

    def _network(
        self, gold: Treebank, dev: Treebank | None, checkpoint: Checkpoint
    ) -> NetworkParts | None:
        if not self.options.settings.network:
            return None
        gold, dev = _without_long(gold), dev and _without_long(dev)
        if self.base:
            start = NetworkParts.of(self.base)
            return fine_tuned_network(start, self.stages, gold, dev, self.options, checkpoint)
        links = self.resources.links.get("composed")
        assert links is None or isinstance(links, ComposedTable)
        return trained_network(
            self.stages.encoder,
            gold,
            dev,
            self.templates["network"],
            links,
            self.options,
            checkpoint,
        )

    def _tagged(
        self, gold: Treebank, network: NetworkParts | None, checkpoint: Checkpoint
    ) -> tuple[Stages, Treebank]:
        """The stages before the parser, and the treebank with the tags that it is to learn on."""
        stages = self.stages
        if network:
            stages = replace(stages, network=network.network, tagger=network.tagger)
        if self.base or self.options.tags == "gold":
            return stages, as_read(stages, gold, self.options.tags == "predicted")
        unseen = as_if_unseen(stages, gold, self.options.seed) if network else None
        stages, tagged = checkpointed_morphology(
            stages, gold, self.templates["tagger"], self.options, checkpoint, tags=unseen
        )
        tagged = as_read(Stages(encoder=stages.encoder), tagged, retag=False)
        return stages, tagged.with_columns({"states": unseen["states"]} if unseen else {})

    def _start(
        self,
        stages: Stages,
        train: Treebank,
        network: NetworkParts | None,
        checkpoint: Checkpoint,
    ) -> tuple[Parser, Labeller | None, int]:
        """The parser and labeller before the gold epochs, and the number of silver words."""
        options = self.options
        has_silver = options.silver is not None
        labeller = None
        if self.base:
            parser, labeller = self.base.parser, self.base.labeller
            if network:
                parser, labeller = network.in_parser(parser), network.in_labeller(labeller)
        else:
            words = Words.of(train)
            size = _UNBOUNDED_SIZE if has_silver else len(train)
            parser = untrained_parser(
                self.templates, self.resources.links, options.settings, self.decoding, words, size
            )
            if network and options.settings.pruning:
                pruner = network_pruner(network.arcs, options.settings.pruning, self.decoding)
                parser = replace(parser, pruner=pruner)
        if not has_silver:
            return parser, labeller, 0
        first = labeller or self._labeller(None, train)
        return checkpoint.get("silver", lambda: learn_silver(parser, first, stages, train, options))

    def _fit_trees(
        self,
        parser: Parser,
        labeller: Labeller | None,
        train: Treebank,
        dev: Treebank | None,
        epochs: int,
        checkpoint: Checkpoint,
        start: Start,
    ) -> tuple[Parser, Labeller, int]:
        """Trains a parser and a labeller from these, and also returns the parser's best epoch."""
        has_all_heads = (train.heads >= 0).all()
        early = start(partial(self._labeller, labeller, train)) if has_all_heads else None
        parser, epoch = ParserTrainer(parser, self.options, checkpoint).fit(train, dev, epochs)
        return parser, early() if early else self._labeller(labeller, train, parser), epoch

    def _labeller(
        self, start: Labeller | None, train: Treebank, parser: Parser | None = None
    ) -> Labeller:
        """The labeller reads whole trees, so the parser fills in any missing heads."""
        log.info("Training the labeller")
        words = Words.of(train)
        seed = self.options.seed
        heads = train.heads
        known = heads >= 0
        if parser and not known.all():
            heads = parser.predict_heads(words, fixed_heads=heads)
        blank = train["label"].is_blank()
        if self.options.partial and not blank.all():
            known &= ~blank
        if start:
            return continued(extended(start, words, heads, known), words, heads, seed, known)
        return train_labeller(self.templates["labeller"], words, heads, seed, known)

    def cross_validate(self, gold: Treebank, checkpoint: Checkpoint) -> dict[str, float]:
        """Scores each fold with a pipeline trained on the others, for the preset's epochs."""
        count = self.options.folds or 0
        folds = gold.folds(count)
        hits = []
        for fold in range(count):
            log.info(f"Fold {fold + 1} of {count}")
            fold_checkpoint = checkpoint.within(f"fold{fold}")
            pipeline = self.fit(gold.select(folds != fold), None, fold_checkpoint, hold_out=False)
            hits.append(hits_of(pipeline, gold.select(folds == fold)))
            percentages(f"Fold {fold + 1}", hits[-1:])
        return percentages(f"Over {count} folds", hits)


def _without_tenth(trees: Treebank) -> tuple[Treebank, Treebank | None]:
    """The rest, and ten sentences of every hundred, unless those have no heads."""
    held_out = np.arange(len(trees.sentences)) // 10 % 10 == 4
    tenth = trees.select(held_out)
    if (tenth.heads < 0).all():
        return trees, None
    return trees.select(~held_out), tenth


def _without_long(trees: Treebank) -> Treebank:
    """Without the warning, which comes when the parser is trained."""
    is_short = np.diff(trees.bounds) <= MAX_WORDS
    return (
        trees.select(is_short) if is_short.any() else treebank_stats.without_long_sentences(trees)
    )
