"""Pairs the words of two tokenisations of one text, by the rules of the CoNLL 2018 shared task."""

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
    """Words pair by their spans, and around multiword tokens by their forms."""
    g = s = 0
    while g < len(gold) and s < len(system):
        if gold[g].in_multiword or system[s].in_multiword:
            golds, systems = _multiword_stretch(gold, system, g, s)
            forms = [gold[i].form.lower() for i in golds], [system[i].form.lower() for i in systems]
            yield from ((golds[i], systems[j]) for i, j in _common_subsequence(*forms))
            g, s = golds.stop, systems.stop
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
    sides, at = (gold, system), [g, s]
    lead = 0 if gold[g].in_multiword else 1
    token, facing = sides[lead][at[lead]], sides[1 - lead][at[1 - lead]]
    at[1 - lead] += not facing.in_multiword and facing.start < token.start
    starts, end = list(at), token.end
    while True:
        ahead = [(sides[i][at[i]], i) for i in (0, 1) if at[i] < len(sides[i])]
        if not any(w.start < end if w.in_multiword else w.end <= end for w, _ in ahead):
            return range(starts[0], at[0]), range(starts[1], at[1])
        word, side = min(ahead, key=lambda pair: pair[0].start)
        end = max(end, word.end) if word.in_multiword else end
        at[side] += 1


def _common_subsequence(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[int, int]]:
    # longest[i][j] is the length of the longest common subsequence of one[i:] and other[j:].
    longest = [[0] * (len(other) + 1) for _ in range(len(one) + 1)]
    for i in reversed(range(len(one))):
        for j in reversed(range(len(other))):
            diagonal = longest[i + 1][j + 1] + (one[i] == other[j])
            longest[i][j] = max(diagonal, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(one) and j < len(other):
        if one[i] == other[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
