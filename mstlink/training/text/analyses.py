"""Explains each multiword token as a host with an edit at each end, and finds the edits that
apply to new words.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterator, Mapping
from itertools import product
from os.path import commonprefix
from typing import NamedTuple

from mstlink.engine.expander import MAX_BACK, MAX_FRONT

_RARE = 5  # a token that is seen no more often stands for the new ones
_MIN_HOSTS = 3  # rare ones, of a productive edit
_MIN_SHARE = 0.05  # of the rare tokens that have its affix
_MIN_HOST_LENGTH = 3  # a shorter word may be the clitic
_STRESS = re.compile("[\u0300\u0301]")


class Edit(NamedTuple):
    is_front: bool
    cut: str  # from the token
    text: str  # in its place, with a tab between words

    @property
    def is_clitic(self) -> bool:
        """Whether it only parts one word from the back of the host."""
        return not self.is_front and self.text == f"\t{self.cut}"

    def last_clitic(self) -> Edit:
        last = self.text.rpartition("\t")[2]
        is_row = not self.is_front and self.text.replace("\t", "") == self.cut
        return clitic_edit(last) if is_row and last else self


NO_EDIT = Edit(False, "", "")


def clitic_edit(clitic: str) -> Edit:
    return Edit(False, clitic, f"\t{clitic}")


class Analysis(NamedTuple):
    front: Edit
    back: Edit
    plained: bool  # whether the host loses its accents


def analyses_of(tokens: Collection[tuple[str, str]]) -> dict[tuple[str, str], Analysis]:
    """For each token and its words, the analysis whose edits serve the most tokens."""
    choices = {token: list(_choices(*token)) for token in sorted(tokens)}
    counts = Counter(edit for analyses in choices.values() for a in analyses for edit in a[:2])

    def merit(analysis: Analysis) -> tuple[int, int]:
        edits = [edit for edit in analysis[:2] if edit != NO_EDIT]
        return min(counts[edit] for edit in edits), -sum(len(edit.cut) for edit in edits)

    return {token: max(analyses, key=merit) for token, analyses in choices.items()}


def _choices(form: str, words: str) -> Iterator[Analysis]:
    """An analysis with each word as the host, and one with no host."""
    yield Analysis(NO_EDIT, Edit(False, form, words), False)
    plain = "".join(map(unstressed, form))
    offset = 0
    for word in words.split("\t"):
        starts = range(1, len(form)) if offset else [0]
        matches = [
            (len(commonprefix([spelling[start:], word])), not plained, start)
            for start in starts
            for plained, spelling in enumerate([form, plain])
        ]
        size, is_exact, start = max(matches, default=(0, True, 0))
        if size:
            front = Edit(True, form[:start], words[:offset]) if offset else NO_EDIT
            back = Edit(False, form[start + size :], words[offset + size :])
            yield Analysis(front, back, not is_exact)
        offset += len(word) + 1


def unstressed(letter: str) -> str:
    plain = _STRESS.sub("", unicodedata.normalize("NFD", letter))
    return plain if len(plain) == 1 and "\xc0" <= letter < "\u0500" else letter


def productive_edits(
    analyses: Mapping[tuple[str, str], Analysis], counts: Mapping[tuple[str, str], int]
) -> set[Edit]:
    """`counts` has every token of the treebank, with its words."""
    rare = [token for token, count in counts.items() if count <= _RARE]
    hosts = Counter(
        edit
        for token in rare
        if token in analyses and _host_length(token[0], analyses[token]) >= _MIN_HOST_LENGTH
        for edit in analyses[token][:2]
    )
    uses = Counter(edit for analysis in analyses.values() for edit in analysis[:2])
    edits = [edit for edit in uses if "\t" in edit.text and _fits(edit)]
    with_affix = Counter(
        (is_front, form[:size] if is_front else form[-size:])
        for form, _ in rare
        for is_front in (True, False)
        for size in range(1, min(len(form), MAX_BACK + 1))
    )
    productive = {
        edit for edit in edits if hosts[edit] >= max(_MIN_HOSTS, _MIN_SHARE * with_affix[edit[:2]])
    }
    # No typo looks like a clitic that has an apostrophe or a hyphen.
    productive |= {edit for edit in edits if not edit.cut.isalpha() and uses[edit] >= _MIN_HOSTS}
    # Where one clitic follows a hyphen, one example is enough for each of the others.
    if any(edit.cut.startswith("-") for edit in productive):
        productive |= {edit for edit in edits if edit.cut.startswith("-") and hosts[edit]}
    # Where one clitic is written with no mark, so are the others that are words, alone or in twos.
    for is_front in {edit.is_front for edit in productive if edit.cut.isalpha()}:
        productive |= {
            edit
            for edit in edits
            if edit.is_front == is_front and hosts[edit] >= (1 if edit.cut[1:] else _MIN_HOSTS)
        }
    clitics = {edit.last_clitic() for edit in productive if edit.cut.isalpha()}
    return productive | {e for e in clitics if e.is_clitic and (e.cut, e.cut) in counts}


def with_rows(edits: set[Edit], words: Container[str]) -> set[Edit]:
    """These edits, and each two in a row of the clitics that are also words."""
    clitics = [e for e in edits if e.is_clitic and e.cut.isalpha() and e.cut in words]
    rows = (Edit(False, a.cut + b.cut, a.text + b.text) for a, b in product(clitics, repeat=2))
    return edits | set(filter(_fits, rows))


def _host_length(form: str, analysis: Analysis) -> int:
    """0 if the host is no longer than what is cut from its front."""
    length = len(form) - len(analysis.front.cut) - len(analysis.back.cut)
    return length if length > len(analysis.front.cut) else 0


def _fits(edit: Edit) -> bool:
    return 0 < len(edit.cut) <= (MAX_FRONT if edit.is_front else MAX_BACK)
