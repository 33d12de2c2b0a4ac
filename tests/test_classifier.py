import numpy as np
import pytest
from helpers import AFTER, BEFORE, SAMPLE, treebank_of

from mstlink.features.templates import Template
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.tables import Lists, by_frequency
from mstlink.storage.weights import Weights

TEMPLATES = ["w.lower", "w.suffix1 w+1.shape", "w-1.last w.casing"]
BITS = 10
PARTS = [[0], [0, 1], [2, 17], [3, 18, 19], []]
MENUS = [[0, 1, 2], [4, 3, 1], [2]]
TRACES = np.arange(1, 6, dtype=np.uint32) * 7919


def naive_choices(words, menus, weights):
    chosen = []
    for start, end in zip(words.bounds, words.bounds[1:], strict=False):
        for item in range(start, end):
            slots = []
            for template in map(Template.parse, TEMPLATES):
                total = template.seed
                for index, atom in enumerate(template.atoms):
                    at = item + atom.offset
                    if start <= at < end:
                        last = atom.attribute == "last"
                        value = TRACES[chosen[at]] if last else words[atom.attribute][at]
                    else:
                        value = BEFORE if at < start else AFTER
                    total += int(value) * template.multiplier(index)
                slots.append(total % 2**32 >> 32 - BITS)
            offered = [option for menu in menus[item] if menu >= 0 for option in MENUS[menu]]
            scores = [sum(int(weights[s + p]) for s in slots for p in PARTS[c]) for c in offered]
            chosen.append(offered[np.argmax(scores)] if offered else 0)
    return chosen


@pytest.mark.parametrize("shared", [0, 16, 32])
def test_choices_match_a_plain_sum_of_weights(shared):
    _, words = treebank_of(SAMPLE / "train.conllu")
    random = np.random.default_rng(shared)
    weights = random.integers(-127, 128, 2**BITS + max(shared, 20), np.int8)
    menus = random.integers(-1, 3, (len(words), 2), np.int32)
    classifier = Classifier(
        TEMPLATES,
        Lists.of(PARTS),
        Lists.of(MENUS),
        BITS,
        shared,
        9,
        {"last": TRACES},
        Weights(weights, np.ones(1, np.float32)),
    )
    assert classifier.predict(words, menus).tolist() == naive_choices(words, menus, weights)


def test_a_separable_problem_is_learned():
    _, words = treebank_of(SAMPLE / "train.conllu")
    examples, gold = by_frequency(words["suffix1"])
    classes = range(len(examples))
    blank = Classifier(["w.lower"], Lists.of([[c] for c in classes]), Lists.of([classes]), 22)
    menus = np.zeros(len(words), np.int32)
    assert (blank.fit(words, menus, gold, 5, 0).predict(words, menus) == gold).all()
