"""Edits words: a form into its lemma, or a multiword token into its words.

An edit script can be a class for a classifier to predict (Chrupała, 2006).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstlink.corpora.arrays import Hashes, Ints
from mstlink.corpora.column import Column
from mstlink.engine.rewriter import RewriterStage
from mstlink.kernels.common.joint_keys import joint_hashes
from mstlink.stages.common.candidates import CandidateTable
from mstlink.stages.common.classifier import Classifier
from mstlink.storage.checks import require, require_array, require_below


@dataclass(frozen=True, eq=False)
class EditScripts:
    """Numbered scripts, as the kernel takes them. Script 0 changes nothing."""

    cuts: Ints  # each script's lower, cut_front and cut_back
    affixes: Sequence[str]  # each script's prefix and suffix

    def __post_init__(self) -> None:
        require_array(self.cuts, np.int32, (None, 3), "edit scripts")
        require_below(self.cuts, 1 << 24, "edit scripts")
        require(len(self.affixes) == 2 * len(self.cuts) > 0, "affixes")
        require("\n" not in "".join(self.affixes), "affixes")

    @cached_property
    def affix_column(self) -> Column:
        return Column.of(self.affixes)

    @cached_property
    def hashes(self) -> Hashes:
        """A hash of what each script does, which does not depend on its number."""
        return joint_hashes(
            [*self.affix_column.hashes().reshape(-1, 2).T, *self.cuts.T.astype(np.uint32)]
        )


@dataclass(frozen=True, eq=False)
class EditScriptClassifier:
    """Chooses a script for each word. In older files it is the expander, or the lemmatizer."""

    cuts: Ints  # with `affixes`, the EditScripts
    affixes: Sequence[str]
    classifier: Classifier
    candidates: CandidateTable

    def __post_init__(self) -> None:
        n_scripts = len(self.classifier.class_components)
        require(len(self.scripts.cuts) == n_scripts, "edit scripts")
        require(
            self.candidates.table.limit <= len(self.classifier.candidate_classes),
            "candidate scripts",
        )

    @cached_property
    def scripts(self) -> EditScripts:
        return EditScripts(self.cuts, self.affixes)

    def stage(self) -> RewriterStage:
        return RewriterStage(self)
