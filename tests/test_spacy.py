import subprocess
import sys

import pytest
import spacy
from helpers import SAMPLE, conllu, stream
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc

import mstlink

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


@pytest.mark.parametrize(
    ("given", "starts"),
    [({1: False}, [0, 6]), ({6: False}, [0]), ({2: True}, [0, 2, 6])],
    ids=range(3),
)
def test_only_undecided_sentence_starts_are_predicted(nlp, given, starts):
    doc = nlp.make_doc(TEXT)
    for index, value in given.items():
        doc[index].is_sent_start = value
    assert [sentence.start for sentence in nlp(doc).sents] == starts


@pytest.mark.parametrize("text", ["She slept.  He left.", " She slept.\n\nHe left.\n"])
def test_no_sentence_is_only_white_space(nlp, text):
    nlp.add_pipe("sentencizer", first=True)
    for doc in (nlp(text), nlp(nlp(text))):
        assert [sentence.text.strip() for sentence in doc.sents] == ["She slept.", "He left."]


def with_multiword_token(sentence, first, token):
    rows = conllu(sentence).splitlines(keepends=True)
    rows.insert(first - 1, f"{first}-{first + 1}\t{token}" + "\t_" * 8 + "\n")
    return "".join(rows)


@pytest.mark.parametrize(
    ("language", "text", "first", "token", "words", "expected"),
    [
        (
            *("fr", "Il parle aux enfants", 3, "aux"),
            "Il/PRON/2/nsubj parle/VERB/0/root à/ADP/5/case les/DET/5/det enfants/NOUN/2/obl",
            [("aux", 3, "case", "ADP", "à"), ("enfants", 1, "obl", "NOUN", "enfants")],
        ),
        (
            *("en", "I don't know", 2, "don't"),
            "I/PRON/4/nsubj do/AUX/4/aux n't/PART/4/advmod know/VERB/0/root",
            [("do", 3, "aux", "AUX", "do"), ("n't", 3, "advmod", "PART", "n't")],
        ),
        (  # the token's second word is the root, and the head of its first
            *("xx", "she wasleep here", 2, "wasleep"),
            "she/PRON/3/nsubj was/AUX/3/cop leep/ADJ/0/root here/ADV/3/advmod",
            [("she", 1, "nsubj", "PRON", "she"), ("wasleep", 1, "ROOT", "AUX", "was")],
        ),
    ],
    ids=["aux", "don't", "inner head"],
)
def test_the_model_sees_the_words_of_a_multiword_token(
    quiet, tmp_path, language, text, first, token, words, expected
):
    mstlink.train(stream(with_multiword_token(words, first, token) * 20)).save(tmp_path / "model")
    nlp = spacy.blank(language)
    nlp.add_pipe("mstlink", config={"model": str(tmp_path / "model")})
    doc = nlp(text)
    assert set(expected) <= set(trees(doc)) and len(doc) == len(nlp.make_doc(text))


def test_noun_chunks_are_those_of_the_sentences(nlp, pipeline):
    text = "The old\nkeeper found a boat in the  harbour.\n\nShe slept."
    parsed = nlp(text)
    words = [[token.text for token in span if not token.is_space] for span in parsed.sents]
    expected = [chunk.text for sentence in pipeline.parse(words) for chunk in sentence.noun_chunks]
    assert "the harbour" in expected
    for doc in (parsed, Doc(nlp.vocab).from_bytes(parsed.to_bytes())):
        assert [" ".join(chunk.text.split()) for chunk in doc.noun_chunks] == expected
    assert [chunk.text for chunk in parsed[-3:].noun_chunks] == ["She"]


def test_a_batch_of_documents_is_parsed_as_each_is_alone(nlp):
    texts = ["no stop", "", "He left. She", "slept.", " \n", "Hi", TEXT]
    assert list(map(trees, nlp.pipe(texts))) == [trees(nlp(text)) for text in texts]
