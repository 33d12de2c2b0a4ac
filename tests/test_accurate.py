"""The `accurate` preset, from training to all the ways of parsing."""

import logging
import pickle
import subprocess
import sys

import numpy as np
import pytest
from helpers import (
    BIRDS,
    DOGS,
    SAMPLE,
    conllu,
    is_tree,
    parsed,
    sentences_of,
    stream,
    treebank_of,
    with_cells,
)

import mstlink
from mstlink.corpora.column import Column
from mstlink.storage.modelfile import model_digest, model_size
from mstlink.training.network.examples import _next_heads, hidden_rows
from mstlink.training.network.learning import NetworkLearner

TRAIN, DEV, TEST = (SAMPLE / f"{split}.conllu" for split in ("train", "dev", "test"))
TEXT = (SAMPLE / "text.txt").read_text("utf-8")
QUICK = {"preset": "accurate", "network_size": "small", "network_epochs": 1, "epochs": 1}
TWO = conllu(DOGS, BIRDS)


@pytest.fixture(scope="module")
def accurate(links):
    return mstlink.train(TRAIN, DEV, **QUICK | {"network_epochs": 6}, links=links)


@pytest.fixture(scope="module")
def saved(accurate, tmp_path_factory):
    path = tmp_path_factory.mktemp("accurate") / "accurate.mstlink"
    accurate.save(path)
    return path


@pytest.fixture
def no_torch(monkeypatch):
    monkeypatch.setattr("mstlink.training.network.trainer.find_spec", lambda name: None)


def network_of(pipeline):
    return model_digest(pipeline.network)


def test_it_learns_tags_and_trees_and_loses_little_in_8_bits(accurate):
    scores = mstlink.evaluate(TEST, stream(parsed(accurate, TEST.read_text(), retag=True)))
    assert scores.uas > 80 and scores.las > 75 and scores.to_dict()["upos"] > 85
    info = accurate.info()
    assert "network" in info["stages"]
    alone = info["training"]["network_dev_uas"]
    assert alone["floats"] > 75 and alone["bytes"] == pytest.approx(alone["floats"], abs=3)


def test_link_vectors_are_inputs_and_are_stored_once(saved):
    loaded = mstlink.load(saved)
    inputs = loaded.network.inputs
    assert (
        inputs.link_width and inputs.links.vectors is loaded.parser.model.links["composed"].vectors
    )


def test_a_parse_depends_neither_on_its_batch_nor_on_jobs(accurate):
    sentences = [sentence.forms for sentence in mstlink.read(TRAIN)]
    together = accurate.parse(sentences * 40, confidence=True, jobs=2)
    for index in range(0, len(sentences), 5):
        alone = accurate.parse([sentences[index]], confidence=True)[0]
        assert {str(sentence) for sentence in together[index :: len(sentences)]} == {str(alone)}


def test_parsing_imports_no_pytorch(accurate, saved):
    script = (
        "import sys, mstlink; model = mstlink.load(sys.argv[1]); "
        "print(*model.parse('She found a boat.', confidence=True), 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, saved], text=True)
    assert output == f"{accurate.parse('She found a boat.', confidence=True)[0]} False\n"


def test_k_best_lists_and_confidence(accurate):
    trees = accurate.parse("The keeper found a boat on the shore.", k_best=5, confidence=True)
    assert len({tuple(tree.heads) for tree in trees}) == 5
    assert trees[0].heads == accurate.parse("The keeper found a boat on the shore.")[0].heads
    assert trees[0].tree_prob > trees[-1].tree_prob and all(is_tree(t.heads) for t in trees)


def test_given_heads_and_tags_are_kept(accurate):
    given = conllu("Dogs/X/3/dep chase/VERB/_/_ cats/NOUN/_/_ ./PUNCT/2/_")
    with pytest.warns(mstlink.MstlinkWarning, match="unknown"):
        (sentence,) = sentences_of(parsed(accurate, given, keep_heads=True))
    assert (sentence.heads[0], sentence.heads[3], sentence.labels[0]) == (3, 2, "dep")
    assert is_tree(sentence.heads) and sentence.upos[0] == "X"


def test_an_explanation_gives_the_networks_share(accurate):
    explanation = accurate.explain(accurate.parse("The keeper found a boat.")[0], 4)
    assert explanation.pruner > 0 and str(explanation).endswith("the network")


def test_compacting_pickling_shards_and_spacy(accurate, saved, tmp_path):
    import spacy

    expected = parsed(accurate, TEXT)
    assert parsed(pickle.loads(pickle.dumps(accurate)), TEXT) == expected
    accurate.write_parsed(SAMPLE / "text.txt", f"{tmp_path}/shards/")
    assert "".join(p.read_text() for p in (tmp_path / "shards").glob("*.conllu")) == expected
    accurate.compact().save(tmp_path / "small.mstlink")
    assert (tmp_path / "small.mstlink").stat().st_size < saved.stat().st_size * 0.85
    small = parsed(mstlink.load(tmp_path / "small.mstlink"), TEXT)
    assert mstlink.evaluate(stream(expected), stream(small)).las > 90
    nlp = spacy.blank("en")
    nlp.add_pipe("mstlink", config={"model": str(saved)})
    labels = [token.dep_.lower() for token in nlp("She found a boat.")]
    assert labels == accurate.parse("She found a boat.")[0].labels


def test_a_tight_size_costs_a_network_fine_weights_before_any_composed_row(accurate):
    def rows(model):
        return len(model.network.inputs.links.vectors)

    size = model_size(accurate.compact())
    small = accurate.compact(size - 1)
    assert model_size(small) < size and rows(small) == rows(accurate)


def test_the_network_reads_normalised_words(accurate):
    plain, typeset = (
        accurate.parse([["She", word, "a", "boat"]], confidence=True)[0]
        for word in ("finds", "ﬁnds")
    )
    assert typeset.head_probs == plain.head_probs and typeset.lemmas == plain.lemmas


def test_a_sentence_in_segments_is_one_tree(accurate, quiet):
    words = [form for sentence in mstlink.read(TRAIN) for form in sentence.forms] * 2
    (sentence,) = accurate.parse([words], confidence=True)
    assert is_tree(sentence.heads)


def test_with_gold_tags_the_network_reads_them():
    pipeline = mstlink.train(stream(TWO), tags="gold", **QUICK)
    assert "upos" in pipeline.network.inputs.attributes
    assert pipeline.info()["stages"] == ["network", "pruner", "parser", "labeller"]
    assert [s.heads for s in sentences_of(parsed(pipeline, TWO))] == [[2, 0, 2, 2], [2, 3, 0, 3, 3]]


def test_a_treebank_with_only_some_heads_and_no_labels_or_tags(quiet):
    bare = with_cells(TWO, {2: "_", 3: "_", 7: "_"}).replace("\t3\t_", "\t_\t_", 1)
    pipeline = mstlink.train(stream(bare), partial=True, **QUICK)
    assert is_tree(pipeline.parse([["Dogs", "chase", "cats"]])[0].heads)


def test_a_run_resumes_to_the_same_model_whatever_the_jobs(tmp_path, monkeypatch, caplog):
    options = QUICK | {"network_epochs": 2, "tags": "gold"}
    expected = model_digest(mstlink.train(DEV, jobs=2, **options))
    learn = NetworkLearner.learn

    def stop_in_second_epoch(self, *arguments):
        if "epoch 2" in arguments[-1]:
            raise KeyboardInterrupt
        return learn(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(NetworkLearner, "learn", stop_in_second_epoch)
        mstlink.train(DEV, checkpoint=tmp_path, **options)
    with caplog.at_level(logging.INFO, "mstlink"):
        assert model_digest(mstlink.train(DEV, checkpoint=tmp_path, **options)) == expected
    assert "Network, epoch 2" in caplog.text and "Network, epoch 1" not in caplog.text


def test_silver_trees_teach_tags_too(tmp_path, quiet):
    silver = tmp_path / "silver.conllu"
    silver.write_text(
        conllu("Qq/VERB/0/root zz/ADV/1/advmod", "Qq/VERB/0/root xx/NOUN/1/obj") * 100
    )
    pipeline = mstlink.train(stream(TWO), silver=silver, **QUICK)
    trees = pipeline.parse([["Qq", "zz"], ["Qq", "xx"]])
    assert [tree.upos for tree in trees] == [["VERB", "ADV"], ["VERB", "NOUN"]]


def test_a_teachers_second_choice_takes_its_share():
    trees, _ = treebank_of(conllu(DOGS))
    miscs = [
        "HeadProb=0.6|NextHead=3|NextHeadProb=0.2",
        "_",
        "HeadProb=0.9",
        "NextHead=9|NextHeadProb=1",
    ]
    heads, shares = _next_heads(trees.with_columns({"misc": Column.of(miscs)}))
    assert heads.tolist() == [3, 0, 0, 0] and shares.tolist() == [0.25, 0, 0, 0]


def test_rare_values_are_hidden_more_often():
    rows = np.append(np.full(2000, 1), np.arange(2000) + 2).astype(np.int32)[:, None]
    is_hidden = hidden_rows(rows, 0.1, rare=True, random=np.random.default_rng(0)) == 0
    assert is_hidden.reshape(2, -1).mean(axis=1) == pytest.approx([0.1, 0.44], abs=0.04)


@pytest.mark.parametrize("has_torch", [True, False])
def test_fine_tuning_learns_a_new_label(accurate, has_torch, request, quiet):
    if not has_torch:
        request.getfixturevalue("no_torch")
    renamed = TRAIN.read_text().replace("\tnsubj\t", "\tagent\t")
    tuned = mstlink.train(stream(renamed), init=accurate, network_epochs=1, last_epoch=True)
    assert tuned.parse("The keeper slept.")[0].labels[1] == "agent"
    assert (network_of(tuned) != network_of(accurate)) == has_torch


def test_fine_tuning_that_does_harm_leaves_the_network_as_it_was(accurate):
    wrong = TRAIN.read_text().replace("\tnsubj\t", "\tagent\t").replace("\tdet\t", "\tother\t")
    with pytest.warns(mstlink.MstlinkWarning, match="keeps the weights"):
        kept = mstlink.train(stream(wrong), DEV, init=accurate, network_epochs=1)
    assert network_of(kept) == network_of(accurate)
    assert kept.parse_to_conllu("The keeper slept.") == accurate.parse_to_conllu(
        "The keeper slept."
    )


def test_without_pytorch_it_says_what_to_install(no_torch):
    with pytest.raises(mstlink.UsageError, match="extra `torch`"):
        mstlink.train(TRAIN, preset="accurate")


@pytest.mark.parametrize(
    "option", [{"network_size": "large"}, {"network_epochs": 3}, {"device": "cpu"}]
)
def test_the_networks_options_need_a_network(option, pipeline):
    for init in (None, pipeline):
        with pytest.raises(mstlink.UsageError, match=r"--preset accurate|keeps the model's"):
            mstlink.train(TRAIN, init=init, **option)
