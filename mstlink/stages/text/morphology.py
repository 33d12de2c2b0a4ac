"""The tagger and the lemmatizer, which reads its tags."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mstlink.corpora.column import Column
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.records import Added, stored_as
from mstlink.corpora.text.lemma_spelling import lemma_spelling
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.text.edit_scripts import EditScriptClassifier
from mstlink.stages.text.tagger import Tagger


@stored_as("Morphology", tagger="tagger", lemmatizer="lemmatizer", kept=Added(2, "kept"))
@dataclass(frozen=True, eq=False)
class Morphology:
    tagger: Tagger | None = None
    lemmatizer: EditScriptClassifier | None = None
    kept: Sequence[str] | None = None  # the kinds of character that lemmas do not normalise

    @property
    def fields(self) -> list[str]:
        """The names of the columns that `predict` returns."""
        fields = list(self.tagger.columns) if self.tagger else []
        if self.lemmatizer:
            fields.append("lemma")
        return fields

    def predict(self, words: Attributes) -> dict[str, Column]:
        """A column for each field that was learned, from the forms alone."""
        columns = self.tagger.tag(words) if self.tagger else {}
        if self.lemmatizer:
            blanks = dict.fromkeys(TAG_FIELDS, Column.blank(len(words)))
            tagged = words.retagged({**blanks, **columns, "form": words.columns["form"]})
            if self.kept:
                forms = lemma_spelling(words.columns["typed"], self.kept)
                tagged = Attributes({**blanks, **columns, "form": forms}, words.bounds)
            columns["lemma"] = self.lemmatizer.apply(tagged)
        return columns
