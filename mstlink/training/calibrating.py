"""Fits the temperatures of confidence on held-out sentences."""

import numpy as np

from mstlink.corpora.treebank import Treebank
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.calibration import TEMPERATURES, Calibration, best_temperature
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.parser import Parser

_MAX_WORDS = 10_000  # three temperatures need no more data than this


def calibrate(parser: Parser, labeller: Labeller, dev: Treebank) -> Calibration:
    stride = len(dev) // _MAX_WORDS + 1
    dev = dev.select(np.arange(len(dev.sentences)) % stride == 0)
    words = Attributes(dev, dev.bounds)
    heads = parser.predict_heads(words)
    head_probs, tree_probs = parser.probabilities(words, heads, None, TEMPERATURES.tolist())
    label_probs = labeller.probabilities(words, heads, TEMPERATURES.tolist())

    has_head = dev.heads >= 0
    head_correct = heads == dev.heads
    label_scored = head_correct & ~dev["label"].is_blank()
    label_correct = labeller.label(words, heads).hashes() == dev["label"].hashes()
    tree_complete = np.logical_and.reduceat(has_head, dev.bounds[:-1])
    tree_correct = np.logical_and.reduceat(head_correct, dev.bounds[:-1])
    cases = {
        "head": (head_probs[:, has_head], head_correct[has_head]),
        "label": (label_probs[:, label_scored], label_correct[label_scored]),
        "tree": (tree_probs[:, tree_complete], tree_correct[tree_complete]),
    }
    # With no mistakes the best fit would be certainty, so the default temperature stays.
    temperatures = {
        name: best_temperature(probs, correct)
        for name, (probs, correct) in cases.items()
        if not correct.all()
    }
    return Calibration(**temperatures)
