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
from mstlink.stages.text.preprocessor import WORD_FIELDS, Front
from mstlink.training.options import TrainingOptions
from mstlink.training.parsing import ParserLearner
from mstlink.training.presets import Pruning
from mstlink.training.pruning import PrunerLearner, practice_candidates

BLOCK_WORDS = 200_000
_LOOSER = 1.5  # logits more than parsing allows: these sentences are new to the pruner


def learn_silver(
    parser: Parser, labeller: Labeller, front: Front, gold: Treebank, options: TrainingOptions
) -> tuple[Parser, Labeller, int]:
    """The parser and labeller after all passes, and the number of words in a pass.

    Before each block come as many gold words, or all if they are fewer. Without them the weights
    drift to the teacher's text, and the gold epochs that follow undo much of what was learned.
    """
    pupil = PrunerLearner(parser.pruner, options.seed) if parser.pruner else None
    learner = ParserLearner(replace(parser, pruner=pupil.pruner if pupil else None), options)
    random = np.random.default_rng(options.seed)

    def study(trees: Treebank, title: str, margin: float, most: int) -> None:
        words = Attributes(trees, trees.bounds)
        candidates = None
        if pupil:
            candidates = practice_candidates(pupil.pruner, words, trees.heads, margin, most)
        order = random.permutation(len(trees.sentences)).astype(np.int32)
        learner.learn(learner.mira_trainer(words, trees.heads, candidates), order, title)
        if pupil:
            pupil.learn(words, trees.heads, 1)

    if pupil:  # a pruner that knows nothing has no candidates to give
        pupil.learn(Attributes(gold, gold.bounds), gold.heads, 1)
    pruning = options.settings.pruning or Pruning(0, 0, 0)
    for epoch in range(1, options.silver_epochs + 1):
        seen = 0
        for block in _blocks(front, options):
            if (chosen := random.random(len(gold.sentences)) < len(block) / len(gold)).any():
                study(gold.select(chosen), "Gold trees", pruning.practice, pruning.practice_most)
            study(block, "Silver trees", pruning.margin + _LOOSER, pruning.most)
            words = Attributes(block, block.bounds)
            labeller = labeller.continued(words, block.heads, options.seed, epochs=1)
            seen += len(block)
            log.info(f"Pass {epoch} of {options.silver_epochs}: {counted(seen, 'silver word')}")
    return learner.averaged(), labeller, seen


def _blocks(front: Front, options: TrainingOptions) -> Iterator[Treebank]:
    """The words as the parser will meet them: with our tagger's tags, if there is one."""
    assert options.silver is not None
    sources = all_files(options.silver)
    left, retag = options.silver_words or float("inf"), front.morphology.tagger is not None
    held: list[Batch] = []
    batches = filter(len, chain.from_iterable(map(read_batches, sources)))
    if (batch := next(batches, None)) is None:
        raise InputError(name_of(sources[0]), None, "no sentences in the file", "Give parsed text")
    while batch is not None:
        check_trees(batch)
        _, words, _ = front.prepare(batch, retag)
        held.append(batch.with_columns({name: words.columns[name] for name in WORD_FIELDS}))
        size = sum(map(len, held))
        batch = next(batches, None) if size < left else None
        if size >= BLOCK_WORDS or batch is None:
            block = Treebank.of(held)
            block = block.select((np.diff(block.bounds) <= MAX_WORDS) & (block.bounds[:-1] < left))
            held, left = [], left - size
            if len(block):
                yield front.with_tables(block)
