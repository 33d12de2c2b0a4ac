"""Aligns the words of two tokenisations of one text.

The rules are those of the CoNLL 2018 shared task (Zeman et al. 2018).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """A word, and where its token lies in the text without spaces."""

    form: str
    start: int
    end: int
    in_multiword: bool


def align(gold: Sequence[Span], system: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """Pairs of indices. Words are aligned by span, or by form around multiword tokens."""
    g = s = 0
    while g < len(gold) and s < len(system):
        if gold[g].in_multiword or system[s].in_multiword:
            gold_range, system_range = _multiword_stretch(gold, system, g, s)
            gold_forms = [gold[i].form.lower() for i in gold_range]
            system_forms = [system[i].form.lower() for i in system_range]
            for i, j in _common_subsequence(gold_forms, system_forms):
                yield gold_range[i], system_range[j]
            g, s = gold_range.stop, system_range.stop
        elif (gold[g].start, gold[g].end) == (system[s].start, system[s].end):
            yield g, s
            g, s = g + 1, s + 1
        elif gold[g].start <= system[s].start:
            g += 1
        else:
            s += 1


def _multiword_stretch(
    gold: Sequence[Span], system: Sequence[Span], g: int, s: int
) -> tuple[range, range]:
    """The words of both sides up to the end of a run of overlapping multiword tokens."""
    sides = (gold, system)
    positions = [g, s]
    leading_side = 0 if gold[g].in_multiword else 1
    other_side = 1 - leading_side
    token = sides[leading_side][positions[leading_side]]
    other_word = sides[other_side][positions[other_side]]
    if not other_word.in_multiword and other_word.start < token.start:
        positions[other_side] += 1
    starts = list(positions)
    end = token.end
    while True:
        next_words = [(sides[i][positions[i]], i) for i in (0, 1) if positions[i] < len(sides[i])]
        if not any(w.start < end if w.in_multiword else w.end <= end for w, _ in next_words):
            return range(starts[0], positions[0]), range(starts[1], positions[1])
        word, side = min(next_words, key=lambda pair: pair[0].start)
        if word.in_multiword:
            end = max(end, word.end)
        positions[side] += 1


def _common_subsequence(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[int, int]]:
    # longest[i][j] is the length of the longest common subsequence of one[i:] and other[j:].
    longest = [[0] * (len(other) + 1) for _ in range(len(one) + 1)]
    for i in reversed(range(len(one))):
        for j in reversed(range(len(other))):
            if one[i] == other[j]:
                longest[i][j] = longest[i + 1][j + 1] + 1
            else:
                longest[i][j] = max(longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(one) and j < len(other):
        if one[i] == other[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
