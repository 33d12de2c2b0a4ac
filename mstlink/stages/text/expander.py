"""What a model knows of multiword tokens. engine/expander.pyx runs it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column
from mstlink.engine.expander import ExpanderStage
from mstlink.stages.common.containers import KeyTable, Lists
from mstlink.stages.common.ranker import Ranker
from mstlink.stages.text.known_words import KnownWords
from mstlink.storage.checks import require, require_array, require_below


@dataclass(frozen=True, eq=False)
class TokenMemory:
    """What the treebank did with each token. Its keys are the attribute `uncased`."""

    analyses: KeyTable  # from a token, or a doubtful one with the next token, to a list of `rows`
    # How often the token was whole; then for each analysis its two edits, whether the host loses
    # its accents, and how often it was seen.
    rows: Lists
    hosts: KeyTable  # for each word, its commonest tag

    def __post_init__(self) -> None:
        require(self.analyses.limit <= len(self.rows), "analyses")
        require((np.diff(self.rows.bounds) % 4 == 1).all(), "analyses")


@dataclass(frozen=True, eq=False, kw_only=True)
class Expander:
    """Edit i puts `texts[i]` in the place of `cuts[i]` characters at one end of a token."""

    cuts: Ints
    texts: Sequence[str]
    kinds: Ints  # a row of clitics is of the kind of its last one
    affixes: KeyTable  # from a token's prefix or suffix to a list of `affix_edits`
    affix_edits: Lists
    plain_letters: KeyTable | None  # for each accented letter, if a host may lose its accents
    memory: TokenMemory
    known_words: KnownWords
    ranker: Ranker

    def __post_init__(self) -> None:
        n_edits = len(self.texts)
        require(n_edits > 0 and not self.texts[0] and "\n" not in "".join(self.texts), "edits")
        for array in (self.cuts, self.kinds):
            require_array(array, np.int32, (n_edits,), "edits")
            require_below(array, 1 << 24, "edits")
        require(self.cuts[0] == 0 and self.affixes.limit <= len(self.affix_edits), "affixes")
        require_below(self.affix_edits.items, n_edits, "affixes")
        rows = np.delete(self.memory.rows.items, self.memory.rows.bounds[:-1]).reshape(-1, 4)
        require_below(rows[:, :2], n_edits, "analyses")
        require(self.plain_letters is None or self.plain_letters.limit <= 0xD800, "plain letters")
        if self.plain_letters is None:
            require(not rows[:, 2].any(), "analyses")

    @cached_property
    def text_column(self) -> Column:
        return Column.of(self.texts)

    def stage(self) -> ExpanderStage:
        return ExpanderStage(self)
