import os
import random
import subprocess
import sys
import textwrap

import pytest
from helpers import SAMPLE, is_tree, parsed, sentences_of, with_cells

import mstlink
from mstlink.corpora.formats import chunking
from mstlink.corpora.io import lines

TEXT, TEST = (SAMPLE / "text.txt").read_text(), (SAMPLE / "test.conllu").read_text()


def test_text_becomes_sentences(pipeline):
    first, second = pipeline.parse("The keeper found a boat. She didn't see the light.")
    assert first.forms == ["The", "keeper", "found", "a", "boat", "."]
    assert first.heads == [2, 3, 0, 5, 3, 3]
    assert first.labels == ["det", "nsubj", "root", "det", "obj", "punct"]
    assert first.lemmas[2] == "find"
    assert "# text = She didn't see the light.\n" in str(second)
    assert str(second).count("SpaceAfter=No") == 2


def test_words_can_be_given(pipeline):
    (sentence,) = pipeline.parse([["The", "old keeper", "slept"]])
    assert sentence.forms == ["The", "old keeper", "slept"] and is_tree(sentence.heads)
    assert pipeline.parse([]) == pipeline.parse(" \n") == []
    with pytest.raises(TypeError, match="list with the words"):
        pipeline.parse(["One sentence.", "Another."])


def test_wrapped_text_gives_the_same_words(pipeline):
    wrapped = "\n\n".join(textwrap.fill(paragraph, 60) for paragraph in TEXT.splitlines())
    assert [s.text for s in pipeline.parse(wrapped)] == [s.text for s in pipeline.parse(TEXT)]
    assert len(pipeline.parse("A title\nThe keeper slept.")) == 2


def test_tags_are_kept_filled_or_replaced(pipeline):
    retagged = parsed(pipeline, TEST, retag=True)
    assert parsed(pipeline, with_cells(TEST, dict.fromkeys([2, 3, 4, 5], "_"))) == retagged
    wrong = with_cells(TEST, {3: "ODD"})
    assert parsed(pipeline, wrong, retag=True) == retagged
    with pytest.warns(mstlink.MstlinkWarning, match=":4: the UPOS tag 'ODD' is unknown") as caught:
        assert set(sentences_of(parsed(pipeline, wrong))[0].upos) == {"ODD"}
    assert len(caught) == 1


def test_a_parser_alone_says_what_it_needs():
    pipeline = mstlink.train(SAMPLE / "dev.conllu", tags="gold")
    with pytest.raises(mstlink.InputError, match="no tokenizer"):
        pipeline.parse("Dogs chase cats.")
    with pytest.raises(mstlink.InputError, match="need a tagger"):
        pipeline.parse([["Dogs", "bark"]])


def test_threads_and_batches_change_nothing(pipeline, monkeypatch):
    whole = parsed(pipeline, TEXT * 3)
    monkeypatch.setattr(chunking, "TEXT_CHUNK_BYTES", 300)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 700)
    assert parsed(pipeline, TEXT * 3, jobs=3) == whole


def test_a_very_long_sentence_gets_one_tree_and_a_warning(pipeline):
    words = TEXT.replace(".", " ,").split() * 8
    with pytest.warns(mstlink.MstlinkWarning, match="over 250 words"):
        before, long, after = pipeline.parse([["Rain"], words[:1500], ["She", "slept"]])
    assert is_tree(long.heads) and (before.heads, after.heads) == ([0], [2, 0])


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("seed", range(10))
def test_any_text_keeps_its_characters_and_gets_trees(pipeline, seed):
    text = "".join(
        random.Random(seed).choices("aab  ..'#_\t\n\r\x0c\u00a0\u2028\u0301É개🐕1-", k=400)
    )
    sentences = pipeline.parse(text)
    assert "".join("".join(s.text for s in sentences).split()) == "".join(text.split())
    assert all(is_tree(sentence.heads) for sentence in sentences)


def test_the_portable_kernels_train_and_parse_alike(links, tmp_path):
    results = []
    for setting in ("on", "off"):
        model = tmp_path / setting
        train = [
            "train",
            SAMPLE / "train.conllu",
            "--links",
            links,
            "--link-features",
            "bucket,bits,composed",
            "-o",
            model,
        ]
        for arguments in (train, ["parse", "-m", model, SAMPLE / "text.txt"]):
            command, env = [sys.executable, "-m", "mstlink", *arguments], {"MSTLINK_SIMD": setting}
            done = subprocess.run(command, env=os.environ | env, capture_output=True, check=True)
        results.append((model.read_bytes(), done.stdout))
    assert results[0] == results[1]
