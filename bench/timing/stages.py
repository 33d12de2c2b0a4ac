"""Times each stage on one core, and compares the costliest with the limits of the machine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from time import thread_time
from timeit import repeat
from typing import Any, TypeVar

import numpy as np

from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.corpora.text.nfc import is_composed
from mstlink.engine.labeller import LabellerStage
from mstlink.engine.lemmatizer import LemmatizerStage
from mstlink.engine.long_sentences import Segments
from mstlink.engine.stage import Stage
from mstlink.kernels.network import instruction_sets
from mstlink.kernels.parsing.inference import TreeInference
from mstlink.loading import load_mst
from mstlink.pipelines.mst import MstPipeline
from mstlink.pipelines.stages import table_of
from mstlink.stages.text.lemmatizer import Lemmatizer
from mstlink.training.reading import for_tagger

Result = TypeVar("Result")
STAGES = (
    *("read", "tokenize", "encode", "network", "tag", "lemmatize"),
    *("prune", "score", "decode", "label", "write"),
)
PASSES = 3
_TEXT = ReadOptions(format="text", newlines="break")
_READS = 1 << 22
_TRIES = 9


def profile(model: Path, text: Path) -> dict[str, Any]:
    pipeline = load_mst(model)
    passes, reads = zip(*(_pass(pipeline, text) for _ in range(PASSES)), strict=True)
    return {
        "microseconds": {stage: min(times[stage] for times in passes) for stage in passes[0]},
        "reads": reads[0],
        "nanoseconds_per_read": _read_cost(pipeline.parser.model.layout.size),
        "network": _network_rate(pipeline, text),
    }


def _pass(pipeline: MstPipeline, text: Path) -> tuple[dict[str, float], float]:
    """For a word: each stage's microseconds, and the weights that scoring reads."""
    seconds = defaultdict[str, float](float)

    def timed(stage: str, work: Callable[..., Result], *arguments: Any) -> Result:
        start = thread_time()
        result = work(*arguments)
        seconds[stage] += thread_time() - start
        return result

    parser, pruner = pipeline.parser, pipeline.parser.pruner
    word_stages, parser_stage = _word_stages(pipeline), parser.stage()
    labeller = LabellerStage(pipeline.labeller, parser_stage)
    cascade, scorer = pruner and pruner.cascade(), parser.model.scorer()
    size = reads = 0
    chunks = read_chunks(text, _TEXT)
    while chunk := timed("read", next, chunks, None):
        batch = timed("tokenize", pipeline.words_of, chunk)
        size += len(batch)
        guesses = timed("encode", table_of, batch)
        for name, stage in word_stages:
            timed(name, stage, guesses)
        # The engine runs these stages again, since only it can hand their work to the parser.
        words = table_of(batch)
        pipeline.engine.run(words, is_composed(chunk.data), True, False)
        Segments(words)
        candidates = timed("prune", cascade.prune, words) if cascade else None
        weight = pruner.pruner_weight if pruner else 0
        inference = TreeInference(scorer, parser.projective, candidates, weight)
        timed("encode", inference.on, words)
        timed("decode", inference.parse)
        before = scorer.reads
        timed("score", inference.score)
        reads += scorer.reads - before

        parser_stage(words)  # whose other trees the labeller may ask for
        timed("label", labeller, words)
        labels = pipeline.labeller.column[words.ints("label number")]
        tags = {name: words.column(f"written {name}") for name in pipeline.predicted_fields}
        parsed = batch.with_columns(tags).with_trees(words.ints("head number"), labels)
        timed("write", parsed.to_bytes)
    seconds["decode"] = max(seconds["decode"] - seconds["score"], 0)  # `parse` also scores
    return {stage: 1e6 * spent / size for stage, spent in seconds.items()}, reads / size


def _word_stages(pipeline: MstPipeline) -> list[tuple[str, Stage]]:
    """Those before the parser, in the engine's order."""
    known_words, lemmatizer = pipeline.encoder.known_words, pipeline.lemmatizer
    stages: list[tuple[str, Stage]] = [("encode", pipeline.encoder.stage())]
    parts = {"encode": known_words, "network": pipeline.network, "tag": pipeline.tagger}
    stages += [(name, part.stage()) for name, part in parts.items() if part]
    if isinstance(lemmatizer, Lemmatizer):
        stages.append(("lemmatize", LemmatizerStage(lemmatizer, known_words)))
    elif lemmatizer:
        stages.append(("lemmatize", lemmatizer.stage()))
    return stages


def _read_cost(size: int) -> float:
    """The least time for a random read of a table of so many bytes, with many reads under way."""
    table = np.ones(size, np.int8)
    slots = np.random.default_rng(0).integers(0, size, _READS)
    return 1e9 * _least_seconds(lambda: table.take(slots)) / _READS


def _network_rate(pipeline: MstPipeline, text: Path) -> dict[str, Any] | None:
    """Products of bytes in a second, at best: in the BiLSTM, and at the core's peak."""
    network = pipeline.network
    if not network:
        return None
    batch = pipeline.words_of(next(read_chunks(text, _TEXT)))
    words = for_tagger(pipeline.encoder, pipeline.encoder.stage()(table_of(batch)))
    seconds = _least_seconds(lambda: network.stage()(words))  # with no word remembered at first
    products = sum(layer.weights.size for layer in (*network.forward, *network.backward))
    return {
        "rate": products * len(words) / seconds,
        "peak": max(instruction_sets.peak_rate() or 0 for _ in range(_TRIES)) or None,
        "instructions": instruction_sets.IN_USE,
    }


def _least_seconds(work: Callable[[], object]) -> float:
    return min(repeat(work, timer=thread_time, number=1, repeat=_TRIES))
