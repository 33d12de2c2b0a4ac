"""The race: mstlink beside its peers, on raw text, as whole processes that take turns."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import mstlink
from mstlink.bench.origin import model_name
from mstlink.bench.process import machine, measure, output_of
from mstlink.bench.result_cache import ResultCache
from mstlink.bench.timing import stages, systems
from mstlink.bench.timing.inputs import SHORT_LENGTHS, write_inputs
from mstlink.bench.timing.systems import UDPIPE_WORDS, Splits, System
from mstlink.corpora.errors import MstlinkError, counted
from mstlink.reports import plots
from mstlink.reports.report import Plot, Report, Table

_SHORTEST_TIME = 0.01  # seconds. On a tiny input, noise can exceed the time of parsing.


class SpeedBenchmark:
    def __init__(
        self,
        treebank: Path,
        corpus: Sequence[Path],
        out: Path,
        *,
        model: Path,
        presets: Sequence[str],
        spacy_model: Sequence[str],
        udpipe: bool,
        udpipe_model: Path | None,
        words: int,
        rounds: int,
    ) -> None:
        self.splits, self.rounds = Splits.in_folder(treebank), rounds
        spacy_systems = list(map(systems.spacy, spacy_model))
        if udpipe:
            systems.check_udpipe()
        title = model_name(model)
        is_english = title == mstlink.installed_models()[0].name
        self.name = "speed" if is_english else f"speed-{model.stem}"
        files = filter(None, [*vars(self.splits).values(), *corpus, model, udpipe_model])
        self.cache = cache = ResultCache(out / self.name, files, {"words": words})
        self.sizes = cache.get(
            "texts", lambda: write_inputs(mstlink.load(model), corpus, words, cache.folder)
        )
        shipped = systems.ours(cache, title, model, self.splits.test)
        self.systems = [shipped, systems.on_two_threads(shipped)]
        self.systems += [systems.preset(cache, name, self.splits) for name in presets]
        if udpipe:
            self.systems.append(systems.udpipe(cache, self.splits, udpipe_model))
        self.systems += spacy_systems

    def _turn(self, system: System) -> dict[str, Any]:
        """A peer would take minutes on the whole text, so it parses the sample."""
        folder = self.cache.folder
        output = folder / "output.conllu"
        first, run = (
            measure(system.parse(folder / f"{name}.txt", output), system.cores)
            for name in ("one", _text_for(system))
        )
        calls = output_of([*system.calls, folder / "short.txt"]).split() if system.calls else []
        return {
            **run,
            "first": first["seconds"],
            "call": median(map(float, calls)) if calls else None,
            "digest": hashlib.sha256(output.read_bytes()).hexdigest(),
        }

    def _results(self) -> list[dict[str, Any]]:
        turns: dict[str, list[dict[str, Any]]] = {system.name: [] for system in self.systems}
        for turn in range(1, self.rounds + 1):
            for system in self.systems:
                result = self.cache.get(f"{system.name}, round {turn}", partial(self._turn, system))
                turns[system.name].append(result)
        if len({run["digest"] for system in self.systems[:2] for run in turns[system.name]}) > 1:
            raise MstlinkError("Two threads gave other output than one. Please report this.")
        results = [self._summary(system, turns[system.name]) for system in self.systems]
        rivals = [result for result in results if result["is_peer"]]
        for result in results:
            result["ratios"] = {rival["name"]: _ratio(result, rival) for rival in rivals}
        return results

    def _summary(self, system: System, turns: Sequence[dict[str, Any]]) -> dict[str, Any]:
        first, words = median(turn["first"] for turn in turns), self.sizes[_text_for(system)]
        return {
            "name": system.name,
            "is_peer": system.is_peer,
            "cores": system.cores,
            "words_per_second": [
                words / max(turn["seconds"] - first, _SHORTEST_TIME) for turn in turns
            ],
            "call_ms": system.calls and 1000 * median(turn["call"] for turn in turns),
            "first_parse_seconds": first,
            "accuracy": system.accuracy,
            "peak_mb": max(turn["peak_mb"] for turn in turns),
            "model_mb": system.model and system.model.stat().st_size / 1e6,
            "training_seconds": system.training_seconds,
        }

    def report(self) -> Report:
        results = self._results()
        text = self.cache.folder / "stages.txt"
        lines = (self.cache.folder / "whole.txt").read_bytes().split(b"\n")
        text.write_bytes(b"\n".join(lines[:: stages.PASSES]) + b"\n")  # since each pass is slow
        profiles = {
            s.name: self.cache.get(f"stages of {s.name}", partial(stages.profile, s.model, text))
            for s in self.systems
            if s.model and not s.is_peer
        }
        blocks: list[str | Table | Plot] = [
            "Each system is one process, which reads a file of raw text and writes tags, lemmas "
            "and trees. It has one core, unless its name says 2 threads. The systems take turns "
            f"in {counted(self.rounds, 'round')}, and each time or ratio is the rounds' median. "
            f"mstlink parses {self.sizes['whole']:,} words, drawn evenly from the corpus's files, "
            f"and the others a sample of {self.sizes['sample']:,} of them. Machine: {machine()}.",
            _race_table(results),
            "The first parse is a whole command on one sentence, and its time is taken off before "
            "words/s are found. A short call parses a sentence of "
            f"{SHORT_LENGTHS[0]} to {SHORT_LENGTHS[-1]} words from Python, with the model loaded. "
            "Its time is the median over sentences of the corpus, each parsed once.",
            f"UAS and LAS are from the raw text of {_short_name(self.splits.test)}. Any presets "
            f"are trained on {_short_name(self.splits.train)} alone. Unless UDPipe has a score, "
            f"it is trained for one pass over that file, thinned to about {UDPIPE_WORDS:,} words, "
            "which is good only for timing. spaCy runs without its entity recogniser, and is not "
            "scored, since its models learned from other data.",
            _plot(self.name, results),
            _stage_table(profiles),
            f"Each stage is timed by itself, at its best in {stages.PASSES} passes, in CPU time.",
            _limit_table(profiles),
            "Scoring can be no faster than its reads of weights from random places in a table. "
            "The network's time includes its embeddings and its cells, and its products include "
            "those that it spares by remembering common words. The peak is that of the same "
            "instructions in a loop that reads no memory.",
        ]
        data = {"machine": machine(), "words": self.sizes, "systems": results, "stages": profiles}
        return Report(self.name, f"Speed: {self.systems[0].name}", blocks, data)


def _text_for(system: System) -> str:
    return "sample" if system.is_peer else "whole"


def _short_name(file: Path) -> str:
    return "/".join(file.resolve().parts[-2:])


def _ratio(result: Mapping[str, Any], rival: Mapping[str, Any]) -> float:
    pairs = zip(result["words_per_second"], rival["words_per_second"], strict=True)
    return float(median(speed / other for speed, other in pairs))


def _race_table(results: Sequence[dict[str, Any]]) -> Table:
    rows = []
    for result in results:
        speeds = result["words_per_second"]
        rows.append(
            [
                result["name"],
                f"{median(speeds):,.0f} ({min(speeds):,.0f} to {max(speeds):,.0f})",
                *result["ratios"].values(),
                result["call_ms"],
                result["first_parse_seconds"],
                result["accuracy"] and "{:.2f} / {:.2f}".format(*result["accuracy"]),
                round(result["peak_mb"]),
                result["model_mb"] and f"{result['model_mb']:.1f}",
                result["training_seconds"] and round(result["training_seconds"]),
            ]
        )
    columns = ["System", "words/s (range)", *(f"ratio to {name}" for name in results[0]["ratios"])]
    columns += ["short call, ms", "first parse, s", "UAS / LAS", "peak MB", "model MB"]
    return Table("From raw text", [*columns, "training, CPU s"], rows)


def _plot(name: str, results: Sequence[dict[str, Any]]) -> Plot:
    groups: dict[str, dict[str, tuple[float, float]]] = {}
    unscored = {}
    for result in results:
        speed = median(result["words_per_second"])
        if result["accuracy"]:
            group = groups.setdefault("peers" if result["is_peer"] else "mstlink", {})
            group[result["name"]] = speed, result["accuracy"][0]
        elif result["cores"] == 1:
            unscored[f"{result['name']} (speed alone)"] = speed
    chart = plots.scatter(groups, "words/s on one core", "UAS from raw text", x_marks=unscored)
    return Plot(f"{name}-accuracy", "Accuracy against speed", chart)


def _stage_table(profiles: Mapping[str, Any]) -> Table:
    def cell(times: Mapping[str, float], stage: str) -> str | None:
        if stage not in times:
            return None
        return f"{times[stage]:.2f} ({times[stage] / sum(times.values()):.0%})"

    columns = [profile["microseconds"] for profile in profiles.values()]
    rows: list[list[object]] = [
        [stage, *(cell(times, stage) for times in columns)]
        for stage in stages.STAGES
        if any(stage in times for times in columns)
    ]
    rows.append(["all", *(sum(times.values()) for times in columns)])
    return Table("Microseconds for a word, and share of the time", ["Stage", *profiles], rows)


def _limit_table(profiles: Mapping[str, Any]) -> Table:
    columns = [_limits(profile) for profile in profiles.values()]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(column.get(name) for column in columns)] for name in names]
    return Table("Against the machine's limits", ["Measure", *profiles], rows)


def _limits(profile: Mapping[str, Any]) -> dict[str, object]:
    reads, read_cost = profile["reads"], profile["nanoseconds_per_read"]
    limits: dict[str, object] = {
        "score: weights read for a word": round(reads),
        "score: nanoseconds for one random read": read_cost,
        "score: microseconds for those reads alone": reads * read_cost / 1000,
    }
    if network := profile["network"]:
        limits["network: billions of products a second"] = round(network["rate"] / 1e9)
        if peak := network["peak"]:
            limits[f"network: the core's peak with {network['instructions']}"] = round(peak / 1e9)
            limits["network: share of the peak"] = f"{network['rate'] / peak:.0%}"
    return limits
