"""Words and patterns that a user keeps from being cut."""

import pickle
import re
from itertools import chain
from pathlib import Path

import pytest
from test_white_space import restored

import mstlink

TEXT = "We can't ship ABC-12/x to Yahoo! Japan. It's well-known in New  York."


@pytest.fixture(scope="module")
def english():
    return mstlink.load()


def forms(sentences):
    return [sentence.forms for sentence in sentences]


def test_each_match_is_one_word_and_ends_no_sentence(english):
    entries = ["can't", "Japan.", r"/[a-z]+-\d+/x/i", re.compile("WELL-.NOWN", re.I), "New York"]
    text = TEXT.replace("  ", " ")
    expected = ["We", "can't", "ship", "ABC-12/x", "to", "Yahoo!", "Japan.", "It", "'s"]
    expected += ["well-known", "in", "New York", "."]
    assert forms(english.parse(text, protect=[*entries, "Yahoo!"])) == [expected]
    assert len(english.parse(text)) > 1


def test_a_match_never_starts_or_ends_inside_a_word(english):
    text = "The cats scatter."
    assert forms(english.parse(text, protect=["cat", "/att?/", "/x*/"])) == forms(
        english.parse(text)
    )


def test_a_match_is_found_in_the_characters_that_were_typed(english):
    text = "“Cafe\u0301—bar” can’t cost €5—€6…"
    (sentence,) = english.parse(text, protect=["Café—bar", "can't", r"/€\d—€\d/"])
    assert sentence.forms == ["“", "Cafe\u0301—bar", "”", "can’t", "cost", "€5—€6", "…"]


def test_white_space_in_a_match_is_recorded_and_no_match_leaves_its_paragraph(english):
    text = "In New\t York.\n\nIn New\n\nYork."
    conllu = english.parse_to_conllu(text, protect=[r"/\s*New\s+York/"])
    assert conllu.count("\tNew York\t") == 1 and restored(conllu) == text


def test_a_file_serves_a_run_and_a_saved_model(cli):
    Path("keep.txt").write_bytes(
        "\ufeff# Names\r\n\r\n well-known \r\n/[A-Z]+-\\d+/x/\r\n".encode()
    )
    Path("in.txt").write_text(TEXT)
    for_run = cli("parse", "in.txt", "--protect", "keep.txt").out
    assert "\tABC-12/x\t" in for_run and "\twell-known\t" in for_run
    assert cli("protect", "keep.txt", "-o", "kept.mstlink").status == 0
    assert cli("parse", "in.txt", "-m", "kept.mstlink").out == for_run
    kept = pickle.loads(pickle.dumps(mstlink.load("kept.mstlink")))
    assert {"well-known", "can't"} <= set(chain(*forms(kept.parse(TEXT, protect=["can't"]))))


def test_shards_of_other_entries_are_not_added_to(cli):
    Path("in.txt").write_text(TEXT)
    Path("keep.txt").write_text("well-known")
    command = "parse", "in.txt", "--protect", "keep.txt", "-o", "out/"
    assert cli(*command).status == cli(*command).status == 0
    Path("keep.txt").write_text("can't")
    assert "another --protect" in cli(*command).err


@pytest.mark.parametrize(
    ("line", "cause"), [("/a(/", "not a regular expression"), ("a\tNOUN", "has a tab")]
)
def test_a_bad_line_is_named(cli, line, cause):
    Path("keep.txt").write_text(f"word\n{line}\n")
    outcome = cli("protect", "keep.txt", "-o", "kept.mstlink")
    assert outcome.status and "keep.txt:2: " in outcome.err and cause in outcome.err
    assert not Path("kept.mstlink").exists()
