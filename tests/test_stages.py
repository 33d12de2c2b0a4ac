"""Stopping before the parser, CoNLL-U as a string, and a word's possible heads."""

import re

import pytest
from helpers import DOGS, SAMPLE, conllu, parsed, with_cells

import mstlink

TEXT = "The keeper  found a boat.\tShe slept.\n\n\nHe left the old house by the river.\n"


@pytest.mark.parametrize(("until", "cells"), [("tokenizer", range(2, 8)), ("tagger", (6, 7))])
@pytest.mark.parametrize("options", [{}, {"offsets": True, "newlines": "sentence"}])
def test_an_earlier_stage_leaves_the_later_columns_blank(pipeline, until, cells, options):
    expected = with_cells(parsed(pipeline, TEXT, **options), dict.fromkeys(cells, "_"))
    assert parsed(pipeline, TEXT, until=until, **options) == expected
    assert pipeline.parse_to_conllu(TEXT, until=until, **options) == expected


def test_tagging_a_treebank_keeps_its_trees(pipeline):
    gold = conllu(DOGS.replace("NOUN", "X").replace("nsubj", "odd"))
    assert parsed(pipeline, gold, until="tokenizer") == gold
    (sentence,) = pipeline.parse(gold, format="conllu", until="tagger", retag=True)
    assert "X" not in sentence.upos and sentence.labels[0] == "odd"


@pytest.mark.parametrize(
    ("until", "option"), [("tagger", "confidence"), ("tagger", "k_best"), ("tokenizer", "retag")]
)
def test_an_option_of_a_later_stage_is_refused(pipeline, until, option):
    with pytest.raises(mstlink.UsageError, match=f"Leave out --until {until}"):
        pipeline.parse(TEXT, until=until, **{option: 1})


def test_normalised_spaces(pipeline):
    exact, plain = (parsed(pipeline, TEXT, normalise_spaces=value) for value in (False, True))
    assert "SpacesAfter" in exact and with_cells(exact, {9: "_"}) == with_cells(plain, {9: "_"})
    assert set(re.findall(r"Spaces?[AB]\S*", plain)) == {"SpaceAfter=No"}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("", {}),
        (TEXT, {"confidence": True, "k_best": 2}),
        ([["She", "slept"], ["New York"]], {}),
        ("She slept .\nHe left .", {"format": "tokens", "offsets": True}),
        (conllu(DOGS), {"format": "conllx"}),
    ],
)
def test_conllu_as_a_string_is_that_of_the_sentences(pipeline, text, options):
    expected = "".join(sentence.to_conllu() for sentence in pipeline.parse(text, **options))
    assert pipeline.parse_to_conllu(text, **options) == expected


def test_possible_heads_agree_with_confidence(pipeline):
    n_others = 0
    for sentence in pipeline.parse(mstlink.read(SAMPLE / "test.conllu"), confidence=True):
        possible = pipeline.possible_heads(sentence)
        for head, prob, probs in zip(sentence.heads, sentence.head_probs, possible, strict=True):
            assert probs[head] == pytest.approx(prob, abs=1e-4)
            assert sum(probs.values()) == pytest.approx(1, abs=1e-2)
            assert list(probs.values()) == sorted(probs.values(), reverse=True)
            n_others += len(probs) - 1
    assert n_others


@pytest.mark.usefixtures("quiet")
def test_possible_heads_in_a_sentence_that_is_cut_into_segments(pipeline):
    (sentence,) = pipeline.parse([["The", "keeper", "slept", ","] * 70], confidence=True)
    possible = pipeline.possible_heads(sentence)
    probs = [probs[head] for head, probs in zip(sentence.heads, possible, strict=True)]
    assert probs == pytest.approx(sentence.head_probs, abs=1e-4)
