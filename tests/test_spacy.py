import subprocess
import sys

import pytest
import spacy
from helpers import SAMPLE, conllu, stream
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc
from spacy.training import Example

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
    code += "print(nlp('She found a boat.')[3].dep_, nlp.get_pipe('mstlink').pipeline.info())"
    out = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    english = mstlink.load()
    (sentence,) = english.parse([["She", "found", "a", "boat", "."]])
    assert out == f"{sentence.labels[3].replace('root', 'ROOT')} {english.info()}\n"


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


LIST = "Shopping list\nBuy milk\nCall the bank"


def with_settings(model, **settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("mstlink", config={"model": str(model), **settings})
    return nlp


@pytest.mark.parametrize("newlines", ["auto", "space", "sentence"])
@pytest.mark.parametrize(
    "text",
    [LIST, LIST.replace("\n", " \r\n"), f"\ufeff🐕 cafe\u0301\n{TEXT}\n\n  {LIST}\r{TEXT}"],
    ids=["list", "CRLF", "offsets"],
)
def test_the_sentences_are_those_of_parse(model, pipeline, text, newlines):
    doc = with_settings(model, newlines=newlines)(text)
    ends = [span.start_char + len(span.text.rstrip()) for span in doc.sents]
    assert ends == [sentence.ends[-1] for sentence in pipeline.parse(text, newlines=newlines)]


def test_a_line_end_ends_a_sentence_by_default_and_a_bad_setting_is_refused_at_once(nlp, model):
    assert [span.text.strip() for span in nlp(LIST).sents] == LIST.splitlines()
    with pytest.raises(mstlink.UsageError, match="newlines is 'lines'"):
        with_settings(model, newlines="lines")


def test_a_start_inside_a_token_moves_to_the_next(nlp):
    doc = Doc(nlp.vocab, words=["She", "slept\nHe", "left", "again\nToday"])
    assert [span.start for span in nlp(doc).sents] == [0, 2]


def test_confidence_is_that_of_parse_and_comes_back_from_other_processes(model, pipeline):
    text = " " + TEXT + "\n"
    expected = pipeline.parse(text, confidence=True)
    nlp = with_settings(model, confidence=True)
    for doc in (nlp(text), nlp(text).copy(), *nlp.pipe([text], n_process=2)):
        for span, sentence in zip(doc.sents, expected, strict=True):
            words = [token for token in span if not token.is_space]
            assert [token._.head_prob for token in words] == sentence.head_probs
            assert [token._.label_prob for token in words] == sentence.label_probs
            assert span._.tree_prob == sentence.tree_prob


@pytest.mark.parametrize("language", ["en", "xx"])
def test_noun_chunks_survive_sourcing_processes_and_copies(nlp, language):
    text = "The keeper found a boat in the harbour."
    expected = [chunk.text for chunk in nlp(text).noun_chunks]
    assert "the harbour" in expected
    other = spacy.blank(language)
    other.add_pipe("mstlink", source=nlp)
    # The processes come first, since a call in this one might be what mends the vocabulary.
    for doc in (*other.pipe([text] * 2, n_process=2, batch_size=1), other(text).copy()):
        assert [chunk.text for chunk in doc.noun_chunks] == expected


def test_it_has_labels_and_scores_as_spacys_parser_has(nlp):
    gold = nlp("The keeper found a boat. She slept.")
    labels = nlp.pipe_labels["mstlink"]
    assert {token.dep_ for token in gold} < set(labels) and "root" not in labels
    gold[0].dep_ = "amod"
    gold[1].pos_ = "X"
    scores = nlp.evaluate([Example(nlp.make_doc(gold.text), gold)])
    assert (scores["dep_uas"], scores["sents_f"], scores["lemma_acc"]) == (1, 1, 1)
    assert scores["dep_las"] == pytest.approx(6 / 7)  # spaCy leaves out punctuation
    assert scores["pos_acc"] == pytest.approx(8 / 9)
    assert scores["tag_acc"] == scores["morph_acc"] == 1


def test_a_missing_model_is_named_when_it_is_needed():
    with pytest.raises(mstlink.MstlinkError, match="gone"):
        with_settings("gone")(TEXT)


def test_enhanced_edges_skip_white_space_and_survive_bytes(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("mstlink", config={"model": str(model), "enhanced": True})
    doc = Doc(nlp.vocab).from_bytes(nlp("He slept. She slept  and left.").to_bytes())
    she, slept, _, conjunction, left, _ = doc[3:]
    assert she._.enhanced_heads == [(slept, "nsubj"), (left, "nsubj")]
    assert slept._.enhanced_heads == [(slept, "ROOT")]
    assert left._.enhanced_children == [(she, "nsubj"), (conjunction, "cc")]
