"""The experiments run from end to end on the sample. No test judges a time."""

import json
import lzma
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, parts_of, treebank_of
from naive_features import naive_features
from processes import run_commands_here
from test_conversion import TREE

import mstlink
from mstlink.bench import study as studies
from mstlink.bench.census import Census
from mstlink.bench.result_cache import ResultCache
from mstlink.bench.timing import stages, systems
from mstlink.features.templates import built_in
from mstlink.reports import plots
from mstlink.reports.report import Plot, Report, Table
from mstlink.stages.parsing.factored_model import FactoredModel
from mstlink.storage.weights import Weights

SPLITS = [item for s in ("train", "dev", "test") for item in (f"--{s}", SAMPLE / f"{s}.conllu")]


@pytest.fixture(autouse=True)
def fewer_processes(monkeypatch):
    """`feature-counts` and `speed` still time real ones."""
    run_commands_here(monkeypatch, studies)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Options for one study, which the tests share as the commands do."""
    folder = tmp_path_factory.mktemp("study")
    where = ["--ood", SAMPLE / "dev.conllu", "--corpus", SAMPLE / "text.txt", "--clusters", 8]
    return [*SPLITS, *where, "-o", folder]


def result(folder, name):
    return json.loads((Path(folder) / f"{name}.json").read_text())


def test_uas_reports_every_row_and_resumes(cli, study):
    status, out, err = cli("bench", "uas", *study, "--seeds", 1, "--epochs", 1)
    assert status == 0 and "Working on" in err
    data = result(study[-1], "uas-default")
    del data["origin"]
    assert len(data) == 15 and all(50 < row["test"]["uas"] <= 100 for row in data.values())
    assert 0 < data["brown-bits"]["ood"]["p_brown"] <= 1
    folder = study[-1] / "study"
    parsed = cli("parse", "-m", folder / "default-bits.mstlink", folder / "test-plain", "-o", "out")
    assert parsed.status == 0
    assert mstlink.evaluate(SAMPLE / "test.conllu", "out").las == data["bits"]["test"]["las"]
    again = cli("bench", "uas", *study, "--seeds", 1, "--epochs", 1)
    assert again.out == out and "Working on" not in again.err
    changed = cli("bench", "uas", *study, "--clusters", 9)
    assert changed.status == 1 and "other options" in changed.err


def test_uas_takes_three_seeds_unless_the_parser_ignores_them(cli, study):
    for preset, seeds in (("fast", 3), ("mstparser", 1)):
        options = ["--preset", preset, "--rows", "baseline", "--epochs", 1]
        assert cli("bench", "uas", *study, *options).status == 0
        assert len(result(study[-1], f"uas-{preset}")["baseline"]["test"]["uas_by_seed"]) == seeds
    first, second = (
        mstlink.train(SAMPLE / "dev.conllu", tags="gold", preset="mstparser", epochs=1, seed=seed)
        for seed in (1, 2)
    )
    assert np.array_equal(first.parser.model.weights.values, second.parser.model.weights.values)


def test_feature_counts(cli, study):
    assert cli("bench", "feature-counts", *study, "--epochs", 1, "--rows", "bits").status == 0
    families = result(study[-1], "feature-counts-default")["families"]
    assert 0 < families["bits"]["features"] < families["baseline"]["features"]


def test_penn_treebank_and_bllip_folders(cli):
    Path("wsj").mkdir()
    for number in (100, 200, 2199, 2200, 2300):
        Path(f"wsj/wsj_{number:04}.mrg").write_text(TREE * 4)
    options = ["--wsj", "wsj", "--bllip", "wsj", "--rows", "svd-bits", "--seeds", 1]
    assert cli("bench", "uas", *options, "-o", "out").status == 0
    assert "convention: ptb" in Path("out/uas-default.md").read_text()
    assert len(list(mstlink.read("out/wsj-train/trees.conllu"))) == 8


def test_speed_and_accuracy(cli, model, monkeypatch):
    run_commands_here(monkeypatch, systems)
    shutil.copytree(SAMPLE, "data/ud/en_ewt")
    Path("data/text").mkdir()
    shutil.copy(SAMPLE / "text.txt", "data/text")
    folders = ["--data", "data", "-o", "out"]
    options = ["-m", model, "--presets", "default", "--words", 300, "--rounds", 1, "--no-udpipe"]
    assert cli("bench", "speed", "data/ud/en_ewt", *folders, *options).status == 0
    data = result("out", "speed-sample")
    given, threads, preset = data["systems"]
    assert 300 <= data["words"]["whole"] < 400 and data["stages"]["default preset"]["reads"] > 10
    assert given["call_ms"] > 0 and threads["cores"] == 2 and threads["call_ms"] is None
    assert cli("bench", "accuracy", *folders).status == 0
    assert result("out", "accuracy")["en_ewt"]["raw"]["uas"] == preset["accuracy"][0]


def test_speed_beside_peers_on_a_packed_treebank_with_no_training_set(cli):
    pytest.importorskip("ufal.udpipe")
    nlp = pytest.importorskip("spacy").blank("xx")
    nlp.add_pipe("sentencizer")
    nlp.to_disk("blank")
    Path("toy").mkdir()
    for split in ("dev", "test"):
        packed = lzma.compress((SAMPLE / f"{split}.conllu").read_bytes())
        Path(f"toy/xx_toy-ud-{split}.conllu.xz").write_bytes(packed)
    command = ["bench", "speed", "toy", "--corpus", SAMPLE / "text.txt", "-o", "out"]
    command += ["--presets", "none", "--words", 300, "--rounds", 1]
    missing = cli(*command, "--spacy-model", "xx_absent")
    assert missing.status == 2 and "xx_absent" in missing.err
    status, out, err = cli(*command, "--spacy-model", "blank")
    assert status == 0, err
    data = result("out", "speed")
    english, _, *peers = data["systems"]
    assert list(english["ratios"]) == [peer["name"] for peer in peers] and len(peers) == 2
    assert all(peer["call_ms"] > 0 and not peer["accuracy"] for peer in peers)
    assert set(data["stages"][english["name"]]["microseconds"]) == set(stages.STAGES)
    assert "billions of products" in out

    splits = systems.Splits.in_folder(Path("toy"))
    cache = ResultCache(Path("given"), [], {})
    assert systems.udpipe(cache, splits, Path("out/speed/brief.udpipe")).accuracy


def test_the_census_matches_features_named_one_by_one():
    treebank, words = treebank_of(SAMPLE / "dev.conllu")
    templates = {k: built_in("default")[k] for k in ("arc", "sibling", "outermost", "grandparent")}
    features = defaultdict(set)
    for sentence in treebank.sentences:
        _, sentence_words = treebank_of(str(sentence))
        for kind, *part in parts_of(sentence.heads):
            for feature in naive_features(
                templates[kind], sentence_words, len(sentence_words), kind, *part
            ):
                features[kind, feature[0]].add(feature)
    census = Census(treebank, FactoredModel.untrained(templates, 12, words))
    for kind, texts in templates.items():
        assert [census.count(kind, t) for t in texts] == [len(features[kind, t]) for t in texts]


def test_the_census_matches_the_slots_of_link_and_mstparser_features(links):
    options = {"preset": "mstparser", "link_features": "bucket,bits,counts,composed", "epochs": 1}
    trained = mstlink.train(SAMPLE / "dev.conllu", tags="gold", links=links, **options).parser.model
    treebank, words = treebank_of(SAMPLE / "dev.conllu")
    census, texts = Census(treebank, trained), trained.templates["arc"]
    for text in [*texts[:-40:23], *texts[-40:]]:
        model, slots = FactoredModel.untrained({"arc": [text]}, 26, words, trained.links), set()
        scorer = model.scorer(Weights.zeros(model.layout.size))
        for start, sentence in zip(words.bounds, treebank.sentences, strict=False):
            for m, h in enumerate(sentence.heads, 1):
                slots |= set(
                    scorer.part(words.select(np.arange(start, start + len(sentence))), 0, h, m)[1]
                )
        assert census.count("arc", text) == len({slot for slot, _ in slots}), text


def test_a_users_text_stays_text(tmp_path):
    name = "<script>$a|b$"
    plot = Plot("plot", name, plots.bars({name: {name: 1}}, name))
    Report("page", name, [name, Table(name, [name], [[name]]), plot], {}).write(tmp_path)
    for file in ("page.html", "page.md", "plot.svg"):
        text = (tmp_path / file).read_text()
        assert "<script" not in text and "&lt;script&gt;$a" in text
