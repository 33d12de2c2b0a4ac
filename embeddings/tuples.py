"""The tuples that skip-gram reads, one for each arc (Bansal 2015):

    Eq. 1    d<D>    gl<GL>  p_c  l<L>  d<D>
    Eq. 2    gl<GL>  gp_p    p_c  d<D>  l<L>

p_c is the link, l its label and d its binned distance. gp_p is the link above, and gl its label.
"""

from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Ints
from mstlink.embeddings.options import LinkOptions
from mstlink.embeddings.spool import DISTANCES, Spool


@dataclass(frozen=True, eq=False)
class Tuples:
    """Rows of five symbols. Those under `links` are links, and the rest are `contexts`."""

    rows: Ints
    links: int
    contexts: list[str]


def sample_tuples(spool: Spool, keys: Array, counts: Array, options: LinkOptions) -> Tuples:
    """The tuples of the links in `keys`, in random order, about `cap` at most for each link."""
    labels = spool.labels.strings()
    contexts = [f"{distance}<D>" for distance in DISTANCES]
    contexts += [f"{label}<{kind}>" for kind in ("L", "GL") for label in labels]
    contexts += ["<RARE>", "<TOP>"]  # in Eq. 2, a link above that is too rare, and none at all
    first_label = len(keys) + len(DISTANCES)
    rare, top = len(keys) + len(contexts) - 2, len(keys) + len(contexts) - 1
    chances = options.cap / counts if options.cap else np.ones(len(counts))
    random, sampled = np.random.default_rng(options.seed), []
    for arcs in spool:
        links = arcs.links
        link = np.searchsorted(keys, links).clip(max=len(keys) - 1)
        frequent = keys[link] == links
        distance, label = len(keys) + arcs.distances, first_label + arcs.labels
        label_above = first_label + len(labels) + arcs.above(arcs.labels)
        if options.equation == 1:
            columns = [distance, label_above, link, label, distance]
        else:
            columns = [
                label_above,
                arcs.above(np.where(frequent, link, rare), top),
                link,
                distance,
                label,
            ]
        chosen = frequent & (random.random(len(link)) < chances[link])
        sampled.append(np.column_stack(columns)[chosen].astype(np.int32))
    rows = np.concatenate(sampled)
    return Tuples(rows[random.permutation(len(rows))], len(keys), contexts)
