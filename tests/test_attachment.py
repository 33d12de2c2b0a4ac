"""One rule for attachment scores, in `evaluate` and while training."""

from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, parsed, stream, with_cells

import mstlink
from mstlink.corpora.evaluation.attachment import score_attachments


def test_missing_heads_and_subtypes():
    gold = np.array([2, 0, -1, -1, 2, 2]), ["obl:tmod", "root", "obj", "obj", "obj", "obj"]
    system = np.array([2, 0, -1, 2, -1, 2]), ["obl", "root", "obj", "obj", "obj", "iobj"]
    arcs = score_attachments(gold[0], system[0], gold[1], system[1])
    assert (arcs.scored.sum(), arcs.uas, arcs.las) == (4, 75, 50)
    assert score_attachments(gold[0], system[0], gold[1], system[1], subtypes=True).las == 25


@pytest.mark.parametrize(
    ("train", "options"),
    [("train", {"tags": "gold"}), ("train_geometry", {"jobs": 1})],
    ids=["linear", "neural"],
)
def test_dev_scores_are_those_of_evaluate(cli, train, options):
    rows = [row.split("\t") for row in (SAMPLE / "dev.conllu").read_text().split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[7] += ":unseen"
    dev = "\n".join(map("\t".join, rows))
    Path("dev").write_text(dev)
    model = getattr(mstlink, train)(SAMPLE / "train.conllu", "dev", epochs=1, **options)
    scores = mstlink.evaluate("dev", stream(parsed(model, with_cells(dev, {6: "_", 7: "_"}))))
    recorded = model.info()["dev"]
    assert scores.las > 10
    assert (recorded["uas"], recorded["las"]) == (round(scores.uas, 2), round(scores.las, 2))
