"""The experiments that need no links run on the sample. No test judges a time."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE
from processes import run_commands_here

from mstlink.bench import geometry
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
    data, _ = bench("confidence", *FOLDERS, "--treebanks", "en_ewt")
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


def test_geometry(bench, monkeypatch):
    run_commands_here(monkeypatch, geometry)
    monkeypatch.setattr(geometry, "_PUBLISHED", {"en_ewt": geometry._PUBLISHED["en_ewt"]})
    data, out = bench("geometry", *FOLDERS, "--parts", "full,linear", "--epochs", 2, "--jobs", 2)
    assert data["en_ewt-distance-small"]["test"]["dspr"] > 0 and "linear: arc,sibling" in out
