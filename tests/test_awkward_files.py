"""Every format that is read, as editors, Windows and spreadsheets save it."""

import os
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest
from helpers import DOGS, MSTLINK, RELEASED, conllu, stream

import mstlink
from mstlink.embeddings.word2vec import read_vectors

CAFE = conllu("The/DET/2/det café/NOUN/3/nsubj closed/VÉRB/0/root", DOGS)
TREES = "( (S (NP (NN café))\n  (VP (VBD closed)) (. .)) )\n( (S (NP (PRP I)) (VP (VBD left))) )\n"
SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n\n", "\n\n\n") + "\n \n").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


def analyses(path):
    sentences = mstlink.load(RELEASED / "pipeline.mstlink").parse_files(path)
    return [(s.forms, s.upos, s.heads, s.labels) for s in sentences]


def trained(treebank, **options):
    parser = mstlink.train(treebank, tags="gold", epochs=1, **options).parser
    return parser.model.templates, parser.model.weights.values.tobytes()


def reranked(path):
    return list(mstlink.Reranker.load(RELEASED / "reranker.mstlink").rerank(path))


FORMATS = {
    "conllu": (CAFE, analyses),
    "treebank": (CAFE, trained),
    "gold": (CAFE, lambda path: mstlink.evaluate(path, stream(CAFE))),
    "conllx": (CAFE.replace("\t_\t_\n", "\n"), analyses),
    "conll09": ("1\tCafé\t_\t_\tNN\tNN\t_\t_\t0\t0\tROOT\tROOT\t_\t_\n\n", analyses),
    "mst": ("Café\tclosed\nNN\tVBD\nSBJ\tROOT\n2\t0\n\n" * 2, analyses),
    "tokens": ("The café closed .\nShe left , too .\n", analyses),
    "text": ("The café closed. She left.\n\nYes.\n", analyses),
    "jsonl": ('{"text": "The café closed."}\n{"text": "Yes."}\n', analyses),
    "brackets": (TREES, lambda path: mstlink.evalb(path, path).by_sentence),
    "nbest": ((RELEASED / "input.nbest").read_text(), reranked),
    "prm": (
        "DELETE_LABEL .\n",
        lambda p: mstlink.evalb(stream(TREES), stream(TREES), params=p).by_sentence,
    ),
    "paths": ("0\tcafé\t5\n1\tDogs\t2\n", lambda path: trained(stream(CAFE), brown=path)),
    "vectors": ("2 2\ncafé 1 0\nDogs 0 1\n", read_vectors),
    "templates": ("[arc]\nh.form m.shape\n", lambda path: trained(stream(CAFE), templates=path)),
}


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("format", FORMATS)
def test_a_readable_file_gives_the_clean_files_result(tmp_path, format):
    text, result_of = FORMATS[format]
    (tmp_path / "clean").write_bytes(text.encode())
    expected = str(result_of(tmp_path / "clean"))
    for form, save in SAVED.items():
        (tmp_path / "SAVED.TXT").write_bytes(save(text))
        result = str(result_of(tmp_path / "SAVED.TXT"))
        assert unicodedata.normalize("NFC", result) == expected, form


@pytest.mark.parametrize("form", list(SAVED)[:-1])
def test_a_links_folder_survives_an_editor(tmp_path, form):
    folder = Path(shutil.copytree(RELEASED / "links", tmp_path / "links"))
    for file in [*folder.glob("*.tsv"), folder / "links.json"]:
        file.write_bytes(SAVED[form](file.read_text("utf-8")))
    assert mstlink.Links.load(folder).index == mstlink.Links.load(RELEASED / "links").index


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('"' + CAFE.strip().replace("\t", '"\t"').replace("\n", '"\n"') + '"', "no quotes"),
        (CAFE.replace("\t", ".0\t", 1), "ID is '1.0'"),
        (CAFE.replace("\t_\t_\n", "\n").replace("\t", ";"), "semicolon-separated"),
    ],
    ids=["quoted", "decimal IDs", "semicolons"],
)
def test_conll_that_a_spreadsheet_spoiled_is_not_taken_for_prose(text, cause):
    with pytest.raises(mstlink.InputError, match=cause):
        analyses(stream(text))


def test_joined_emoji_are_one_token(pipeline):
    assert any("👩\u200d🔬" in form for form in pipeline.parse("A 👩\u200d🔬 slept.")[0].forms)


def test_output_is_utf_8_in_any_locale(model):
    command = [*MSTLINK, "explain", "-m", model]
    locale = {"PYTHONIOENCODING": "cp1252"}
    assert "나(1)".encode() in subprocess.check_output(
        command, input="나 slept".encode(), env=os.environ | locale
    )


@pytest.mark.parametrize("command", ["view", "explain", "convert"])
def test_a_closed_pipe_ends_quietly(tmp_path, model, command):
    (tmp_path / "in").write_text(TREES if command == "convert" else CAFE)
    options = ["-m", model] if command == "explain" else []
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*MSTLINK, command, tmp_path / "in", *options], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert b"rror" not in done.stderr and b"pipe" not in done.stderr.replace(bytes(tmp_path), b"")
