"""Learns from another parser's trees, a block at a time, before the gold epochs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import InputError, counted
from mstlink.corpora.io.files import all_files, name_of
from mstlink.corpora.reading import read_batches
from mstlink.corpora.treebank import Treebank
from mstlink.corpora.trees import check_trees
from mstlink.runs.progress import log
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.long_sentences import MAX_WORDS
from mstlink.stages.parsing.parser import Parser
from mstlink.stages.text.preprocessor import WORD_FIELDS, Preprocessor
from mstlink.training.options import TrainingOptions
from mstlink.training.parsing import ParserLearner
from mstlink.training.presets import Pruning
from mstlink.training.pruning import PrunerLearner, training_candidates

BLOCK_WORDS = 200_000
_LOOSER = 1.5  # logits more than parsing allows: these sentences are new to the pruner


def learn_silver(
    parser: Parser,
    labeller: Labeller,
    preprocessor: Preprocessor,
    gold: Treebank,
    options: TrainingOptions,
) -> tuple[Parser, Labeller, int]:
    """The parser and labeller after all passes, and the number of words in a pass.

    Before each block come as many gold words, or all if they are fewer. Without them the weights
    drift to the teacher's text, and the gold epochs that follow undo much of what was learned.
    """
    pupil = PrunerLearner(parser.pruner, options.seed) if parser.pruner else None
    learner = ParserLearner(replace(parser, pruner=pupil.pruner if pupil else None), options)
    random = np.random.default_rng(options.seed)

    def study(trees: Treebank, title: str, fine_threshold: float, max_heads: int) -> None:
        words = Attributes(trees, trees.bounds)
        candidates = None
        if pupil:
            candidates = training_candidates(
                pupil.pruner, words, trees.heads, fine_threshold, max_heads
            )
        order = random.permutation(len(trees.sentences)).astype(np.int32)
        learner.learn(learner.mira_trainer(words, trees.heads, candidates), order, title)
        if pupil:
            pupil.learn(words, trees.heads, 1)

    if pupil:  # a pruner that knows nothing has no candidates to give
        pupil.learn(Attributes(gold, gold.bounds), gold.heads, 1)
    pruning = options.settings.pruning or Pruning(0, 0, 0)
    for epoch in range(1, options.silver_epochs + 1):
        seen = 0
        for block in _blocks(preprocessor, options):
            if (chosen := random.random(len(gold.sentences)) < len(block) / len(gold)).any():
                study(
                    gold.select(chosen),
                    "Gold trees",
                    pruning.training_threshold,
                    pruning.training_max_heads,
                )
            study(block, "Silver trees", pruning.fine_threshold + _LOOSER, pruning.max_heads)
            words = Attributes(block, block.bounds)
            labeller = labeller.continued(words, block.heads, options.seed, epochs=1)
            seen += len(block)
            log.info(f"Pass {epoch} of {options.silver_epochs}: {counted(seen, 'silver word')}")
    return learner.averaged(), labeller, seen


def _blocks(preprocessor: Preprocessor, options: TrainingOptions) -> Iterator[Treebank]:
    """The words as the parser will meet them: with our tagger's tags, if there is one."""
    assert options.silver is not None
    sources = all_files(options.silver)
    left, retag = options.silver_words or float("inf"), preprocessor.morphology.tagger is not None
    held: list[Batch] = []
    batches = filter(len, chain.from_iterable(map(read_batches, sources)))
    if (batch := next(batches, None)) is None:
        raise InputError(name_of(sources[0]), None, "no sentences in the file", "Give parsed text")
    while batch is not None:
        check_trees(batch)
        _, words, _ = preprocessor.prepare(batch, retag)
        held.append(batch.with_columns({name: words.columns[name] for name in WORD_FIELDS}))
        size = sum(map(len, held))
        batch = next(batches, None) if size < left else None
        if size >= BLOCK_WORDS or batch is None:
            block = Treebank.of(held)
            block = block.select((np.diff(block.bounds) <= MAX_WORDS) & (block.bounds[:-1] < left))
            held, left = [], left - size
            if len(block):
                yield preprocessor.with_tables(block)
