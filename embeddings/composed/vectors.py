"""A link's vector as the product of its two words' vectors and one for where they stand:

    link(h, m) = H[h] * D[m] * R[side and distance]      element by element

The sum of its elements estimates the pointwise mutual information of the pair at that place.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Floats
from mstlink.corpora.errors import UsageError, warn
from mstlink.corpora.options import check_at_least
from mstlink.embeddings.composed.vocabulary import ROOT_ROW, RowVocabulary, lower_case
from mstlink.embeddings.pairs import Counts

RELATIONS = 6  # the rows of R: a dependent on the left and then on the right, at 1, 2-3 and 4+
_LINKS_AT_ONCE = 1 << 16
_COUNT_WEIGHT = 0.5  # mutual information alone would rank the rarest partners first


def relations_of(offsets: Array) -> Array:
    """The row of R for each offset: a dependent's position minus its head's."""
    rows: Array = np.digitize(abs(offsets), [2, 4]) + np.where(offsets > 0, RELATIONS // 2, 0)
    return rows


@dataclass(frozen=True, eq=False, repr=False)
class ComposedVectors:
    vocabulary: RowVocabulary
    as_head: Floats  # H, with a row for each row of the vocabulary
    as_dependent: Floats  # D
    relations: Floats  # R

    @classmethod
    def of(cls, vocabulary: RowVocabulary, table: Floats) -> ComposedVectors:
        """The inverse of `table`."""
        return cls(vocabulary, *np.split(table, [len(vocabulary), 2 * len(vocabulary)]))

    def table(self) -> Floats:
        """H, D and R, one below the other."""
        return np.vstack([self.as_head, self.as_dependent, self.relations])

    def links(
        self, heads: Sequence[str], dependents: Sequence[str], offsets: Array | int | None
    ) -> Floats:
        """A vector for each pair. Without `offsets`, it is the mean over the rows of R."""
        rows = self.vocabulary.rows
        pairs = self.as_head[rows(heads)] * self.as_dependent[rows(dependents)]
        return pairs * self._relation(offsets)

    def cosines(self, vector: Floats, heads: Sequence[str], dependents: Sequence[str]) -> Array:
        """Those of a vector with the vectors of many pairs."""
        cosines = []
        for start in range(0, len(heads), _LINKS_AT_ONCE):
            end = start + _LINKS_AT_ONCE
            links = self.links(heads[start:end], dependents[start:end], None)
            norms = np.linalg.norm(links, axis=1) * np.linalg.norm(vector)
            cosines.append(links @ vector / np.maximum(norms, 1e-12))
        return np.concatenate(cosines)

    def partners(
        self, form: str, is_head: bool, links: Counts, count: int, offset: int | None
    ) -> list[tuple[str, float]]:
        """A head's most typical dependents, or a dependent's heads, with their scores.

        Partners in `links` come first. Nothing corrects the score of two words that hardly ever
        take those roles, so the best scores of all go to such pairs.
        """
        check_at_least(0, count=count)
        words = self.vocabulary
        (row,) = words.rows([form])
        if ROOT_ROW < row < words.first_word:
            warn(f"{form!r} has no vector of its own, so it is taken as any rare word like it.")
        if is_head:
            scores = self.as_dependent @ (self.as_head[row] * self._relation(offset))
            seen = self._partner_counts(form, links.heads, links.dependents, links.counts)
        else:
            scores = self.as_head @ (self.as_dependent[row] * self._relation(offset))
            seen = self._partner_counts(form, links.dependents, links.heads, links.counts)
        scores += _COUNT_WEIGHT * np.log1p(seen)
        order = np.lexsort((-scores, seen == 0))
        best = order[order >= words.first_word][:count].tolist()
        return [(words.forms[i], float(scores[i])) for i in best]

    def _partner_counts(
        self, form: str, forms: Sequence[str], partners: Sequence[str], counts: Sequence[int]
    ) -> Array:
        """For each row, the count of its links with `form`, in any case."""
        word = lower_case(form)
        spellings = {other for other in set(forms) if lower_case(other) == word}
        links = [link for link, other in enumerate(forms) if other in spellings]
        rows = self.vocabulary.rows([partners[link] for link in links])
        return np.bincount(rows, [counts[link] for link in links], len(self.vocabulary))

    def _relation(self, offsets: Array | int | None) -> Floats:
        if offsets is None:
            mean: Floats = self.relations.mean(axis=0)
            return mean
        if not np.all(offsets):
            raise UsageError("offset is 0. Give the dependent's position minus the head's.")
        return self.relations[relations_of(np.asarray(offsets))]
