"""Scores are the same however the files are cut into windows, and memory does not grow."""

import random
import tracemalloc
from pathlib import Path

import pytest
from helpers import BIRDS, DOGS, conllu, stream
from official import assert_official_scores
from test_scoring import random_analysis

import mstlink
from mstlink.corpora.evaluation import matching
from mstlink.corpora.io import lines


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 512)
    monkeypatch.setattr(matching, "WINDOW_WORDS", 1)


def results(gold, system, punct):
    scores = mstlink.evaluate(stream(gold), stream(system), punct=punct, details=True)
    drawing = stream("")
    mstlink.view(stream(system), drawing, gold=stream(gold))
    return scores, scores.by_sentence.tolist(), drawing.getvalue()


@pytest.mark.parametrize("seed", range(30))
def test_windows_change_no_result(seed, request):
    rng = random.Random(seed)
    text = "".join(rng.choices("ab.", k=80))
    gold, system = random_analysis(text, rng), random_analysis(text, rng)
    punct = rng.choice(["ud", "conllx"])
    whole = results(gold, system, punct)
    request.getfixturevalue("small_windows")
    assert results(gold, system, punct) == whole
    assert_official_scores(gold, system)


GOOD = conllu(*[DOGS] * 30)
OTHER_TEXT = GOOD.replace("cats", "rats", 1)
CYCLE = conllu(DOGS.replace("0/root", "1/root"))


@pytest.mark.parametrize(
    ("gold", "system", "against", "message"),
    [
        (GOOD * 2, GOOD + OTHER_TEXT, None, "system:153: found 'rats' where gold:153 has 'cats'"),
        (GOOD * 2, GOOD, None, "system:149: found the end of the file where gold:151 has 'Dogs'"),
        (GOOD, GOOD * 2, None, "system:151: found 'Dogs' where gold:149 has the end of the file"),
        (GOOD + CYCLE, CYCLE, None, "gold:151: the heads form a cycle"),
        (CYCLE, GOOD + CYCLE, None, "gold:1: the heads form a cycle"),
        (GOOD, OTHER_TEXT + CYCLE, None, "system:151: the heads form a cycle"),
        (GOOD, OTHER_TEXT, GOOD + CYCLE, "system:3: found 'rats'"),
        (GOOD, GOOD, OTHER_TEXT, "other:3: found 'rats'"),
        (GOOD, GOOD, "\n", "other: no sentences"),
    ],
    ids=range(9),
)
def test_errors_name_their_place(cli, small_windows, gold, system, against, message):
    for name, text in {"gold": gold, "system": system, "other": against or ""}.items():
        Path(name).write_text(text)
    options = ["--against", "other"] if against else []
    assert message in cli("evaluate", "gold", "system", *options).err


def test_a_multiword_token_that_is_only_a_space_is_passed():
    text = "1-2\t\u00a0" + "\t_" * 8 + "\n" + conllu(DOGS)
    assert mstlink.evaluate(stream(text), stream(text)).sentences == 100


def write_files(n):
    """`shifted` has the text of `gold`, and ends no sentence where it does but the last."""
    Path("gold").write_text(conllu(*[DOGS, BIRDS] * n))
    forms = [word.split("/")[0] for word in f"{DOGS} {BIRDS}".split()] * n
    sentences = [forms[:2], *(forms[start : start + 9] for start in range(2, len(forms), 9))]
    chains = (" ".join(f"{form}/X/{i}/dep" for i, form in enumerate(s)) for s in sentences)
    Path("shifted").write_text(conllu(*chains))
    Path("trees").write_text(f"(S{' (NP (DT a) (NN b))' * 5})\n\n" * n)


COMMANDS = {
    "evaluate": lambda: mstlink.evaluate("gold", "shifted", details=True),
    "against": lambda: mstlink.evaluate("gold", "shifted", against="shifted"),
    "view": lambda: mstlink.view("shifted", "out", gold="gold"),
    "mstparser": lambda: mstlink.run_mstparser(["eval", "gold-file:gold", "output-file:gold"]),
    "evalb": lambda: mstlink.evalb("trees", "trees"),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_memory_grows_by_a_few_numbers_a_sentence(cli, monkeypatch, name):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 2048)
    monkeypatch.setattr("mstlink.corpora.formats.chunking.SAMPLE_BYTES", 2048)
    monkeypatch.setattr(matching, "WINDOW_WORDS", 200)
    monkeypatch.setattr("mstlink.corpora.evaluation.scoring.p_value", lambda gains: 1.0)
    peaks = []
    for n in (1, 50, 350):  # the first run imports what is needed
        write_files(n)
        tracemalloc.start()
        try:
            COMMANDS[name]()
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    assert (peaks[2] - peaks[1]) / (300 * 9) < 100  # bytes a word; keeping one takes over 400
