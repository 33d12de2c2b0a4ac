"""The kernels that cut tokens and read a writer's habits, against plain Python."""

import random
import re
import unicodedata
from dataclasses import replace
from itertools import accumulate, pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest
from test_context_kernels import ABBREVIATIONS, abbreviation_class, hashed

from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.column import Column
from mstlink.engine.sentence_ends import add_context
from mstlink.engine.tokenizer import TokenizerStage, add_unspaced_context, gaps_of, tokens_of
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.text.known_words import KnownWords, WordCounts
from mstlink.training.classifiers import binary_classifier, fit_classifier

LETTERS, SPACES = "ab0é개😀,", [" ", "  ", "\xa0", "\t", "\v", "\n", " \n\n ", "\u3000"]
NO_SPANS, NO_REPLACEMENT = np.zeros((0, 2), int), np.zeros((1, 2), int)


def table_of(words, values=None):
    return KeyTable.of(hash_uncased(Column.of(words)), values and np.array(values))


def classifier_of(template, items, answers):
    """One that has learned these answers by heart."""
    untrained, answers = binary_classifier([template], 1000, "earlier"), np.array(answers, np.int32)
    return fit_classifier(untrained, items, np.zeros_like(answers), answers, 20, 0)


def wants_a_cut(is_spaced, letter):
    """A space cuts unless a digit follows, and a comma is always cut off."""
    return letter == "," or (is_spaced and letter != "0")


@pytest.fixture(scope="module")
def cutter(pipeline):
    """A stage that asks `wants_a_cut` at every gap."""
    cases = list(product([False, True], LETTERS))
    gaps = gaps_of("".join(f"a{' ' * spaced}{letter}\n" for spaced, letter in cases).encode())
    splitter = classifier_of("w.spaced w.right1", gaps, [wants_a_cut(*case) for case in cases])
    rigged = replace(pipeline.tokenizer, exceptions=None, word_cuts=None, token_splitter=splitter)
    return TokenizerStage(rigged, None)


def naive_cut(text, replacements, protected):
    """Each token's start, end, line and paragraph, in characters."""
    tokens = []
    for match in re.finditer(r"(\s*)(\S)", text):
        space, letter, at = match[1], match[2], match.start(2)
        is_edge = any(at == start or match.start() == end for start, end in protected)
        if any(start < at < end for start, end in protected):
            starts = False
        elif is_edge or not tokens or space not in ("", " ", "\xa0"):
            starts = True
        elif any(start < at < end for start, end in replacements):
            starts = False
        else:
            starts = wants_a_cut(bool(space), letter)
        if starts:
            tokens.append([at, at, len(re.findall("[\v\n]", text[:at])), text.count("\n", 0, at)])
        tokens[-1][1] = at + 1
    return tokens


def test_tokens_are_cut_at_spaces_and_where_the_classifier_says(cutter):
    data = "ab, 0a 000 é\n\n  b\t0\va\n".encode()
    starts, ends, lines, paragraphs = cutter.cut(data, NO_REPLACEMENT, NO_SPANS).T.copy()
    assert Column(data, starts, ends).strings() == ["ab", ", 0a 000", "é", "b", "0", "a"]
    assert (lines.tolist(), paragraphs.tolist()) == ([0, 0, 0, 2, 2, 3], [0, 0, 0, 2, 2, 2])


@pytest.mark.parametrize("seed", range(10))
def test_cuts_respect_replacements_and_protected_spans(cutter, seed):
    generator = random.Random(seed)

    def some_spans(pattern):
        return [match.span() for match in re.finditer(pattern, text) if generator.random() < 0.3]

    for size in range(60):
        text = "".join(generator.choices([*LETTERS * 3, *",,,   ", *SPACES], k=size)) + "\n"
        replacements, protected = some_spans(r"\S{1,3}"), some_spans(r"\S([^\n]{0,4}\S)?")
        offsets = np.array([0, *accumulate(len(letter.encode()) for letter in text)])
        spans = (np.array(s, int).reshape(-1, 2) for s in ([(0, 0), *replacements], protected))
        found = cutter.cut(text.encode(), *(offsets[rows] for rows in spans)).tolist()
        expected = naive_cut(text, replacements, protected)
        assert found == [[offsets[start], offsets[end], *rest] for start, end, *rest in expected]


COUNTED = ["猫", "見た", "たい", "ねこ", "カメラ", "ab", "日本語学校", "あいうえおかきく"]
COUNTED += ["あいうえおかきくけ", "猫7"]  # neither counts: one is too long, and one has a digit
LISTED = ["見", "こカ", "本語学", "b猫"]


def script_of(letter):
    name = unicodedata.name(letter, "").split(" ")[0]
    scripts = {"HIRAGANA": 1, "KATAKANA": 2, "CJK": 3, "THAI": ord("l"), "DIGIT": ord("0")}
    if name == "LATIN":
        return ord("X" if letter.isupper() else "x")
    return scripts.get(name, ord(letter))


@pytest.mark.parametrize("lexicon", [None, LISTED], ids=["counts", "lexicon"])
@pytest.mark.parametrize("seed", range(10))
def test_gaps_without_spaces_know_the_scripts_and_words_around_them(seed, lexicon):
    pieces = [*COUNTED, *LISTED, "AB", "é", "ก", *"。 \n"]
    text = "".join(random.Random(seed).choices(pieces, k=80)) + "\n"
    known_words = KnownWords(
        WordCounts(table_of(COUNTED)), lexicon and SimpleNamespace(forms=table_of(lexicon))
    )
    gaps = gaps_of(text.encode(), is_unspaced=True)
    add_unspaced_context(gaps, text.encode(), known_words)
    spans = [
        (start, start + len(word))
        for word in lexicon or COUNTED
        for start in range(len(text))
        if text.lower().startswith(word, start) and word.isalpha() and len(word) <= 8
    ]
    scripts = list(map(script_of, f"\n\n\n{text}\n\n"))

    def lengths(spans):
        return hashed(sum({1 << min(end - start, 4) for start, end in spans}))

    assert spans and len(gaps) > 80
    for gap, offset in enumerate(gaps["offset"].tolist()):
        at = len(text.encode()[:offset].decode())
        expected = {
            "leftscripts": hashed(*scripts[at : at + 2]),
            "scripts": hashed(*scripts[at + 2 : at + 4]),
            "rightscripts": hashed(*scripts[at + 4 : at + 6]),
            "ending": lengths((start, end) for start, end in spans if end == at),
            "starting": lengths((start, end) for start, end in spans if start == at),
            "crossing": lengths((start, end) for start, end in spans if start < at < end),
        }
        assert {name: gaps[name][gap] for name in expected} == expected


USAGES = {"the": 1, "paris": 5}
COUNTS = WordCounts(table_of(list(USAGES), list(USAGES.values())))
WORDS = ["the", "The", "word", "Word", "Paris", "É", "é", "개", "7", "Dr", "p.m.", "a."]
MARKS = [*".!?,\"'()[]«»」】-", "--"]
WINDOW, LONGEST_ASIDE, LONGEST_QUOTE = 60, 30, 500


def shape_of(form):
    first = form[0]
    shapes = {
        "X": first.isupper(),
        "x": first.islower(),
        "l": first.isalpha(),
        "0": first.isdigit(),
    }
    return next((shape for shape in shapes if shapes[shape]), first)


def stays_with_previous(forms, spaced, i):
    """Whether a token is a closing bracket that touches the one before, or the » of an open «."""
    if forms[i] != "»":
        return forms[i] in ")]〉》」』】" and not spaced[i - 1]
    earlier = [form for form in forms[max(i - LONGEST_QUOTE, 0) : i] if form in "«»"]
    return earlier[-1:] == ["«"] and (spaced[i] or not spaced[i - 1])


def naive_habits(forms, spaced):
    """`ahead`, `habit` and `goes_on` for each token of a paragraph."""
    words = [i for i, form in enumerate(forms) if form not in MARKS]
    starts = [
        i for before, i in pairwise([None, *words]) if before is None or "." in forms[before:i]
    ]

    def owns_its_mark(previous, marks):
        if len(forms[previous]) > 2 and forms[previous].endswith("."):
            return True
        if marks == ["."]:
            typed = "".join(
                f + " " * s for f, s in zip(forms[: previous + 1], spaced, strict=False)
            )
            return abbreviation_class(typed.encode()) > 0
        shapes = "".join(map(shape_of, forms[max(previous - 1, 0) : previous + 1]))
        return marks in (["!"], ["?"]) and shapes == "xX"

    rows = [(0, 0, 0)] * len(forms)
    for previous, word in pairwise(sorted({0, *words})):
        near = [shape_of(forms[i]) for i in starts if -WINDOW <= i - word < WINDOW and i != word]
        n_capitals, n_small = near.count("X"), near.count("x")
        brackets = [i for i in range(1, word) if forms[i] in "()[]"]
        is_aside = any(
            forms[i] in "([" and i < previous and word - i <= LONGEST_ASIDE for i in brackets[-1:]
        )
        is_closed = any(
            forms[i] in ("--", "«", "»") or (forms[i] in "\"')]" and not spaced[i - 1])
            for i in range(previous + 1, word)
        )
        is_inside = is_aside or is_closed or owns_its_mark(previous, forms[previous + 1 : word])
        shape, usage = shape_of(forms[word]), USAGES.get(forms[word].lower(), 0)
        for i in range(max(previous, word - WINDOW), word):
            rows[i] = (
                hashed(ord(shape), usage, i + 1 < word),
                hashed(min(n_capitals, 2), min(n_small, 2)),
                is_inside and shape == "x" and n_capitals > n_small,
            )
    for i in range(1, len(forms)):
        if stays_with_previous(forms, spaced, i):
            rows[i - 1] = (*rows[i - 1][:2], True)
    return rows


def assert_naive_habits(paragraphs):
    """Each token ends in its space, if it has one. Returns `goes_on`."""
    forms = [[token.strip() for token in tokens] for tokens in paragraphs]
    pieces, expected = [], []
    for tokens, stripped in zip(paragraphs, forms, strict=True):
        spaces = [" " * token.endswith(" ") for token in tokens[:-1]] + ["\n"]
        pieces += [piece for pair in zip(stripped, spaces, strict=True) for piece in pair]
        expected += naive_habits(stripped, list(map(bool, spaces)))
    column = Column.of(pieces)[::2]
    table = tokens_of(column, bounds_of(list(map(len, forms))))
    add_context(table, column.data, ABBREVIATIONS, COUNTS)
    columns = (table[name].tolist() for name in ("ahead", "habit", "goes_on"))
    assert list(zip(*columns, strict=True)) == expected
    return table["goes_on"]


def test_each_word_and_its_marks_know_the_next_word_and_the_writers_habit():
    generator = random.Random(0)
    phrases = [[form] for form in [*WORDS * 2, *MARKS]]
    phrases += [[".", "The"], ["Dr", ".", "the"], ["the", "Word", "!", "the"], ["the"] * 12] * 2

    def paragraph(size):
        forms = [form for phrase in generator.choices(phrases, k=size) for form in phrase]
        return [form + generator.choice(["", " "]) for form in forms]

    assert assert_naive_habits(list(map(paragraph, [1, 2, 150, 5, 12, 40] * 20))).sum() > 100


@pytest.mark.parametrize("mark", ["--", '"', "'", ")", "]", "«", "»"])
def test_a_small_letter_after_a_closing_mark_goes_on(mark):
    goes_on = assert_naive_habits([["Word", "!", f"{mark} ", "the"]])
    assert goes_on.tolist() == [1, 1, 1, 0]


def test_habits_and_asides_reach_only_so_far():
    for length in range(25, 65):
        filler, marks = ["the "] * length, [", "] * length
        assert_naive_habits(
            [
                ["Word ", "(", *filler, "!", "the"],
                ["Word ", *filler, "-- ", "the ", *filler, ". ", "The"],
                ["Word ", *marks, "the"],
            ]
        )


@pytest.mark.parametrize("length", [LONGEST_QUOTE - 1, LONGEST_QUOTE])
def test_a_guillemet_closes_a_quote_that_is_not_too_long(length):
    goes_on = assert_naive_habits([["« ", *["word "] * length, "» ", "The"]])
    assert goes_on[length] == (length < LONGEST_QUOTE)


@pytest.mark.parametrize(
    ("text", "is_tag"),
    [
        ('"Why?" Paris asked.', True),
        ("'Stop!' Paris said to the dog.", True),
        ('"Why?" I asked him.', True),
        ('"Why?" Paris went to the old harbour.', False),
        ('"Why?" I asked the keeper.', False),
        ('"Why?" The keeper slept.', False),
        ('"Why?" Paris Lee left.', False),
        ('"Why?" Paris.', False),
        ('"Go." Paris left.', False),
        ('Why? "Paris left."', False),
    ],
)
@pytest.mark.parametrize("names_speakers_first", [False, True])
def test_a_speech_tag_stays_with_its_speech(pipeline, text, is_tag, names_speakers_first):
    """The classifiers cut off every mark, and end a sentence wherever they may."""
    data = f"{text}\n".encode()
    spans = np.array([match.span() for match in re.finditer(rb"\w+|\S", data)], np.int32)
    tokens = tokens_of(Column(data, *spans.T.copy()), bounds_of([len(spans)]))
    add_context(tokens, data, ABBREVIATIONS, COUNTS)
    gaps = gaps_of(data)
    offsets = gaps["offset"].tolist()
    tokenizer = replace(
        pipeline.tokenizer,
        exceptions=None,
        word_cuts=None,
        token_splitter=classifier_of(
            "w.leftrest w.rightrest", gaps, [offset in spans[:, 0] for offset in offsets]
        ),
        sentence_splitter=classifier_of("w.habit", tokens, [True] * len(tokens)),
        known_words=KnownWords(COUNTS),
        names_speakers_first=names_speakers_first,
    )
    stage = TokenizerStage(tokenizer, None)
    assert stage.cut(data, NO_REPLACEMENT, NO_SPANS)[:, :2].tolist() == spans.tolist()
    after_speech = spans[:, 0].tolist().index(re.search(rb"Paris|I|The", data).start())
    goes_on = after_speech not in stage.end_sentences(0, False)
    assert goes_on == (is_tag and names_speakers_first)
