"""Words, noun chunks, and the documents that sentences are in."""

import gc
import pickle
import weakref

import conllu as conllu_package
import numpy as np
import pytest
from helpers import BIRDS, DOGS, SAMPLE, conllu, sentences_of, stream

import mstlink


def test_words_agree_with_the_conllu_package():
    expected = conllu_package.parse((SAMPLE / "train.conllu").read_text("utf-8"))
    for sentence, tokens in zip(mstlink.read(SAMPLE / "train.conllu"), expected, strict=True):
        tokens = [token for token in tokens if isinstance(token["id"], int)]
        assert list(sentence) == list(sentence.words)
        assert tokens[sentence.root.id - 1]["head"] == 0
        for word, token in zip(sentence, tokens, strict=True):
            cells = [token[name] for name in ("id", "form", "lemma", "upos", "xpos", "deprel")]
            assert [word.id, word.form, word.lemma, word.upos, word.xpos, word.label] == cells
            assert word.feats == (token["feats"] or {})
            assert (word.head.id if word.head else 0) == token["head"]
            assert word.children == [other for other in sentence if other.head == word]
            assert word.subtree == [other for other in sentence if word in chain_up(other)]
            assert sentence.text[word.start : word.end] == word.form


def chain_up(word):
    return [word, *chain_up(word.head)] if word else []


def test_an_array_of_sentences_keeps_its_shape():
    assert np.array(sentences_of(conllu(DOGS, DOGS))).shape == (2,)


def test_a_sentence_is_indexed_from_zero():
    (sentence,) = sentences_of(conllu(DOGS))
    assert (sentence[0].form, sentence[-1].form) == ("Dogs", ".")
    assert sentence[1:3] == sentence.words[1:3]
    assert np.array([sentence, sentence], object)[1] is sentence


def test_ancestors_and_conjuncts():
    nested = "a/X/0/root b/X/1/conj c/X/2/conj:x d/X/1/conj e/X/4/obj f/X/5/conj"
    (a, b, c, d, e, f), cycle = sentences_of(conllu(nested, "a/X/2/conj b/X/1/conj c/X/1/conj"))
    assert (a.ancestors, f.ancestors) == ([], [e, d, a])
    assert (a.conjuncts, c.conjuncts, e.conjuncts) == ([b, c, d], [a, b, d], [f])
    assert cycle[2].ancestors == cycle[2].conjuncts == [cycle[0], cycle[1]]


def test_a_subtree_has_text_and_offsets(prose_pipeline):
    text = "He left.  She saw the keeper's old boat, and slept."
    boat = prose_pipeline.parse(text)[1][6]
    assert boat.subtree_text == text[boat.subtree_start : boat.subtree_end]
    assert (boat.subtree_text, boat.children[0].subtree_text) == (
        "the keeper's old boat",
        "the keeper's",
    )
    (gapped,) = sentences_of(conllu("a/X/2/nsubj came/X/0/root who/X/1/acl"))
    assert gapped[0].subtree_text == "a who"


def test_equal_words_of_other_sentences_are_other_words():
    first, second = sentences_of(conllu(DOGS, DOGS))
    assert len({*first, *first.words, *second}) == 8


def test_a_broken_tree_neither_hangs_nor_reaches_into_the_next_sentence():
    cycle, outside, _ = sentences_of(conllu("a/X/2/a b/X/1/b", "a/X/3/a b/X/2/b", "a/X/_/_"))
    assert cycle.root is None and cycle.words[0].subtree == list(cycle)
    assert [word.head for word in outside] == [None, None]


def test_words_do_not_keep_a_batch_alive_through_a_cycle():
    (sentence,) = sentences_of(conllu(DOGS))
    assert sentence.words[0].form and sentence.noun_chunks
    batch = weakref.ref(sentence._batch)
    gc.disable()
    try:
        del sentence
        assert batch() is None
    finally:
        gc.enable()


def test_offsets_and_probabilities_survive_a_file(pipeline):
    text = "Él  slept.\n\nThe keeper found a boat."
    parsed = pipeline.parse(text, confidence=True, offsets=True)
    for sentences in (parsed, sentences_of("".join(map(str, parsed)))):
        assert all(text[w.start : w.end] == w.form for sentence in sentences for w in sentence)
        assert [word.head_prob for word in sentences[1]] == parsed[1].head_probs
        assert [word.label_prob for word in sentences[1]] == parsed[1].label_probs
    assert pipeline.parse(text)[0].root.head_prob is None


@pytest.mark.parametrize(
    ("token", "words", "spans", "chunk"),
    [
        ("I'm", "I/PRON/3/nsubj 'm/AUX/3/cop ill/ADJ/0/root", [(0, 1), (1, 3), (4, 7)], "I"),
        ("aux", "à/ADP/3/case les/DET/3/det os/NOUN/0/root", [(0, 3), (0, 3), (4, 6)], "les os"),
    ],
)
def test_the_words_of_a_multiword_token(token, words, spans, chunk):
    (sentence,) = sentences_of(f"1-2\t{token}" + "\t_" * 8 + "\n" + conllu(words))
    assert [(word.start, word.end) for word in sentence] == spans
    assert [chunk.text for chunk in sentence.noun_chunks] == [chunk]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (DOGS, "Dogs|cats"),
        (
            "He/PRON/6/nsubj is/AUX/6/cop a/DET/6/det very/ADV/5/advmod old/ADJ/6/amod "
            "man/NOUN/0/root of/ADP/9/case the/DET/9/det sea/NOUN/6/nmod",
            "He|a very old man|the sea",
        ),
        (
            "Kim/PROPN/5/nmod:poss Lee/PROPN/1/flat 's/PART/1/case guide/NOUN/5/compound "
            "dog/NOUN/0/root and/CCONJ/8/cc two/NUM/8/nummod cats/NOUN/5/conj",
            "Kim Lee 's guide dog|two cats",
        ),
        ("Ann/PROPN/0/root Lee/PROPN/1/flat:name ,/PUNCT/2/punct me/PRON/1/appos", "Ann Lee|me"),
        ("le/DET/2/det chat/NOUN/0/root noir/ADJ/2/amod ./PUNCT/2/punct", "le chat noir"),
        ("men/NOUN/0/root fond/ADJ/1/amod of/ADP/4/case tea/NOUN/2/obl", "men|tea"),
        ("men/NOUN/0/root ,/PUNCT/3/punct tired/ADJ/1/amod", "men"),
        ("There/PRON/2/expl is/VERB/0/root tea/NOUN/2/nsubj", "tea"),
        ("the/DET/3/det saw/VERB/0/root cat/NOUN/2/obj", "cat"),  # crossing arcs
    ],
)
def test_noun_chunks(words, expected):
    (sentence,) = sentences_of(conllu(words))
    assert "|".join(chunk.text for chunk in sentence.noun_chunks) == expected
    for chunk in sentence.noun_chunks:
        assert sentence.text[chunk.start : chunk.end] == chunk.text and chunk.root in chunk.words


def test_a_document_lasts_through_many_batches_and_ends_with_its_file(pipeline, tmp_path):
    text = conllu(DOGS) + "# newdoc id = a b\n" + conllu(BIRDS) * 2000 + "# newdoc\n" + conllu(DOGS)
    (tmp_path / "1.conllu").write_text(text + "#newdoc id=c\n" + conllu(DOGS))
    (tmp_path / "2.conllu").write_text("# text = no # newdoc id = x\n" + conllu(DOGS))
    expected = [None, *["a b"] * 2000, None, "c", None]
    sentences = list(mstlink.read(tmp_path))
    assert [sentence.doc_id for sentence in sentences] == expected
    assert [sentence.doc_id for sentence in pipeline.parse_files(tmp_path)] == expected
    assert pickle.loads(pickle.dumps(sentences[9])).doc_id == "a b"
    again = pipeline.parse([sentences[9], sentences[0]], k_best=2)
    assert [sentence.doc_id for sentence in again] == ["a b", "a b", None, None]


def test_a_document_lasts_through_its_shards(pipeline, tmp_path):
    (tmp_path / "a").write_text("# newdoc id = a\n" + conllu(DOGS) * 3)
    (tmp_path / "b").write_text(conllu(DOGS))
    pipeline.write_parsed([tmp_path / "a", tmp_path / "b"], f"{tmp_path}/out/", shard_size=10)
    assert len(list(tmp_path.glob("out/*.conllu"))) == 4
    assert [sentence.doc_id for sentence in mstlink.read(tmp_path / "out")] == ["a", "a", "a", None]


def test_json_lines_name_their_documents(pipeline):
    lines = '{"id": 7, "text": "She slept. He left."}\n{"text": "She slept."}\n'
    assert [sentence.doc_id for sentence in pipeline.parse_files(stream(lines))] == ["7", "7", "2"]


def test_parse_lazily_reads_only_as_far_as_it_must(pipeline):
    sentences = iter([["She", "slept"]] * 1_000_000)
    first = next(pipeline.parse_lazily(sentences, until="tokenizer"))
    assert (first.starts, first.ends) == ([0, 4], [3, 9])
    assert next(sentences, None)
