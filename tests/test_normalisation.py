"""A model reads one spelling of a word, and the user keeps their own."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from helpers import SAMPLE

import mstlink
from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.text.lemma_spelling import kept_kinds, lemma_spelling
from mstlink.corpora.text.normalisation import normalised, normalised_column
from mstlink.kernels.words.words import Words
from mstlink.stages.common.word_clusters import WordTable
from mstlink.stages.text.encoder import Encoder
from mstlink.storage.modelfile import model_digest
from mstlink.training.resources import link_keys

SPELLINGS = {
    "o\ufb00ered": "offered",
    "ex\u00adplain": "explain",
    "\u200bsold\u200e": "sold",
    "n\u2019t": "n't",
    "\u201c": '"',
    "\u2019\u2019": '"',
    "\u2014": "--",
    "\u2026": "...",
    "\u2022": "*",
    "\uff21\uff11": "A1",
    "5\u00a0000": "5 000",
    "e\u00ad\u0301": "\u00e9",
    "-LRB-": "(",
    "a-LRB-": "a-LRB-",
    "\u200b": "\u200b",
    "\u00e9t\u00e9": "\u00e9t\u00e9",
}
PLAIN = ["The", "keeper", "(", "a", "fine", "man", ")", "did", "n't", "sleep", "--", '"']
TYPED = [
    *("The", "keep\u00ader", "-LRB-", "\uff41", "\ufb01ne", "man\u200e", "-RRB-"),
    *("did", "n\u2019t", "\u200bsleep", "\u2014", "\u201d"),
]


def test_words_and_columns_get_the_plain_spelling():
    assert {word: normalised(word) for word in SPELLINGS} == SPELLINGS
    assert normalised_column(Column.of(SPELLINGS)).strings() == list(SPELLINGS.values())
    plain = Column.of(["a", "\u00e9t\u00e9"])
    assert normalised_column(plain) is plain


def test_a_plain_spelling_is_final_and_fits_in_a_cell():
    codes = (code for code in range(0x80, 0x30000) if not 0xD800 <= code < 0xE000)
    for plain in {normalised(chr(code)) for code in codes if normalised(chr(code)) != chr(code)}:
        assert plain and normalised(plain) == plain and not set(plain) & set("\t\n")


def test_typography_changes_nothing_but_the_forms(pipeline):
    plain, typed = (pipeline.parse([words], confidence=True)[0] for words in (PLAIN, TYPED))
    assert typed.forms == TYPED
    rows = [[row.split("\t")[2:] for row in s.to_conllu().split("\n")] for s in (plain, typed)]
    assert rows[0] == rows[1]


def test_a_model_that_does_not_normalise_reads_the_typed_words(pipeline):
    older = replace(pipeline.encoder, normalises=False)
    words = older.stage()(Words.of_forms(Column.of(TYPED)))
    assert words.column("form").strings() == TYPED


@pytest.mark.parametrize("tags", ["predicted", "gold"])
def test_a_typeset_treebank_trains_the_same_parser(tags, tmp_path):
    text = (SAMPLE / "train.conllu").read_text("utf-8")
    lines = [line for line in text.split("\n") if not line.startswith("# text")]
    parsers = []
    for the in ("the", "t\u00adhe"):
        path = tmp_path / "train.conllu"
        path.write_text(re.sub(r"(?<=\d\t)the(?=\t)", the, "\n".join(lines)), "utf-8")
        parsers.append(mstlink.train(path, tags=tags, epochs=1, last_epoch=True).parser)
    assert model_digest(parsers[0]) == model_digest(parsers[1])


def test_links_and_clusters_are_found_under_the_plain_spelling():
    typed, plain = (
        SimpleNamespace(heads=words, dependents=words[::-1]) for words in (TYPED, PLAIN)
    )
    for attributes in (("linkform", "linkform"), ("lower", "lower")):
        assert (link_keys(typed, attributes, normalise=True) == link_keys(plain, attributes)).all()
    bits = [f"{number:04b}" for number in range(len(PLAIN))]
    words = Words({"form": Column.of(PLAIN)}, bounds_of([len(PLAIN)]))
    encoder = Encoder({}, [], {"brown": WordTable.of(TYPED, bits)})
    assert encoder.stage()(words).column("brown").strings() == bits


@pytest.mark.parametrize(
    ("form", "lemma", "new", "expected"),
    [
        ("\uff0c", "\uff0c", "\uff1b", "\uff1b"),  # full-width marks
        ("\uff0c", ",", "\uff1b", ";"),
        (
            "\u0645\u200c\u0631",
            "\u0645\u200c\u0631",
            "\u0628\u200c\u0631\u200e",
            "\u0628\u200c\u0631",
        ),
        ("\u0e17\u0e33", "\u0e17\u0e33", "\u0e04\u0e33", "\u0e04\u0e33"),  # Thai's vowel am
        ("\u2026", "\u2026", "o\ufb00er", "offer"),
        ("-LRB-", "-lrb-", "-RSB-", "-RSB-"),
        ("(", "(", "-RSB-", "]"),
    ],
)
def test_lemmas_keep_the_characters_that_the_treebank_keeps(form, lemma, new, expected):
    kept = kept_kinds(Column.of([form]), Column.of([lemma]))
    assert lemma_spelling(Column.of([new]), kept).strings() == [expected]


def test_a_model_writes_lemmas_by_its_treebanks_convention(tmp_path, quiet):
    text = (SAMPLE / "train.conllu").read_text("utf-8")
    lines = [line for line in text.split("\n") if not line.startswith("# text")]
    path = tmp_path / "train.conllu"
    path.write_text("\n".join(lines).replace("\t.\t.\t", "\t\uff0e\t\uff0e\t"), "utf-8")
    pipeline = mstlink.train(path, path, epochs=1)
    parsed = pipeline.parse([["The", "\ufb01sh", "\uff1b", "slept", "\uff0e"], ["Go", "."]])
    assert parsed[0].lemmas[1::3] == ["fish", "\uff0e"] and parsed[0].lemmas[2] == "\uff1b"
    assert parsed[1].lemmas[1] == "."
    assert pipeline.info()["dev"]["lemma"] > 95


def test_the_engine_skips_only_words_that_normalisation_leaves_alone():
    characters = [chr(code) for code in range(0x20, 0xD800)]
    forms = [form for c in characters for form in (f"é{c}", f"{c}и", f"か{c}")]
    encoder = Encoder({}, (), normalises=True)
    words = encoder.stage()(Words.of_forms(Column.of(forms)))
    assert words.column("form").strings() == [normalised(form) for form in forms]
