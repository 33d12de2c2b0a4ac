"""Accuracy against the amount of text that a better parser has parsed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from io import BytesIO
from pathlib import Path
from time import process_time
from typing import Any

import mstlink
from mstlink.bench.accuracy import score
from mstlink.bench.cells import Cells
from mstlink.corpora.io.files import files_in
from mstlink.runs.threads import ordered_map
from mstlink.tools import plots
from mstlink.tools.report import Plot, Report, Table

_ROUNDS = 3


def report(
    treebank: Path,
    silver: Path,
    sizes: Sequence[int],
    resources: Mapping[str, Path],
    out: Path,
    jobs: int,
) -> Report:
    train, dev, test = (treebank / f"{split}.conllu" for split in ("train", "dev", "test"))
    given = [file for path in (silver, *resources.values()) for file in files_in(path)]
    cells = Cells(out / "silver", [train, dev, test, *given], {})
    runs = [("predicted", size) for size in (0, *sizes)] + [("gold", 0), ("gold", max(sizes))]

    def learn(tags: str, size: int) -> dict[str, Any]:
        taught = {"silver": silver, "silver_words": size} if size else {}
        pipeline = mstlink.train(train, dev, tags=tags, **resources, **taught)
        pipeline.save(cells.folder / f"{tags}-{size}.mstlink")
        found = {"words": pipeline.info()["training"].get("silver_words", 0)}
        return found | {"dev": score(pipeline, dev, tags), "test": score(pipeline, test, tags)}

    def cell(run: tuple[str, int]) -> dict[str, Any]:
        return cells.get("{}-{}".format(*run), partial(learn, *run))

    found = dict(zip(runs, ordered_map(cell, runs, jobs), strict=True))
    models = [cells.folder / f"predicted-{size}.mstlink" for size in (0, max(sizes))]
    ratio = cells.get(f"speed-{max(sizes)}", partial(_speed_ratio, models, train))
    rows = [
        [tags, own["words"], own["dev"]["uas"], own["test"]["uas"], own["test"]["las"]]
        for (tags, _), own in found.items()
    ]
    curves = {
        split: [(found[run]["words"], found[run][split]["uas"]) for run in runs[1:-2]]
        for split in ("dev", "test")
    }
    blocks: list[str | Table | Plot] = [
        f"Gold tokens, one seed, and these resources: {', '.join(resources) or 'none'}. A model "
        "for gold tags reads the silver file's tags, which are predicted.",
        Table("Scores", ["Tags", "silver words", "dev UAS", "test UAS", "test LAS"], rows),
        f"The most taught pipeline parses at {ratio:.2f} times the speed of the untaught one (the "
        f"best of {_ROUNDS} alternating rounds each, by CPU time).",
        Plot("silver", "UAS with predicted tags", plots.lines(curves, "silver words", "UAS")),
    ]
    data = {"{}-{}".format(*run): own for run, own in found.items()} | {"speed": ratio}
    return Report("silver", "A linear parser taught by a neural one", blocks, data)


def _speed_ratio(models: Sequence[Path], text: Path) -> Any:
    def seconds(pipeline: mstlink.Pipeline) -> float:
        start = process_time()
        pipeline.write_parsed(text, BytesIO(), retag=True)
        return process_time() - start

    pipelines = list(map(mstlink.load, models))
    plain, taught = map(min, zip(*(map(seconds, pipelines) for _ in range(_ROUNDS)), strict=True))
    return plain / taught
