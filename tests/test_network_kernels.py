"""The 8-bit network against its twin in NumPy, and against the float network that it came from."""

import hashlib
import os
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import naive_network as naive
import numpy as np
import pytest
from helpers import ROOT

from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.column import Column
from mstlink.engine.label_scorer import LabelScorer, arc_positions
from mstlink.engine.network import NetworkStage, WordInputs
from mstlink.kernels.network import instruction_sets
from mstlink.kernels.network.dense import LONG_RUN, MAX_LANE_SUM, DenseLayer
from mstlink.kernels.parsing.network_scorer import NetworkScorer
from mstlink.kernels.words.words import Words
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.network.dense import Dense, lane_sums
from mstlink.stages.network.inputs import NetworkInputs
from mstlink.stages.network.network import Network
from mstlink.stages.network.outputs import ArcLayers
from mstlink.storage.weights import Weights

LENGTHS = [1, 40, 2, 7, 7, 19, *range(1, 33)]  # more sentences than are stepped together
BOUNDS = bounds_of(LENGTHS)
INPUTS = NetworkInputs(["lower", "shape"], KeyTable.of(np.arange(48), np.arange(48) + 2))
ROWS = np.random.default_rng(0).integers(0, 50, (BOUNDS[-1], 2), np.int32)
NO_LINKS = np.zeros((BOUNDS[-1], 0), np.uint8)


def layer(n_outputs, n_inputs, seed=0):
    random = np.random.default_rng([seed, n_outputs, n_inputs])
    weights = random.normal(0, 2 / n_inputs**0.5, (n_outputs, n_inputs))
    return Dense.quantised(weights, random.normal(size=n_outputs))


def random_network():
    table = np.random.default_rng(1).integers(-127, 128, 50 * 32, np.int8)
    forward, backward = ([layer(96, n + 24, seed) for n in (32, 48, 48)] for seed in (1, 2))
    embeddings = Weights(table, np.float32([0.01]))
    return Network(inputs=INPUTS, embeddings=embeddings, forward=forward, backward=backward)


def run(network, rows=ROWS, bounds=BOUNDS):
    """Words with the states that these rows of the embeddings give."""
    return NetworkStage(network, rows)(Words({"form": Column.blank(len(rows))}, bounds))


def digest():
    """Of a network's states, and of every shape of block, with all bytes and with the extremes."""
    hashed = hashlib.sha256(run(random_network()).state_matrix())
    random = np.random.default_rng(0)
    for n_rows, n_outputs in product([1, 2, 7, 39], [1, 31, 250]):
        for weights, bytes_ in [(range(-128, 128), range(128)), ([-128, 127], [0, 127])]:
            scales, biases = random.random((2, n_outputs), np.float32) / 20_000
            dense = Dense(random.choice(weights, (n_outputs, 36)).astype(np.int8), scales, biases)
            inputs = random.choice(bytes_, (n_rows, 36)).astype(np.uint8)
            hashed.update(DenseLayer(dense).values(inputs))
            hashed.update(DenseLayer(dense).activations(inputs))
            hashed.update(DenseLayer(dense).activations(inputs, relu=True))
            hashed.update(DenseLayer(dense).best(inputs).copy())
    return hashed.hexdigest()


@pytest.mark.parametrize("n_rows", [1, 3, 4, 17, 39])
@pytest.mark.parametrize(("n_outputs", "n_inputs"), [(1, 4), (31, 12), (48, 100), (130, 388)])
def test_a_dense_layer_equals_its_twin(n_rows, n_outputs, n_inputs):
    dense = layer(n_outputs, n_inputs)
    inputs = np.random.default_rng(n_rows).integers(0, 128, (n_rows, n_inputs), np.uint8)
    values = naive.values(dense, inputs)
    assert np.array_equal(DenseLayer(dense).values(inputs), values)
    assert np.array_equal(DenseLayer(dense).activations(inputs), naive.activations(values))
    assert np.array_equal(
        DenseLayer(dense).activations(inputs, relu=True), naive.activations(values, 64)
    )
    assert np.array_equal(DenseLayer(dense).best(inputs), values.argmax(axis=1))


def test_the_largest_products_do_not_saturate():
    weights = np.repeat(np.int8([[127], [-128]]), 64, axis=1)
    dense = Dense(weights, np.ones(2, np.float32), np.zeros(2, np.float32))
    values = DenseLayer(dense).values(np.full((5, 64), 127, np.uint8))
    assert values.tolist() == [[127 * 63 * 64, -128 * 63 * 64]] * 5


@pytest.mark.parametrize("weight", [16, 17, 32, 33, 64, 65, -16, -17, -33, -65])
def test_sums_stay_exact_where_a_run_only_just_fits_in_16_bits(weight):
    dense = Dense(np.full((1, 100), weight, np.int8), np.float32([1]), np.float32([0]))
    values = DenseLayer(dense).values(np.full((7, 100), 127, np.uint8))
    assert values.tolist() == [[weight * 63 * 100]] * 7


def test_quantised_weights_allow_long_runs():
    dense = Dense.quantised(np.ones((2, 100)) * [[1], [-1]], np.zeros(2))
    assert np.abs(dense.weights).min() == np.abs(dense.weights).max() == 16
    assert lane_sums(layer(130, 388).weights, LONG_RUN).max() <= MAX_LANE_SUM


def test_the_quick_tanh_is_close_to_tanh():
    x = np.linspace(-30, 30, 6001, dtype=np.float32)
    assert np.abs(naive.tanh(x) - np.tanh(x)).max() < 0.0014


def test_each_sentence_of_a_batch_equals_the_twin_of_that_sentence_alone():
    network = random_network()
    states = run(network).state_matrix()
    assert len(np.unique(states)) > 100
    for start, end in pairwise(BOUNDS):
        expected = naive.states(network, ROWS[start:end], NO_LINKS[start:end])
        assert np.array_equal(states[start:end], expected)


def test_arc_scores_equal_their_twin():
    layers = ArcLayers(layer(32, 48, 1), layer(32, 48, 2), layer(31, 48))
    words = run(random_network())
    for scores, (start, end) in zip(
        NetworkScorer(layers).scores(words), pairwise(BOUNDS[:8]), strict=False
    ):
        expected = naive.arc_scores(layers, words.state_matrix()[start:end])
        assert scores == pytest.approx(expected, abs=2 / 64)


def test_remembering_the_products_of_common_words_changes_no_state():
    random = np.random.default_rng(0)
    numbers = random.zipf(1.1, (6, BOUNDS[-1])) % 5000  # more words than are remembered
    forms = [
        Column.of("".join("abcdefghij"[int(d)] for d in str(n)) for n in row) for row in numbers
    ]
    keys = np.unique(Words.of_forms(Column.join(forms))["lower"])
    table = KeyTable(KeyTable.of(keys, random.integers(2, 50, len(keys))).entries, 50)
    network = replace(random_network(), inputs=replace(INPUTS, table=table))
    stage = network.stage()
    for column in forms:
        words = stage(Words({"form": column}, BOUNDS))
        rows, _ = WordInputs(network.inputs).of(words)
        assert np.array_equal(words.state_matrix(), run(network, rows).state_matrix())


@pytest.mark.parametrize("name", instruction_sets.AVAILABLE)
def test_every_instruction_set_gives_the_same_bytes(name):
    code = "from test_network_kernels import *; print(instruction_sets.IN_USE, digest())"
    options = {"env": os.environ | {"MSTLINK_SIMD": name}, "cwd": Path(__file__).parent}
    output = subprocess.check_output([sys.executable, "-c", code], text=True, **options)
    assert output.split() == [name, digest()]


def test_only_vector_instructions_have_a_peak_rate():
    assert (instruction_sets.peak_rate() is None) == (instruction_sets.IN_USE == "off")


def test_layers_that_do_not_fit_together_are_refused():
    network = random_network()
    with pytest.raises(ValueError, match="size of a layer"):
        replace(network, backward=network.backward[::-1])
    with pytest.raises(ValueError, match="embeddings"):
        replace(network, embeddings=Weights.zeros(50 * 32 - 1))
    with pytest.raises(ValueError, match="scales"):
        replace(layer(2, 4), scales=np.float32([1, np.nan]))
    with pytest.raises(ValueError, match="do not fit"):
        DenseLayer(layer(2, 4)).values(np.zeros((1, 8), np.uint8))


def test_rounding_is_all_that_parts_it_from_the_float_network():
    import torch

    from mstlink.training.network.examples import Vocabulary
    from mstlink.training.network.float_network import FloatNetwork, as_floats
    from mstlink.training.network.quantising import load_quantised, quantised
    from mstlink.training.network.sizes import NetworkSize

    def untrained(seed):
        torch.manual_seed(seed)
        size = NetworkSize(embedding=32, layers=3, hidden=24, outputs=32)
        tags = {"upos": ["ADJ", "NOUN", "VERB"], "xpos": ["_"] * 3, "feats": ["_"] * 3}
        return FloatNetwork(size, 50, 0, tags, n_labels=4).eval().requires_grad_(False)

    def outputs(floats):
        """Of the second sentence of a batch, which has padding."""
        rows = torch.tensor(ROWS[:80]).long().view(2, 40, 2)
        states = floats.states(rows, torch.zeros(2, 40, 0), torch.tensor([40, 25]))[1:, :25]
        positions = as_floats(torch.tensor(arc_positions(heads - 1)))[None]
        labels = floats.label_scores(states, torch.tensor(heads).long()[None], positions)
        scores = states, floats.tag_scores(states), floats.arc_scores(states).mT, labels
        return [tensor[0].numpy() for tensor in scores]

    def assert_close(found, expected):
        assert np.abs(found - expected).mean() < 0.1 * expected.std()

    floats, heads = untrained(1), np.arange(25, dtype=np.int32) // 2
    for name, parameter in floats.named_parameters():
        parameter.normal_(std=0.5 if "embeddings" in name else 0.15)
    tags = dict.fromkeys(("upos", "xpos", "feats"), tuple("ABC"))
    parts = quantised(floats, Vocabulary(INPUTS, tags, list("abcd")))
    words = run(parts.network, ROWS[40:65], bounds_of([25]))
    states = words.state_matrix()
    rounded = [
        (states - 64.0) / 32,
        DenseLayer(parts.tagger.output).values(DenseLayer(parts.tagger.hidden).activations(states)),
        NetworkScorer(parts.arcs).scores(words)[0][:, 1:],
        LabelScorer(parts.labels, "abcd").scores(words, heads - 1),
    ]
    again = untrained(2)
    load_quantised(again, parts)
    for expected, in_bytes, in_floats in zip(outputs(floats), rounded, outputs(again), strict=True):
        assert_close(in_bytes, expected)
        assert_close(in_floats, expected)


@pytest.mark.skipif(
    not Path("/usr/include/simde").exists() or not instruction_sets.IN_USE.startswith("avx"),
    reason="needs SIMDe and AVX2",
)
def test_avx512_and_vnni_give_the_portable_results_in_emulation(tmp_path):
    source, kernels = Path(__file__).with_name("emulated_sets.cpp"), ROOT / "mstlink" / "kernels"
    flags = ["-std=c++17", "-O1", "-mavx2", "-ffp-contract=off", "-w"]
    flags += [f"-I{kernels / 'common'}", f"-I{kernels / 'network'}"]
    subprocess.run(["g++", *flags, source, "-o", tmp_path / "run"], check=True)
    results = subprocess.check_output([tmp_path / "run"], text=True).splitlines()
    assert results == ["avx512bw 1", "avxvnni 1", "avx512vnni 1"]
