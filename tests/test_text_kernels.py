"""The kernels that read characters, each beside a few lines of Python."""

import random
import re

import numpy as np
import pytest

from mstlink.corpora.column import Column
from mstlink.engine.tokenizer import gaps_of
from mstlink.kernels.text.edit_scripts import Editor
from mstlink.kernels.words.words import Words
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.text.edit_scripts import EditScripts
from mstlink.training.text.edit_scripts import script_between


def random_words(seed, letters="abBéÉ개1.-", count=400):
    generator = random.Random(seed)
    return ["".join(generator.choices(letters, k=generator.randint(1, 8))) for _ in range(count)]


def shape_of(text):
    for pattern, mark in (("[a-zé]+", "x"), ("[A-ZÉ]+", "X"), ("개+", "l"), (r"\d+", "0")):
        text = re.sub(pattern, mark, text)
    return re.sub(r"(.)\1+", r"\1", text)


def assert_same_classes(hashes, values):
    assert len(set(hashes)) == len(set(values)) == len(set(zip(hashes, values, strict=True)))


NAIVE_SPELLING = {
    "form": lambda word: word,
    "lower": str.lower,
    "uncased": str.lower,
    "shape": shape_of,
    "length": len,
    "mark": lambda word: "" if any(map(str.isalnum, word)) else word,
    **{f"prefix{size}": lambda word, size=size: word.lower()[:size] for size in range(1, 6)},
    **{f"suffix{size}": lambda word, size=size: word.lower()[-size:] for size in range(1, 7)},
}


@pytest.mark.parametrize("name", NAIVE_SPELLING)
def test_words_share_a_hash_when_they_share_the_attribute(name):
    words = random_words(0)
    attribute_hashes = Words.of_forms(Column.of(words))[name].tolist()
    assert_same_classes(attribute_hashes, [NAIVE_SPELLING[name](word) for word in words])


def test_an_edit_script_turns_its_source_into_its_target():
    sources = random_words(1)
    targets = [
        target
        for source, other in zip(sources, random_words(2), strict=True)
        for target in (other, source.lower(), source[:-1] + other, other + source[1:])
    ]
    sources = [source for source in sources for _ in range(4)]
    scripts = [script_between(*pair) for pair in zip(sources, targets, strict=True)]
    cuts = np.array([script[:3] for script in scripts], np.int32)
    editor = Editor(EditScripts(cuts, [affix for script in scripts for affix in script[3:]]))
    assert [editor(source, number) for number, source in enumerate(sources)] == targets


def test_a_word_too_short_for_its_edit_script_is_unchanged():
    editor = Editor(EditScripts(np.array([[0, 0, 3]], np.int32), ["", ""]))
    assert (editor("abc", 0), editor("walking", 0)) == ("abc", "walk")


def test_gaps_are_described_by_what_is_on_each_side():
    text = " ".join(random_words(3, count=150))
    gaps = gaps_of(f"{text}\n".encode())
    positions = [i for i in range(1, len(text)) if text[i] != " "]
    assert gaps["offset"].tolist() == [len(text[:i].encode()) for i in positions]
    assert gaps["spaced"].tolist() == [text[i - 1] == " " for i in positions]
    lefts, rights = (
        [text[:i].split()[-1] for i in positions],
        [text[i:].split()[0] for i in positions],
    )
    for name, values in {
        "left1": [left[-1].lower() for left in lefts],
        "right1": [right[0].lower() for right in rights],
        "leftrest": [left.lower() for left in lefts],
        "rightrest": [right.lower() for right in rights],
        "leftpattern": list(map(shape_of, lefts)),
        "rightpattern": list(map(shape_of, rights)),
    }.items():
        assert_same_classes(gaps[name].tolist(), values)


def test_plain_gaps_are_skipped_unless_they_are_exceptions():
    data = b"can not, cannot\n"
    every = gaps_of(data)
    assert gaps_of(data, KeyTable.of(np.zeros(0)))["offset"].tolist() == [7]
    exceptions = KeyTable.of(every["trigram"][every["offset"] == 12])
    assert gaps_of(data, exceptions)["offset"].tolist() == [7, 12]
