"""The English model's two names. Most tests put a tiny model with its labels in its place."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from helpers import RELEASED, ROOT, conllu, parsed, stream, with_cells

import mstlink
from mstlink.corpora.column import Column
from mstlink.corpora.reading import batch_of_sentences
from mstlink.stages.text.tokenizer import _cut_into_words

pytestmark = pytest.mark.filterwarnings("ignore::mstlink.MstlinkWarning")

NAMES = ["english", "english-ud2.16"]
FED = "Cats/NOUN/3/nsubj:pass are/AUX/3/aux:pass fed/VERB/0/root"
TREES = [
    f"{FED} by/ADP/5/case Ann/PROPN/3/obl:agent ./PUNCT/3/punct",
    f"{FED} in/ADP/5/case Rome/PROPN/3/obl ./PUNCT/3/punct",
    f"{FED} today/NOUN/3/obl:tmod ./PUNCT/3/punct",
    f"{FED} downtown/NOUN/3/obl:unmarked ./PUNCT/3/punct",
    "Cats/NOUN/4/nsubj do/AUX/4/aux n't/PART/4/advmod swim/VERB/0/root ./PUNCT/4/punct",
]
TEXT = "Cats are fed by Ann. Cats are fed today. Cats are fed downtown. Cats don't swim."
OBLIQUES = {
    "english": ["obl", "obl:tmod", "obl:npmod"],
    "english-ud2.16": ["obl:agent", "obl:unmarked", "obl:unmarked"],
}
RELEASED_LABELS = """
    acl acl:relcl advcl advmod amod appos aux aux:pass case cc cc:preconj ccomp compound
    compound:prt conj cop csubj csubj:pass dep det det:predet discourse dislocated expl fixed flat
    flat:foreign goeswith iobj list mark nmod nmod:npmod nmod:poss nmod:tmod nsubj nsubj:pass nummod
    obj obl obl:npmod obl:tmod orphan parataxis punct reparandum root vocative xcomp
"""


@pytest.fixture(scope="module")
def tiny_file(tmp_path_factory):
    trees = conllu(*TREES * 8).replace("2\tdo\t", "2-3\tdon't" + "\t_" * 8 + "\n2\tdo\t")
    path = tmp_path_factory.mktemp("english") / "en.mstlink"
    mstlink.train(stream(trees), epochs=2, preset="fast").save(path)
    return path


@pytest.fixture
def tiny(tiny_file, monkeypatch):
    monkeypatch.setattr("mstlink.loading._ENGLISH", tiny_file)
    return tiny_file


def obliques(sentences):
    return [label for s in sentences for label in s.labels if label.startswith("obl")]


def behaves_as(pipeline, name):
    sentences = pipeline.parse(TEXT)
    has_range = "\n2-3\tdon't\t" in sentences[-1].to_conllu()
    return obliques(sentences) == OBLIQUES[name] and has_range == (name != "english")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_survives_saving_pickling_and_compacting(tiny, name, tmp_path):
    pipeline = mstlink.load(name)
    pipeline.save(tmp_path / "copy")
    copies = [mstlink.load(tmp_path / "copy"), pickle.loads(pickle.dumps(pipeline))]
    assert all(behaves_as(each, name) for each in [pipeline, *copies, pipeline.compact()])
    assert {label for label in pipeline.info()["labels"] if "obl" in label} == {
        "obl",
        *OBLIQUES[name],
    }


def test_the_default_is_english_and_a_file_of_that_name_comes_first(tiny, tmp_path, monkeypatch):
    assert behaves_as(mstlink.load(), "english")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "english-ud2.16").write_bytes(tiny.read_bytes())
    assert obliques(mstlink.load("english-ud2.16").parse(TEXT))[1:] == ["obl:tmod", "obl:unmarked"]


def test_the_words_of_a_contraction_are_tokens_with_their_own_places(tiny):
    text = "Café cats.\n  Cats don’t  swim. CATS DON'T\tswim. Cats don'T\n"
    old, new = (mstlink.load(name).parse(text, offsets=True) for name in NAMES)
    assert [(s.forms, s.heads, s.text) for s in old] == [(s.forms, s.heads, s.text) for s in new]
    tokens = [token for sentence in old for token in sentence.tokens]
    assert [text[token.start : token.end] for token in tokens] == [f for s in old for f in s.forms]
    rows = [row.split("\t") for s in old for row in s.to_conllu().split("\n") if "\t" in row]
    assert [(row[1], row[9]) for row in rows if row[1].lower().startswith(("do", "n"))] == [
        ("do", "SpaceAfter=No|TokenRange=18:20"),
        ("n’t", r"SpacesAfter=\s\s|TokenRange=20:23"),
        ("DO", "SpaceAfter=No|TokenRange=36:38"),
        ("N'T", r"SpacesAfter=\t|TokenRange=38:41"),
        ("do", "SpaceAfter=No|TokenRange=53:55"),
        ("n'T", r"SpacesAfter=\n|TokenRange=55:58"),
    ]


def test_a_token_that_its_words_do_not_spell_stays_whole():
    forms, words = Column.of(["aux", "I'd've", "x"]), Column.of(["à\tles", "I\t'd\t've", "x"])
    places = np.array([forms.starts, forms.ends, [1, 2, 2], [0, 1, 1]], np.int32)
    places, bounds = _cut_into_words(places, np.array([0, 2, 3], np.int32), forms, words)
    assert Column(forms.data, *places[:2]).strings() == ["aux", "I", "'d", "'ve", "x"]
    assert places[2].tolist() == [1, 2, 2, 2, 2] and bounds.tolist() == [0, 4, 5]


@pytest.mark.parametrize("name", NAMES)
def test_every_tree_of_a_k_best_list_has_the_names(tiny, name):
    pipeline = mstlink.load(name)
    assert set(obliques(pipeline.parse(TEXT, k_best=4))) - {"obl"} == set(OBLIQUES[name]) - {"obl"}


def test_given_labels_are_read_as_names(tiny):
    pipeline = mstlink.load("english")
    names = Column.of(["obl:npmod", "obl", "obl:agent", "mine", "_"])
    labels = pipeline.label_names.labels_of(names, pipeline.labeller).strings()
    assert labels[0] == "obl:unmarked" and labels[2:] == ["obl:agent", "mine", "_"]
    given = conllu(TREES[0].replace("obl:agent", "obl:npmod"))
    assert parsed(pipeline, given, keep_heads=True) == given
    no_labels = with_cells(given, {7: "_"})
    assert parsed(pipeline, no_labels, keep_heads=True) == given.replace("obl:npmod", "obl")


def test_the_probability_of_a_name_is_the_sum_over_its_labels(tiny):
    plain = mstlink.load(tiny)
    (sentence,) = plain.parse([["Cats", "are", "fed", "near", "Oslo", "."]], confidence=True)
    _, words, _ = plain.preprocessor.prepare(batch_of_sentences([sentence]), retag=False)
    heads, expected = np.array(sentence.heads, np.int32), 0
    for label in ("obl", "obl:agent"):
        labels = np.full(len(heads), plain.labeller.labels.index(label), np.int32)
        expected += plain.labeller.probabilities(words, heads, [0.2], labels)[0, 4]
    english = replace(mstlink.load("english"), calibration=None)
    (merged,) = english.parse([sentence.forms], confidence=True)
    assert merged.labels[4] == "obl"
    assert merged.label_probs[4] == pytest.approx(expected, abs=1e-3)
    assert merged.label_probs[4] > sentence.label_probs[4] + 0.01


@pytest.mark.parametrize("name", NAMES)
def test_fine_tuning_reads_names_and_unlearns_no_label(tiny, name):
    base = mstlink.load(name)
    trees = base.parse_to_conllu(TEXT) * 10
    tuned = mstlink.train(stream(trees), dev=stream(trees), init=name)
    assert behaves_as(tuned, name) and tuned.labeller.labels == base.labeller.labels
    own_labels = obliques(replace(tuned, label_names=None).parse(TEXT))
    assert own_labels == ["obl:agent", "obl:tmod", "obl:unmarked"]


def test_fine_tuning_on_a_renamed_label_brings_it_back(tiny):
    trees = conllu(*TREES[:2] * 5).replace("\t5\tcase", "\t_\t_")
    tuned = mstlink.train(stream(trees), init="english", partial=True)
    assert obliques(tuned.parse(TEXT)) == ["obl:agent", "obl:tmod", "obl:npmod"]


@pytest.mark.parametrize("name", NAMES)
def test_commands_take_either_name(tiny, cli, tmp_path, name):
    (tmp_path / "text.txt").write_text(TEXT)
    assert OBLIQUES[name][2] in json.loads(cli("info", name, "--json").out)["labels"]
    assert cli("explain", "-m", name, "text.txt", "--word", 1).status == 0
    assert cli("compact", name, "-o", "small").status == 0
    assert behaves_as(mstlink.load("small"), name)
    trees = RELEASED / "input.conllu"
    options = ["--tokenizer-from", name, "--preset", "fast", "--epochs", 1]
    assert cli("train", trees, *options, "-o", "borrower").status == 0
    assert ("\n2-3\t" in cli("parse", "-m", "borrower", "text.txt").out) == (name != "english")


def test_shards_of_one_name_are_not_continued_under_the_other(tiny, cli, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    assert cli("parse", "text.txt", "-o", "out/").status == 0
    assert cli("parse", "-m", "english", "text.txt", "-o", "out/").status == 0
    refused = cli("parse", "-m", "english-ud2.16", "text.txt", "-o", "out/")
    assert refused.status != 0 and "model" in refused.err


def test_the_bundled_model_has_the_labels_of_each_scheme():
    old, new = (set(mstlink.load(name).info()["labels"]) for name in NAMES)
    assert old == set(RELEASED_LABELS.split()) - {"flat:foreign"}
    schemes = json.loads((ROOT / "mstlink/english/names.json").read_bytes())
    assert new - old == schemes["english"]["labels"].keys()
    assert old - new == {"obl:tmod", "obl:npmod", "nmod:tmod", "nmod:npmod"}


def test_the_bundled_model_gives_the_same_trees_under_both_names():
    text = "Ann's book was written by a friend. She didn't leave yesterday."
    old, new = (mstlink.load(name).parse(text) for name in NAMES)
    assert [(s.forms, s.heads) for s in old] == [(s.forms, s.heads) for s in new]
    assert obliques(old) == ["obl", "obl:tmod"] and obliques(new) == ["obl:agent", "obl:unmarked"]
    assert [token.form for token in old[1].tokens][:3] == ["She", "did", "n't"]
    assert [token.form for token in new[1].tokens][:2] == ["She", "didn't"]
