"""Table 2 of Bansal (2015): how many features each family adds, and what it costs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from statistics import median
from typing import Any

from mstlink.bench.census import Census
from mstlink.bench.process import MSTLINK, machine, measure
from mstlink.bench.study import RESOURCES, ROWS, Study
from mstlink.corpora.batch import batch_of
from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.corpora.io.outputs import atomic_file
from mstlink.corpora.treebank import Treebank
from mstlink.loading import load_linear
from mstlink.tools import plots
from mstlink.tools.report import Plot, Report, Table

_PAPER = {"baseline": "5M", "brown": "13M", "vectors": "30M", "bucket": "15K", "bits": "1M"}
_ROUNDS = 3


def report(
    study: Study, preset: str, rows: Sequence[str], epochs: int | None, words: int
) -> Report:
    rows = [row for row in ROWS if row in ("baseline", *rows)]
    for row in rows:
        study.result(preset, row, 1, epochs)
    counts = {
        r: study.cells.get(f"count-{preset}-{r}", partial(_count, study, preset, r)) for r in rows
    }
    sample = study.path(f"sample-{words}")
    size = study.cells.get(sample.name, lambda: _sample(study, words))

    def run(row: str, turn: int) -> Any:
        command = [*MSTLINK, "parse", "-m", study.model(preset, row), sample]
        return study.cells.get(
            f"time-{preset}-{row}-{words}-{turn}", lambda: measure(command, cores=1)
        )

    turns = [{row: run(row, turn) for row in rows} for turn in range(_ROUNDS)]
    families = {
        row: {
            "features": counts[row],
            "words_per_second": median(size / turn[row]["seconds"] for turn in turns),
            "relative_speed": median(t["baseline"]["seconds"] / t[row]["seconds"] for t in turns),
            "peak_mb": max(turn[row]["peak_mb"] for turn in turns),
            "model_mb": study.model(preset, row).stat().st_size / 1e6,
        }
        for row in rows
    }
    built = {"parsed corpus": study.parse_corpus()}
    built |= {name: study.build(name) for name in RESOURCES if study.path(name).exists()}
    table = [
        [
            ROWS[row].title,
            found["features"],
            f"{found['features'] / counts['baseline']:.2%}",
            _PAPER.get(row),
            round(found["words_per_second"]),
            found["relative_speed"],
            round(found["peak_mb"]),
            round(found["model_mb"]),
        ]
        for row, found in families.items()
    ]
    chart = plots.bars({preset: {ROWS[row].title: counts[row] for row in rows}}, "features", True)
    name = f"feature-counts-{preset}"
    blocks: list[str | Table | Plot] = [
        "A family's features are the distinct combinations of values that its arc, sibling and "
        "grandparent templates take on the gold training trees, with predicted tags. The pruner's "
        "and the labeller's are left out. The paper's counts are on WSJ, and its other rows may "
        f"include the baseline's. Speed is a median of {_ROUNDS} rounds of the whole process on "
        f"one core, on {size:,} tagged words of the corpus. Machine: {machine()}.",
        Table(
            "Features",
            [
                "Family",
                "features",
                "of baseline",
                "paper",
                "words/s",
                "speed ratio",
                "peak MB",
                "model MB",
            ],
            table,
        ),
        Table(
            f"Building each resource, with --jobs {study.jobs}",
            ["Resource", "seconds", "CPU seconds", "peak MB"],
            [[resource, *map(round, usage.values())] for resource, usage in built.items()],  # type: ignore[arg-type]
        ),
        Plot(name, "Features in each family", chart),
    ]
    data = {"families": families, "resources": built}
    return Report(name, f"Feature counts: the {preset} preset", blocks, data)


def _count(study: Study, preset: str, row: str) -> int:
    pipeline, base = (load_linear(study.model(preset, name)) for name in (row, "baseline"))
    train = Treebank.read([study.tagged("plain")["train"]])
    train = pipeline.preprocessor.with_tables(train)
    census, shared = Census(train, pipeline.parser.model), base.parser.model.templates
    return sum(
        census.count(part, text)
        for part, texts in pipeline.parser.model.templates.items()
        for text in texts
        if part != "crossing" and (row == "baseline" or text not in shared[part])
    )


def _sample(study: Study, words: int) -> int:
    """Writes the start of the parsed corpus, and returns its number of words."""
    study.parse_corpus()
    size = 0
    with atomic_file(study.path(f"sample-{words}")) as stream:
        for chunk in read_chunks(study.path("corpus"), ReadOptions()):
            stream.write(chunk.data)
            if (size := size + len(batch_of(chunk))) >= words:
                break
    return size
