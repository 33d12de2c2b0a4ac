"""The structure-preserving parser: the paper's Table 1, its test scores, and kinds of error."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path
from typing import Any

import mstlink
from mstlink.bench import plots
from mstlink.bench.cells import Cells
from mstlink.bench.process import MSTLINK, measure
from mstlink.bench.report import Plot, Report, Table
from mstlink.threads import ordered_map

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
_LINEAR_PARTS = ("arc", "arc,sibling", "arc,grandparent", "arc,sibling,grandparent")


@dataclass(frozen=True)
class Trial:
    data: Path
    out: Path
    size: str
    epochs: int | None
    word_vectors: Path | None
    encoder: Sequence[str]
    device: str | None
    jobs: int

    def _file(self, treebank: str, split: str) -> Path:
        return self.data / "ud" / treebank / f"{split}.conllu"

    @cached_property
    def cells(self) -> Cells:
        files = [self._file(name, split) for name in _PUBLISHED for split in ("train", "dev", "test")]
        return Cells(self.out / "geometry", files, {"vectors": bool(self.word_vectors)})

    def _runs(self, part: str) -> dict[str, tuple[str, list[str]]]:
        """Each run's treebank and options, by the name of its result."""
        vectors = ["--word-vectors", str(self.word_vectors)] if self.word_vectors else []
        if part == "grid":
            return {
                f"grid-{loss}-{index}": ("en_ewt", ["--loss", loss, *options.split(), *vectors])
                for index, (options, _) in enumerate(_COLUMNS.values())
                for loss in _LOSSES[not options :]
            }
        if part == "encoders":
            return {
                f"encoder-{Path(name).name}": ("en_ewt", ["--encoder", name, "--scorer", "biaffine"])
                for name in self.encoder
            }
        size = ["--size", self.size, *["--epochs", str(self.epochs)] * bool(self.epochs)]
        return {
            f"{name}-{scorer}-{self.size}-{self.epochs or ''}": (
                name,
                ["--scorer", scorer, *size, *vectors * (name == "en_ewt")],
            )
            for name in _PUBLISHED
            for scorer in _SCORERS.values()
        }

    def _neural(self, name: str, treebank: str, options: list[str]) -> dict[str, Any]:
        train, dev = (self._file(treebank, split) for split in ("train", "dev"))
        model, command = self.cells.folder / f"{name}.mstlink", [*MSTLINK, "geometry"]
        options = [*options, *["--device", str(self.device)] * bool(self.device)]
        found: dict[str, Any] = dict(measure([*command, "train", train, "--dev", dev, "-o", model, *options]))
        for split in ("dev",) if name.startswith("grid") else ("dev", "test"):
            judge = [*command, "report", "-m", str(model), str(self._file(treebank, split)), "--json"]
            found[split] = json.loads(subprocess.run(judge, capture_output=True, check=True).stdout)
        return found | {"epochs": mstlink.load(model).info()["options"]["epochs"]}

    def _linear(self, treebank: str, parts: str) -> dict[str, Any]:
        train, dev = (self._file(treebank, split) for split in ("train", "dev"))
        pipeline, found = mstlink.train(train, dev, tags="gold", parts=parts), {}
        for split in ("dev", "test"):
            pipeline.write_parsed(gold := self._file(treebank, split), parsed := BytesIO())
            scores = mstlink.evaluate(gold, BytesIO(parsed.getvalue()), details=True).to_dict()
            found[split] = {n: scores[n] for n in ("uas", "las")} | scores["details"]
        return found

    def report(self, parts: Sequence[str]) -> Report:
        runs = {name: run for part in parts if part != "linear" for name, run in self._runs(part).items()}
        get = self.cells.get
        results = ordered_map(lambda n: get(n, partial(self._neural, n, *runs[n])), runs, self.jobs)
        data = dict(zip(runs, results, strict=True))
        linear = [("tr_imst", _LINEAR_PARTS[-1]), *(("en_ewt", some) for some in _LINEAR_PARTS)]
        for treebank, some in linear * ("linear" in parts):
            name = f"linear-{treebank}-{some}"
            data[name] = get(name, partial(self._linear, treebank, some))
        blocks: list[str | Table | Plot] = [
            "Gold tokens and tags, and one seed. Dev chooses the epoch. An encoder reads only words."
        ]
        if "grid" in parts:
            blocks += _grid(data)
        full = {(treebank, options[1]): data[n] for n, (treebank, options) in self._runs("full").items() if n in data}
        blocks += [self._test_table(data, full), _error_table(data, full)]
        if best := full.get(("en_ewt", "distance")):
            blocks += plots_of(best["dev"], "CE + MAE on English dev: ")
        return Report("geometry", "The structure-preserving parser", blocks, data)

    def _test_table(self, data: Mapping[str, Any], full: Mapping[tuple[str, str], Any]) -> Table:
        rows: list[list[Any]] = []
        for treebank, published in _PUBLISHED.items():
            systems = {
                f"{title}, {self.size} size": (full.get((treebank, scorer)), published[scorer])
                for title, scorer in _SCORERS.items()
            }
            for name in self.encoder if treebank == "en_ewt" else ():
                own = Path(name).name
                systems[f"biaffine over {own}"] = data.get(f"encoder-{own}"), (None, None)  # type: ignore[assignment]
            systems["linear"] = data.get(f"linear-{treebank}-{_LINEAR_PARTS[-1]}"), (None, None)  # type: ignore[assignment]
            for title, (found, paper) in systems.items():
                if found:
                    test = [found["test"].get(name) for name in ("uas", "las", "dspr")]
                    rows.append([f"{treebank}: {title}", found.get("epochs"), found["dev"]["uas"], *test, *paper])
        columns = ["System", "epochs", "dev UAS", "UAS", "LAS", "DSpr", "paper's UAS", "paper's LAS"]
        return Table("Test scores", columns, rows)


def _grid(data: Mapping[str, Any]) -> list[str | Table]:
    def cell(loss: str, index: int, paper: str) -> list[str | None]:
        found = data.get(f"grid-{loss}-{index}", {}).get("dev")
        ours = found and f"{found['uas']:.2f} ({found['dspr']:.2f})"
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
        f"Each cell is the small size, trained for {epochs} epochs on all of the training set.",
    ]


def _error_table(data: Mapping[str, Any], full: Mapping[tuple[str, str], Any]) -> Table:
    systems = {f"linear: {some}": data.get(f"linear-en_ewt-{some}") for some in _LINEAR_PARTS}
    systems |= {title: full.get(("en_ewt", scorer)) for title, scorer in _SCORERS.items()}
    rows = []
    for title, found in systems.items():
        if found:
            total = sum(row["errors"] for row in found["dev"]["error_map"])
            kin = {row["relation"]: row["errors"] for row in found["dev"]["error_map"]}
            counts = [kin.get(name, 0) for name in ("sister", "grandparent")]
            shares = [f"{100 * count / max(total, 1):.1f}%" for count in counts]
            rows.append([title, total, *counts, total - sum(counts), *shares])
    columns = ["System", "errors", "sister", "grandparent", "others", "sisters' share", "grandparents'"]
    return Table("Wrong heads on English dev", columns, rows)


def plots_of(found: Mapping[str, Any], title: str = "") -> list[Plot]:
    """The pictures of one `report_geometry`."""
    shares = {(row["distance"], row["rise"]): row["share"] for row in found["error_map"]}
    near = {place: share for place, share in shares.items() if place[0] <= 7}
    axes = "distance from the word in the gold tree", "how much nearer to the root"
    drawn = [Plot("geometry-errors", f"{title}wrong heads, in percent", plots.shaded(near, *axes))]
    if found["boxes"]:
        boxes = {box["distance"]: box["percentiles"] for box in found["boxes"]}
        picture = plots.boxes(boxes, "distance in the gold tree", "distance between vectors")
        drawn.insert(0, Plot("geometry-distances", f"{title}predicted distances", picture))
    return drawn


def page_of(found: Mapping[str, Any]) -> str:
    scores = Table("Scores", ["UAS", "LAS", "DSpr"], [[found[n] for n in ("uas", "las", "dspr")]])
    return Report("geometry", "A structure-preserving parser", [scores, *plots_of(found)], {}).html()
