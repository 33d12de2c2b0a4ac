"""The official UD scorer, as an oracle."""

from io import StringIO

import pytest
from helpers import parsed, stream
from udtools import udeval

import mstlink
from mstlink.bench.accuracy import text_of

METRICS = {"feats": "UFeats", "lemmas": "Lemmas", "uas": "UAS", "las": "LAS", "upos": "UPOS"}
METRICS |= {"xpos": "XPOS", "tokens": "Tokens", "words": "Words", "sentences": "Sentences"}


def assert_official_scores(gold, system):
    """Returns our scores of two CoNLL-U texts, which must be the official ones."""
    scores = mstlink.evaluate(stream(gold), stream(system))
    official_scores = udeval.evaluate(
        *(udeval.load_conllu(StringIO(t), "", {}) for t in (gold, system))
    )
    for name, official in METRICS.items():
        assert getattr(scores, name) == pytest.approx(100 * official_scores[official].f1), name
    for name in ("elas", "eulas"):
        official = official_scores[name.upper()]
        expected = 100 * official.f1 if official.gold_total and official.system_total else None
        assert getattr(scores, name) == pytest.approx(expected), name
    return scores


def assert_dev_scores(pipeline, dev, minimum):
    """Gold tokens give the UAS that the model records, and raw text at least these scores."""
    gold = dev.read_text("utf-8")
    tagged = assert_official_scores(gold, parsed(pipeline, gold, retag=True))
    info = pipeline.info()
    if "teaching" in info:  # which measures the model after it is compacted
        recorded, loss = info["teaching"]["dev"]["student"], 0.01
    else:
        recorded, loss = info["dev"], 0.1 if info["compacted"] else 0.005
    assert tagged.uas == pytest.approx(recorded["uas"], abs=loss)
    scores = assert_official_scores(gold, parsed(pipeline, text_of(dev), newlines="break"))
    assert {
        name: getattr(scores, name) for name in minimum if getattr(scores, name) < minimum[name]
    } == {}
