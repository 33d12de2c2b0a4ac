"""A model's card: its data, credit, licence, scores and limits, from the model's own record."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mstlink.languages.description import InstalledModel

_SCORES = {"upos": "UPOS", "feats": "FEATS", "uas": "UAS", "las": "LAS"}
_HELD_OUT_SET = re.compile(r"\b(dev|test)\b")
_SMALL_TREEBANK = 100_000  # words
_MARKUP = re.compile(r"([\\`*\[\]<>|])")


def card_of(model: InstalledModel, info: Mapping[str, Any]) -> str:
    """Markdown. `info` is the model's `Pipeline.info`."""
    names = ", ".join(f"`{name}`" for name in model.names)
    megabytes = model.size / 1e6
    blocks = [
        f"# {model.name}",
        f"A model for {_text(model.language)}, of {megabytes:.1f} MB. Its names are {names}.",
        *_scores(model, info),
        "## Data",
        *_data(info),
        "## Licence",
        _text(model.licence or "None is stated") + ".",
        "## Limits",
        _bullets(_limits(info)),
    ]
    return "\n\n".join(blocks) + "\n"


def _scores(model: InstalledModel, info: Mapping[str, Any]) -> Iterator[str]:
    if model.scores or "teaching" in info:
        yield "## Scores"
    if model.scores:
        yield f"On the test set of {_text(model.test_set or '')}:"
        yield _table(list(model.scores), [list(model.scores.values())])
    if "teaching" in info:
        dev = info["teaching"]["dev"]
        yield "On its dev sentences, from gold tokens. The base model had no teacher."
        yield _table(["model", *dev["base"]], [[name, *s.values()] for name, s in dev.items()])


def _data(info: Mapping[str, Any]) -> Iterator[str]:
    training, teaching = info["training"], info.get("teaching")
    treebanks = [(", ".join(training["files"]), training["words"])]
    lines = []
    for name, n_words in teaching["treebanks"] if teaching else treebanks:
        lines.append(f"{n_words:,} words of {_text(name)} were trained on.")
        if match := _HELD_OUT_SET.search(name):
            lines[-1] += f" That is a {match[1]} set, so do not score this model on it."
    if teaching:
        if teaching["held_out_words"]:
            lines.append(f"{teaching['held_out_words']:,} more words of the first were held out.")
        lines.append(
            f"Of {teaching['raw_words']:,} words of raw text, {training['silver_words']:,} were "
            f"model-labelled by a teacher: {teaching['teacher_layers']} layers of "
            f"{_text(teaching['teacher'])}, fine-tuned. None of its weights is in this file."
        )
    yield _bullets(lines)
    if info.get("credit"):
        yield "The data is the work of others:"
        yield _bullets(map(_text, info["credit"]))


def _limits(info: Mapping[str, Any]) -> Iterator[str]:
    yield (
        "It writes the tags and labels of its first treebank. On text of another kind it is less "
        "accurate, and the probabilities from `--confidence` are too high."
    )
    if info["training"]["words"] < _SMALL_TREEBANK:
        yield "Its treebank is small, so it often misses rare tags, labels and multiword tokens."
    yield "A wrong tag usually brings a wrong lemma."


def _table(heads: list[str], rows: list[list[Any]]) -> str:
    cells = [[cell if isinstance(cell, str) else f"{cell:.2f}" for cell in row] for row in rows]
    lines = [[_SCORES.get(head, head) for head in heads], ["--:"] * len(heads), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\1", " ".join(text.split()))
