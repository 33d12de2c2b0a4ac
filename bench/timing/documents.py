"""The speed of many short documents, of reading words in Python, and of starting a parse."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from io import BytesIO
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import mstlink
from mstlink.bench.process import machine, measure
from mstlink.corpora.io.outputs import make_folder
from mstlink.tools.report import Report, Table

_LOOPED_DOCUMENTS = 200  # a call of `parse` for each is too slow to time on them all
_STARTS_PER_ROUND = 5


def report(
    corpus: Sequence[Path],
    out: Path,
    *,
    model: Path | None,
    documents: int,
    rounds: int,
    against: Path | None,
) -> Report:
    pipeline = mstlink.load(model)
    sentences = pipeline.parse_files(corpus, newlines="break", until="tokenizer")
    texts = [sentence.text for sentence in islice(sentences, documents)]
    data = {
        "parsing": _parsing_speeds(pipeline, texts, rounds),
        "reading": _reading_speeds(pipeline, texts, rounds),
        "start": _start_times(out, model, against, rounds * _STARTS_PER_ROUND),
    }
    blocks: list[str | Table] = [
        f"Each of the {len(texts):,} documents is one sentence of raw text. Times are CPU time on "
        f"one thread. The ways in a table take turns for {rounds} rounds, and each figure is a "
        f"median. Machine: {machine()}.",
        _speed_table("Parsing", data["parsing"]),
        "The long text has the same sentences, each on a line. The loop runs over the first "
        f"{min(_LOOPED_DOCUMENTS, len(texts)):,} documents.",
        _speed_table("Reading each word's form, label and head's form", data["reading"]),
        "Each round reads newly made sentences, so it includes making their Python strings. "
        "spaCy's tokens have the same words and trees, in a `Doc` for each sentence.",
        Table(
            "`mstlink parse` on one sentence, as a whole process",
            ["Version", "CPU ms"],
            [[name, round(1000 * seconds)] for name, seconds in data["start"].items()],
        ),
    ]
    return Report("documents", "Short documents, words and start-up", blocks, data)


def _parsing_speeds(
    pipeline: mstlink.Pipeline, texts: Sequence[str], rounds: int
) -> dict[str, float]:
    long_text = "\n".join(texts)
    ways: dict[str, Callable[[], Iterable[list[mstlink.Sentence]]]] = {
        "one long text": lambda: [pipeline.parse(long_text, newlines="break")],
        "`parse_documents`": lambda: pipeline.parse_documents(texts),
        "`parse` in a loop": lambda: map(pipeline.parse, texts[:_LOOPED_DOCUMENTS]),
    }
    speeds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(rounds):
        for name, parse in ways.items():
            start = time.process_time()
            n_words = sum(len(sentence) for document in parse() for sentence in document)
            speeds[name].append(n_words / (time.process_time() - start))
    return {name: median(values) for name, values in speeds.items()}


def _reading_speeds(
    pipeline: mstlink.Pipeline, texts: Sequence[str], rounds: int
) -> dict[str, float]:
    conllu = pipeline.parse_to_conllu("\n".join(texts), newlines="break").encode()
    docs = _spacy_docs(mstlink.read(BytesIO(conllu))) if find_spec("spacy") else []
    speeds: dict[str, list[float]] = {}
    for _ in range(rounds):
        sentences = list(mstlink.read(BytesIO(conllu)))
        n_words = sum(map(len, sentences))
        if docs:
            speeds.setdefault("spaCy's `Token`", []).append(n_words / _read_tokens(docs))
        speeds.setdefault("`Word`", []).append(n_words / _read_words(sentences))
    return {name: median(values) for name, values in speeds.items()}


def _read_words(sentences: Sequence[mstlink.Sentence]) -> float:
    start = time.process_time()
    for sentence in sentences:
        for word in sentence:
            head = word.head
            _ = word.form, word.label, head.form if head else None
    return time.process_time() - start


def _read_tokens(docs: Sequence[Any]) -> float:
    start = time.process_time()
    for doc in docs:
        for token in doc:
            _ = token.text, token.dep_, token.head.text
    return time.process_time() - start


def _spacy_docs(sentences: Iterable[mstlink.Sentence]) -> list[Any]:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    vocab = Vocab()
    return [
        Doc(
            vocab,
            words=sentence.forms,
            heads=[(word.head or word).id - 1 for word in sentence],
            deps=sentence.labels,
        )
        for sentence in sentences
    ]


def _start_times(
    out: Path, model: Path | None, against: Path | None, rounds: int
) -> dict[str, float]:
    text = make_folder(out) / "one-sentence.txt"
    text.write_text("Dogs chase cats.\n", "utf-8")
    pythons: dict[str, object] = {"this one": sys.executable}
    if against:
        pythons["that of `--against`"] = against
    arguments = ["-P", "-m", "mstlink", "parse", *(("-m", model) if model else ()), text]
    times: dict[str, list[float]] = {name: [] for name in pythons}
    for _ in range(rounds):
        for name, python in pythons.items():
            times[name].append(measure([python, *arguments])["cpu_seconds"])
    return {name: median(values) for name, values in times.items()}


def _speed_table(title: str, speeds: Mapping[str, float]) -> Table:
    first = next(iter(speeds.values()))
    rows = [[name, round(speed), speed / first] for name, speed in speeds.items()]
    return Table(title, ["Way", "words/s", "against the first"], rows)
