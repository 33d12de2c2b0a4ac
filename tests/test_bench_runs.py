"""The experiments on scale, confidence and teaching run on the sample. No test judges a time."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE
from processes import run_commands_here

from mstlink.bench import geometry
from mstlink.bench.confidence import calibration_of
from mstlink.bench.process import output_of
from mstlink.bench.timing import versions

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


def test_scale(bench, model):
    sizes = ["--sizes", "2000,20000", "--dask-words", 2000]
    data, out = bench("scale", "--corpus", SAMPLE / "text.txt", "-m", model, *sizes, "-o", "out")
    assert [run["parse"]["words"] for run in data["sizes"]] == pytest.approx([2000, 20000], rel=0.2)
    assert data["dask"][1]["words"] == data["sizes"][0]["parse"]["words"] and "estimate" in out


def test_documents(bench, model):
    options = ["--corpus", SAMPLE / "text.txt", "-m", model, "--documents", 9, "--rounds", 1]
    data, out = bench("documents", *options, "-o", "out")
    assert "the 9 documents" in out and [len(data[name]) for name in data] == [3, 2, 1]


def test_search(bench):
    pytest.importorskip("pyarrow")
    data, out = bench("search", SAMPLE / "train.conllu", "--words", 400, "--rounds", 1, "-o", "out")
    assert data["large"]["table to Parquet"]["words"] >= 4000
    assert 400 <= data["small"]["conllu loop"]["words"] < 4000
    assert "times as many words" in out


def test_serve(bench, model):
    sizes = ["--size", "5kB", "--requests", 3, "--rounds", 1, "--clients", 3, "--seconds", 1]
    data, _ = bench("serve", "--corpus", SAMPLE / "text.txt", "-m", model, *sizes, "-o", "out")
    load = data["load"]
    assert load["equal"] > 0 == load["different"] and load["hang-ups"] > 0
    assert load["after"]["requests waiting"] == 0 and data["large"]["words"] > 500


def test_silver(bench):
    data, _ = bench("silver", *FOLDERS, "--silver", SAMPLE / "train.conllu", "--sizes", "100,9999")
    assert data["predicted-0"]["words"] == 0 < data["predicted-100"]["words"] < 150


def test_network(bench):
    options = ("--sizes", "small", "--network-epochs", 1, "--sentences", 9, "--rounds", 1)
    data, out = bench(
        "network", "data/ud/en_ewt", "--corpus", SAMPLE / "text.txt", "-o", "out", *options
    )
    assert data["small"]["dev"]["uas"] > data["small, alone"]["dev"]["uas"] > 0
    assert data["default preset"]["speed"] == 1 and "Quantising" in out


def test_versions(bench, monkeypatch):
    run_commands_here(monkeypatch, versions)
    monkeypatch.setattr(versions, "output_of", output_of)
    seconds = {"1": 3.0, "2": 2.0}
    real = versions._seconds
    monkeypatch.setattr(versions, "_seconds", lambda *a: seconds.get(str(a[-1]), 0.002))
    options = ("--corpus", SAMPLE / "text.txt", "--against", sys.executable, "--rounds", 1)
    data, out = bench("versions", "data/ud/en_ewt", "-o", "out", *options)
    assert data["threads"]["English model, raw text"]["speed"] == 1.5
    assert "| 33% | 2.7 |" in out and "2.00 ms" in out
    assert 0 < real(sys.executable, versions._PARSE, "english", SAMPLE / "text.txt", 2) < 60


def test_score(bench, model):
    data, _ = bench("score", model, "--gold", SAMPLE / "test.conllu", "-o", "out")
    assert data["sample.mstlink on sample/test.conllu"]["raw"]["las"] > 70


def test_geometry(bench, monkeypatch):
    run_commands_here(monkeypatch, geometry)
    monkeypatch.setattr(geometry, "_PUBLISHED", {"en_ewt": geometry._PUBLISHED["en_ewt"]})
    data, out = bench("geometry", *FOLDERS, "--parts", "full,linear", "--epochs", 2, "--jobs", 2)
    assert data["en_ewt-distance-small"]["test"]["dspr"] > 0 and "linear: arc,sibling" in out
