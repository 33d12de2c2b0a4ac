"""What holds for any input. The examples are drawn from a fixed seed."""

import json
import subprocess
import sys
import unicodedata

import pytest
from helpers import RELEASED, SAMPLE, is_tree, parsed, sentences_of, with_cells
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mstlink
from mstlink.corpora.text.normalisation import INVISIBLE

pytestmark = pytest.mark.filterwarnings("ignore::mstlink.MstlinkWarning")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)

AWKWARD = " \n\r\t\v\f\x1c\x85\xa0\u2028\u3000\u200d\u0301\u0323\u212b\u2000"
AWKWARD += "#_|=-.,!'\"(İß한\u1100\u1161😀"
fragments = st.one_of(
    st.sampled_from(
        [*AWKWARD, "cannot", "The", "keeper", "slept", "e.g.", "1,000", "http://a.b/c"]
    ),
    st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff"),
)
texts = st.lists(fragments, max_size=60).map("".join)
cells = (
    st.lists(fragments, min_size=1, max_size=3)
    .map("".join)
    .filter(lambda s: not set(s) & set("\t\n\r"))
)
rows = st.lists(cells, min_size=9, max_size=9).filter(lambda row: not row[-1].endswith(" "))
conllu_texts = st.lists(st.lists(rows, min_size=1, max_size=12), min_size=1, max_size=3).map(
    lambda sentences: "".join(
        "# a comment \n"
        + "".join("\t".join([str(i), *row]) + "\n" for i, row in enumerate(words, 1))
        + "\n"
        for words in sentences
    )
)


@pytest.fixture(scope="module", params=["prose", "2/english", "1/pipeline"])
def full_pipeline(request):
    """Models that parse raw text and expand multiword tokens. The second has a network."""
    if request.param == "prose":
        return request.getfixturevalue("prose_pipeline")
    return mstlink.load(RELEASED.parent / f"{request.param}.mstlink")


@pytest.fixture(scope="module")
def released():
    return [mstlink.load(RELEASED / f"{name}.mstlink") for name in ("pipeline", "parser")]


@seeded
@given(text=texts)
@example(text="U\u0300\t")
def test_the_tokenizer_loses_no_character(full_pipeline, text):
    sentences = full_pipeline.parse(text)
    tokens = [token for sentence in sentences for token in sentence.tokens]
    strings = text.split()
    if full_pipeline.encoder.normalises:  # invisible characters on their own are white space
        strings = [string for string in strings if INVISIBLE.sub("", string)]
    assert "".join("".join(token.form for token in tokens).split()) == "".join(strings)
    assert all(text[t.start : t.end].split() == t.form.split() for t in tokens)
    assert all(is_tree(sentence.heads) for sentence in sentences)
    again = sentences_of("".join(map(str, sentences)), format="conllu")
    assert [s.forms for s in again] == [s.forms for s in sentences]


@seeded
@given(text=texts)
def test_decomposed_accents_change_no_analysis(full_pipeline, text):
    one, other = (full_pipeline.parse(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert [(s.upos, s.heads, s.labels) for s in one] == [
        (s.upos, s.heads, s.labels) for s in other
    ]


@seeded
@given(text=conllu_texts)
def test_any_conllu_gets_one_tree_a_sentence_and_keeps_its_other_cells(released, text):
    text = with_cells(text, {3: "X"})  # a word with no tags would be given some
    for model in released:
        output = parsed(model, text, format="conllu")
        trees = {6: "_", 7: "_", 8: "_"}
        assert with_cells(output, trees) == with_cells(text, trees)
        assert all(is_tree(sentence.heads) for sentence in sentences_of(output, format="conllu"))


@seeded
@given(
    data=st.one_of(st.binary(), texts.map(str.encode), conllu_texts.map(lambda t: t.encode()[:-7]))
)
def test_any_bytes_give_trees_or_a_message(full_pipeline, data):
    try:
        output = parsed(full_pipeline, data, k_best=2, confidence=True)
    except mstlink.InputError as error:
        assert str(error).startswith("<input>:") and "\n" not in str(error)
    else:
        assert all(is_tree(sentence.heads) for sentence in sentences_of(output, format="conllu"))


@pytest.mark.parametrize(
    "options", [{}, {"confidence": True, "offsets": True}, {"k_best": 2}], ids=str
)
def test_the_ud_validator_accepts_what_we_write(full_pipeline, tmp_path, options):
    text = (
        (SAMPLE / "text.txt").read_text()
        + 'She cannot  go.\tA "café"—at 10\xa0000!\n'
        + "and so on " * 100
    )
    (tmp_path / "a").write_text(text)
    (tmp_path / "b").write_text(json.dumps({"id": "d 1", "text": text}))
    full_pipeline.write_parsed([tmp_path / "a", tmp_path / "b"], tmp_path / "out", **options)
    command = [
        sys.executable,
        "-m",
        "udtools.cli",
        "--lang",
        "ud",
        "--level",
        "2",
        tmp_path / "out",
    ]
    if "k_best" in options:  # the trees of a list share their ID
        command += ["--exclude", "non-unique-sent-id"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "*** PASSED ***" in done.stderr, done.stderr
