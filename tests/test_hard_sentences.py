"""Fixed arcs that cross, and sentences in which no tree is good."""

from itertools import combinations, islice

import numpy as np
import pytest
from helpers import SAMPLE, conllu, cross, is_tree, sentences_of, stream

import mstlink
from mstlink.corpora.treebank import Treebank
from mstlink.kernels.decoding.decoder import Decoder
from mstlink.kernels.decoding.graph import Graph
from mstlink.kernels.decoding.max_marginals import MaxMarginals
from mstlink.kernels.words.words import Words
from mstlink.training.reading import as_read

# As "A hearing is scheduled on the issue today", in a long sentence whose other heads are easy.
CLAUSE = "A boat will come from the island slowly"
REST = ", and the old keeper said that he would bring the small boat to the harbour ."


def crossing_pairs(heads):
    arcs = [(head, child) for child, head in enumerate(heads, 1)]
    return [pair for pair in combinations(arcs, 2) if cross(*pair)]


def with_fixed_heads(forms, heads):
    words = [f"{form}/_/{heads.get(word, '_')}/_" for word, form in enumerate(forms, 1)]
    return sentences_of(conllu(" ".join(words)))


def test_a_crossing_arc_leaves_the_other_heads_alone(pipeline):
    forms = f"{CLAUSE} {REST}".split()
    options = {"keep_heads": True, "retag": True}
    (one,) = pipeline.parse(with_fixed_heads(forms, {8: 4}), **options)
    both = pipeline.parse(
        with_fixed_heads(forms, {7: 2, 8: 4}), k_best=5, confidence=True, **options
    )
    assert both[0].heads == [*one.heads[:6], 2, *one.heads[7:]]
    assert min(both[0].head_probs[:4]) > 0.5
    assert len(both) == 5
    for other in both:
        assert is_tree(other.heads) and other.heads[6:8] == [2, 4]
        assert len(crossing_pairs(other.heads)) <= len(crossing_pairs(both[0].heads))


@pytest.mark.usefixtures("quiet")
def test_two_crossing_gold_arcs_serve_the_other_words_as_well_as_one(data):
    trees = "".join(map(str, islice(mstlink.read(data / "ud" / "en_ewt" / "train.conllu"), 1000)))
    pipeline = mstlink.train(stream(trees), tags="gold", decoder="projective", epochs=3)
    gold = Treebank.read([data / "ud" / "en_ewt" / f"{split}.conllu" for split in ("dev", "test")])
    pairs = [crossing_pairs(heads.tolist()) for heads in np.split(gold.heads, gold.bounds[1:-1])]
    gold = as_read(pipeline, gold.select(np.array(list(map(bool, pairs)))))
    children = np.array([[child for _, child in found[0]] for found in pairs if found])
    crossing = gold.bounds[:-1, None] + children - 1

    def others_correct(kept):
        fixed = np.full(len(gold), -1, np.int32)
        fixed[kept] = gold.heads[kept]
        heads = pipeline.parser.predict_heads(Words.of(gold), fixed)
        assert (heads[kept] == gold.heads[kept]).all()
        return np.delete(heads == gold.heads, crossing).sum()

    assert others_correct(crossing) >= max(map(others_correct, crossing.T))


@pytest.mark.parametrize("decoder", ["projective", "nonprojective"])
@pytest.mark.usefixtures("quiet")
def test_partial_trees_with_crossing_arcs_are_learned(decoder):
    partial = (
        "A/DET/_/_ boat/NOUN/_/_ came/VERB/_/_ with/ADP/_/_ sails/NOUN/2/nmod today/NOUN/3/obl"
    )
    text = (SAMPLE / "train.conllu").read_text() + conllu(partial) * 3
    model = mstlink.train(stream(text), tags="gold", partial=True, decoder=decoder, epochs=3)
    (sentence,) = model.parse(sentences_of(conllu(partial)), keep_heads=True)
    assert sentence.heads == [2, 3, 0, 5, 2, 3]


def test_max_marginals_do_not_saturate_when_the_best_tree_is_bad():
    n = 120
    arc = np.random.default_rng(0).integers(-640, -100, (n + 1, n + 1)) * 4

    def best(scores):
        (heads,) = Decoder(Graph.from_scores(scores), True).best_trees()
        return scores[heads, range(1, n + 1)].sum()

    top = best(arc * 1.0)
    assert top < -(2**15)
    gaps = MaxMarginals().of(arc)
    for h, m in [(0, 1), (0, 60), (3, 4), (90, 7), (50, 120)]:
        forced = arc * 1.0
        forced[np.arange(n + 1) != h, m] = -np.inf
        assert gaps[h, m] == best(forced) - top


@pytest.mark.parametrize("atoms", ["direction distance", "distance length", "distance distance"])
def test_a_template_that_repeats_another_is_left_out_with_a_warning(atoms):
    templates = f"[only arc]\nh.form distance\nh.form {atoms}\nh.form direction\n"
    options = {"tags": "gold", "preset": "mstparser", "parts": "arc", "epochs": 1}
    with pytest.warns(mstlink.MstlinkWarning, match=":3: .* same features as 'h.form distance'"):
        model = mstlink.train(SAMPLE / "train.conllu", templates=stream(templates), **options)
    assert model.parser.model.templates["arc"] == ["h.form distance", "h.form direction"]
