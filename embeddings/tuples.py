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
    """Rows of five symbols. Those under `targets` get vectors, and the rest are `contexts`."""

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
    first_label, order = len(keys) + len(DISTANCE_NAMES), np.argsort(keys)
    rising = keys[order]

    def describe(arcs: Part) -> tuple[Array, list[Array]]:
        pairs, own = arcs.keys("forms", "forms"), _labels(arcs, spool)
        found = np.searchsorted(rising, pairs).clip(max=len(keys) - 1)
        link = np.where(rising[found] == pairs, order[found], rare)
        distance, label = len(keys) + distance_bins(arcs.offsets), first_label + own
        label_above = first_label + len(labels) + arcs.above(own, labels.index(ROOT))
        if options.equation == 1:
            return link, [distance, label_above, link, label, distance]
        return link, [label_above, arcs.above(link, top), link, distance, label]

    return Tuples(_sample(spool, describe, counts, options), len(keys), contexts)


def word_tuples(spool: Spool, words: list[str], counts: Array, options: SkipGramOptions) -> Tuples:
    """The tuples whose child is one of `words`."""
    contexts = [
        "<RARE>",
        "<TOP>",
        *(f"{word}<G>" for word in words),
        "<RARE><G>",
        "<TOP><G>",
    ]
    first_label, rare, top = len(words) + len(contexts), len(words), len(words) + 1
    contexts += [f"{label}<L>" for label in spool.labels]
    symbols = {word: symbol for symbol, word in enumerate(words)}

    def describe(arcs: Part) -> tuple[Array, list[Array]]:
        own = np.array([symbols.get(form, rare) for form in arcs.strings["forms"]])
        child, label = own[arcs.numbers["forms"]], first_label + _labels(arcs, spool)
        parent = arcs.above(child, top)
        return child, [label, len(words) + 2 + arcs.above(parent, top), parent, child, label]

    return Tuples(_sample(spool, describe, counts, options), len(words), contexts)


def _labels(part: Part, spool: Spool) -> Array:
    """Each word's index in the spool's labels."""
    numbers = {label: number for number, label in enumerate(spool.labels)}
    labels: Array = np.array([numbers[s] for s in part.strings["labels"]])[part.numbers["labels"]]
    return labels


def _sample(
    spool: Spool,
    describe: Callable[[Part], tuple[Array, list[Array]]],
    counts: Array,
    options: SkipGramOptions,
) -> Ints:
    """In random order, about `cap` tuples at most for each target. `describe` gives each arc's."""
    probs = np.append(options.cap / counts if options.cap else np.ones(len(counts)), 0)
    random, sampled = np.random.default_rng(options.seed), []
    for arcs in spool:
        targets, columns = describe(arcs)
        chosen = random.random(len(targets)) < probs[targets.clip(max=len(counts))]
        sampled.append(np.column_stack(columns)[chosen].astype(np.int32))
    rows: Ints = np.concatenate(sampled)
    return rows[random.permutation(len(rows))]
