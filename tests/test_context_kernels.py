"""The kernels that describe the text around a gap, token or word, against plain Python."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.column import Column
from mstlink.engine.sentence_ends import add_context
from mstlink.engine.tokenizer import add_gap_context, gaps_of, tokens_of
from mstlink.kernels.common.joint_keys import joint_hashes
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.kernels.words.words import Words
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.text.encoder import Encoder
from mstlink.stages.text.known_words import KnownWords, WordCounts

WORDS = ["Dr", "e.g", "word", "the", "Word", "WORD", "I", "é", "개", "7", "a@b.c", "x" * 30]
PIECES = [*WORDS, *".'()[] "]
CLASSES = {"Dr": 0, "e.g": 2}
ABBREVIATIONS = KeyTable.of(Column.of(CLASSES).hashes(), np.array([*CLASSES.values()]))
IN_WORD = rb"[\w\x80-\xff]"


def hashed(*values):
    return joint_hashes(np.array(values, np.int64)[:, None])[0]


def spelling(word, name):
    return Words({"form": Column.of([word])}, bounds_of([1]))[name][0]


def abbreviation_class(before):
    word = re.search(rb"[\w\x80-\xff.']{0,24}\Z", before)[0]
    return 1 + CLASSES.get(word.decode(errors="replace"), -1)


@given(st.lists(st.sampled_from([*PIECES, "\n"]), min_size=2, max_size=20))
def test_gaps(pieces):
    text = "".join([*pieces, "\n"]).encode()
    usual_casings = KeyTable.of(np.array([spelling("word", "lower")]), np.array([5]))
    gaps = gaps_of(text)
    add_gap_context(gaps, text, ABBREVIATIONS, WordCounts(usual_casings))
    offsets, rows = gaps["offset"], np.array([gaps[n] for n in ("quoting", "abbreviation", "next")])
    # Apostrophes inside words are no quotes.
    quotes = re.sub(rb"(?<=%b)'(?=%b)" % (IN_WORD, IN_WORD), b"x", text)
    for offset, found in zip(offsets.tolist(), rows.T.tolist(), strict=True):
        is_open = re.search(rb"'%b[^'\n]*\Z" % IN_WORD, quotes[:offset])
        expected = [hashed(bool(is_open) and quotes[offset] == ord("'")), 0, 0]
        before_stop = text[offset] == ord(".")
        stop = offset if before_stop else offset - 1
        if text[stop] == ord("."):
            word = re.match(rb" *(%b*)" % IN_WORD, text[stop + 1 :])[1]
            word = word.decode() if len(word) < 24 else ""
            usual, is_spaced = 5 * (word.lower() == "word"), text[stop + 1] in b" \n"
            expected[1] = hashed(abbreviation_class(text[:stop]), before_stop)
            expected[2] = hashed(usual, spelling(word, "casing"), before_stop, is_spaced)
        assert found == expected


@given(st.lists(st.sampled_from([*WORDS, "Dr.", *".()[]"]), min_size=1, max_size=30))
def test_tokens(forms):
    column = Column.of(piece for form in forms for piece in (form, " "))[::2]
    plain, tokens = (tokens_of(column, bounds_of([len(forms)])) for _ in range(2))
    add_context(tokens, column.data, ABBREVIATIONS, WordCounts(KeyTable.of(np.zeros(0))))
    capitalised = [form in ("Dr", "Dr.", "Word", "WORD", "I") for form in forms]
    long_lower = [form in ("word", "a@b.c", "x" * 30) for form in forms]
    n_cased = sum(form.isalpha() and form.islower() for form in forms)
    for i, form in enumerate(forms):
        near = slice(max(i - 10, 0), i + 11)
        style = 1 if sum(capitalised[near]) > 3 * sum(long_lower[near]) else 2
        if not any(capitalised) and 3 * n_cased > len(forms):
            style = 0
        assert tokens["capitals"][i] == hashed(style)
        assert (tokens["shape"][i] == plain["shape"][i]) == (style == 2)
        assert (tokens["kind"][i] == hashed(4)) == (form == "a@b.c")
        stop = hashed(abbreviation_class(form[:-1].encode()), form == ".")
        assert tokens["abbreviation"][i] == (stop if form.endswith(".") else 0)
        before = max([j for j in range(i) if forms[j] in "(["], default=0) - 1
        bracketed = hashed(plain["mark"][before], plain["spaced"][before], ord(form[-1]) % 256)
        assert tokens["bracketed"][i] == (form in ")]") * (1 if before < 0 else bracketed)


@given(st.lists(st.sampled_from([*WORDS, "Paris", "."]), min_size=1, max_size=8))
def test_styles_of_sentences(forms):
    counts = WordCounts(KeyTable.of(hash_uncased(Column.of(["word"])), np.array([1])))
    encoder = Encoder({}, [], known_words=KnownWords(counts))
    lettered = [form for form in forms if form not in ("7", ".")]
    lower = [form for form in lettered if form == form.lower()]
    n_unusual = lettered[1:].count("Word")
    expected = "plain"
    if forms.count("WORD") > 2 * len(lower):
        expected = "capitals"
    elif n_unusual > 2 * sum(len(form) > 3 for form in lower):
        expected = f"title{min(n_unusual, 3)}"
    elif lower == lettered and lettered[:1] not in ([], ["개"]):
        expected = "lower"
    found = encoder.stage()(Words.of_forms(Column.of(forms))).column("style")
    assert found.strings() == [expected] * len(forms)
