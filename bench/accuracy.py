"""Test scores of the default options on each treebank: from gold tags, tokens and raw text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import mstlink
from mstlink.bench.origin import model_name
from mstlink.bench.result_cache import ResultCache
from mstlink.corpora.errors import InputError
from mstlink.reports.report import Report, Table

_SPLITS = ("train", "dev", "test")
_TAGS = {"upos": "UPOS", "xpos": "XPOS", "feats": "FEATS", "lemmas": "lemmas"}
_TREES = {"uas": "UAS", "las": "LAS"}


def report(data: Path, out: Path, jobs: int) -> Report:
    folders = sorted(path.parent for path in data.glob("ud/*/train.conllu"))
    if not folders:
        raise InputError(str(data), None, "there is no ud/NAME/train.conllu here", "Check --data")
    cache = ResultCache(out / "accuracy", [f / f"{s}.conllu" for f in folders for s in _SPLITS], {})
    results = {
        folder.name: cache.get(folder.name, partial(_scores, folder, jobs)) for folder in folders
    }

    def table(title: str, setting: str, columns: dict[str, str]) -> Table:
        rows = [
            [name, *map(s[setting].get, columns)] for name, s in results.items() if setting in s
        ]
        return Table(title, ["Treebank", *columns.values()], rows)

    segmentation = {"tokens": "tokens", "words": "words", "sentences": "sentences"}
    blocks: list[str | Table] = [
        "These are test scores with the default options and seed, computed as in the CoNLL 2018 "
        "shared task. The epoch is chosen on the dev set. If a treebank leaves a column empty, "
        "every correctly tokenised word counts as right in that column. Raw text is made by "
        "joining each document's sentences, so it is scored only for treebanks that record where "
        "the spaces are.",
        table("Gold tags", "gold", {"decoder": "decoder"} | _TREES),
        table("Predicted tags, gold tokens", "predicted", _TAGS | _TREES),
        table("Raw text", "raw", segmentation | _TAGS | _TREES),
    ]
    return Report("accuracy", "Accuracy on each treebank", blocks, results)


def compare(models: Sequence[Path], golds: Sequence[Path]) -> Report:
    blocks: list[str | Table] = [
        "Scores are computed as in the CoNLL 2018 shared task. Each model predicts its tags."
    ]
    data = {}
    for gold in golds:
        name = "/".join(gold.resolve().parts[-2:])
        rows = []
        for model in models:
            raw, tokenised = (
                score(mstlink.load(model), gold, setting) for setting in ("raw", "predicted")
            )
            data[f"{model_name(model)} on {name}"] = {"raw": raw, "predicted": tokenised}
            raw_scores = [*map(raw.get, ("words", "sentences", "upos", "lemmas", *_TREES))]
            rows.append(
                [
                    model_name(model),
                    model.stat().st_size / 1e6,
                    *raw_scores,
                    *map(tokenised.get, _TREES),
                ]
            )
        columns = ["Model", "MB", "words", "sentences", "UPOS", "lemmas", "UAS", "LAS"]
        columns += ["UAS, gold tokens", "LAS, gold tokens"]
        blocks.append(Table(f"{name}, from raw text", columns, rows))
    return Report("score", "Scores of trained pipelines", blocks, data)


def _scores(folder: Path, jobs: int) -> dict[str, Any]:
    train, dev, test = (folder / f"{split}.conllu" for split in _SPLITS)
    parser = mstlink.train(train, dev, tags="gold")
    pipeline = mstlink.train(train, dev, jobs=jobs)
    scores = {
        "gold": score(parser, test, "gold") | {"decoder": parser.info()["decoder"]},
        "predicted": score(pipeline, test, "predicted"),
    }
    if re.search(rb"[\t|]SpaceAfter=No", test.read_bytes()):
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
    strings = []
    for sentence in mstlink.read(treebank):
        starts = any(comment.startswith(("# newdoc", "# newpar")) for comment in sentence.comments)
        strings += ["\n" if starts else " ", sentence.text]
    return "".join(strings).lstrip() + "\n"
