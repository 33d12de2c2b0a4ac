"""The experiments that need no links run on the sample. No test judges a time."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE
from processes import run_commands_here

import mstlink
from mstlink.bench import geometry, origin
from mstlink.bench.confidence import calibration_of

FOLDERS = ("--data", "data", "-o", "out")


@pytest.fixture
def bench(cli):
    for name in ("en_ewt", "en_gum", "tr_imst"):
        shutil.copytree(SAMPLE, f"data/ud/{name}")

    def run(name, *options):
        status, out, err = cli("bench", name, *options)
        assert status == 0, err
        return json.loads(Path(f"out/{name}.json").read_text()), out

    return run


def test_the_calibration_error_is_the_weighted_gap_in_each_bin():
    calibration = calibration_of(np.array([0.95, 0.95, 0.95, 0.15]), np.array([1, 1, 0, 0], bool))
    assert calibration["ece"] == pytest.approx(100 * (3 * (0.95 - 2 / 3) + 0.15) / 4)
    assert calibration["auc"] == pytest.approx(0.75)


def test_confidence(bench):
    english = ("--english-gold", SAMPLE / "test.conllu")
    data, _ = bench("confidence", *FOLDERS, "--treebanks", "en_ewt", *english)
    assert "sample, the English model" in data
    assert data["en_ewt"]["oracle"] >= data["en_ewt"]["uas"] > 80 and len(data["fine-tuning"]) == 3


def test_serve(bench, model):
    sizes = ["--size", "5kB", "--requests", 3, "--rounds", 1, "--clients", 3, "--seconds", 1]
    data, _ = bench("serve", "--corpus", SAMPLE / "text.txt", "-m", model, *sizes, "-o", "out")
    load = data["load"]
    assert load["equal"] > 0 == load["different"] and load["hang-ups"] > 0
    assert load["after"]["requests waiting"] == 0 and data["large"]["words"] > 500


def test_score(bench, model):
    data, _ = bench("score", model, "--gold", SAMPLE / "test.conllu", "-o", "out")
    assert data["sample.mstlink on sample/test.conllu"]["raw"]["las"] > 70


def test_a_report_names_its_code_release_and_installed_model(bench, monkeypatch):
    shutil.copytree(SAMPLE, "ud-2.16/en_toy")
    monkeypatch.setenv("MSTLINK_COMMIT", "abc1234")
    data, out = bench("score", "en", "--gold", "ud-2.16/en_toy/test.conllu", "-o", "out")
    code = f"mstlink {mstlink.__version__}, commit abc1234"
    assert data["origin"] == {"code": code, "release": "UD 2.16"}
    assert f"Code: {code}. Treebank release: UD 2.16." in out and "| english-ud2.16 |" in out


def test_a_release_is_never_guessed(cli, model):
    command = ("bench", "score", model, "--gold", SAMPLE / "test.conllu", "-o", "out")
    _, out, err = cli(*command)
    assert "release: not stated." in out and "--release" in err
    _, out, err = cli(*command, "--release", "Toy 1")
    assert "release: Toy 1." in out and "--release" not in err


def test_results_of_another_commit_are_not_resumed(cli):
    shutil.copytree(SAMPLE, "data/ud/en_ewt")
    assert cli("bench", "accuracy", *FOLDERS, "--commit", "one").status == 0
    status, _, err = cli("bench", "accuracy", *FOLDERS, "--commit", "two")
    assert status == 1 and "commit one" in err and "commit two" in err
    Path("out/code.txt").unlink()
    assert "Working on" not in cli("bench", "accuracy", *FOLDERS, "--commit", "two").err


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_commit_is_that_of_the_codes_own_clone(tmp_path, monkeypatch):
    def git(*arguments):
        user = ("-c", "user.name=a", "-c", "user.email=a@example.org")
        return subprocess.check_output(["git", *user, *arguments], cwd=tmp_path, text=True).strip()

    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):  # which a hook would have set
        monkeypatch.delenv(name, raising=False)
    for name in ("code.py", "README.md"):
        (tmp_path / name).touch()
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "-m", "Start")
    plain = f"mstlink {mstlink.__version__}, commit {git('rev-parse', '--short', 'HEAD')}"
    monkeypatch.setattr(origin, "_ROOT", tmp_path)
    (tmp_path / "README.md").write_text("new")
    assert origin.code_name(None) == plain
    (tmp_path / "code.py").write_text("new")
    assert origin.code_name(None) == f"{plain} with changes"
    (tmp_path / "site-packages").mkdir()
    monkeypatch.setattr(origin, "_ROOT", tmp_path / "site-packages")
    assert origin.code_name(None) == f"mstlink {mstlink.__version__}"


def test_geometry(bench, monkeypatch):
    run_commands_here(monkeypatch, geometry)
    data, out = bench("geometry", *FOLDERS, "--parts", "full,linear", "--epochs", 1, "--jobs", 2)
    assert data["en_ewt-distance-small"]["test"]["dspr"] > 0 and "linear: arc,sibling" in out
    assert [data[f"tr_imst-biaffine-small{end}"]["epochs"] for end in ("", "-longer")] == [1, 3]
