"""Absurd inputs, in a process that may take 2 GB."""

import resource
import subprocess

import pytest
from helpers import MSTLINK, RELEASED, sentences_of

from mstlink.corpora.trees import check_trees

WITH_NETWORK = RELEASED.with_name("2") / "english.mstlink"
DEEP = "(S " * 100_000 + "(N a)" + ")" * 100_000


def run_in_2_gb(folder, data, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    (folder / "in").write_text(data)
    done = subprocess.run(
        [*MSTLINK, *arguments], cwd=folder, preexec_fn=cap, capture_output=True, text=True
    )
    (folder / "in").unlink()
    return done


@pytest.mark.parametrize(
    "words", ["the old keeper found a boat , and she slept", "a " * 10, "( " * 10]
)
@pytest.mark.parametrize(
    "options", [[], ["--confidence", "--k-best", "2"]], ids=["plain", "annotated"]
)
def test_a_sentence_of_ten_thousand_words_gets_a_tree(tmp_path, words, options):
    assert_ten_thousand_words_get_a_tree(tmp_path, words, "-m", WITH_NETWORK, *options)


def assert_ten_thousand_words_get_a_tree(folder, words, *options):
    done = run_in_2_gb(folder, f"{words} " * 1000, "parse", "in", "--format", "tokens", *options)
    (sentence,) = sentences_of(done.stdout)
    check_trees(sentence._batch)
    assert len(sentence) == 10_000 and sentence.heads.count(0) == 1
    assert "in:1: this sentence has over 250 words" in done.stderr


@pytest.mark.parametrize("command", ["parse in", "train in -o m", "convert in", "evalb in in"])
def test_a_line_of_100_mb_is_refused(tmp_path, command):
    done = run_in_2_gb(tmp_path, "word " * 20_000_000, *command.split())
    assert done.returncode == 1 and done.stderr.startswith("in:1: this line is over")


@pytest.mark.parametrize("command", ["convert in", "evalb in in", "rerank train in --gold in -o m"])
def test_deep_brackets_are_refused(tmp_path, command):
    done = run_in_2_gb(tmp_path, DEEP, *command.split())
    assert done.returncode == 1 and done.stderr.startswith("in:1: this tree's brackets are over")
