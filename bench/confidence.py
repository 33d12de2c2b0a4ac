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
from mstlink.bench.result_cache import ResultCache
from mstlink.corpora.arrays import Array
from mstlink.reports import plots
from mstlink.reports.report import Plot, Report, Table

_BINS = 10
_TREES = 10  # in a k-best list
_MIN_BIN_SIZE = 20  # for a bin to be plotted
_SPLITS = ("train", "dev", "test")


def calibration_of(probs: Array, correct: Array) -> dict[str, Any]:
    """The expected calibration error in percent, the area under the ROC curve, and the bins."""
    bins = np.minimum((probs * _BINS).astype(int), _BINS - 1)
    rows = [
        [int(in_bin.sum()), float(probs[in_bin].mean()), float(correct[in_bin].mean())]
        for in_bin in (bins == index for index in np.unique(bins))
    ]
    gaps = [size * abs(mean_prob - accuracy) for size, mean_prob, accuracy in rows]
    error = 100 * sum(gaps) / len(correct)
    area = float(roc_auc_score(correct, probs)) if 0 < correct.mean() < 1 else None
    return {"ece": error, "auc": area, "bins": rows}


def confidence_scores(pipeline: mstlink.Pipeline, gold: Path) -> dict[str, Any]:
    gold_trees = list(mstlink.read(gold))
    parsed = list(pipeline.parse_files(gold, retag=True, confidence=True))

    def column(sentences: Sequence[mstlink.Sentence], name: str) -> Array:
        return np.array([value for sentence in sentences for value in getattr(sentence, name)])

    correct_heads, correct_labels = (
        column(gold_trees, n) == column(parsed, n) for n in ("heads", "labels")
    )
    correct_trees = np.array(
        [
            gold_tree.heads == predicted.heads
            for gold_tree, predicted in zip(gold_trees, parsed, strict=True)
        ]
    )
    oracle_correct: list[int] = []
    for tree in pipeline.parse_files(gold, retag=True, k_best=_TREES):
        if tree.rank == 1:
            oracle_correct.append(0)
        gold_heads = gold_trees[len(oracle_correct) - 1].heads
        oracle_correct[-1] = max(oracle_correct[-1], np.equal(tree.heads, gold_heads).sum())
    return {
        "decoder": pipeline.info()["decoder"],
        "uas": 100 * correct_heads.mean(),
        "oracle": 100 * sum(oracle_correct) / len(correct_heads),
        "heads": calibration_of(column(parsed, "head_probs"), correct_heads),
        "labels": calibration_of(
            column(parsed, "label_probs")[correct_heads], correct_labels[correct_heads]
        ),
        "trees": calibration_of(
            np.array([sentence.tree_prob for sentence in parsed]), correct_trees
        ),
    }


def report(
    data: Path, out: Path, treebanks: Sequence[str], english_gold: Path | None, jobs: int
) -> Report:
    """The first treebank's model is also fine-tuned, if there is GUM."""
    files = {name: [data / "ud" / name / f"{s}.conllu" for s in _SPLITS] for name in treebanks}
    cache = ResultCache(
        out / "confidence", [file for splits in files.values() for file in splits], {}
    )

    def run(name: str) -> dict[str, Any]:
        pipeline = mstlink.train(*files[name][:2], jobs=jobs)
        pipeline.save(cache.folder / f"{name}.mstlink")
        return confidence_scores(pipeline, files[name][2])

    results = {name: cache.get(name, partial(run, name)) for name in treebanks}
    if english_gold:
        name = f"{english_gold.resolve().parent.name}, the English model"
        results[name] = confidence_scores(mstlink.load(), english_gold)
    kinds = ("heads", "labels", "trees")
    columns = [f"{kind}: {name}" for kind in kinds for name in ("ECE", "AUC")]
    rows = [
        [
            name,
            result["decoder"],
            *(cell for kind in kinds for cell in _calibration_cells(result[kind])),
            result["uas"],
            result["oracle"],
        ]
        for name, result in results.items()
    ]
    curves = {
        kind: [
            (mean_prob, accuracy)
            for n, mean_prob, accuracy in results[treebanks[0]][kind]["bins"]
            if n >= _MIN_BIN_SIZE
        ]
        for kind in kinds
    }
    blocks: list[str | Table | Plot] = [
        "These are results on test sets, with gold tokens and predicted tags. Only the English "
        "model, if listed, has also learned from raw text. The temperatures of the probabilities "
        "are fitted on the dev set. ECE is the expected calibration error in percent, over "
        f"{_BINS} bins of equal width. AUC is the area under the ROC curve for telling right "
        "predictions from wrong ones. Labels are scored only for words whose head is right. A "
        "tree is right if all its heads are. Oracle UAS takes, for each sentence, the most "
        f"accurate of its top {_TREES} trees.",
        Table("Confidence", ["Treebank", "decoder", *columns, "UAS", "oracle UAS"], rows),
        Plot("confidence", f"Reliability on {treebanks[0]}", plots.reliability(curves)),
    ]
    if (gum := data / "ud" / "en_gum").exists():
        model = cache.folder / f"{treebanks[0]}.mstlink"
        in_domain_test = files[treebanks[0]][2]
        tuned = results["fine-tuning"] = cache.get(
            "fine-tuning", partial(_fine_tuning, model, gum, in_domain_test)
        )
        columns = ["Model", "GUM UAS", "GUM LAS", f"{treebanks[0]} UAS", f"{treebanks[0]} LAS"]
        blocks.append(Table("Fine-tuning on GUM dev: test scores", columns, tuned))
    return Report("confidence", "Confidence, k-best lists and fine-tuning", blocks, results)


def _calibration_cells(calibration: dict[str, Any]) -> list[Any]:
    return [calibration["ece"], calibration["auc"] and f"{calibration['auc']:.3f}"]


def _fine_tuning(model: Path, gum: Path, in_domain_test: Path) -> Any:
    models = {
        "as trained": mstlink.load(model),
        "fine-tuned": mstlink.train(gum / "dev.conllu", init=model),
        "trained on GUM dev alone": mstlink.train(gum / "dev.conllu"),
    }
    tests = (gum / "test.conllu", in_domain_test)
    scores = {
        name: [score(pipeline, test, "predicted") for test in tests]
        for name, pipeline in models.items()
    }
    return [
        [name, *(s[key] for s in test_scores for key in ("uas", "las"))]
        for name, test_scores in scores.items()
    ]
