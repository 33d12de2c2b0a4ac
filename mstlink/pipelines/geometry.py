"""A neural parser as a model file holds it. PyTorch is imported only to run it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from mstlink.corpora.annotations import with_annotations
from mstlink.corpora.arrays import Array, Floats, Ints
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.errors import UsageError
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.io.files import Source, all_files
from mstlink.corpora.options import flag_of
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.engine.long_sentences import MAX_WORDS, Segments, length_warnings
from mstlink.geometry.architecture import Architecture
from mstlink.kernels.words.words import Words
from mstlink.pipelines.pipeline import Pipeline
from mstlink.pipelines.stages import table_of
from mstlink.runs.parse_options import ParseKeywords, ParseOptions
from mstlink.runs.run_stats import RunStats
from mstlink.runs.streaming import chunks_of, meter_for, stream_through
from mstlink.stages.common.whole_tags import WholeTags, tag_columns
from mstlink.stages.network.dense import Dense
from mstlink.stages.text.encoder import WORD_FIELDS
from mstlink.storage.checks import require

if TYPE_CHECKING:
    from mstlink.geometry.predicting import Predictor


class Embedding(NamedTuple):
    """A parsed sentence, with a vector for each word and the distances between those vectors.

    In both arrays, row 0 belongs to the root and row i to word i.
    """

    sentence: Sentence
    vectors: Floats
    distances: Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GeometryPipeline(Pipeline):
    """A pipeline with a neural parser and labeller, as `mstlink.train_geometry` makes it."""

    architecture: Architecture
    labels: Sequence[str]
    vocabularies: Mapping[str, Sequence[str]]  # of the BiLSTM's inputs
    pretrained: Mapping[str, Any] | None  # a pretrained encoder's `config` and `tokenizer`, if used
    tensors: Mapping[str, Array]
    tags: WholeTags | None = None  # if the network tags, as one with an encoder does
    byte_tensors: Mapping[str, Dense] | None = None  # the matrices of a compacted encoder

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.labels) > 0, "labels")
        require(all(tensor.dtype == np.float32 for tensor in self.tensors.values()), "tensors")
        if self.tags is not None:
            require(len({len(self.tags[name]) for name in TAG_FIELDS}) == 1, "tags")

    @cached_property
    def predictor(self) -> Predictor:
        """The PyTorch network, which is built on first use."""
        check_installed(self.pretrained is not None)
        from mstlink.geometry.predicting import Predictor

        return Predictor.of(
            architecture=self.architecture,
            labels=self.labels,
            vocabularies=self.vocabularies,
            encoder=self.pretrained,
            tensors=self.float_tensors(),
            byte_tensors=self.byte_tensors or {},
            n_tags=len(self.tags["upos"]) if self.tags else 0,
        )

    def float_tensors(self) -> dict[str, Array]:
        """All the weights, with any that are kept in 8 bits as floats."""
        in_bytes = self.byte_tensors or {}
        return {**self.tensors, **{name: layer.float_weights for name, layer in in_bytes.items()}}

    def compact(self, max_size: int | str | None = None) -> GeometryPipeline:
        """Makes a copy whose pretrained encoder has 8-bit weights, and so is faster on a CPU.

        Parameters
        ----------
        max_size : None
            It has only one size, so a limit raises `UsageError`, as does a model with no encoder.

        Returns
        -------
        GeometryPipeline
            The copy, which is about a quarter of the size.

        Examples
        --------
        >>> neural = mstlink.train_geometry("train.conllu", epochs=1, jobs=1)
        >>> neural.pretrained is None  # so this one cannot be compacted
        True
        """
        if self.pretrained is None:
            raise UsageError("Only a neural model with a pretrained encoder can be compacted.")
        if max_size is not None:
            raise UsageError("A compacted neural model has only one size. Leave out --max-size.")
        floats, in_bytes = {}, dict(self.byte_tensors or {})
        for name, tensor in self.tensors.items():
            if name.startswith("reader.") and Dense.can_hold(tensor):
                in_bytes[name] = Dense.quantised(tensor, np.zeros(len(tensor)))
            else:
                floats[name] = tensor
        return replace(self, tensors=floats, byte_tensors=in_bytes, compacted=True)

    def _read(self, batch: Batch, retag: bool) -> tuple[Batch, Words, dict[str, str]]:
        """Runs the stages before the network, which may do the retagging itself."""
        words = table_of(batch)
        retag = retag and not (self.tags and self.tagger is None)
        batch, warnings = self._run(batch, words, retag, with_trees=False)
        return batch, words, warnings

    def _with_trees(self, batch: Batch, options: ParseOptions) -> tuple[Batch, dict[str, str]]:
        for name in ("keep_heads", "k_best"):
            if getattr(options, name):
                raise UsageError(f"{flag_of(name)} needs a model made by `mstlink train`.")
        if options.confidence and self.architecture.scorer != "biaffine":
            raise UsageError(
                "--confidence needs a model made by `mstlink train`, or with --scorer biaffine."
            )
        batch, words, warnings = self._read(batch, options.retag)
        segments = Segments(words)
        prediction = self.predictor.parse(words.columns(WORD_FIELDS), segments.bounds)
        heads, labels = prediction.heads, prediction.labels
        joined = segments.joined(heads)
        # A segment's root that now has a head takes the commonest label instead of `root`.
        former_roots = (heads == 0) & (joined > 0)
        if former_roots.any():
            labels[former_roots] = np.bincount(labels[heads > 0], minlength=1).argmax()
        warnings |= length_warnings(batch)
        batch = self._tagged(batch, prediction.tags, options.retag)
        batch = batch.with_trees(joined, Column.of(self.labels)[labels])
        if options.confidence:
            annotations = {
                "HeadProb": np.where(former_roots, 0, prediction.head_probs),
                "LabelProb": np.where(former_roots, 0, prediction.label_probs),
                "NextHead": segments.sentence_heads(prediction.next_heads),
                "NextHeadProb": prediction.next_head_probs,
            }
            batch = with_annotations(batch, annotations)
        return batch, warnings

    def _with_tags(self, batch: Batch, options: ParseOptions) -> Batch:
        batch, words, _ = self._read(batch, options.retag)
        if self.tags is None:
            return batch
        prediction = self.predictor.parse(words.columns(WORD_FIELDS), Segments(words).bounds)
        return self._tagged(batch, prediction.tags, options.retag)

    def _tagged(self, batch: Batch, tags: Ints, retag: bool) -> Batch:
        """With the network's tags in place of any that the input lacks, or with `retag` of all."""
        if self.tags is None:
            return batch
        as_read = replace(batch, predicted={})
        untagged = as_read["upos"].is_blank() & as_read["xpos"].is_blank()
        return batch.with_columns(
            {
                name: column[tags].where(retag | (untagged & as_read[name].is_blank()), batch[name])
                for name, column in tag_columns(self.tags).items()
            }
        )

    def embed(
        self, inputs: Source | Sequence[Source], **options: Unpack[ParseKeywords]
    ) -> Iterator[Embedding]:
        """Parses files, and yields each sentence with its word vectors and their distances.

        The model must have been trained with the distance scorer, which is the default.

        Parameters
        ----------
        inputs : path, binary stream, or a list of them
            The files or folders to parse.
        **options
            As for `Pipeline.parse_files`, such as `format`, `retag` and `jobs`.

        Yields
        ------
        Embedding
            `(sentence, vectors, distances)`. In both arrays, row 0 belongs to the root and
            row i to word i. A distance estimates the number of arcs between two words.

        Examples
        --------
        >>> neural = mstlink.train_geometry("train.conllu", epochs=1, jobs=1)
        >>> sentence, vectors, distances = list(neural.embed("test.conllu"))[0]
        >>> len(sentence), len(vectors), distances.shape
        (8, 9, (9, 9))
        """
        if self.architecture.scorer != "distance":
            raise UsageError("A biaffine model embeds no trees. Train one with --scorer distance.")
        settings = ParseOptions(**options)
        sources = all_files(inputs)

        def work(chunk: Chunk) -> tuple[list[Embedding], RunStats]:
            batch, stats = self.parse_chunk(chunk, settings, lambda batch: batch)
            too_long = np.flatnonzero(np.diff(batch.bounds) > MAX_WORDS)
            if len(too_long):
                cause = f"this sentence has over {MAX_WORDS} words, too many to embed"
                raise batch.error(batch.bounds[too_long[0]], cause, "Split it, or pass --skip-bad")
            if not len(batch):
                return [], stats
            words = self._read(batch, retag=False)[1]
            arrays = self.predictor.embed(words.columns(WORD_FIELDS), batch.bounds)
            return [
                Embedding(sentence, vectors, distances)
                for sentence, (vectors, distances) in zip(sentences_in(batch), arrays, strict=True)
            ], stats

        with meter_for(sources) as meter:
            chunks = chunks_of(sources, settings)
            for embeddings in stream_through(work, chunks, settings.jobs, meter.add):
                yield from embeddings

    def _describe(self) -> dict[str, Any]:
        return {
            "stages": [
                "encoder" if self.pretrained else "bilstm",
                *(["tagger"] if self.tags else []),
                self.architecture.scorer,
                "labeller",
            ],
            "decoder": "nonprojective",
            "weights": sum(tensor.size for tensor in self.tensors.values())
            + sum(layer.weights.size for layer in (self.byte_tensors or {}).values()),
            "labels": sorted(self.labels),
        }


def check_installed(encoder: bool) -> None:
    packages = ["torch", "transformers"] if encoder else ["torch"]
    for package in packages:
        if not find_spec(package):
            raise UsageError(f"This needs {package}. Install mstlink with the extra `geometry`.")
