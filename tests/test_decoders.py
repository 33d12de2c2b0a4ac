"""The decoders against every tree of small sentences. Integer scores give exact sums and ties."""

import numpy as np
import pytest
from helpers import all_trees, is_projective, is_tree, parts_of

from mstlink.kernels.decoding.decoder import Decoder
from mstlink.kernels.decoding.graph import Graph

ORDERS = [(), ("sibling",), ("grandparent",), ("sibling", "outermost", "grandparent")]
EXACT = [(parts, True) for parts in ORDERS] + [((), False)]


def random_scores(n, seed, parts, pruned=0.0):
    random = np.random.default_rng([n, seed])
    scores = {}
    for kind in ("arc", *parts):
        dimensions = 3 if kind in ("sibling", "grandparent") else 2
        scores[kind] = random.integers(-5, 6, [n + 1] * dimensions).astype(float)
    scores["arc"][random.random((n + 1, n + 1)) < pruned] = -np.inf
    return scores


def naive_score(heads, scores):
    total = 0
    for kind, h, m, third in parts_of(heads):
        index = {"sibling": (h, third, m), "grandparent": (third, h, m)}.get(kind, (h, m))
        total += scores[kind][index] if kind in scores else 0
    return total


def decode(scores, projective, k=1):
    return Decoder(Graph.from_scores(**scores), projective).best_trees(k)


@pytest.mark.parametrize(("parts", "projective"), EXACT)
@pytest.mark.parametrize("n", range(1, 6))
@pytest.mark.parametrize("pruned", [0.0, 0.4])
def test_exact_decoders_give_the_k_best_trees(parts, projective, n, pruned):
    trees = all_trees(n, projective)
    for seed in range(8):
        scores = random_scores(n, seed, parts, pruned)
        ranked = sorted((naive_score(tree, scores) for tree in trees), reverse=True)
        for k in (1, 2, 9, 1000):
            decoded = [tuple(tree) for tree in decode(scores, projective, k)]
            assert len(set(decoded)) == len(decoded) and set(decoded) <= set(trees)
            expected = [score for score in ranked[:k] if score > -np.inf]
            assert [naive_score(tree, scores) for tree in decoded] == expected


@pytest.mark.parametrize("parts", ORDERS)
def test_eisner_on_six_words_with_few_candidates(parts):
    trees = all_trees(6, True)
    for seed in range(10):
        scores = random_scores(6, seed, parts, 0.5)
        allowed = [t for t in trees if np.isfinite(scores["arc"][t, range(1, 7)]).all()]
        best = sorted(naive_score(tree, scores) for tree in allowed)[-1:]
        assert [naive_score(tree, scores) for tree in decode(scores, True)] == best


@pytest.mark.parametrize("parts", [*ORDERS[1:], (*ORDERS[-1], "crossing")])
@pytest.mark.parametrize("n", [1, 2, 4, 7, 10])
def test_hill_climbing_ends_at_a_local_maximum(parts, n):
    for seed in range(6):
        scores = random_scores(n, seed, parts)
        heads, *neighbours = decode(scores, False, 3)
        reached = naive_score(heads, scores)
        assert is_tree(heads)
        assert reached >= naive_score(decode(scores, True)[0], scores)
        changed = [[*heads[:m], h, *heads[m + 1 :]] for m in range(n) for h in range(n + 1)]
        others = [naive_score(t, scores) for t in changed if t != heads and is_tree(t)]
        assert max(others, default=reached) <= reached
        assert [naive_score(t, scores) for t in neighbours] == sorted(others, reverse=True)[:2]


@pytest.mark.parametrize("parts", [(), ("sibling",)])
def test_crossing_arcs_are_found(parts):
    gold = [3, 4, 0, 3]
    scores = {kind: np.zeros_like(values) for kind, values in random_scores(4, 0, parts).items()}
    scores["arc"][gold, range(1, 5)] = 1
    assert not is_projective(gold)
    assert decode(scores, False) == [gold]


@pytest.mark.parametrize("projective", [True, False])
def test_there_is_one_root_however_good_root_arcs_are(projective):
    scores = random_scores(12, 0, ())
    scores["arc"][0] += 1000
    assert is_tree(decode(scores, projective)[0])
