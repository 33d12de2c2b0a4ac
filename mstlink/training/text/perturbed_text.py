"""Copies of a treebank's sentences, typed in the ways that real text is and treebanks seldom are.

A copy keeps the gold tokens and sentences, so the tokenizer learns from it as from the original.
The words come from the treebank, and so do the conventions on which treebanks differ.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from random import Random
from string import ascii_lowercase, ascii_uppercase

from mstlink.stages.text.normalised_text import CURRENCY, EMOJI, FOOTNOTE
from mstlink.training.text.abbreviations import CONTINUATION, END, NAME, NUMBER, follower_of
from mstlink.training.text.running_text import Paragraph, SpacedSentence, SpacedToken

_CASE_SHARE = 0.2  # of paragraphs
_TOKENISED_SHARE = 0.05  # which get a space between all their tokens
_MISSING_SPACE_SHARE = 0.12  # of sentence ends, in a language that is written with spaces
_MIN_SPEAKERS = 3
_ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XII", "XIV")
_QUOTES = ("''", "''", "''", "«»", "()")
_SENTENCE_QUOTES = ('""', '""', "''", "()", "«»", "»«", (",,", '"'))
_OWN_QUOTES = ("«»", "「」")  # which are used more if the treebank has them
_NAME_PREFIX = re.compile(r"[^\W\d]{1,2}'(?=[A-Z][a-z])")  # as in O'Neill
_NUMBER = re.compile(r"\d[\d.,]*")
_EXTENSION = re.compile(r"\.([a-z]{3})$")
_WITH_LETTERS = re.compile(r"\d[\d.,]*([^\W\d]+)")


class Perturber:
    """Each of `changes` alters a sentence in place, if the sentence has room for it."""

    def __init__(
        self,
        sentences: Sequence[SpacedSentence],
        abbreviations: Mapping[str, int],
        clitics: Mapping[str, Sequence[str]],
        seed: int,
    ) -> None:
        self.random = Random(seed)
        self.clitics = clitics  # each with its hosts
        tokens = [token for sentence in sentences for token in sentence]
        inner = [token for sentence in sentences for token in sentence[1:-1]]
        self.unspaced_share = sum(not token.space for token in tokens) / len(tokens)
        self.space = "" if self.unspaced_share > 0.5 else " "
        self.words = sorted({token.form for token in tokens if token.form.isalpha()}) or ["a"]
        self.lower_words = {token.form for token in inner if token.form.islower()}
        self.name_prefixes = sorted(
            {match[0] for token in inner if (match := _NAME_PREFIX.match(token.form))}
        )
        # What follows quoted speech, to say who spoke.
        self.attributions = [
            sentence[at + 2 :]
            for sentence in sentences
            for at, (comma, quote) in enumerate(pairwise(sentence))
            if comma == (",", "") and quote == ('"', " ") and 3 <= len(sentence) - at - 2 <= 8
        ]
        forms, spaced = Counter(t.form for t in tokens), Counter(t.form for t in tokens if t.space)
        self.quotes = [pair for pair in _OWN_QUOTES if forms[pair[0]]]
        self.spaced_quotes = {q[0] for q in self.quotes if 2 * spaced[q[0]] > forms[q[0]]}
        self.extensions = sorted({m[1] for t in tokens if (m := _EXTENSION.search(t.form))})
        self.cuts_units, self.number_endings = _units(tokens)
        self.cuts_times = _cuts_times(tokens)
        self.abbreviations: dict[int, list[str]] = {}
        for word, number in abbreviations.items():
            if len(word) > 1 and (not word.isupper() or "." in word):
                self.abbreviations.setdefault(follower_of(number), []).append(word)
        self.final_abbreviations = [
            word
            for word, number in abbreviations.items()
            if "." in word or follower_of(number) == END
        ]
        # Those that the treebank often has inside sentences need as many examples at the end.
        finals = set(self.final_abbreviations)
        self.final_abbreviations += [
            form[:-1] for form, _ in inner if form.endswith(".") and form[:-1] in finals
        ]
        self.abbreviation_keeps_stop = _keeps_stop(
            [sentence[:-1] for sentence in sentences], abbreviations.__contains__
        )
        self.number_keeps_stop = _keeps_stop([sentence[:2] for sentence in sentences], str.isdigit)
        # Each change, with the share of sentences that it is tried on.
        self.changes = {
            self._acronym_at_end: 0.04,
            self._dash_or_ellipsis: 0.08,
            self._missing_space_after_comma: 0.03,
            self._quoted_words: 0.05,
            self._speech: 0.4,
            self._currency: 0.05,
            self._unit: 0.25,
            self._time: 0.05,
            self._emoji: 0.03,
            self._span: 0.16,
            self._abbreviation: 0.2,
            self._unknown_abbreviation: 0.1,
            self._initial: 0.08,
            self._name_with_prefix: 0.04,
            self._footnote: 0.06,
            self._stop_in_quotes: 0.4,
            self._quoted_sentence: 0.04,
            self._list_marker: 0.05,
        }
        if clitics:
            self.changes[self._hyphenated_clitic] = 0.15

    @property
    def names_speakers_first(self) -> bool:
        """Whether the treebank has attributions such as `Clara said`, beside `said Clara`."""
        return sum(self._is_name(tokens[0].form) for tokens in self.attributions) >= _MIN_SPEAKERS

    def copy(self, paragraph: Paragraph) -> Paragraph:
        sentences = [list(sentence) for sentence in paragraph]
        for sentence, following in pairwise(sentences):
            first = following[0].form
            if first.istitle() and first.lower() in self.lower_words and self._chance(0.1):
                self._end_in_abbreviation(sentence)
        for sentence in sentences:
            for change, share in self.changes.items():
                if self._chance(share):
                    change(sentence)
        for sentence, following in pairwise(sentences):
            self._missing_space(sentence, following)
        if self.space and self._chance(_TOKENISED_SHARE):
            sentences = [[SpacedToken(form, " ") for form, _ in s] for s in sentences]
        if self._chance(_CASE_SHARE):
            case = self.random.choice([str.upper, str.lower, self._title_case, self._title_case])
            return [[SpacedToken(case(form), space) for form, space in s] for s in sentences]
        return sentences

    def _title_case(self, form: str) -> str:
        """Short words keep their case, and so do a few others, as styles differ."""
        return form[0].upper() + form[1:] if len(form) > 3 and self._chance(0.9) else form

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _place(self, sentence: SpacedSentence, fits: Callable[[str], object]) -> int | None:
        """A token that fits, other than the first and the last, with a space before it."""
        places = [
            at
            for at in range(1, len(sentence) - 1)
            if fits(sentence[at].form) and (sentence[at - 1].space or not self.space)
        ]
        return self.random.choice(places) if places else None

    def _comma(self, sentence: SpacedSentence) -> int | None:
        """A comma between two words."""
        places = [
            at
            for at in range(1, len(sentence) - 1)
            if sentence[at].form == ","
            and sentence[at - 1].form.isalnum()
            and sentence[at + 1].form.isalpha()
        ]
        return self.random.choice(places) if places else None

    def _dash_or_ellipsis(self, sentence: SpacedSentence) -> None:
        if at := self._comma(sentence):
            mark, space = self.random.choice([("--", ""), ("--", ""), ("...", ""), ("...", " ")])
            if mark == "--" or sentence[at + 1].form.islower():
                sentence[at] = SpacedToken(mark, space)
        elif self.space and self._chance(0.3):
            for _ in range(2):
                at = self._place(sentence, str.islower)
                if at and sentence[at - 1].form.isalpha():
                    sentence[at - 1] = sentence[at - 1]._replace(space="")
                    sentence.insert(at, SpacedToken(self.random.choice(["--", "..."]), ""))

    def _missing_space_after_comma(self, sentence: SpacedSentence) -> None:
        if at := self._comma(sentence):
            sentence[at] = SpacedToken(self.random.choice(",,;"), "")

    def _quoted_words(self, sentence: SpacedSentence) -> None:
        if first := self._place(sentence, str.isalpha):
            last = min(first + self.random.randrange(3), len(sentence) - 2)
            if sentence[last].form.isalpha() and not _runs_on(sentence, last):
                _enclose(sentence, first, last, self.random.choice(_QUOTES))

    def _speech(self, sentence: SpacedSentence) -> None:
        """A question or an exclamation is quoted. Its sentence may also name the speaker."""
        is_question = sentence[-1].form in ("?", "!") and sentence[0].form.isalpha()
        if not (is_question and self.attributions):
            return
        _enclose(sentence, 0, len(sentence) - 1, '""')
        # The speaker is hardest to tell from a new sentence when a name comes first.
        choices = self.random.choices(self.attributions, k=3)
        *words, last = max(choices, key=lambda tokens: self._is_name(tokens[0].form))
        for at, (form, space) in enumerate(words):
            if self._is_name(form):  # another, which the model has not seen
                words[at] = SpacedToken(self._letters(4, 8).capitalize(), space)
        if self._chance(0.6):
            sentence[-1:] = [SpacedToken('"', " "), *words, last._replace(space=sentence[-1].space)]
        elif words[0].form[0].isupper() and self._chance(0.6):
            sentence[:0] = [*words, SpacedToken(",", " ")]

    def _hyphenated_clitic(self, sentence: SpacedSentence) -> None:
        at = self._place(sentence, str.islower) if self._chance(0.6) else 0
        if at is None or not sentence[at].form.isalpha() or _runs_on(sentence, at):
            return
        clitics = self.random.choices(list(self.clitics), k=self.random.choice([1] * 7 + [2]))
        host = self.random.choice(self.clitics[clitics[0]])
        sentence[at] = sentence[at]._replace(form=host if at else host.capitalize())
        _append(sentence, at, clitics)

    def _unit(self, sentence: SpacedSentence) -> None:
        """A unit is written against its number."""
        at = self._place(sentence, _NUMBER.fullmatch)
        if not (at and self.cuts_units and sentence[at].space):
            return
        unit = self._letters(1, self.random.choice([1, 2, 2, 3]))
        unit = unit.upper() if self._chance(0.3) else unit
        if unit not in self.number_endings:
            _append(sentence, at, [unit])

    def _time(self, sentence: SpacedSentence) -> None:
        if not self.cuts_times and (at := self._place(sentence, str.isdigit)):
            time = f"{self.random.randrange(24)}:{self.random.randrange(60):02}"
            sentence[at] = sentence[at]._replace(form=time)

    def _currency(self, sentence: SpacedSentence) -> None:
        if at := self._place(sentence, _NUMBER.fullmatch):
            if self._chance(0.7):
                sentence.insert(at, SpacedToken(CURRENCY, ""))
            elif sentence[at].space:
                _append(sentence, at, [CURRENCY])

    def _emoji(self, sentence: SpacedSentence) -> None:
        at = self._place(sentence, str.islower) if self._chance(0.6) else len(sentence)
        if at:
            before, after = (self.random.choice(["", self.space]) for _ in range(2))
            if at == len(sentence):
                after = sentence[-1].space
            sentence[at - 1] = SpacedToken(sentence[at - 1].form, before)
            repeats = [SpacedToken(EMOJI, "")] * self.random.choice([0, 0, 0, 1, 2])
            sentence[at:at] = [*repeats, SpacedToken(EMOJI, after)]

    def _span(self, sentence: SpacedSentence) -> None:
        """A URL, an address or a file's name takes the place of a word."""
        at = len(sentence) - 2 if self._chance(0.3) else self._place(sentence, str.isalpha)
        if not at or at < 0 or not sentence[at].form.isalpha() or _runs_on(sentence, at):
            return
        if _runs_on(sentence, at - 1) or (self.space and not sentence[at - 1].space):
            return
        host = f"{self._name('-.')}.{self._letters(2, 3)}"
        extension = self.random.choice([self._letters(2, 4), *self.extensions])
        file = f"{self._name('-_.')}.{extension if self._chance(0.5) else self._letters(2, 4)}"
        path = self.random.choice(["", "/", f"/{self._name('-/')}", f"/{self._name('/')}/{file}"])
        query = self.random.choice(["", "", f"?{self._name('=&')}", f"#{self._name('-')}"])
        address = f"{self._name('-._+')}@{host}"
        url = self.random.choice(["http://", "https://", "https://www.", "www."]) + host + path
        if self._chance(0.1):
            url += f"/{self._name('_')}_({self._name('_')})"
        forms = [url + query, url, address, file, file, f"{self._name('/')}/{file}", host + path]
        sentence[at] = SpacedToken(self.random.choice(forms), sentence[at].space)
        if self._chance(0.15):
            _enclose(sentence, at, at, self.random.choice(["()", "<>", '""']))

    def _name(self, separators: str) -> str:
        name = ""
        for _ in range(self.random.choice([1, 1, 2, 3])):
            word = self.random.choice(self.words)
            if not word.isascii() or len(word) < 2:
                word = self._letters(3, 8)
            if self._chance(0.1):
                word = str(self.random.randrange(10, 3000))
            name += self.random.choice(separators) + (word.lower() if self._chance(0.8) else word)
        return name[1:]

    def _letters(self, least: int, most: int) -> str:
        return "".join(self.random.choices(ascii_lowercase, k=self.random.randint(least, most)))

    def _abbreviation(self, sentence: SpacedSentence) -> None:
        """Any known abbreviation goes before the kind of word that usually follows it."""
        follower = self.random.choice([NUMBER, NAME, NAME, CONTINUATION])
        fits: dict[int, Callable[[str], object]] = {
            NUMBER: lambda form: form[0].isdigit() or form == "(",
            NAME: self._is_name,
            CONTINUATION: lambda form: form.islower() or form == "(",
        }
        if follower in self.abbreviations and (at := self._place(sentence, fits[follower])):
            # Initials are many, and easy to tell by their shape.
            words = self.random.choices(self.abbreviations[follower], k=3)
            word = min(words, key=lambda word: "." in word and word.isupper())
            sentence[at:at] = _with_stop(word, self.abbreviation_keeps_stop, self.space)

    def _unknown_abbreviation(self, sentence: SpacedSentence) -> None:
        """A new one shows itself by the lower case or the number after it."""
        if at := self._place(sentence, str.islower if self._chance(0.5) else str.isdigit):
            word = self._letters(2, 4).capitalize()
            sentence[at:at] = _with_stop(word, self.abbreviation_keeps_stop, self.space)

    def _is_name(self, form: str) -> bool:
        return len(form) > 1 and form.istitle() and form.lower() not in self.lower_words

    def _initial(self, sentence: SpacedSentence) -> None:
        if at := self._place(sentence, self._is_name):
            for word in self.random.choices(self.words, k=self.random.choice([1, 1, 2])):
                if (letter := word[0].upper()).isupper():
                    sentence[at:at] = _with_stop(letter, self.abbreviation_keeps_stop, self.space)

    def _name_with_prefix(self, sentence: SpacedSentence) -> None:
        if self.name_prefixes and (at := self._place(sentence, self._is_name)):
            form, space = sentence[at]
            sentence[at] = SpacedToken(self.random.choice(self.name_prefixes) + form, space)

    def _end_in_abbreviation(self, sentence: SpacedSentence) -> None:
        """One stop ends both the abbreviation, or a single letter, and the sentence."""
        if len(sentence) < 4 or sentence[-1].form != "." or not sentence[-3].space:
            return
        word = self.random.choice(ascii_uppercase)
        if self.final_abbreviations and self._chance(0.6):
            word = self.random.choice(self.final_abbreviations)
        keeps_stop = self.abbreviation_keeps_stop and "." in word
        sentence[-2:] = _with_stop(word, keeps_stop, sentence[-1].space)

    def _acronym_at_end(self, sentence: SpacedSentence) -> None:
        if len(sentence) > 3 and sentence[-1].form == "." and sentence[-3].space:
            sentence[-2] = sentence[-2]._replace(form=self._letters(3, 4).upper())

    def _footnote(self, sentence: SpacedSentence) -> None:
        at = len(sentence) - 1
        if self._chance(0.3):
            at = self._comma(sentence) or self._place(sentence, lambda form: len(form) > 3) or at
        if (at == len(sentence) - 1 and sentence[at].form != ".") or _runs_on(sentence, at):
            return
        for _ in range(self.random.choice([1, 1, 1, 2])):
            notes = self.random.choices(self.words, k=self.random.choice([1, 2, 2, 3]))
            kinds = [
                ["[", str(self.random.randrange(1, 120)), "]"],
                ["[", *(note.lower() for note in notes), "]"],
                [FOOTNOTE * self.random.choice([1, 1, 2])],
            ]
            marks = self.random.choices(kinds, weights=[3, 2, 2])[0]
            _append(sentence, at, marks)
            if marks[0] == "[" and self._chance(0.3):
                sentence[at] = sentence[at]._replace(space=self.space)
            for inner in range(at + 2, at + len(marks) - 1):
                sentence[inner] = SpacedToken(sentence[inner].form, " ")
            at += len(marks)
            if marks[0] != "[":
                break

    def _quoted_sentence(self, sentence: SpacedSentence) -> None:
        if sentence[-1].form in (".", "。") and sentence[0].form.isalpha():
            own = self.random.choice(self.quotes or _SENTENCE_QUOTES)
            marks = self.random.choice([own, self.random.choice(_SENTENCE_QUOTES)])
            _enclose(sentence, 0, len(sentence) - 1, marks)
            if marks[0] in self.spaced_quotes:
                for at in (0, -2):
                    sentence[at] = SpacedToken(sentence[at].form, " ")

    def _stop_in_quotes(self, sentence: SpacedSentence) -> None:
        """Without capitals, only the quote shows that the sentence goes on after such a stop."""
        if not self.space and (at := self._place(sentence, "」』)".__contains__)):
            sentence.insert(at, SpacedToken(self.random.choice("。。?!"), ""))

    def _list_marker(self, sentence: SpacedSentence) -> None:
        if not sentence[0].form[0].isalpha() or sentence[0].form[0].islower():
            return
        number = str(self.random.randint(1, 12))
        numeral = self.random.choice(_ROMAN_NUMERALS)
        section = ".".join(self.random.choices("123456789", k=self.random.randint(2, 3)))
        letter = self.random.choice(ascii_lowercase[:8])
        label = self.random.choice([number, section, letter, numeral, numeral.lower()])
        if self._chance(0.2):
            sentence.insert(0, SpacedToken("*", self.random.choice([" ", " ", ""])))
        else:
            sentence[:0] = _with_stop(label, self.number_keeps_stop, " ")

    def _missing_space(self, sentence: SpacedSentence, following: SpacedSentence) -> None:
        last, first = sentence[-1].form, following[0].form
        if self.space:
            is_marked = last in (".", "?", "!") and len(sentence) > 1
            is_clear = is_marked and sentence[-2].form.isalnum() and first.istitle()
            if not (is_clear and len(sentence[-2].form) > 1 and self._chance(_MISSING_SPACE_SHARE)):
                return
        elif last[-1].isalnum():
            return
        sentence[-1] = SpacedToken(last, "")


def _keeps_stop(sentences: Sequence[SpacedSentence], fits: Callable[[str], bool]) -> bool:
    """Whether the words that fit more often have their stop in their token than after it."""
    votes = 0
    for sentence in sentences:
        votes += sum(form.endswith(".") and fits(form[:-1]) for form, _ in sentence)
        votes -= sum(b.form == "." and fits(a.form) for a, b in pairwise(sentence))
    return votes > 0


def _units(tokens: Sequence[SpacedToken]) -> tuple[bool, set[str]]:
    """Whether most kinds of letters are cut from a number, and those that mostly are not."""
    votes = Counter[str]()
    for token, following in pairwise(tokens):
        if match := _WITH_LETTERS.fullmatch(token.form):
            votes[match[1]] -= 1
        elif not token.space and _NUMBER.fullmatch(token.form) and following.form.isalpha():
            votes[following.form] += 1
    endings = {letters for letters, count in votes.items() if count < -1}
    return 2 * sum(count > 0 for count in votes.values()) > len(votes), endings


def _cuts_times(tokens: Sequence[SpacedToken]) -> bool:
    """Whether a colon between digits is more often a token than a part of one."""
    n_whole = sum(bool(re.search(r"\d:\d", token.form)) for token in tokens)
    n_cut = sum(a == (":", "") and b.form[0].isdigit() for a, b in pairwise(tokens))
    return n_cut > n_whole


def _with_stop(word: str, keeps_stop: bool, space: str) -> list[SpacedToken]:
    if keeps_stop:
        return [SpacedToken(f"{word}.", space)]
    return [SpacedToken(word, ""), SpacedToken(".", space)]


def _runs_on(sentence: SpacedSentence, at: int) -> bool:
    """Whether the next token follows with no space, and is a clitic or a Latin word."""
    if sentence[at].space or at + 1 == len(sentence):
        return False
    return re.search(r"[A-Za-z0-9]", sentence[at + 1].form) is not None


def _enclose(sentence: SpacedSentence, first: int, last: int, marks: Sequence[str]) -> None:
    _append(sentence, last, [marks[1]])
    sentence.insert(first, SpacedToken(marks[0], ""))


def _append(sentence: SpacedSentence, at: int, forms: Sequence[str]) -> None:
    """Puts tokens between a token and its space."""
    form, space = sentence[at]
    joined = [SpacedToken(each, "") for each in [form, *forms[:-1]]]
    sentence[at : at + 1] = [*joined, SpacedToken(forms[-1], space)]
