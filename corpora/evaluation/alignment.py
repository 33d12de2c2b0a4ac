"""Aligns the words of two tokenisations of one text.

The rules are those of the CoNLL 2018 shared task (Zeman et al. 2018).
"""

from collections.abc import Iterable, Iterator, Sequence

from mstlink.corpora.evaluation.words import Word


class WordQueue:
    """A stream of words. `next` is the first that has not been taken, or None at the end."""

    def __init__(self, words: Iterable[Word]) -> None:
        self._words = iter(words)
        self.next = next(self._words, None)
        self.taken: list[Word] = []

    def take(self) -> None:
        assert self.next
        self.taken.append(self.next)
        self.next = next(self._words, None)


def align_next(gold: WordQueue, system: WordQueue) -> list[tuple[int, int]]:
    """Takes at least one word, and returns the new pairs, as indices into the two `taken` lists.

    Words are aligned by span, or by form around multiword tokens.
    """
    if gold.next is None or system.next is None:
        (gold if gold.next else system).take()
    elif gold.next.in_multiword or system.next.in_multiword:
        gold_range, system_range = _take_multiword_stretch(gold, system)
        gold_forms = [gold.taken[i].form.lower() for i in gold_range]
        system_forms = [system.taken[i].form.lower() for i in system_range]
        common = _common_subsequence(gold_forms, system_forms)
        return [(gold_range[i], system_range[j]) for i, j in common]
    elif (gold.next.start, gold.next.end) == (system.next.start, system.next.end):
        gold.take()
        system.take()
        return [(len(gold.taken) - 1, len(system.taken) - 1)]
    elif gold.next.start <= system.next.start:
        gold.take()
    else:
        system.take()
    return []


def _take_multiword_stretch(gold: WordQueue, system: WordQueue) -> tuple[range, range]:
    """The words of both sides up to the end of a run of overlapping multiword tokens."""
    leading, other = (gold, system) if gold.next and gold.next.in_multiword else (system, gold)
    assert leading.next and other.next
    if not other.next.in_multiword and other.next.start < leading.next.start:
        other.take()
    gold_start, system_start = len(gold.taken), len(system.taken)
    end = leading.next.end
    while True:
        next_words = [(side.next, side) for side in (gold, system) if side.next]
        if not any(w.start < end if w.in_multiword else w.end <= end for w, _ in next_words):
            break
        word, side = min(next_words, key=lambda pair: pair[0].start)
        if word.in_multiword:
            end = max(end, word.end)
        side.take()
    if (len(gold.taken), len(system.taken)) == (gold_start, system_start):
        leading.take()  # a token that is only spaces covers no text
    return range(gold_start, len(gold.taken)), range(system_start, len(system.taken))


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
