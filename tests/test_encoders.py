"""Pretrained encoders: tiny ones with random weights, so nothing is downloaded."""

import json
import re
import socket
from dataclasses import replace
from pathlib import Path

import pytest
import transformers
from helpers import DOGS, conllu, is_tree, parsed, sentences_of, stream, with_cells
from transformers.models.auto.configuration_auto import model_type_to_module_name

import mstlink
from mstlink.geometry.encoder_config import MODEL_TYPES
from mstlink.geometry.pretrained_encoder import PretrainedEncoder

SUBWORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dogs", "chase", "cats", "."]
SIZES = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
IDS = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}


@pytest.fixture(autouse=True)
def nothing_is_fetched_or_run(monkeypatch, tmp_path):
    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise RuntimeError("not in this test")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr("builtins.input", refuse)
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel", refuse)
    yield
    assert not attempts


def save_encoder(folder, model_type, **settings):
    settings = {"num_hidden_layers": 3, "vocab_size": len(SUBWORDS), **SIZES, **IDS, **settings}
    config = transformers.AutoConfig.for_model(model_type, **settings)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.BertTokenizer({word: i for i, word in enumerate(SUBWORDS)}).save_pretrained(folder)
    return str(folder)


def train(folder, **options):
    return mstlink.train_geometry(stream(conllu(DOGS)), encoder=folder, epochs=1, jobs=1, **options)


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("modernbert", {}),
        ("longformer", {"attention_window": [4, 8, 8]}),
        ("distilbert", {"hidden_dim": 16}),
    ],
)
def test_the_lowest_layers_are_kept(model_type, settings):
    train(save_encoder("encoder", model_type, **settings), encoder_layers=2).save("model")
    model = mstlink.load("model")
    assert set(re.findall(r"model\S*\.layers?\.(\d)", " ".join(model.tensors))) == {"0", "1"}
    assert is_tree(model.parse([["Dogs", "chase", "cats"]])[0].heads)


CODE = {
    "attn_implementation": "org/repo",
    "_attn_implementation": "org/repo",
    "experts_implementation": "sonicmoe",
    "auto_map": {"AutoConfig": "own.Config", "AutoModel": "org/repo--own.Model"},
    "quantization_config": {"quant_method": "eetq"},
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(save_encoder(tmp_path_factory.mktemp("bert"), "bert"))


def reloaded(model, **settings):
    config = {**model.pretrained["config"], **settings}
    replace(model, pretrained={**model.pretrained, "config": config}).save("changed")
    return mstlink.load("changed")


@pytest.mark.parametrize("name", CODE)
def test_code_that_a_model_file_names_is_ignored(model, name):
    words = [["Dogs", "chase", "cats"]]
    changed = reloaded(model, **{name: CODE[name]})
    assert str(changed.parse(words)[0]) == str(model.parse(words)[0])


@pytest.mark.parametrize("model_type", ["yoso", "rwkv", "timm_backbone", "modernvbert", "own"])
def test_an_architecture_that_may_need_code_is_refused(model, model_type):
    changed = reloaded(model, model_type=model_type, auto_map=CODE["auto_map"])
    with pytest.raises(mstlink.MstlinkError, match="without downloaded code"):
        changed.parse([["Dogs"]])


def test_code_that_an_encoder_names_is_neither_run_nor_saved():
    config = Path(save_encoder("encoder", "bert"), "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | CODE))
    Path("encoder/own.py").write_text("open('ran', 'w').close()")
    with pytest.warns(mstlink.MstlinkWarning, match="has code of its own, which is not run"):
        saved = PretrainedEncoder.fetch("encoder").description["config"]
    assert not set(saved) & set(CODE) and not Path("ran").exists()


def test_no_accepted_architecture_downloads_kernels():
    """Fails when a new version of transformers brings one."""
    models = Path(transformers.__file__).parent / "models"
    for model_type in MODEL_TYPES:
        for path in (models / model_type_to_module_name(model_type)).glob("modeling_*.py"):
            assert not re.search(r"\b(get|lazy_load)_kernel\(", path.read_text("utf-8")), model_type


def test_a_teacher_tags_and_gives_its_probabilities(tmp_path):
    folder = save_encoder("teacher", "bert")
    gold = conllu(DOGS) * 10
    options = {"encoder": folder, "scorer": "biaffine", "epochs": 30, "jobs": 1}
    mstlink.train_geometry(stream(gold), **options).save(tmp_path / "teacher.mstlink")
    teacher = mstlink.load(tmp_path / "teacher.mstlink")
    right, wrong = ["NOUN", "VERB", "NOUN", "PUNCT"], with_cells(conllu(DOGS), {3: "X"})
    assert teacher.parse([["Dogs", "chase", "cats", "."]])[0].upos == right
    assert sentences_of(parsed(teacher, wrong))[0].upos == ["X"] * 4
    output = parsed(teacher, wrong, retag=True, confidence=True)
    (sentence,) = sentences_of(output)
    assert sentence.upos == right
    seconds = re.findall(r"NextHead=(\d)\|NextHeadProb=([\d.]+)", output)
    for head, prob, (next_head, next_prob) in zip(
        sentence.heads, sentence.head_probs, seconds, strict=True
    ):
        assert int(next_head) != head and 0 < prob + float(next_prob) <= 1.0001
