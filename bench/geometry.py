"""The structure-preserving parser: the paper's Table 1, its test scores, and kinds of error."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import mstlink
from mstlink.bench.process import MSTLINK, measure, output_of
from mstlink.bench.result_cache import ResultCache
from mstlink.geometry.architecture import SIZES
from mstlink.reports.geometry_page import plots_of
from mstlink.reports.report import Plot, Report, Table
from mstlink.runs.threads import ordered_map

# Each column of Table 1, and the paper's UAS and DSpr for each loss.
_COLUMNS = {
    "squared l2": ("--metric l2sq --mae-weight 0", "90.28 0.89,91.47 0.60,91.43 0.83,86.82 0.38"),
    "l1": ("--mae-weight 0", "90.53 0.89,91.51 0.71,91.57 0.88,91.79 0.81"),
    "l1 + MAE": ("", ",91.77 0.85,91.41 0.89,91.85 0.88"),
}
_LOSSES = ("mae", "mle", "triplet", "ce")
_SCORERS = {"CE + MAE": "distance", "biaffine": "biaffine"}
_PUBLISHED = {
    "en_ewt": {"distance": (90.87, 89.86), "biaffine": (91.21, 90.15)},
    "tr_imst": {"distance": (73.45, 67.34), "biaffine": (73.14, 70.25)},
}
_LONGER = 3  # Turkish is small, so it is also trained for this many times the epochs
_LINEAR_PARTS = ("arc", "arc,sibling", "arc,grandparent", "arc,sibling,grandparent")


class Run(NamedTuple):
    title: str  # empty for a run of Table 1, which is scored only on dev
    treebank: str
    options: Sequence[object]
    epochs: int | None
    published: Sequence[float | None] = (None, None)


@dataclass(frozen=True)
class GeometryExperiment:
    data: Path
    out: Path
    size: str
    epochs: int | None
    grid_epochs: int | None
    word_vectors: Path | None
    device: str | None
    jobs: int

    def _file(self, treebank: str, split: str) -> Path:
        return self.data / "ud" / treebank / f"{split}.conllu"

    @cached_property
    def cache(self) -> ResultCache:
        files = [self._file(name, s) for name in _PUBLISHED for s in ("train", "dev", "test")]
        return ResultCache(self.out / "geometry", files, {"vectors": bool(self.word_vectors)})

    def _runs(self, parts: Sequence[str]) -> Iterator[tuple[str, Run]]:
        """The neural runs, each with its name in the report's data."""
        vectors = ["--word-vectors", self.word_vectors] if self.word_vectors else []
        if "grid" in parts:
            yield from self._grid_runs(vectors)
        if "full" in parts:
            yield from self._full_runs(vectors)

    def _grid_runs(self, vectors: Sequence[object]) -> Iterator[tuple[str, Run]]:
        for index, (flags, _) in enumerate(_COLUMNS.values()):
            for loss in _LOSSES:
                if not flags and loss == "mae":  # this column adds MAE to another loss
                    continue
                paper_weight = ["--mae-weight", 0.2 if loss == "triplet" else 0.1]
                options = ["--loss", loss, *(flags.split() or paper_weight), *vectors]
                yield f"grid-{loss}-{index}", Run("", "en_ewt", options, self.grid_epochs)

    def _full_runs(self, vectors: Sequence[object]) -> Iterator[tuple[str, Run]]:
        for treebank, published in _PUBLISHED.items():
            for name, scorer in _SCORERS.items():
                options: list[object] = ["--scorer", scorer, "--size", self.size]
                if treebank == "en_ewt":
                    options += vectors
                run = Run(f"{name}, {self.size}", treebank, options, self.epochs, published[scorer])
                yield f"{treebank}-{scorer}-{self.size}", run
                if treebank == "tr_imst":
                    epochs = _LONGER * (self.epochs or SIZES[self.size][1].epochs)
                    yield f"{treebank}-{scorer}-{self.size}-longer", run._replace(epochs=epochs)

    def _neural(self, name: str, run: Run) -> dict[str, Any]:
        key = f"{name}-{run.epochs}" if run.epochs else name
        model = self.cache.folder / f"{key}.mstlink"
        command = [*MSTLINK, "geometry"]

        def evaluate(split: str) -> Any:
            gold = self._file(run.treebank, split)
            return json.loads(output_of([*command, "report", "-m", model, gold, "--json"]))

        def train() -> dict[str, Any]:
            train, dev = (self._file(run.treebank, split) for split in ("train", "dev"))
            options = list(run.options)
            if run.epochs:
                options += ["--epochs", run.epochs]
            if self.device:
                options += ["--device", self.device]
            usage = measure([*command, "train", train, "--dev", dev, "-o", model, *options])
            splits = ["dev", "test"] if run.title else ["dev"]
            scores = {split: evaluate(split) for split in splits}
            return {**usage, **scores, "epochs": mstlink.load(model).info()["options"]["epochs"]}

        return self.cache.get(key, train)

    def _linear(self, treebank: str, parts: str) -> dict[str, Any]:
        train, dev = (self._file(treebank, split) for split in ("train", "dev"))
        pipeline = mstlink.train(train, dev, tags="gold", parts=parts)
        result = {}
        for split in ("dev", "test"):
            gold = self._file(treebank, split)
            parsed = BytesIO()
            pipeline.write_parsed(gold, parsed)
            scores = mstlink.evaluate(gold, BytesIO(parsed.getvalue()), details=True).to_dict()
            result[split] = {n: scores[n] for n in ("uas", "las")} | scores["details"]
        return result

    def report(self, parts: Sequence[str]) -> Report:
        runs = dict(self._runs(parts))
        results = ordered_map(lambda name: self._neural(name, runs[name]), runs, self.jobs)
        data = dict(zip(runs, results, strict=True))
        if "linear" in parts:
            for treebank in _PUBLISHED:
                for factors in _LINEAR_PARTS if treebank == "en_ewt" else _LINEAR_PARTS[-1:]:
                    name = f"linear-{treebank}-{factors}"
                    runs[name] = Run(f"linear: {factors}", treebank, (), None)
                    data[name] = self.cache.get(name, partial(self._linear, treebank, factors))

        systems = [(run, data[name]) for name, run in runs.items() if run.title]
        systems.sort(key=lambda system: system[0].treebank)
        blocks: list[str | Table | Plot] = [
            "Each system is trained with one seed, and parses gold tokens with gold tags. The "
            "epoch is chosen on the dev set. The paper is Kádár et al. (2021), and DSpr is the "
            "Spearman correlation between gold and predicted tree distances.",
        ]
        if "grid" in parts:
            blocks += _grid(data)
        blocks += [_test_table(systems), _error_table(systems)]
        if best := data.get(f"en_ewt-distance-{self.size}") or data.get("grid-ce-2"):
            title = f"CE + MAE after {best['epochs']} epochs, on English dev: "
            blocks += plots_of(best["dev"], title)
        return Report("geometry", "The structure-preserving parser", blocks, data)


def _test_table(systems: Sequence[tuple[Run, Any]]) -> Table:
    rows = []
    for run, result in systems:
        test = [result["test"].get(name) for name in ("uas", "las", "dspr")]
        title = f"{run.treebank}: {run.title}"
        rows.append([title, result.get("epochs"), result["dev"]["uas"], *test, *run.published])
    columns = ["System", "epochs", "dev UAS", "UAS", "LAS", "DSpr", "paper's UAS", "paper's LAS"]
    return Table("Test scores", columns, rows)


def _grid(data: Mapping[str, Any]) -> list[str | Table]:
    def cell(loss: str, index: int, paper: str) -> list[str | None]:
        result = data.get(f"grid-{loss}-{index}", {}).get("dev")
        ours = result and f"{result['uas']:.2f} ({result['dspr']:.2f})"
        return [ours, paper and "{} ({})".format(*paper.split())]

    papers = [published.split(",") for _, published in _COLUMNS.values()]
    rows = [
        [loss, *(text for i, paper in enumerate(papers) for text in cell(loss, i, paper[row]))]
        for row, loss in enumerate(_LOSSES)
    ]
    columns = ["Loss", *(text for name in _COLUMNS for text in (name, "paper"))]
    epochs = data["grid-ce-0"]["epochs"]
    return [
        Table("Table 1: UAS (DSpr) on English dev", columns, rows),
        f"Each cell is a model of the small size, trained for {epochs} epochs on all of the "
        "training set.",
    ]


def _error_table(systems: Sequence[tuple[Run, Any]]) -> Table:
    rows = []
    for run, result in systems:
        if run.treebank != "en_ewt":
            continue
        total = sum(row["errors"] for row in result["dev"]["error_map"])
        by_relation = {row["relation"]: row["errors"] for row in result["dev"]["error_map"]}
        counts = [by_relation.get(name, 0) for name in ("sister", "grandparent")]
        shares = [f"{100 * count / max(total, 1):.1f}%" for count in counts]
        rows.append([run.title, total, *counts, total - sum(counts), *shares])
    columns = ["System", "errors", "sister", "grandparent", "others", "% sister", "% grandparent"]
    return Table("Wrong heads on English dev", columns, rows)
