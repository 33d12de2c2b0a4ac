"""Tiny neural parsers learn the sample, and work wherever a linear one does."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, is_tree, parsed, stream
from processes import stop_when

import mstlink
from mstlink.geometry.architecture import SIZES

TRAIN, DEV, TEST = (SAMPLE / f"{name}.conllu" for name in ("train", "dev", "test"))


@pytest.fixture(scope="module")
def neural(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("geometry") / "neural.mstlink"
    mstlink.train_geometry(TRAIN, DEV, epochs=15, jobs=1, tagger_from=model).save(path)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "mae"},
        {"loss": "mle", "metric": "l2sq"},
        {"loss": "triplet"},
        {"scorer": "biaffine"},
    ],
    ids=str,
)
def test_each_loss_learns(options, monkeypatch):
    small, hyperparameters = SIZES["small"]
    tiny = replace(small, layers=1, hidden_dim=64, tree_dim=64, biaffine_dim=32)
    monkeypatch.setitem(SIZES, "small", (tiny, hyperparameters))
    trained = mstlink.train_geometry(TRAIN, epochs=10, jobs=1, **options)
    assert mstlink.evaluate(TEST, stream(parsed(trained, TEST.read_text()))).las > 60


def test_the_report(cli, neural):
    report = json.loads(
        cli("geometry", "report", "-m", neural, TEST, "--json", "-o", "page.html").out
    )
    scores = mstlink.evaluate(TEST, stream(cli("parse", "-m", neural, TEST).out))
    assert report["uas"] == scores.uas > 80 and report["dspr"] > 0.7
    medians = [box["percentiles"][2] for box in report["boxes"][:3]]
    assert medians == pytest.approx([1, 2, 3], abs=0.6)
    assert Path("page.html").read_text().count("<svg") == 2
    assert "DSpr" in cli("geometry", "report", "-m", neural, TEST).out


def test_embed_gives_the_distances_between_its_vectors(cli, neural):
    records = list(map(json.loads, cli("geometry", "embed", "-m", neural, TEST).out.splitlines()))
    assert [record["forms"] for record in records] == [s.forms for s in mstlink.read(TEST)]
    vectors = np.array(records[0]["vectors"])
    distances = abs(vectors[:, None] - vectors).sum(axis=2)
    assert distances == pytest.approx(np.array(records[0]["distances"]), abs=0.01)


@pytest.mark.usefixtures("quiet")
def test_raw_text_and_long_sentences(neural):
    pipeline = mstlink.load(neural)
    assert pipeline.parse("The keeper found a boat.")[0].heads == [2, 3, 0, 5, 3, 3]
    assert all(is_tree(s.heads) for s in pipeline.parse([["Yes"], ["the", "boat"] * 200]))
    with pytest.raises(mstlink.UsageError, match="--confidence"):
        pipeline.parse("Yes.", confidence=True)


def test_a_killed_training_resumes_to_the_same_bytes(cli):
    Path("vectors").write_text("the 1 0\nkeeper 0 1\n")
    command = ["geometry", "train", DEV, "--dev", TEST, "--word-vectors", "vectors"]
    command += ["--epochs", 6, "--jobs", 1, "--device", "cpu", "-o"]
    stop_when(lambda: list(Path().glob(".m.checkpoint/*.state")), signal.SIGKILL, *command, "m")
    assert "Carrying on in epoch" in cli(*command, "m").err
    cli(*command, "unbroken")
    assert Path("m").read_bytes() == Path("unbroken").read_bytes()


def test_an_encoder_learns_and_its_model_stands_alone(cli):
    """The encoder is a tiny one with random weights, so nothing is downloaded."""
    import transformers

    words = sorted({form.lower() for sentence in mstlink.read(TRAIN) for form in sentence.forms})
    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *words]
    Path("bert").mkdir()
    Path("bert/vocab.txt").write_text("\n".join(subwords))
    config = transformers.BertConfig(
        vocab_size=len(subwords),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
    )
    transformers.BertModel(config).save_pretrained("bert")
    options = ["--encoder", "bert", "--scorer", "biaffine", "--epochs", 8, "--jobs", 1]
    assert cli("geometry", "train", TRAIN, *options, "--encoder-layers", 1, "-o", "m").status == 0
    assert {name.split(".")[4] for name in mstlink.load("m").tensors if ".layer." in name} == {"0"}
    Path("bert").rename("gone")
    assert mstlink.evaluate(TRAIN, stream(cli("parse", "-m", "m", TRAIN).out)).uas > 60
    assert is_tree(mstlink.load("m").parse([["boats"] * 100])[0].heads)

    assert cli("compact", "m", "-o", "small").status == 0
    assert "--max-size" in cli("compact", "m", "-o", "small", "--max-size", "1MB").err
    assert mstlink.load("small").info()["weights"] == mstlink.load("m").info()["weights"]
    assert "ByteLinear" in str(mstlink.load("small").predictor.network)
    trees = [stream(cli("parse", "-m", name, TRAIN).out) for name in ("m", "small")]
    assert mstlink.evaluate(*trees).uas > 95


def test_a_linear_layer_in_bytes_is_close_to_the_one_in_floats():
    import torch

    from mstlink.geometry.byte_layers import ByteLinear
    from mstlink.stages.network.dense import Dense

    torch.manual_seed(1)
    linear = torch.nn.Linear(64, 20).requires_grad_(False)
    inputs = torch.randn(3, 5, 64) * torch.rand(3, 5, 1) + 2
    inputs[0, 0] = 7  # a token whose inputs have no range
    layer = ByteLinear(Dense.quantised(linear.weight.numpy(), np.zeros(20)), linear.bias)
    assert (layer(inputs) - linear(inputs)).abs().mean() < 0.03 * linear(inputs).std()


def test_without_torch_the_remedy_is_named(neural):
    code = "import sys; sys.modules['torch'] = None; from mstlink.__main__ import main; main()"

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-c", code, *arguments], capture_output=True, text=True
        )

    assert "bilstm" in run("info", neural).stdout
    assert "extra `geometry`" in run("parse", "-m", neural, TEST).stderr
