"""Between the network in floats and in 8 bits."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from mstlink.corpora.arrays import Array
from mstlink.stages.network.dense import Dense
from mstlink.stages.network.network import Network
from mstlink.stages.network.outputs import ArcLayers, LabelLayers, NetworkTagger
from mstlink.storage.weights import Weights
from mstlink.training.network.examples import Vocabulary
from mstlink.training.network.float_network import FloatNetwork
from mstlink.training.network.parts import NetworkParts


def quantised(floats: FloatNetwork, vocabulary: Vocabulary) -> NetworkParts:
    table = _array(floats.embeddings.weight).ravel()
    unit = np.abs(table).max(keepdims=True) / 127
    tagger = None
    if vocabulary.tags:
        output = _dense(floats.tag_output.folded())
        tagger = NetworkTagger(vocabulary.tags, _dense(floats.tag_hidden), output)
    return NetworkParts(
        network=Network(
            inputs=vocabulary.inputs,
            embeddings=Weights(np.rint(table / unit).astype(np.int8), unit),
            forward=list(map(_gates, floats.rightwards)),
            backward=list(map(_gates, floats.leftwards)),
        ),
        tagger=tagger,
        arcs=ArcLayers(*map(_dense, (floats.as_dependent, floats.as_head, floats.distances))),
        labels=LabelLayers(
            vocabulary.labels, _dense(floats.label_hidden), _dense(floats.label_output)
        ),
    )


def load_quantised(floats: FloatNetwork, parts: NetworkParts) -> None:
    """Gives an untrained network of the same size these weights, for fine-tuning."""
    network = parts.network
    arrays = {"embeddings.weight": network.embeddings.values * network.embeddings.unit}
    for name, layers in (("rightwards", network.forward), ("leftwards", network.backward)):
        for depth, gates in enumerate(layers):
            of_input, of_hidden = np.hsplit(gates.float_weights, [-network.hidden_width])
            arrays[f"{name}.{depth}.weight_ih_l0"] = of_input
            arrays[f"{name}.{depth}.weight_hh_l0"] = of_hidden
            arrays[f"{name}.{depth}.bias_ih_l0"] = gates.biases
            arrays[f"{name}.{depth}.bias_hh_l0"] = np.zeros_like(gates.biases)
    dense = {
        "as_dependent": parts.arcs.as_dependent,
        "as_head": parts.arcs.as_head,
        "distances": parts.arcs.distances,
        "label_hidden": parts.labels.hidden,
        "label_output": parts.labels.output,
    }
    if parts.tagger:
        dense |= {"tag_hidden": parts.tagger.hidden, "tag_output": parts.tagger.output}
    for name, layer in dense.items():
        arrays |= {f"{name}.weight": layer.float_weights, f"{name}.bias": layer.biases}
    tensors = floats.state_dict()  # which share their memory with the network
    for name, array in arrays.items():
        tensors[name].copy_(torch.tensor(array).view_as(tensors[name]))


def _dense(linear: nn.Linear) -> Dense:
    return Dense.quantised(_array(linear.weight), _array(linear.bias))


def _gates(lstm: nn.Module) -> Dense:
    """One layer that reads the input joined to the last output."""
    of_input, of_hidden, bias, other_bias = map(_array, lstm.parameters())
    return Dense.quantised(np.hstack([of_input, of_hidden]), bias + other_bias)


def _array(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy()
