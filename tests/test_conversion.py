import re
import shutil
from io import BytesIO, StringIO
from pathlib import Path

import pytest
from helpers import SAMPLE, sentences_of, stream
from udtools.validator import Validator

import mstlink
from mstlink.corpora.constituency.head_rules import head_child

TREE = """( (S
    (NP-SBJ-1 (NP (DT The) (NN keeper) (POS 's)) (NNS dogs) )
    (VP (VBD tried)
      (S (NP-SBJ (-NONE- *-1) )
        (VP (TO to) (VP (VB swim) (PP-LOC=2 (IN in) (NP (-LRB- -LRB-) (NN ice) ))))))
    (. .) ))
"""


def converted(text):
    out = BytesIO()
    mstlink.convert(stream(text), out)
    return sentences_of(out.getvalue())


@pytest.mark.parametrize(
    "text",
    [TREE, " ".join(TREE.split()), "(S1" + TREE[1:], TREE[1:-2], "*x* A notice *x*\n" + TREE],
)
def test_a_tree_loses_its_traces_and_function_tags(text):
    (sentence,) = converted(text)
    assert sentence.text == "The keeper 's dogs tried to swim in -LRB- ice ."
    assert sentence.heads == [3, 3, 4, 5, 0, 5, 6, 7, 10, 8, 5]
    assert " ".join(sentence.labels) == (
        "NP/DT NP/NN NP/NP S/NP ROOT VP/S VP/VP VP/PP NP/-LRB- PP/NP S/."
    )
    assert (sentence.xpos[3], sentence.upos[3]) == ("NNS", "NOUN")


@pytest.mark.parametrize(
    ("category", "children", "head"),
    [
        ("NP", "NP , NP ,", 0),
        ("NP", "DT NNS NN JJ", 2),
        ("NP", "DT JJ CD JJ", 2),
        ("NP", "DT PRP", 1),
        ("NP", "NN , CC NN", 0),
        ("VP", "VB VBD NP", 1),
        ("PP", "IN IN NP", 1),
        ("ADVP", "DT DT", 1),
        ("UNHEARD", "DT NN", 0),
    ],
)
def test_head_rules(category, children, head):
    assert head_child(category, tuple(children.split())) == head


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TREE + TREE[:-2], ":7: this tree is never closed"),
        (TREE[:-2] + "\n" + TREE, ":1: this tree holds a bracket with no label"),
        (TREE + ")", ":7: '\\)' stands outside any tree"),
        ("(S (NP the dog))", ":1: a word in NP has no tag"),
        ("(" * 100_000, ":1: .* over 300 deep"),
        ("\n", "no trees"),
    ],
    ids=range(6),
)
def test_broken_brackets_are_refused(text, message):
    with pytest.raises(mstlink.InputError, match=message):
        converted(text)


def test_a_folder_is_converted_in_order_and_empty_trees_are_reported(cli):
    for name, text in (("01/b.mrg", TREE + "(())\n" + TREE), ("00/a.MRG", TREE), ("README", "Hi")):
        Path("wsj", name).parent.mkdir(parents=True, exist_ok=True)
        Path("wsj", name).write_text(text)
    status, out, err = cli("convert", "wsj")
    assert status == 0 and "b.mrg:7: this tree has no words" in err
    assert [s.comments[-2].split()[-1] for s in sentences_of(out)] == ["a-1", "b-1", "b-3"]
    assert "mstlink convert" in cli("train", "wsj/00/a.MRG", "-o", "model").err


def test_the_official_validator_objects_only_to_the_labels(cli):
    for folder in ("a", "b"):  # files of one name must not give sentences the same ID
        Path(folder).mkdir()
        shutil.copyfile(SAMPLE / "train.mrg", Path(folder, "my trees.mrg"))
    Path("a/.mrg").write_text(TREE)
    status, out, _ = cli("convert", "a", "b", "a/.mrg")
    assert status == 0 and "# text = The keeper 's dogs tried to swim in -LRB- ice .\n" in out
    with_ud_labels = re.sub(r"\t\S+/\S+(\t_\t_\n)", r"\tdep\1", out.replace("\tROOT", "\troot"))
    report = StringIO()
    state = Validator(lang="ud", level=2, output=report).validate_file_handle(
        StringIO(with_ud_labels)
    )
    assert state.passed(), report.getvalue()


def test_a_tokenizer_trained_on_converted_trees_splits_off_punctuation(cli):
    assert cli("convert", SAMPLE / "train.mrg", "-o", "trees").status == 0
    assert "where its spaces are" in cli("train", "trees", "--epochs", 1, "-o", "m").err
    assert mstlink.load("m").parse("The keeper slept.")[0].forms == ["The", "keeper", "slept", "."]
