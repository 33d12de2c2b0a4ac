"""Tables 3 and 4 of Bansal (2015): what each family of features adds, in and out of domain."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import mstlink
from mstlink.bench.study import ROWS, Study
from mstlink.corpora.evaluation.bootstrap import SAMPLES, p_value
from mstlink.reports import plots
from mstlink.reports.report import Plot, Report, Table, format_p_value
from mstlink.training.presets import PRESETS

# UAS on WSJ dev, on WSJ test, and on the Web treebanks.
_PAPER = {
    "baseline": (92.4, 91.9, 83.5),
    "brown": (93.2, 92.7, 84.2),
    "vectors": (None, 92.7, None),
    "bucket": (93.0, 92.3, 84.0),
    "bits": (92.9, 92.6, 83.8),
    "brown-bucket": (93.4, 93.0, 84.6),
    "brown-bits": (93.4, 93.1, 84.4),
}
_MAX_GENRES = 12


def report(
    study: Study, preset: str, rows: Sequence[str], seeds: int, epochs: int | None
) -> Report:
    rows = [row for row in ROWS if row in ("baseline", *rows)]
    genres = _genres(study)
    runs = {r: [study.result(preset, r, s + 1, epochs) for s in range(seeds)] for r in rows}
    splits = list(runs["baseline"][0])

    def counts(row: str, split: str) -> Any:
        return np.sum([run[split]["by_sentence"] for run in runs[row]], axis=0)

    def summary(row: str, split: str) -> dict[str, Any]:
        uas, las = ([run[split][name] for run in runs[row]] for name in ("uas", "las"))
        scores = {"uas": np.mean(uas), "las": np.mean(las), "uas_by_seed": uas, "las_by_seed": las}
        for other in {"baseline", "brown"} & set(rows) - {row}:
            if "dev" not in split and (other == "baseline" or "brown" in ROWS[row].options):
                scores[f"p_{other}"] = p_value((counts(row, split) - counts(other, split))[:, 1])
        return scores

    data = {row: {split: summary(row, split) for split in splits} for row in rows}
    for row in rows:
        sums = {genre: counts(row, "test")[mask].sum(axis=0) for genre, mask in genres.items()}
        data[row]["genres"] = {genre: 100 * s[1] / max(s[0], 1) for genre, s in sums.items()}
    gains = {
        split: {
            ROWS[row].title: data[row][split]["uas"] - data["baseline"][split]["uas"]
            for row in rows
        }
        for split in splits
    }

    def results(row: str, split: str) -> list[object]:
        scores = data[row][split]
        gain = None if row == "baseline" else f"{gains[split][ROWS[row].title]:+.2f}"
        tests = [format_p_value(scores.get(name)) for name in ("p_baseline", "p_brown")]
        return [scores["uas"], scores["las"], gain, *tests]

    def paper(row: str, index: int) -> str | None:
        figure = _PAPER.get(row, (None, None, None))[index]
        return None if figure is None else f"{figure:.1f}"

    measures = ["UAS gain", "p, over baseline", "p, over Brown"]
    names = ", ".join(
        f"{split} {'/'.join(path.resolve().parts[-2:])}" for split, path in study.splits.items()
    )
    unseeded = "" if PRESETS[preset].shuffle else " This preset's seed affects only its labeller."
    blocks: list[str | Table | Plot] = [
        f"Data: {names}. Punctuation convention: {study.punct}. Epochs: "
        f"{epochs or 'the default'}, of which the best on the dev set is kept. Seeds averaged in "
        f"each score: {seeds}.{unseeded} All rows use the same predicted tags, except a row whose "
        f"tagger uses Brown clusters. A p-value is the share of {SAMPLES:,} paired bootstrap "
        "samples of sentences in which UAS does not improve. The paper's figures (Bansal 2015) "
        "are on other data: WSJ and the Web treebanks, with BLLIP as the corpus.",
        Table(
            "In domain (the paper's Table 3)",
            [
                "System",
                "dev UAS",
                "dev LAS",
                "test UAS",
                "test LAS",
                *measures,
                "paper, dev",
                "paper, test",
            ],
            [
                [
                    ROWS[r].title,
                    *results(r, "dev")[:2],
                    *results(r, "test"),
                    paper(r, 0),
                    paper(r, 1),
                ]
                for r in rows
            ],
        ),
    ]
    if "ood" in splits:
        table = [[ROWS[row].title, *results(row, "ood"), paper(row, 2)] for row in rows]
        columns = ["System", "UAS", "LAS", *measures, "paper"]
        blocks.append(Table("Out of domain (the paper's Table 4)", columns, table))
    if genres:
        table = [[ROWS[row].title, *data[row]["genres"].values()] for row in rows]
        blocks.append(Table("Test UAS by genre", ["System", *genres], table))
    name = f"uas-{preset}"
    blocks.append(Plot(name, "Gain over the baseline", plots.bars(gains, "UAS gain")))
    return Report(name, f"Accuracy by feature family: the {preset} preset", blocks, data)


def _genres(study: Study) -> dict[str, Any]:
    """A mask of the test sentences in each genre. The genre is the first word of `sent_id`."""
    matches = (
        re.search(r"sent_id *= *([^\W\d_]+)", "\n".join(sentence.comments))
        for sentence in mstlink.read(study.splits["test"])
    )
    genres = np.array([match[1] if match else "other" for match in matches])
    names = sorted(set(genres.tolist()))
    return {name: genres == name for name in names} if 1 < len(names) <= _MAX_GENRES else {}
