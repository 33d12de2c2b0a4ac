from pathlib import Path

import pytest
from helpers import SAMPLE

import mstlink


def write(name, split, format):
    """The sample in one of MSTParser's formats."""
    blocks = []
    for s in mstlink.read(SAMPLE / f"{split}.conllu"):
        if format == "MST":
            rows = [s.forms, s.xpos, s.labels, s.heads]
        elif format == "unlabelled":
            rows = [s.forms, s.xpos, s.heads]
        else:
            numbers = range(1, len(s) + 1)
            rows = zip(
                numbers, s.forms, s.lemmas, s.upos, s.xpos, s.feats, s.heads, s.labels, strict=True
            )
        blocks.append("".join("\t".join(map(str, row)) + "\n" for row in rows) + "\n")
    Path(name).write_text("".join(blocks))


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("MST", "format:MST order:2 training-k:2 loss-type:nopunc"),
        ("unlabelled", "decode-type:non-proj create-forest:false"),
        ("CONLL", "format:CONLL order:2 decode-type:non-proj"),
    ],
)
def test_an_old_script_runs(cli, format, options):
    write("a:b", "train", format)
    write("test", "test", format)
    steps = "train train-file:a:b test test-file:test eval gold-file:test iters:3"
    status, out, _ = cli("mstparser", *steps.split(), *options.split())
    assert status == 0 and Path("dep.model").exists()
    printed = dict(line.split(":") for line in out.splitlines())
    scores = mstlink.evaluate("test", "out.txt")
    assert int(printed["Tokens"]) == scores.scored_words and scores.uas > 80
    assert 100 * float(printed["Unlabeled Accuracy"]) == pytest.approx(scores.uas)
    pairs = list(zip(mstlink.read("test"), mstlink.read("out.txt"), strict=True))
    n_complete = sum(gold.heads == predicted.heads for gold, predicted in pairs)
    assert float(printed["Unlabeled Complete Correct"]) == n_complete / len(pairs)
    assert ("Labeled Accuracy" in printed) == (format != "unlabelled")
    assert all((a.forms, a.format) == (b.forms, b.format) for a, b in pairs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "test test-file:t confidence-estimation:KDFix*0.05*50",
            "confidence-estimation is not supported",
        ),
        ("train train-file:t discourse-mode:true", "discourse-mode is not supported"),
        ("train train-file:t oder:2", "no option 'oder'"),
        ("train train-file:t order:3", "order is '3'"),
        ("train train-file:t iters:0", "iters is '0'"),
        ("test test-file:t test-k:none", "test-k is 'none'"),
        ("train", "needs train-file"),
        ("", "nothing to do"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(cli, arguments, message):
    status, _, err = cli("mstparser", *arguments.split())
    assert status == 2 and message in err


@pytest.mark.parametrize("format", ["MST", "CONLL"])
def test_the_arguments_in_the_java_readme_are_taken(cli, format):
    write("test.txt", "test", format)
    steps = "train train-file:test.txt training-iterations:2 test test-file:test.txt"
    assert cli("mstparser", *steps.split(), f"format:{format}").status == 0
    assert mstlink.load("dep.model").info()["options"]["epochs"] == 2
    assert cli("mstparser", "test", "test-file:test.txt", "test-k:3", "output-file:k").status == 0
    assert Path("k").read_bytes() == Path("out.txt").read_bytes()
    evaluation = ["mstparser", "eval", "gold-file:test.txt", "output-file:out.txt"]
    outcome = cli(*evaluation, format)
    assert outcome.status == 0 and outcome == cli(*evaluation, f"format:{format}")


def test_the_parses_do_not_replace_the_new_model(cli):
    write("t", "test", "MST")
    steps = "train train-file:t test test-file:t model-name:m output-file:m"
    assert "also an input" in cli("mstparser", *steps.split()).err
    assert not Path("m").exists()
