"""Times mstlink beside its peers: whole processes, file to file, in alternating rounds."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import mstlink
from mstlink.bench.cells import Cells
from mstlink.bench.process import machine, measure
from mstlink.bench.timing import contenders, stages
from mstlink.bench.timing.contenders import Contender
from mstlink.bench.timing.inputs import LENGTHS, write_inputs
from mstlink.corpora.errors import MstlinkError
from mstlink.tools import plots
from mstlink.tools.report import Plot, Report, Table

_INPUTS = {"tagged": "Parser alone, from tagged words", "text": "From raw text"}
_PLOTTED = ("mstlink default", "mstlink fast", "mstlink with links", "UDPipe")
_BY_LENGTH = (
    "mstlink default",
    "mstlink fast",
    "mstlink non-projective",
    "UDPipe",
    "UDPipe greedy",
)


class Race:
    def __init__(
        self,
        treebank: Path,
        corpus: Sequence[Path],
        out: Path,
        *,
        words: int,
        rounds: int,
        links: Path | None,
        udpipe_model: Path | None,
        peers: bool,
    ) -> None:
        files = [*sorted(treebank.glob("*.conllu")), *corpus, *filter(None, [udpipe_model])]
        self.cells = Cells(out / "speed", files, {"words": words, "rounds": rounds})
        self.field, self.rounds = list(contenders.ours(self.cells, treebank, links)), rounds
        self.field += contenders.peers(self.cells, treebank, udpipe_model) if peers else []
        self.models = {c.name: c.model for c in self.field if c.input == "text" and c.model}
        pipeline = mstlink.load(self.models["mstlink default"])
        self.sizes = self.cells.get(
            "sizes", lambda: write_inputs(pipeline, corpus, words, rounds, self.cells.folder)
        )

    def run(self, contender: Contender, file: str, turn: int = 0) -> dict[str, Any]:
        source, output = (
            self.cells.folder / f"{file}.{contender.input}",
            self.cells.folder / "output",
        )

        def run() -> dict[str, Any]:
            usage = measure(contender.command(source, output), contender.cores)
            return {**usage, "digest": hashlib.sha256(output.read_bytes()).hexdigest()}

        result = self.cells.get(f"{contender.name} on {source.name}, round {turn + 1}", run)
        return result | {"speed": self.sizes[file][0] / result["seconds"]}

    def results(self) -> list[dict[str, Any]]:
        """A peer takes minutes, so each round gives it one part of the file that we parse whole."""
        turns = range(self.rounds)
        starts = [[self.run(c, "one", turn)["seconds"] for c in self.field] for turn in turns]
        runs = [
            [self.run(c, f"part{t}" if c.is_peer else "whole", t) for c in self.field]
            for t in turns
        ]
        found = []
        for index, contender in enumerate(self.field):
            own, start = [run[index] for run in runs], median(s[index] for s in starts)
            rivals = {c.name: i for i, c in enumerate(self.field) if c.input == contender.input}
            if (
                contender.cores > 1
                and own[0]["digest"] != runs[0][rivals["mstlink default"]]["digest"]
            ):
                raise MstlinkError("Two threads gave other output than one. Please report this.")
            found.append(
                {
                    "name": contender.name,
                    "input": contender.input,
                    "words_per_second": [run["speed"] for run in own],
                    "ratios": {
                        name: median(run[index]["speed"] / run[other]["speed"] for run in runs)
                        for name, other in rivals.items()
                        if self.field[other].is_peer or name == "mstlink default"
                    },
                    "peak_mb": max(run["peak_mb"] for run in own),
                    "model_mb": contender.model and contender.model.stat().st_size / 1e6,
                    "start_up": start,
                    "training": contender.training,
                    "accuracy": contender.accuracy,
                    "published": contender.is_peer,
                    "by_length": self._by_length(contender, start),
                }
            )
        return found

    def _by_length(self, contender: Contender, start: float) -> list[tuple[float, float]]:
        """Mean sentence lengths, and the microseconds for a word once the process has started."""
        points = []
        for length in (
            LENGTHS if contender.input == "tagged" and contender.name in _BY_LENGTH else ()
        ):
            file = f"{'peer' if contender.is_peer else 'ours'}{length}"
            words, sentences = self.sizes[file]
            # Where parsing takes less than half the start-up, the difference is mostly noise.
            if words and (seconds := self.run(contender, file)["seconds"] - start) > start / 2:
                points.append((words / sentences, 1e6 * seconds / words))
        return points

    def report(self) -> Report:
        results, text = self.results(), self.cells.folder / "part0.text"
        profiles = {
            name: self.cells.get(
                f"stages of {name}", partial(stages.profile, self.models[name], text)
            )
            for name in ("mstlink default", "mstlink fast")
        }
        words, sentences = self.sizes["whole"]
        blocks: list[str | Table | Plot] = [
            "Each system is one process, timed from file to file on one core unless it says two, "
            f"on {words:,} words in {sentences:,} sentences, drawn evenly from the corpus. Systems "
            f"take turns in {self.rounds} rounds. mstlink parses the whole file in each; a peer "
            "parses a different part in each, and so the whole file once. A ratio is the median "
            "of the rounds' ratios. UAS and LAS are on the treebank's test set, from gold tags or "
            "from raw text. UDPipe's are its published figures for EWT in UD 2.5: by default the "
            "model timed here has had only one pass over a quarter of the treebank. "
            f"Machine: {machine()}.",
            *(
                _table(title, [r for r in results if r["input"] == kind])
                for kind, title in _INPUTS.items()
            ),
            *_plots(results),
            _stage_table(profiles),
        ]
        data = {"machine": machine(), "words": words, "systems": results, "stages": profiles}
        return Report("speed", "Speed", blocks, data)


def _table(title: str, results: Sequence[dict[str, Any]]) -> Table:
    rows = []
    for found in results:
        speeds, mark = found["words_per_second"], " (published)" * found["published"]
        digits = 1 if mark else 2
        rows.append(
            [
                found["name"],
                f"{median(speeds):,.0f} ({min(speeds):,.0f} to {max(speeds):,.0f})",
                *found["ratios"].values(),
                found["accuracy"]
                and " / ".join(f"{s:.{digits}f}" for s in found["accuracy"]) + mark,
                round(found["peak_mb"]),
                found["model_mb"] and f"{found['model_mb']:.1f}",
                found["start_up"],
                found["training"],
            ]
        )
    ratios = [f"ratio to {name}" for name in results[0]["ratios"]]
    costs = ["peak MB", "model MB", "start-up, s", "training"]
    return Table(title, ["System", "words/s (range)", *ratios, "UAS / LAS", *costs], rows)


def _plots(results: Sequence[dict[str, Any]]) -> list[Plot]:
    points = {
        title: {
            r["name"].removeprefix("mstlink ") + " (published)" * r["published"]: (
                median(r["words_per_second"]),
                r["accuracy"][0],
            )
            for r in results
            if r["input"] == kind and r["name"] in _PLOTTED and r["accuracy"]
        }
        for kind, title in _INPUTS.items()
    }
    plotted = [
        Plot("speed-accuracy", "Accuracy against speed", plots.scatter(points, "words/s", "UAS"))
    ]
    if series := {found["name"]: found["by_length"] for found in results if found["by_length"]}:
        chart = plots.lines(series, "words in the sentence", "microseconds a word", log_y=True)
        plotted.append(Plot("speed-length", "Time against sentence length", chart))
    return plotted


def _stage_table(profiles: dict[str, Any]) -> Table:
    found = list(profiles.values())
    rows = [
        [stage, *(p["microseconds"][stage] for p in found)] for stage in found[0]["microseconds"]
    ]
    limits = [p["reads"] * p["nanoseconds_per_read"] / 1000 for p in found]
    rows += [
        ["weight reads in the score stage", *(round(p["reads"]) for p in found)],
        [
            "nanoseconds for one random read of that table",
            *(p["nanoseconds_per_read"] for p in found),
        ],
        ["the score stage, were it only those reads", *limits],
    ]
    return Table("Microseconds for a word of raw text", ["Stage", *profiles], rows)
