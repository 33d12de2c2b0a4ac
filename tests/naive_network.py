"""The network's kernels again, in plain NumPy and a sentence at a time. They agree to the bit."""

import numpy as np

F = np.float32


def values(layer, inputs):
    sums = (inputs.astype(np.int64) - 64) @ layer.weights.T.astype(np.int64)
    return sums.astype(F) * layer.scales + layer.biases


def activations(values, lowest=0):
    return np.clip(values * F(32) + F(64.5), lowest, 127).astype(np.uint8)


def tanh(x):
    x = np.clip(x, F(-3.6467), F(3.6467))
    square = x * x
    return x * (945 + square * (105 + square)) / (945 + square * (420 + square * 15))


def sigmoid(x):
    return F(0.5) + F(0.5) * tanh(F(0.5) * x)


def lstm(layer, inputs):
    width = layer.n_outputs // 4
    hidden, cell, outputs = np.full(width, 64, np.uint8), np.zeros(width, F), []
    for word in inputs:
        i, f, g, o = values(layer, np.append(word, hidden)).reshape(4, width)
        cell = sigmoid(f) * cell + sigmoid(i) * tanh(g)
        hidden = activations(sigmoid(o) * tanh(cell))
        outputs.append(hidden)
    return np.array(outputs)


def states(network, rows, link_vectors):
    table = network.embeddings.values.reshape(-1, network.embedding_width)
    sums = table[rows].sum(axis=1).astype(F)
    x = np.hstack([activations(sums * network.embeddings.unit), link_vectors])
    for depth, (forward, backward) in enumerate(
        zip(network.forward, network.backward, strict=True)
    ):
        h = np.hstack([lstm(forward, x), lstm(backward, x[::-1])[::-1]])
        x = np.clip(x.astype(int) + h - 64, 0, 127).astype(np.uint8) if depth else h
    return x


def arc_scores(layers, states):
    """[head, dependent], in logits. The diagonal and the root's column mean nothing."""
    as_dependent, as_head = (
        (activations(values(layer, states)) - 64.0) / 32
        for layer in (layers.as_dependent, layers.as_head)
    )
    distances = values(layers.distances, states)
    scores = np.zeros((len(states) + 1,) * 2)
    for m in range(len(states)):
        scores[0, m + 1] = distances[m, 15]
        for h in range(len(states)):
            bias = distances[m, 15 + np.clip(h - m, -15, 15)]
            scores[h + 1, m + 1] = as_dependent[m] @ as_head[h] / 4 + bias
    return scores
