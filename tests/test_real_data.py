"""Accuracy on real treebanks, which runs where MSTLINK_DATA names their folder."""

import pytest
from helpers import parsed, stream, with_cells
from official import assert_dev_scores, assert_official_scores

import mstlink

pytestmark = pytest.mark.usefixtures("quiet")


def test_raw_text_to_trees(data):
    folder = data / "ud" / "tr_imst"
    pipeline = mstlink.train(folder / "train.conllu", folder / "dev.conllu", jobs=2)
    minimum = {"words": 97.5, "sentences": 95, "upos": 89, "uas": 59}
    assert_dev_scores(pipeline, folder / "dev.conllu", minimum)


def test_the_fast_preset_learns_english(data):
    folder = data / "ud" / "en_ewt"
    fast = mstlink.train(folder / "train.conllu", folder / "dev.conllu", tags="gold", preset="fast")
    assert fast.info()["decoder"] == "projective" and fast.info()["dev"]["uas"] > 87


def test_crossing_arcs_are_chosen_for_hungarian(data):
    folder = data / "ud" / "hu_szeged"
    info = mstlink.train(folder / "train.conllu", folder / "dev.conllu", tags="gold").info()
    assert info["decoder"] == "nonprojective" and info["dev"]["uas"] > 82


@pytest.mark.parametrize(("parts", "java"), [("arc", 75.49), ("arc,sibling", 76.37)])
def test_the_mstparser_preset_matches_the_java_parser(data, parts, java):
    folder = data / "mstparser-sample"
    options = {"preset": "mstparser", "tags": "gold", "parts": parts, "last_epoch": True}
    pipeline = mstlink.train(folder / "train.lab", **options)
    output = parsed(pipeline, (folder / "test.lab").read_text())
    assert mstlink.evaluate(folder / "test.lab", stream(output)).uas > java - 1


def test_converted_heads_mostly_agree_with_another_converter(data, tmp_path):
    """Its rules are not Collins': it heads by the last conjunct or appositive, and not by `to`."""
    assert mstlink.convert(data / "wsj-sample" / "mrg", tmp_path / "out") == 3914
    ours = [head for sentence in mstlink.read(tmp_path / "out") for head in sentence.heads]
    files = sorted((data / "wsj-sample" / "dep").iterdir())
    theirs = [
        int(row.split()[2]) for f in files for row in f.read_text().splitlines() if row.strip()
    ]
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) > 0.8 * len(ours)


def test_enhanced_dependencies_agree_with_the_treebank(data, tmp_path):
    gold = (data / "ud-2.16" / "en_ewt" / "dev.conllu").read_text("utf-8")
    mstlink.write_enhanced(stream(with_cells(gold, {8: "_"})), tmp_path / "out")
    assert assert_official_scores(gold, (tmp_path / "out").read_text("utf-8")).elas > 99.2
