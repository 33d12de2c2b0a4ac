"""Fits the temperatures of confidence on held-out sentences."""

import numpy as np

from mstlink.corpora.treebank import Treebank
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.calibration import TEMPERATURES, Calibration, best_temperature
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.parser import Parser

_MOST_WORDS = 10_000  # three numbers need no more


def calibrate(parser: Parser, labeller: Labeller, dev: Treebank) -> Calibration:
    dev = dev.select(np.arange(len(dev.sentences)) % (len(dev) // _MOST_WORDS + 1) == 0)
    words, known = Attributes(dev, dev.bounds), dev.heads >= 0
    heads = parser.predict_heads(words)
    of_heads, of_trees = parser.probabilities(words, heads, None, TEMPERATURES.tolist())
    of_labels = labeller.probabilities(words, heads, TEMPERATURES.tolist())
    right = heads == dev.heads
    whole, all_right = (np.logical_and.reduceat(some, dev.bounds[:-1]) for some in (known, right))
    named = labeller.label(words, heads).hashes() == dev["label"].hashes()
    judged = right & ~dev["label"].is_blank()
    cases = {
        "head": (of_heads[:, known], right[known]),
        "label": (of_labels[:, judged], named[judged]),
        "tree": (of_trees[:, whole], all_right[whole]),
    }
    # Without a mistake to learn from, the best fit would be certainty.
    return Calibration(
        **{n: best_temperature(*case) for n, case in cases.items() if not case[1].all()}
    )
