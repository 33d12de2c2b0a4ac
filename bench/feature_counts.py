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
from mstlink.loading import load_mst
from mstlink.reports import plots
from mstlink.reports.report import Plot, Report, Table
from mstlink.training.reading import as_read

_PAPER = {"baseline": "5M", "brown": "13M", "vectors": "30M", "bucket": "15K", "bits": "1M"}
_ROUNDS = 3


def report(
    study: Study, preset: str, rows: Sequence[str], epochs: int | None, words: int
) -> Report:
    rows = [row for row in ROWS if row in ("baseline", *rows)]
    for row in rows:
        study.result(preset, row, 1, epochs)
    counts = {
        r: study.cache.get(f"count-{preset}-{r}", partial(_count, study, preset, r)) for r in rows
    }
    sample = study.path(f"sample-{words}")
    size = study.cache.get(sample.name, lambda: _sample(study, words))

    def run(row: str, trial: int) -> Any:
        command = [*MSTLINK, "parse", "-m", study.model(preset, row), sample]
        return study.cache.get(
            f"time-{preset}-{row}-{words}-{trial}", lambda: measure(command, cores=1)
        )

    trials = [{row: run(row, trial) for row in rows} for trial in range(_ROUNDS)]
    families = {
        row: {
            "features": counts[row],
            "words_per_second": median(size / trial[row]["cpu_seconds"] for trial in trials),
            "relative_speed": median(
                t["baseline"]["cpu_seconds"] / t[row]["cpu_seconds"] for t in trials
            ),
            "peak_mb": max(trial[row]["peak_mb"] for trial in trials),
            "model_mb": study.model(preset, row).stat().st_size / 1e6,
        }
        for row in rows
    }
    built = {"parsed corpus": study.parse_corpus()}
    built |= {name: study.build(name) for name in RESOURCES if study.path(name).exists()}
    table = [
        [
            ROWS[row].title,
            family["features"],
            f"{family['features'] / counts['baseline']:.2%}",
            _PAPER.get(row),
            round(family["words_per_second"]),
            family["relative_speed"],
            round(family["peak_mb"]),
            round(family["model_mb"]),
        ]
        for row, family in families.items()
    ]
    chart = plots.bars(
        {preset: {ROWS[row].title: counts[row] for row in rows}}, "features", log_x=True
    )
    name = f"feature-counts-{preset}"
    blocks: list[str | Table | Plot] = [
        "A family's features are the distinct combinations of values that its arc, sibling and "
        "grandparent templates take on the gold training trees, with predicted tags. The "
        "features of the pruner and the labeller are not counted. The paper (Bansal 2015) counts "
        "on WSJ, and its count for a family may include the baseline's features. Speed is the "
        f"median of {_ROUNDS} runs of the whole process on one core, by CPU time, on {size:,} "
        f"tagged words of the corpus. Machine: {machine()}.",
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
    pipeline, base = (load_mst(study.model(preset, name)) for name in (row, "baseline"))
    train = Treebank.read([study.tagged("plain")["train"]])
    train = as_read(pipeline, train, retag=False)
    census = Census(train, pipeline.parser.model)
    shared = base.parser.model.templates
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
            size += len(batch_of(chunk))
            if size >= words:
                break
    return size
