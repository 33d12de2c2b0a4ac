import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DOGS, MSTLINK, SAMPLE, conllu

TRAIN, TEST = SAMPLE / "train.conllu", SAMPLE / "test.conllu"


@pytest.mark.usefixtures("site")
def test_the_demo_ends_with_a_parsed_sentence(cli):
    status, out, _ = cli("demo")
    assert status == 0 and "model-labelled" in out
    feats = "Mood=Ind|Tense=Past|VerbForm=Fin"
    assert f"4\tfound\tfind\tVERB\tVBD\t{feats}\t0\troot" in out
    assert not list(Path().iterdir())


def test_parse_pipes_into_evaluate(model):
    parse = [*MSTLINK, "parse", "-m", model, "--retag"]
    trees = subprocess.run(parse, input=TEST.read_bytes(), capture_output=True, check=True)
    evaluate = [*MSTLINK, "evaluate", TEST, "-", "--json"]
    scores = subprocess.run(evaluate, input=trees.stdout, capture_output=True, check=True)
    assert json.loads(scores.stdout)["uas"] > 80
    assert trees.stderr == scores.stderr == b""


def test_parse_loads_no_heavy_library(model):
    command = [sys.executable, "-X", "importtime", *MSTLINK[1:], "parse", "-m", model, TEST]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    assert not any(name in imports for name in ("gensim", "sklearn", "scipy", "torch"))


def test_a_closed_pipe_ends_quietly(model, tmp_path):
    (tmp_path / "text").write_text((SAMPLE / "text.txt").read_text() * 200)
    command = [*MSTLINK, "parse", "-m", model, tmp_path / "text"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_train_reports_on_standard_error_and_info_describes_the_model(cli):
    status, out, err = cli("train", TRAIN, "--dev", TEST, "-o", "m", "--licence", "CC0")
    assert (status, out) == (0, "") and "Epoch 1 of" in err
    info = json.loads(cli("info", "m", "--json").out)
    assert (info["licence"], info["training"]["files"]) == ("CC0", ["train.conllu"])
    assert "nsubj" in cli("info", "m").out


def test_output_is_compressed_by_its_extension(cli, model):
    assert cli("parse", "-m", model, TEST, "-o", "out.GZ").status == 0
    written = gzip.decompress(Path("out.GZ").read_bytes()).decode()
    assert written == cli("parse", "-m", model, TEST).out


def test_a_bad_file_leaves_the_old_output_whole(cli, model):
    Path("bad").write_text(TEST.read_text() * 200 + "1\tcut short\n")
    Path("out").write_text("precious")
    for arguments in (["parse", "-m", model], ["train"]):
        status, _, err = cli(*arguments, "bad", "-o", "out")
        assert status == 1 and err.startswith("bad:") and err.count("\n") == 1
    assert Path("out").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["bad", "out"]


def test_formats_that_cannot_share_an_output_are_refused(cli, model):
    Path("mst").write_text("Dogs\tbark\nNNS\tVBP\n2\t0\n")
    assert cli("parse", "-m", model, TEST, SAMPLE / "text.txt").status == 0
    status, _, err = cli("parse", "-m", model, TEST, "mst", "-o", "out")
    assert status == 1 and "mst:1: " in err and not Path("out").exists()


def test_another_tagset_in_the_dev_file_or_the_links_gets_a_warning(cli, links):
    Path("other").write_text(conllu("Dogs/N/2/s bark/V/0/r"))
    err = cli("train", "other", "--dev", TEST, "--links", links, "-o", "m").err
    assert "Most tags of the links" in err and "Most tags of the dev file" in err
    assert "Most tags" not in cli("train", TRAIN, "--dev", TEST, "--links", links, "-o", "m").err


def test_an_empty_file_parses_but_does_not_train(cli, model):
    Path("empty").touch()
    assert cli("parse", "-m", model, "empty") == (0, "", "")
    assert cli("train", "empty", "-o", "m") == (
        1,
        "",
        "empty: no sentences in the file. Give a treebank.\n",
    )


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("train missing -o m", 1, "missing: there is no such file"),
        ("train tiny -o tiny", 1, "also an input"),
        ("parse tiny -o tiny", 1, "also an input"),
        ("convert . -o tiny", 1, "also an input"),
        ("train other --links . -o tiny", 1, "also an input"),
        ("train other --tokenizer-from tiny -o tiny", 1, "also an input"),
        ("build-link-embeddings tiny -o -", 2, "standard output"),
        ("build-word-vectors tiny -o v --seed 5000000000", 2, "seed is"),
        ("train tiny -o no/such/m", 1, "there is no folder"),
        ("train tiny -o m --links nowhere", 1, "not a links folder"),
        ("train tiny -o m --epochs 0", 2, "epochs is 0"),
        ("train tiny -o m --encoding klingon", 2, "no text encoding"),
        ("train tiny", 2, "Missing option"),
        ("parse -m tiny tiny", 1, "not an mstlink model"),
        ("evaluate - -", 2, "standard input"),
        ("frobnicate", 2, "No such command"),
    ],
)
def test_mistakes_get_a_message_and_a_status(cli, command, status, message):
    Path("tiny").write_text(conllu(DOGS))
    outcome = cli(*command.split())
    assert outcome.status == status and message in outcome.err
    assert [path.name for path in Path().iterdir()] == ["tiny"]
