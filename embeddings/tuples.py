"""The tuples that skip-gram reads, one for each arc:

    links, Eq. 1    d<D>    gl<GL>  p_c  l<L>  d<D>      (Bansal 2015)
    links, Eq. 2    gl<GL>  gp_p    p_c  d<D>  l<L>
    words           l<L>    gp<G>   p    c     l<L>      (after Bansal et al. 2014)

p_c is the link from p to c, l its label and d its binned distance. gp_p is the link above, and gl
its label.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Ints
from mstlink.corpora.distances import DISTANCE_NAMES, distance_bins
from mstlink.embeddings.forms import ROOT
from mstlink.embeddings.options import LinkOptions, SkipGramOptions
from mstlink.embeddings.spool import Part, Spool


@dataclass(frozen=True, eq=False)
class Tuples:
    """Rows of five symbols. Symbols below `targets` get vectors, and the rest are contexts."""

    rows: Ints
    targets: int
    contexts: list[str]


def link_tuples(spool: Spool, keys: Array, counts: Array, options: LinkOptions) -> Tuples:
    """The tuples of the links in `keys`."""
    labels = spool.labels
    contexts = [f"{distance}<D>" for distance in DISTANCE_NAMES]
    contexts += [f"{label}<{kind}>" for kind in ("L", "GL") for label in labels]
    contexts += ["<RARE>", "<TOP>"]  # in Eq. 2, a link above that is too rare, and none at all
    rare, top = len(keys) + len(contexts) - 2, len(keys) + len(contexts) - 1
    first_label = len(keys) + len(DISTANCE_NAMES)
    order = np.argsort(keys)
    sorted_keys = keys[order]

    def tuples_of(arcs: Part) -> tuple[Array, list[Array]]:
        pairs = arcs.keys("forms", "forms")
        label_ids = _labels(arcs, spool)
        positions = np.searchsorted(sorted_keys, pairs).clip(max=len(keys) - 1)
        link = np.where(sorted_keys[positions] == pairs, order[positions], rare)
        distance = len(keys) + distance_bins(arcs.offsets)
        label = first_label + label_ids
        head_label = first_label + len(labels) + arcs.above(label_ids, labels.index(ROOT))
        if options.equation == 1:
            return link, [distance, head_label, link, label, distance]
        return link, [head_label, arcs.above(link, top), link, distance, label]

    return Tuples(_sample(spool, tuples_of, counts, options), len(keys), contexts)


def word_tuples(spool: Spool, words: list[str], counts: Array, options: SkipGramOptions) -> Tuples:
    """The tuples whose child is one of `words`."""
    contexts = [
        "<RARE>",
        "<TOP>",
        *(f"{word}<G>" for word in words),
        "<RARE><G>",
        "<TOP><G>",
    ]
    first_label = len(words) + len(contexts)
    rare, top = len(words), len(words) + 1
    contexts += [f"{label}<L>" for label in spool.labels]
    symbols = {word: symbol for symbol, word in enumerate(words)}

    def tuples_of(arcs: Part) -> tuple[Array, list[Array]]:
        form_symbols = np.array([symbols.get(form, rare) for form in arcs.strings["forms"]])
        child = form_symbols[arcs.numbers["forms"]]
        label = first_label + _labels(arcs, spool)
        parent = arcs.above(child, top)
        grandparent = len(words) + 2 + arcs.above(parent, top)
        return child, [label, grandparent, parent, child, label]

    return Tuples(_sample(spool, tuples_of, counts, options), len(words), contexts)


def _labels(part: Part, spool: Spool) -> Array:
    """Each word's index in the spool's labels."""
    numbers = {label: number for number, label in enumerate(spool.labels)}
    labels: Array = np.array([numbers[s] for s in part.strings["labels"]])[part.numbers["labels"]]
    return labels


def _sample(
    spool: Spool,
    tuples_of: Callable[[Part], tuple[Array, list[Array]]],
    counts: Array,
    options: SkipGramOptions,
) -> Ints:
    """A shuffled sample, with at most about `cap` tuples for each target.

    `tuples_of` gives the target of each arc in a part, and the five columns of the arcs' tuples.
    """
    probs = np.append(options.cap / counts if options.cap else np.ones(len(counts)), 0)
    rng = np.random.default_rng(options.seed)
    sampled = []
    for arcs in spool:
        targets, columns = tuples_of(arcs)
        keep = rng.random(len(targets)) < probs[targets.clip(max=len(counts))]
        sampled.append(np.column_stack(columns)[keep].astype(np.int32))
    rows: Ints = np.concatenate(sampled)
    return rows[rng.permutation(len(rows))]
