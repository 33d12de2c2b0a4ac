"""A neural parser as a model file holds it. PyTorch is imported only to run it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from mstlink.corpora.arrays import Array, Floats
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.errors import UsageError
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.io.files import Source, all_files
from mstlink.corpora.options import flag_of
from mstlink.corpora.records import stored_as
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.neural.architecture import Architecture
from mstlink.pipelines.pipeline import Pipeline
from mstlink.runs.parse_options import ParseKeywords, ParseOptions
from mstlink.runs.run_stats import RunStats
from mstlink.runs.streaming import chunks_of, meter_for, stream_through
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.long_sentences import MAX_WORDS, Segments, length_warnings
from mstlink.storage.checks import require

if TYPE_CHECKING:
    from mstlink.neural.predicting import Predictor


class Embedding(NamedTuple):
    """Row 0 of both arrays is the root's, and row i is word i's."""

    sentence: Sentence
    vectors: Floats
    distances: Floats


@stored_as(
    "GeometryPipeline",
    preprocessor="front",
    metadata="about",
    compacted="compacted",
    architecture="shape",
    labels="labels",
    vocabularies="vocabularies",
    encoder="encoder",
    tensors="tensors",
)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GeometryPipeline(Pipeline):
    architecture: Architecture
    labels: Sequence[str]
    vocabularies: Mapping[str, Sequence[str]]  # of the BiLSTM's inputs
    encoder: Mapping[str, Any] | None  # in the BiLSTM's place: its `config` and `tokenizer`
    tensors: Mapping[str, Array]

    def __post_init__(self) -> None:
        require(len(self.labels) > 0, "labels")
        require(all(tensor.dtype == np.float32 for tensor in self.tensors.values()), "tensors")

    @cached_property
    def predictor(self) -> Predictor:
        check_installed(self.encoder is not None)
        from mstlink.neural.predicting import Predictor

        return Predictor.of(
            architecture=self.architecture,
            labels=self.labels,
            vocabularies=self.vocabularies,
            encoder=self.encoder,
            tensors=self.tensors,
        )

    def add_trees(
        self, batch: Batch, words: Attributes, options: ParseOptions
    ) -> tuple[Batch, dict[str, str]]:
        for name in ("keep_heads", "confidence", "k_best"):
            if getattr(options, name):
                raise UsageError(f"{flag_of(name)} needs a model made by `mstlink train`.")
        segments = Segments(words)
        heads, labels = self.predictor.parse(words.columns, segments.bounds)
        joined = segments.joined(heads)
        if (stray := (heads == 0) & (joined > 0)).any():  # roots no longer
            labels[stray] = np.bincount(labels[heads > 0], minlength=1).argmax()
        return batch.with_trees(joined, Column.of(self.labels)[labels]), length_warnings(batch)

    def embed(
        self, inputs: Source | Sequence[Source], **options: Unpack[ParseKeywords]
    ) -> Iterator[Embedding]:
        """Streams each parsed sentence with its words' vectors and the distances between them."""
        if self.architecture.scorer != "distance":
            raise UsageError("A biaffine model embeds no trees. Train one with --scorer distance.")
        chosen, sources = ParseOptions(**options), all_files(inputs)

        def work(chunk: Chunk) -> tuple[list[Embedding], RunStats]:
            batch, stats = self.parse_chunk(chunk, chosen, lambda batch: batch)
            for long in np.flatnonzero(np.diff(batch.bounds) > MAX_WORDS)[:1]:
                cause = f"this sentence has over {MAX_WORDS} words, too many to embed"
                raise batch.error(batch.bounds[long], cause, "Split it, or pass --skip-bad")
            if not len(batch):
                return [], stats
            found = self.predictor.embed(
                self.preprocessor.prepare(batch, False)[1].columns, batch.bounds
            )
            return [
                Embedding(own, *rest) for own, rest in zip(sentences_in(batch), found, strict=True)
            ], stats

        with meter_for(sources) as meter:
            for some in stream_through(work, chunks_of(sources, chosen), chosen.jobs, meter.add):
                yield from some

    def describe(self) -> dict[str, Any]:
        return {
            "stages": [
                "encoder" if self.encoder else "bilstm",
                self.architecture.scorer,
                "labeller",
            ],
            "decoder": "nonprojective",
            "weights": sum(tensor.size for tensor in self.tensors.values()),
            "labels": sorted(self.labels),
        }


def check_installed(encoder: bool) -> None:
    for package in ("torch", "transformers")[: 1 + encoder]:
        if not find_spec(package):
            raise UsageError(f"This needs {package}. Install mstlink with the extra `geometry`.")
