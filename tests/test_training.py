import logging
import re
from dataclasses import replace

import pytest
from helpers import BIRDS, DOGS, SAMPLE, conllu, is_tree, parsed, sentences_of, stream, with_cells

import mstlink

TRAIN, DEV = SAMPLE / "train.conllu", SAMPLE / "dev.conllu"
TEXT = TRAIN.read_text()
CROSSING = "A/DET/2/det talk/NOUN/3/nsubj began/VERB/0/root on/ADP/5/case owls/NOUN/2/nmod"


def scores_on(pipeline, text=TEXT, **options):
    return mstlink.evaluate(stream(text), stream(parsed(pipeline, text, **options)))


def saved(pipeline, folder):
    pipeline.save(folder / "model")
    return (folder / "model").read_bytes()


def test_the_pipeline_learns_every_column(pipeline):
    scores = scores_on(pipeline, (SAMPLE / "test.conllu").read_text(), retag=True)
    assert min(scores.upos, scores.xpos, scores.feats, scores.lemmas) > 90
    assert scores.las > 80


@pytest.mark.parametrize("preset", ["fast", "default", "mstparser"])
@pytest.mark.parametrize("parts", ["arc", "arc,sibling", "arc,sibling,grandparent"])
@pytest.mark.parametrize("decoder", ["projective", "nonprojective"])
@pytest.mark.parametrize("k", [1, 3])
def test_every_setting_fits_its_training_data(preset, parts, decoder, k):
    options = {"preset": preset, "parts": parts, "decoder": decoder, "k": k}
    assert scores_on(mstlink.train(TRAIN, TRAIN, tags="gold", **options)).las > 96


def test_the_seed_alone_decides_the_model(pipeline, tmp_path):
    assert saved(mstlink.train(TRAIN, DEV, jobs=2), tmp_path) == saved(pipeline, tmp_path)
    other = mstlink.train(TRAIN, DEV, seed=2)
    assert (other.parser.model.weights.values != pipeline.parser.model.weights.values).any()


def test_the_best_epoch_on_dev_is_kept(caplog):
    with caplog.at_level(logging.INFO, "mstlink"):
        model = mstlink.train(DEV, TRAIN, tags="gold", epochs=6)
    scores = [float(score) for score in re.findall(r"Epoch \d of 6: dev UAS (\S+)", caplog.text)]
    assert len(scores) == 6
    assert scores[model.info()["training"]["epoch"] - 1] == max(scores)
    # An epoch's score is the parser's alone, before any constraint on labels changes a tree.
    unconstrained = replace(model, labeller=replace(model.labeller, constraints=None))
    assert scores_on(unconstrained).uas == pytest.approx(max(scores), abs=0.01)
    assert scores_on(model).uas == pytest.approx(model.info()["dev"]["uas"], abs=0.01)


def test_without_dev_a_part_is_held_out_and_then_all_is_used(caplog):
    with caplog.at_level(logging.INFO, "mstlink"):
        info = mstlink.train([TRAIN, DEV], tags="gold").info()
    assert "holding out" in caplog.text
    assert info["training"]["sentences"] == 58


def test_cross_validation_scores_held_out_sentences(caplog):
    with caplog.at_level(logging.INFO, "mstlink"):
        info = mstlink.train(TRAIN, folds=3).info()
    folds = [float(score) for score in re.findall(r"Fold \d: .*uas (\S+),", caplog.text)]
    assert len(folds) == 3 and min(folds) <= info["cross_validation"]["uas"] <= max(folds)
    assert 70 < info["cross_validation"]["upos"] < 100 and info["training"]["sentences"] == 50


def test_two_bare_sentences_train_and_are_told_what_is_missing():
    text = with_cells(conllu(DOGS, BIRDS), {2: "_"})
    with pytest.warns(mstlink.MstlinkWarning) as caught:
        pipeline = mstlink.train(stream(text))
    said = " ".join(str(warning.message) for warning in caught)
    assert "no lemmas or XPOS tags or features" in said and "where its spaces are" in said
    (sentence,) = pipeline.parse("Dogs chase cats.")
    assert (sentence.heads, sentence.lemmas) == ([2, 0, 2, 2], ["_"] * 4)
    assert sentence.upos == ["NOUN", "VERB", "NOUN", "PUNCT"]


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("cells", [[2], [3], [4], [5], [7], [3, 4], [2, 3, 4, 5, 7]])
def test_a_treebank_may_lack_any_columns(cells):
    text = with_cells(TEXT, dict.fromkeys(cells, "_"))
    pipeline = mstlink.train(stream(text), epochs=1)
    output = parsed(pipeline, "The old keeper lit the lamp.")
    assert output == with_cells(output, dict.fromkeys(cells, "_"))
    assert sentences_of(output)[0].heads == [3, 3, 4, 0, 6, 4, 4]


def test_auto_allows_crossing_arcs_where_they_are_common():
    text = conllu(CROSSING, DOGS, BIRDS)
    pipeline = mstlink.train(stream(text), tags="gold", epochs=10)
    assert pipeline.info()["decoder"] == "nonprojective"
    assert scores_on(pipeline, text).uas == 100
    with pytest.warns(mstlink.MstlinkWarning, match=":5: .*1 non-projective sentence"):
        mstlink.train(stream(text), tags="gold", decoder="projective")


def test_extra_roots_and_long_sentences_are_reported():
    with pytest.warns(mstlink.MstlinkWarning, match=":4: a second root"):
        pipeline = mstlink.train(stream(conllu(DOGS.replace("2/punct", "0/root"))), tags="gold")
    assert is_tree(sentences_of(parsed(pipeline, conllu(DOGS)))[0].heads)
    long = " ".join(f"w/NOUN/{head}/x" for head in range(300))
    with pytest.warns(mstlink.MstlinkWarning, match=":6: this sentence has over 250 words"):
        info = mstlink.train(stream(conllu(DOGS, long)), tags="gold").info()
    assert info["training"]["words"] == 4


@pytest.mark.usefixtures("quiet")
def test_a_tokenizer_can_be_borrowed(model):
    pipeline = mstlink.train(stream(conllu(DOGS, BIRDS)), tokenizer_from=model)
    assert pipeline.parse("We didn't see it.")[0].forms == ["We", "did", "n't", "see", "it", "."]


@pytest.mark.usefixtures("quiet")
def test_a_language_without_spaces():
    text = conllu(
        "小猫/N/2/s 喜欢/V/0/r 鱼/N/2/o 。/P/2/p", "鱼/N/2/s 害怕/V/0/r 小猫/N/2/o 。/P/2/p"
    )
    sentences = mstlink.train(stream(text * 5), no_spaces=True).parse("小猫害怕鱼。鱼喜欢小猫。")
    assert [s.forms for s in sentences] == [
        ["小猫", "害怕", "鱼", "。"],
        ["鱼", "喜欢", "小猫", "。"],
    ]


@pytest.mark.usefixtures("quiet")
def test_multiword_tokens_are_learned():
    words = conllu("Voy/VERB/0/root a/ADP/4/case el/DET/4/det mar/NOUN/1/obl ./PUNCT/1/punct")
    text = words.replace("2\ta\t", "2-3\tal" + "\t_" * 8 + "\n2\ta\t") * 4
    (sentence,) = mstlink.train(stream(text)).parse("Voy al mar.")
    assert sentence.forms == ["Voy", "a", "el", "mar", "."]
    assert sentence.text == "Voy al mar." and "2-3\tal\t" in str(sentence)


@pytest.mark.parametrize(
    "options",
    [
        {"epochs": 0},
        {"parts": "arc,cousin"},
        {"preset": "x"},
        {"folds": 51},
        {"k": 101},
        {"link_features": "bits"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(mstlink.UsageError):
        mstlink.train(TRAIN, **options)
