"""The pipeline that `train` makes, whose trees come from a linear parser and labeller."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mstlink.corpora.annotations import repeated, with_annotations
from mstlink.corpora.arrays import Array, Ints, select_runs
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.options import byte_size
from mstlink.corpora.records import stored_as
from mstlink.corpora.sentence import Sentence
from mstlink.corpora.trees import check_constraints
from mstlink.pipelines.pipeline import Pipeline
from mstlink.runs.parse_options import ParseOptions
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.calibration import Calibration
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.long_sentences import length_warnings
from mstlink.stages.parsing.parser import Parser

if TYPE_CHECKING:
    from mstlink.pipelines.explaining import Explanation

_UNFITTED = (
    "This model had no held-out sentences to calibrate on, so its confidence is only a ranking. "
    "Train it with --dev."
)


@stored_as(
    "LinearPipeline",
    preprocessor="front",
    metadata="about",
    compacted="compacted",
    parser="parser",
    labeller="labeller",
    calibration="calibration",
)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinearPipeline(Pipeline):
    parser: Parser
    labeller: Labeller
    calibration: Calibration | None = None

    def add_trees(
        self, batch: Batch, words: Attributes, options: ParseOptions
    ) -> tuple[Batch, dict[str, str]]:
        warnings, fixed_heads, given = length_warnings(batch), None, None
        if options.keep_heads:
            batch = _with_named_roots(batch)
            check_constraints(batch)
            fixed_heads, given = batch.heads, batch["label"]
        heads = self.parser.predict_heads(words, fixed_heads)
        annotations: dict[str, Array] = {}
        if options.k_best is not None:
            lists = self.parser.k_best(words, heads, fixed_heads, options.k_best)
            order = np.repeat(np.arange(len(lists)), list(map(len, lists)))
            copies, bounds = select_runs(batch.bounds, order)
            batch, words = repeated(batch, order), words.select(copies, bounds)
            fixed_heads, given = (None, None) if given is None else (batch.heads, batch["label"])
            heads = np.array([h for trees in lists for _, tree in trees for h in tree], np.int32)
            annotations["rank"] = np.concatenate([np.arange(len(trees)) + 1 for trees in lists])
            annotations["score"] = np.array([score for trees in lists for score, _ in trees])
        labels = self.labeller.label(words, heads)
        batch = batch.with_trees(heads, labels.where(given.is_blank(), given) if given else labels)
        if options.confidence:
            annotations |= self._probabilities(words, heads, fixed_heads, given)
            warnings |= {} if self.calibration else {"calibration": _UNFITTED}
        return with_annotations(batch, annotations) if annotations else batch, warnings

    def _probabilities(
        self, words: Attributes, heads: Ints, fixed_heads: Ints | None, labels: Column | None
    ) -> dict[str, Array]:
        """Of each head, each label and each tree."""
        fitted = self.calibration or Calibration()
        of_heads, of_trees = self.parser.probabilities(
            words, heads, fixed_heads, [fitted.head, fitted.tree]
        )
        of_labels = self.labeller.probabilities(words, heads, [fitted.label])[0]
        of_labels = np.where(labels.is_blank(), of_labels, 1) if labels else of_labels
        # Their temperatures differ, but a tree is no likelier than any of its heads.
        of_trees = np.minimum(of_trees[1], np.minimum.reduceat(of_heads[0], words.bounds[:-1]))
        return {"HeadProb": of_heads[0], "LabelProb": of_labels, "tree_prob": of_trees}

    def describe(self) -> dict[str, Any]:
        model = self.parser.model
        return {
            "stages": [*["pruner"] * bool(self.parser.pruner), "parser", "labeller"],
            "decoder": "projective" if self.parser.projective else "nonprojective",
            "templates": {part: len(texts) for part, texts in model.templates.items()},
            "weights": model.layout.size,
            "links": {role: int(np.count_nonzero(t.entries)) for role, t in model.links.items()},
            "labels": sorted(self.labeller.labels),
            "temperatures": self.calibration and vars(self.calibration),
        }

    def explain(self, sentence: Sentence, word: int) -> Explanation:
        from mstlink.pipelines.explaining import explain

        return explain(self.preprocessor, self.parser, sentence, word)

    def compact(self, max_size: int | str | None = None) -> LinearPipeline:
        from mstlink.pipelines.compacting import shrink

        size = None if max_size is None else byte_size("max_size", max_size)
        return shrink(replace(self, compacted=True), size)


def _with_named_roots(batch: Batch) -> Batch:
    """To hold the label `root` is to hold the head 0."""
    named = batch["head"].is_blank() & (batch["label"].hashes() == Column.of(["root"]).hashes())
    zeros = Column.of(["0"])[np.zeros(len(batch), np.int32)]
    return batch.with_columns({"head": zeros.where(named, batch["head"])})
