"""How good the probabilities and k-best lists are, and what fine-tuning gains."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

import mstlink
from mstlink.bench.accuracy import score
from mstlink.bench.cells import Cells
from mstlink.corpora.arrays import Array
from mstlink.tools import plots
from mstlink.tools.report import Plot, Report, Table

_BINS, _TREES = 10, 10
_LEAST_TO_PLOT = 20
_SPLITS = ("train", "dev", "test")


def calibration_of(probs: Array, right: Array) -> dict[str, Any]:
    """The expected calibration error in percent, the area under the ROC curve, and the bins."""
    bins = np.minimum((probs * _BINS).astype(int), _BINS - 1)
    rows = [
        [int(some.sum()), float(probs[some].mean()), float(right[some].mean())]
        for some in (bins == index for index in np.unique(bins))
    ]
    error = 100 * sum(size * abs(said - found) for size, said, found in rows) / len(right)
    area = float(roc_auc_score(right, probs)) if 0 < right.mean() < 1 else None
    return {"ece": error, "auc": area, "bins": rows}


def judge(pipeline: mstlink.Pipeline, gold: Path) -> dict[str, Any]:
    truth = list(mstlink.read(gold))
    parsed = list(pipeline.parse_files(gold, retag=True, confidence=True))

    def column(sentences: Sequence[mstlink.Sentence], name: str) -> Array:
        return np.array([value for sentence in sentences for value in getattr(sentence, name)])

    attached, named = (column(truth, n) == column(parsed, n) for n in ("heads", "labels"))
    whole = np.array([one.heads == other.heads for one, other in zip(truth, parsed, strict=True)])
    best: list[int] = []
    for tree in pipeline.parse_files(gold, retag=True, k_best=_TREES):
        best += [0] * (tree.rank == 1)
        best[-1] = max(best[-1], np.equal(tree.heads, truth[len(best) - 1].heads).sum())
    return {
        "decoder": pipeline.info()["decoder"],
        "uas": 100 * attached.mean(),
        "oracle": 100 * sum(best) / len(attached),
        "heads": calibration_of(column(parsed, "head_probs"), attached),
        "labels": calibration_of(column(parsed, "label_probs")[attached], named[attached]),
        "trees": calibration_of(np.array([sentence.tree_prob for sentence in parsed]), whole),
    }


def report(data: Path, out: Path, treebanks: Sequence[str], jobs: int) -> Report:
    """The first treebank's model is also fine-tuned, if there is GUM."""
    files = {name: [data / "ud" / name / f"{s}.conllu" for s in _SPLITS] for name in treebanks}
    cells = Cells(out / "confidence", [file for some in files.values() for file in some], {})

    def run(name: str) -> dict[str, Any]:
        pipeline = mstlink.train(*files[name][:2], jobs=jobs)
        pipeline.save(cells.folder / f"{name}.mstlink")
        return judge(pipeline, files[name][2])

    found = {name: cells.get(name, partial(run, name)) for name in treebanks}
    if "en_ewt" in files:  # on which it was trained
        found["en_ewt, the English model"] = judge(mstlink.load(), files["en_ewt"][2])
    kinds = ("heads", "labels", "trees")
    columns = [f"{kind}: {name}" for kind in kinds for name in ("ECE", "AUC")]
    rows = [
        [
            name,
            own["decoder"],
            *(cell for kind in kinds for cell in _cells(own[kind])),
            own["uas"],
            own["oracle"],
        ]
        for name, own in found.items()
    ]
    curves = {
        kind: [
            (said, seen)
            for n, said, seen in found[treebanks[0]][kind]["bins"]
            if n >= _LEAST_TO_PLOT
        ]
        for kind in kinds
    }
    blocks: list[str | Table | Plot] = [
        "Test sets, with gold tokens and the pipeline's own tags. Only the English model has "
        "learned from raw text. Temperatures are fitted on dev. "
        f"ECE is the expected calibration error in percent, over {_BINS} bins of equal width. AUC "
        "is the area under the ROC curve for telling right from wrong. Labels count where the "
        f"head is right, and trees by their heads. The oracle takes the best of {_TREES} trees.",
        Table("Confidence", ["Treebank", "decoder", *columns, "UAS", "oracle UAS"], rows),
        Plot("confidence", f"Reliability on {treebanks[0]}", plots.reliability(curves)),
    ]
    if (gum := data / "ud" / "en_gum").exists():
        model, home = cells.folder / f"{treebanks[0]}.mstlink", files[treebanks[0]][2]
        tuned = found["fine-tuning"] = cells.get(
            "fine-tuning", partial(_fine_tuning, model, gum, home)
        )
        columns = ["Model", "GUM UAS", "GUM LAS", f"{treebanks[0]} UAS", f"{treebanks[0]} LAS"]
        blocks.append(Table("Fine-tuning on GUM dev: test scores", columns, tuned))
    return Report("confidence", "Confidence, k-best lists and fine-tuning", blocks, found)


def _cells(found: dict[str, Any]) -> list[Any]:
    return [found["ece"], found["auc"] and f"{found['auc']:.3f}"]


def _fine_tuning(model: Path, gum: Path, home: Path) -> Any:
    models = {
        "as trained": mstlink.load(model),
        "fine-tuned": mstlink.train(gum / "dev.conllu", init=model),
        "trained on GUM dev alone": mstlink.train(gum / "dev.conllu"),
    }
    tests = (gum / "test.conllu", home)
    scores = {
        name: [score(own, test, "predicted") for test in tests] for name, own in models.items()
    }
    return [
        [name, *(s[key] for s in some for key in ("uas", "las"))] for name, some in scores.items()
    ]
