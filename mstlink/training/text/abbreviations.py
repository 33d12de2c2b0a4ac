"""Finds abbreviations by counting in unannotated text, after Kiss and Strunk (2006).

An abbreviation is a short word that nearly always has a full stop, or that often has one where the
sentence plainly goes on. Its class also says what usually follows it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from mstlink.corpora._strings import hash_string
from mstlink.corpora.arrays import Array
from mstlink.corpora.column import Column
from mstlink.corpora.text.nfc import composed
from mstlink.training.text.running_text import GoldText

# What follows a stop: a new sentence, a number, more of the same sentence, or any other word.
FOLLOWERS = END, NUMBER, CONTINUATION, NAME = range(4)

_MAX_LETTERS = 7
_MIN_STOPS = 3
_MIN_SHARE = 0.2  # of a word's occurrences that have a stop
_SLOTS = 1 << 22  # words are counted by their hashes, so that memory is bounded
_MAX_CANDIDATES = 200_000  # beyond which the rarer half is forgotten
_IN_WORD = np.array([bool(re.match(rb"[\w\x80-\xff]", bytes([byte]))) for byte in range(256)])
_LETTERS = re.compile(r"[^\W\d_]+(?:\.[^\W\d_]{1,2})*")
_FOLLOWING = re.compile(r"""[)"']?([,;:])|[ \t]*[(\[]?(\w+)""")


def follower_of(abbreviation_class: int) -> int:
    return abbreviation_class % len(FOLLOWERS)


def find_abbreviations(gold: GoldText, raw_text: Iterable[bytes]) -> dict[str, int]:
    """The class of each abbreviation, which is listed without its last stop."""
    counts = _Counts()
    counts.add(gold.tokens.data)
    for block in raw_text:
        counts.add(composed(block))
    classes = _borne_out(counts.classes(), gold)
    # The same abbreviation in another case, unless that is a word of its own.
    for word, number in list(classes.items()):
        for variant in (word.upper(), word.lower(), word.capitalize()):
            if counts.without_stop(variant) < _MIN_STOPS:
                classes.setdefault(variant, number)
    return classes


class _Counts:
    def __init__(self) -> None:
        self.bare, self.stopped = np.zeros((2, _SLOTS), np.int64)
        self.followers: Counter[tuple[str, int]] = Counter()

    def without_stop(self, word: str) -> int:
        return int(self.bare[hash_string(word) % _SLOTS])

    def add(self, lines: bytes) -> None:
        values = np.frombuffer(lines + b"\n\n", np.uint8)
        words = _words(lines, values)
        slots = words.hashes() % _SLOTS
        has_stop = (values[words.ends] == ord(".")) & (values[words.ends + 1] != ord("."))
        np.add.at(self.bare, slots[~has_stop], 1)
        np.add.at(self.stopped, slots[has_stop], 1)
        words, slots = words[has_stop], slots[has_stop]
        # Only the few words that have often had a stop so far become strings.
        words = words[self.stopped[slots] >= _MIN_SHARE / 2 * self.bare[slots]]
        for word, end in zip(words.strings(), words.ends.tolist(), strict=True):
            if len(word.replace(".", "")) <= _MAX_LETTERS and _LETTERS.fullmatch(word):
                following = lines[end + 1 : end + 41].decode(errors="ignore")
                self.followers[word, self._follower(following)] += 1
        if len(self.followers) > _MAX_CANDIDATES:
            self.followers = Counter(dict(self.followers.most_common(_MAX_CANDIDATES // 2)))

    def _follower(self, following: str) -> int:
        match = _FOLLOWING.match(following)
        if match is None:
            return END
        word = match[2]
        if word is None or word[0].islower():
            return CONTINUATION
        if word[0].isdigit():
            return NUMBER
        # A capital starts a sentence if its word is common in lower case too.
        n_capitals = self.without_stop(word) + self.stopped[hash_string(word) % _SLOTS]
        is_common = 3 * self.without_stop(word.lower()) > n_capitals
        return END if word[0].isupper() and is_common else NAME

    def classes(self) -> dict[str, int]:
        followers: dict[str, list[int]] = defaultdict(lambda: [0] * len(FOLLOWERS))
        for (word, follower), count in sorted(self.followers.items()):
            followers[word][follower] = count
        classes = {}
        for word, counts in followers.items():
            n_stops, n_inside = sum(counts), counts[NUMBER] + counts[CONTINUATION]
            if n_stops < max(_MIN_STOPS, len(word.replace(".", ""))):
                continue  # a longer word needs more evidence
            share = n_stops / (n_stops + self.without_stop(word))
            mostly_final = counts[END] >= 0.7 * n_stops and n_inside < 0.15 * n_stops
            nearly_always = share >= 0.8 and ("." in word or not mostly_final)
            often_inside = share >= _MIN_SHARE and n_inside >= max(_MIN_STOPS, 0.35 * n_stops)
            if nearly_always or often_inside:
                classes[word] = counts.index(max(counts)) + len(FOLLOWERS) * nearly_always
        return classes


def _words(lines: bytes, values: Array) -> Column:
    """Runs of letters and digits, with any stops, hyphens and apostrophes inside them."""
    in_word = _IN_WORD.take(values)
    is_mark = (values == ord(".")) | (values == ord("-")) | (values == ord("'"))
    in_word[1:-1] |= is_mark[1:-1] & in_word[:-2] & in_word[2:]
    edges = np.flatnonzero(np.diff(in_word, prepend=False)).astype(np.int32)
    return Column(lines, edges[::2].copy(), edges[1::2].copy())


def _borne_out(classes: Mapping[str, int], gold: GoldText) -> dict[str, int]:
    """Without the classes whose stops nearly always end a sentence in the treebank.

    Where sentences end in a verb, many verbs have a stop as often as an abbreviation has.
    """
    text = gold.tokens.data
    values = np.frombuffer(text, np.uint8)
    words = _words(text, values)
    words = words[values[words.ends] == ord(".")]
    is_final = np.isin(words.ends + 1, gold.tokens.ends[gold.sentence_bounds[1:] - 1])
    votes: Counter[int] = Counter()
    for word, final in zip(words.strings(), is_final.tolist(), strict=True):
        if word in classes:
            votes[classes[word]] += -1 if final else 6
    return {word: number for word, number in classes.items() if votes[number] >= 0}
