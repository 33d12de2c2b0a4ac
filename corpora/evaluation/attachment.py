"""Attachment scores, as `evaluate` and every trainer count them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Mask


@dataclass(frozen=True, eq=False)
class Attachments:
    """For each gold word: whether it is scored, has the correct head, and has the label too."""

    scored: Mask
    attached: Mask
    labelled: Mask

    @property
    def uas(self) -> float:
        return self._percent(self.attached)

    @property
    def las(self) -> float:
        return self._percent(self.labelled)

    def _percent(self, correct: Mask) -> float:
        return 100 * int(correct.sum()) / max(int(self.scored.sum()), 1)


def score_attachments(
    gold_heads: Array,
    heads: Array,
    gold_labels: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    *,
    subtypes: bool = False,
    skipped: Mask | None = None,
) -> Attachments:
    """Compares predicted arcs with gold ones. The root is head 0, and a missing head is negative.

    A word with no gold head is not scored, and one with no predicted head is wrong. As in CoNLL
    2018, `obl:tmod` equals `obl`, unless `subtypes` count. Without labels, no word is `labelled`.
    """
    scored = gold_heads >= 0
    if skipped is not None:
        scored &= ~skipped
    attached = scored & (heads == gold_heads)
    if gold_labels is None or labels is None:
        return Attachments(scored, attached, np.zeros_like(attached))
    same_label = compared_labels(gold_labels, subtypes) == compared_labels(labels, subtypes)
    return Attachments(scored, attached, attached & same_label)


def compared_labels(labels: Sequence[str], subtypes: bool) -> Array:
    if not subtypes:
        labels = [label.partition(":")[0] for label in labels]
    return np.array(labels, object)
