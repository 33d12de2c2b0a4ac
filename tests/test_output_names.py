"""An output has the format that its name promises."""

import csv
import gzip
import json
from pathlib import Path

import pytest
from helpers import conllu

import mstlink

REQUEST = "pattern { X [upos] }"
FORMS = ['"', "1,000", "a"]


@pytest.fixture
def search(cli):
    Path("trees").write_text(conllu(*(f"{form}/X/0/root" for form in FORMS)))
    return lambda *options: cli("search", REQUEST, "trees", *options)


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_a_table_of_counts_named_csv_is_csv(search, raw):
    assert search("--by", "X.form", "-o", "by.CSV.gz", *raw).status == 0
    with gzip.open("by.CSV.gz", "rt", newline="") as file:
        assert list(csv.reader(file)) == [["count", "X.form"], *(["1", form] for form in FORMS)]


@pytest.mark.parametrize("options", [[], ["--json"], ["--by", "X.form"], ["--count"]], ids=str)
def test_json_is_one_value_and_json_lines_has_one_on_each_line(search, options):
    lines = search(*options, "--json").out
    objects = list(map(json.loads, lines.splitlines()))
    assert search(*options, "-o", "x.json").status == search(*options, "-o", "x.jsonl").status == 0
    assert Path("x.jsonl").read_text() == lines
    expected = {"count": 3} if "--count" in options else objects
    assert json.loads(Path("x.json").read_text()) == expected


def test_no_match_is_an_empty_array(search, cli):
    assert cli("search", "pattern { X [form=b] }", "trees", "-o", "x.json").status == 0
    assert json.loads(Path("x.json").read_text()) == []


def test_conllu_follows_from_the_name_and_other_names_promise_nothing(search):
    for name, options in {"x.conllu": ["--conllu"], "x.txt": [], "x.2024": []}.items():
        assert search("-o", name).status == 0
        assert Path(name).read_text() == search(*options).out


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("search pattern{X[]} trees -o x.csv", "Use .txt or .conllu or .jsonl or .json."),
        ("search pattern{X[]} trees --by X.form --json -o x.csv", "Use .jsonl or .json."),
        ("search pattern{X[]} trees --conllu -o x.json", "Use .conllu."),
        ("table trees --format csv -o x.parquet", "Use .csv."),
        ("view trees --format svg -o x.html", "Use .svg."),
        ("build-word-vectors trees -o x.bin", "Use .vec or .txt."),
        ("compact english -o x.mstlink.gz", "Use .mstlink."),
        ("mstparser train train-file:trees model-name:x.json", "Use .mstlink or .bin."),
    ],
)
def test_a_promise_that_cannot_be_kept_is_refused(search, cli, line, remedy):
    status, _, err = cli(*line.split())
    assert status == 2 and err.endswith(f"{remedy}\n")
    assert not list(Path().glob("x*"))


@pytest.mark.parametrize("name", ["words.parquet", "words.csv", "words.TSV"])
def test_parse_writes_the_table_that_its_output_names(prose_pipeline, tmp_path, name):
    text = tmp_path / "text.txt"
    text.write_text("She didn't sleep.  He left.\n")
    prose_pipeline.write_parsed(text, tmp_path / name, k_best=2)
    mstlink.write_table(prose_pipeline.parse_files(text), tmp_path / f"expected-{name}")
    assert (tmp_path / name).read_bytes() == (tmp_path / f"expected-{name}").read_bytes()


def test_parse_converts_to_conllu_and_refuses_another_treebank_format(prose_pipeline, tmp_path):
    trees = tmp_path / "trees.conllx"
    trees.write_text("1\tGo\tgo\tVERB\tVB\t_\t0\troot\t0\troot\n\n")
    prose_pipeline.write_parsed(trees, tmp_path / "out.conllu", keep_heads=True)
    assert (tmp_path / "out.conllu").read_text() == "1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n"
    with pytest.raises(mstlink.InputError, match="the output's name says mst"):
        prose_pipeline.write_parsed(trees, tmp_path / "out.mst")
