import subprocess
import sys

import pytest
import spacy
from helpers import SAMPLE
from spacy.matcher import DependencyMatcher

TEXT = "The keeper found a boat. She slept."


@pytest.fixture
def nlp(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("mstlink", config={"model": str(model)})
    return nlp


def trees(doc):
    return [(token.text, token.head.i, token.dep_, token.pos_, token.lemma_) for token in doc]


def test_the_dependency_matcher_finds_who_did_what(nlp):
    matcher, doc = DependencyMatcher(nlp.vocab), nlp(TEXT)
    pattern = [{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "find"}}] + [
        {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": label, "RIGHT_ATTRS": {"DEP": label}}
        for label in ("nsubj", "obj")
    ]
    matcher.add("finding", [pattern])
    assert [[doc[i].text for i in words] for _, words in matcher(doc)] == [
        ["found", "keeper", "boat"]
    ]
    assert [sentence.root.text for sentence in doc.sents] == ["found", "slept"]
    assert doc[2].morph.get("Tense") == ["Past"]


def test_the_entry_point_needs_no_import_and_the_model_is_the_english_one(tmp_path):
    code = "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('mstlink');"
    code += "print(nlp('She found a boat.')[3].dep_)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "obj\n"


@pytest.mark.parametrize("text", ["", " ", "\n\nThe  keeper slept.\n\nShe\tleft. "])
def test_white_space_is_kept_and_is_never_the_head_of_a_word(nlp, text):
    doc = nlp(text)
    assert doc.text == text and all(token.dep_ for token in doc)
    assert not any(token.head.is_space for token in doc if not token.is_space)
    assert len(list(doc.sents)) == text.count(".") or not text.strip()


def test_sentence_starts_that_are_set_are_kept(nlp):
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": ["keeper"]})
    assert next(nlp(TEXT).sents).text == "The keeper"


def test_a_saved_pipeline_carries_its_model_and_runs_in_processes(nlp, tmp_path):
    paragraphs = (SAMPLE / "text.txt").read_text().splitlines()
    nlp.to_disk(tmp_path / "nlp")
    again = spacy.load(tmp_path / "nlp", config={"components.mstlink.model": "gone"})
    docs = again.pipe(paragraphs, n_process=2, batch_size=3)
    assert list(map(trees, docs)) == [trees(nlp(paragraph)) for paragraph in paragraphs]
