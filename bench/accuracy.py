"""Test scores of the default options on each treebank: from gold tags, tokens and raw text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import mstlink
from mstlink.bench.cells import Cells
from mstlink.corpora.errors import InputError
from mstlink.tools.report import Report, Table

_SPLITS = ("train", "dev", "test")
_TAGS = {"upos": "UPOS", "xpos": "XPOS", "feats": "FEATS", "lemmas": "lemmas"}
_TREES = {"uas": "UAS", "las": "LAS"}


def report(data: Path, out: Path, jobs: int) -> Report:
    folders = sorted(path.parent for path in data.glob("ud/*/train.conllu"))
    if not folders:
        raise InputError(str(data), None, "there is no ud/NAME/train.conllu here", "Check --data")
    cells = Cells(out / "accuracy", [f / f"{s}.conllu" for f in folders for s in _SPLITS], {})
    found = {
        folder.name: cells.get(folder.name, partial(_scores, folder, jobs)) for folder in folders
    }

    def table(title: str, setting: str, columns: dict[str, str]) -> Table:
        rows = [[name, *map(s[setting].get, columns)] for name, s in found.items() if setting in s]
        return Table(title, ["Treebank", *columns.values()], rows)

    cuts = {"tokens": "tokens", "words": "words", "sentences": "sentences"}
    blocks: list[str | Table] = [
        "Test scores with the default options and seed, as CoNLL 2018 counts them. Dev chooses the "
        "epoch. A column that a treebank leaves empty scores 100 on the words found. Raw text is "
        "each document's sentences run together, and only for treebanks that record their spaces.",
        table("Gold tags", "gold", {"decoder": "decoder"} | _TREES),
        table("Predicted tags, gold tokens", "predicted", _TAGS | _TREES),
        table("Raw text", "raw", cuts | _TAGS | _TREES),
    ]
    return Report("accuracy", "Accuracy on each treebank", blocks, found)


def compare(models: Sequence[Path], golds: Sequence[Path]) -> Report:
    blocks: list[str | Table] = ["As CoNLL 2018 counts them, with each model's own tags."]
    data = {}
    for gold in golds:
        name, rows = "/".join(gold.resolve().parts[-2:]), []
        for model in models:
            raw, given = (score(mstlink.load(model), gold, way) for way in ("raw", "predicted"))
            data[f"{model.name} on {name}"] = {"raw": raw, "predicted": given}
            found = [*map(raw.get, ("words", "sentences", "upos", "lemmas", *_TREES))]
            rows.append([model.name, model.stat().st_size / 1e6, *found, *map(given.get, _TREES)])
        columns = ["Model", "MB", "words", "sentences", "UPOS", "lemmas", "UAS", "LAS"]
        columns += ["UAS, gold tokens", "LAS, gold tokens"]
        blocks.append(Table(f"{name}, from raw text", columns, rows))
    return Report("score", "Scores of trained pipelines", blocks, data)


def _scores(folder: Path, jobs: int) -> dict[str, Any]:
    train, dev, test = (folder / f"{split}.conllu" for split in _SPLITS)
    parser, pipeline = mstlink.train(train, dev, tags="gold"), mstlink.train(train, dev, jobs=jobs)
    scores = {
        "gold": score(parser, test, "gold") | {"decoder": parser.info()["decoder"]},
        "predicted": score(pipeline, test, "predicted"),
    }
    if b"SpaceAfter=No" in test.read_bytes():
        scores["raw"] = score(pipeline, test, "raw")
    return scores


def score(pipeline: mstlink.Pipeline, gold: Path, setting: str) -> dict[str, Any]:
    parsed = BytesIO()
    if setting == "raw":
        pipeline.write_parsed(
            BytesIO(text_of(gold).encode()), parsed, format="text", newlines="break"
        )
    else:
        pipeline.write_parsed(gold, parsed, retag=setting == "predicted")
    return mstlink.evaluate(gold, BytesIO(parsed.getvalue())).to_dict()


def text_of(treebank: Path) -> str:
    """A line for each document or marked paragraph."""
    pieces = []
    for sentence in mstlink.read(treebank):
        starts = any(comment.startswith(("# newdoc", "# newpar")) for comment in sentence.comments)
        pieces += ["\n" if starts else " ", sentence.text]
    return "".join(pieces).lstrip() + "\n"
