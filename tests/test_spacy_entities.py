"""The manual's recipe for named entities, run as written on a small stand-in for its model."""

import re

import pytest
import spacy
from helpers import ROOT
from spacy.training import Example

MANUAL = (ROOT / "docs/python.md").read_text("utf-8")
RECIPE = re.search(r"### Named entities.*?```python\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture
def run_recipe(tmp_path, monkeypatch):
    """Takes the pipeline that `spacy.load` is to find, and returns the one that the recipe made."""

    def run(stand_in):
        monkeypatch.chdir(tmp_path)
        stand_in.to_disk("stand_in")
        names = {}
        exec(RECIPE.replace("en_core_web_sm", "stand_in"), names)
        return names["nlp"]

    return run


def test_entities_get_their_place_in_the_tree(run_recipe, capsys):
    stand_in = spacy.blank("en")
    stand_in.add_pipe("attribute_ruler").add([[{}]], {"LEMMA": "overwritten"})
    patterns = [{"label": "PERSON", "pattern": "Ann Lee"}, {"label": "GPE", "pattern": "Paris"}]
    stand_in.add_pipe("entity_ruler").add_patterns(patterns)
    assert run_recipe(stand_in).pipe_names == ["mstlink", "entity_ruler"]
    assert capsys.readouterr().out == "Ann Lee PERSON nsubj visit\nParis GPE obj visit\n"


def test_the_recogniser_keeps_to_our_sentences_and_leaves_the_trees_alone(run_recipe):
    text = "Ann Lee slept. Paris is large."
    stand_in = spacy.blank("en")
    stand_in.add_pipe("ner")
    example = Example.from_dict(stand_in.make_doc(text), {"entities": [(0, 20, "ACROSS")]})
    spacy.util.fix_random_seed(0)
    optimizer = stand_in.initialize(lambda: [example])
    for _ in range(30):
        stand_in.update([example], sgd=optimizer)
    assert [entity.text for entity in stand_in(text).ents] == ["Ann Lee slept. Paris"]

    nlp = run_recipe(stand_in)
    doc, alone = nlp(text), nlp(text, disable=["ner"])
    assert doc.has_annotation("ENT_IOB") and len(list(doc.sents)) == 2
    assert all(entity[0].sent == entity[-1].sent for entity in doc.ents)
    assert [(t.head.i, t.dep_) for t in doc] == [(t.head.i, t.dep_) for t in alone]
