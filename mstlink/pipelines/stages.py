"""A model's stages, and the engine that runs them on a batch."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import UnfitInputError
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.text.nfc import is_composed
from mstlink.engine.engine import Engine
from mstlink.engine.lemmatizer import LemmatizerStage
from mstlink.engine.stage import Stage
from mstlink.kernels.words.table import FIELDS
from mstlink.kernels.words.words import Words
from mstlink.stages.common.workspaces import per_thread
from mstlink.stages.network.network import Network
from mstlink.stages.network.outputs import NetworkTagger
from mstlink.stages.text.edit_scripts import EditScriptClassifier
from mstlink.stages.text.encoder import WORD_FIELDS, Encoder
from mstlink.stages.text.lemmatizer import Lemmatizer
from mstlink.stages.text.tagger import Tagger
from mstlink.stages.text.tokenizer import Tokenizer
from mstlink.storage.checks import require


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Stages:
    """In their order. Each kind of `Pipeline` adds those that make its trees."""

    tokenizer: Tokenizer | None = None
    encoder: Encoder
    network: Network | None = None
    tagger: Tagger | NetworkTagger | None = None
    lemmatizer: Lemmatizer | EditScriptClassifier | None = None

    def __post_init__(self) -> None:
        needs_words = isinstance(self.lemmatizer, Lemmatizer)
        require(self.encoder.known_words or not needs_words, "known words")

    def by_name(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Stages)}

    @cached_property
    def predicted_fields(self) -> list[str]:
        """Those that had values in training."""
        tags = self.tagger.tags if self.tagger else {}
        names = [name for name in TAG_FIELDS if set(tags.get(name, "_")) != {"_"}]
        return [*names, "lemma"] if self.lemmatizer else names

    @per_thread
    def engine(self) -> Engine:
        known_words = self.encoder.known_words
        parser, labeller = self._tree_stages()
        return Engine(
            self.encoder,
            self.predicted_fields,
            known_words=known_words.stage() if known_words else None,
            network=self.network.stage() if self.network else None,
            tagger=self.tagger.stage() if self.tagger else None,
            lemmatizer=self._lemmatizer_stage(),
            parser=parser,
            labeller=labeller,
        )

    def _lemmatizer_stage(self) -> Stage | None:
        if isinstance(self.lemmatizer, Lemmatizer):
            return LemmatizerStage(self.lemmatizer, self.encoder.known_words)
        return self.lemmatizer.stage() if self.lemmatizer else None

    def _tree_stages(self) -> tuple[Stage | None, Stage | None]:
        """The parser and the labeller, if the engine is to run them."""
        return None, None

    def _run(
        self, batch: Batch, words: Words, retag: bool, with_trees: bool
    ) -> tuple[Batch, dict[str, str]]:
        """Fills in a batch's `table_of`. Returns the batch with any new tags, and any warnings."""
        if self.tagger is None:
            self._check_tags(batch, retag)
        engine = self.engine
        engine.run(words, is_composed(batch.rows.text), retag, with_trees)
        if engine.wrote_tags:
            batch = batch.with_columns(
                {name: words.column(f"written {name}") for name in self.predicted_fields}
            )
        if engine.unknown_tag_word < 0:
            return batch, {}
        name, word = FIELDS[engine.unknown_tag_field], engine.unknown_tag_word
        tag = words.column(name)[word : word + 1].strings()[0]
        problem = "is missing" if tag == "_" else f"{tag!r} is unknown to the model"
        remedy = "Pass --retag" if self.tagger else "Use its treebank's tags"
        return batch, {
            "tags": f"{batch.place(word)}: the {name.upper()} tag {problem}. Unknown tags "
            f"make trees worse, and later ones are not reported. {remedy}."
        }

    def _check_tags(self, batch: Batch, retag: bool) -> None:
        wants_tags = not {"upos", "xpos"} <= set(self.encoder.blank_fields)
        if retag or (wants_tags and (batch["upos"].is_blank() & batch["xpos"].is_blank()).all()):
            cause = "retagging needs" if retag else "these words have no tags, and need"
            remedy = "This model has none: give it tagged words, or use a whole pipeline"
            line = int(batch.rows.lines[0])
            raise UnfitInputError(batch.rows.path, line, f"{cause} a tagger", remedy)


def table_of(batch: Batch) -> Words:
    is_raw_text = batch.rows.spans is not None and not batch.predicted
    names = WORD_FIELDS[:1] if is_raw_text else WORD_FIELDS
    return Words({name: batch[name] for name in names}, batch.bounds)
