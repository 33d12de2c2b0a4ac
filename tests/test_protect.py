"""Words and patterns that a user keeps from being cut."""

import pickle
import re
from itertools import chain
from pathlib import Path

import pytest
from test_white_space import restored

import mstlink

TEXT = "We can't ship ABC-12/x to Yahoo! Japan. It's well-known in New  York."


def forms(sentences):
    return [sentence.forms for sentence in sentences]


def test_each_match_is_one_word_and_ends_no_sentence(prose_pipeline):
    entries = ["can't", "Japan.", r"/[a-z]+-\d+/x/i", re.compile("WELL-.NOWN", re.I), "New York"]
    text = TEXT.replace("  ", " ")
    expected = ["We", "can't", "ship", "ABC-12/x", "to", "Yahoo!", "Japan.", "It", "'s"]
    expected += ["well-known", "in", "New York", "."]
    assert forms(prose_pipeline.parse(text, protect=[*entries, "Yahoo!"])) == [expected]
    unprotected = forms(prose_pipeline.parse(text))
    assert len(unprotected) > 1
    assert not {"can't", "Yahoo!", "Japan.", "well-known", "New York"} & set(chain(*unprotected))


def test_a_match_never_starts_or_ends_inside_a_word(prose_pipeline):
    text = "The cats scatter."
    assert forms(prose_pipeline.parse(text, protect=["cat", "/att?/", "/x*/"])) == forms(
        prose_pipeline.parse(text)
    )


def test_a_match_is_found_in_the_characters_that_were_typed(prose_pipeline):
    text = "“Cafe\u0301—bar” can’t cost €5—€6…"
    (sentence,) = prose_pipeline.parse(text, protect=["Café—bar", "can't", r"/€\d—€\d/"])
    assert sentence.forms == ["“", "Cafe\u0301—bar", "”", "can’t", "cost", "€5—€6", "…"]


def test_white_space_in_a_match_is_recorded_and_no_match_leaves_its_paragraph(prose_pipeline):
    text = "In New\t York.\n\nIn New\n\nYork."
    conllu = prose_pipeline.parse_to_conllu(text, protect=[r"/\s*New\s+York/"])
    assert conllu.count("\tNew York\t") == 1 and restored(conllu) == text


def test_a_file_serves_a_run_and_a_saved_model(cli, prose_model):
    Path("keep.txt").write_bytes(
        "\ufeff# Names\r\n\r\n well-known \r\n/[A-Z]+-\\d+/x/\r\n".encode()
    )
    Path("in.txt").write_text(TEXT)
    for_run = cli("parse", "in.txt", "-m", prose_model, "--protect", "keep.txt").out
    assert "\tABC-12/x\t" in for_run and "\twell-known\t" in for_run
    assert cli("protect", "keep.txt", "-m", prose_model, "-o", "kept.mstlink").status == 0
    assert cli("parse", "in.txt", "-m", "kept.mstlink").out == for_run
    kept = pickle.loads(pickle.dumps(mstlink.load("kept.mstlink")))
    assert {"well-known", "can't"} <= set(chain(*forms(kept.parse(TEXT, protect=["can't"]))))


def test_shards_of_other_entries_are_not_added_to(cli, prose_model):
    Path("in.txt").write_text(TEXT)
    Path("keep.txt").write_text("well-known")
    command = "parse", "in.txt", "-m", prose_model, "--protect", "keep.txt", "-o", "out/"
    assert cli(*command).status == cli(*command).status == 0
    Path("keep.txt").write_text("can't")
    assert "another --protect" in cli(*command).err


@pytest.mark.parametrize(
    ("line", "cause"), [("/a(/", "not a regular expression"), ("a\tNOUN", "has a tab")]
)
def test_a_bad_line_is_named(cli, prose_model, line, cause):
    Path("keep.txt").write_text(f"word\n{line}\n")
    outcome = cli("protect", "keep.txt", "-m", prose_model, "-o", "kept.mstlink")
    assert outcome.status and "keep.txt:2: " in outcome.err and cause in outcome.err
    assert not Path("kept.mstlink").exists()
