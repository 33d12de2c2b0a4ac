"""Ways to look into a set of links: example clusters, neighbours, and coverage of a treebank."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from mstlink.corpora.errors import MstlinkError
from mstlink.corpora.sentence import Sentence
from mstlink.embeddings.folder import Links
from mstlink.embeddings.forms import ROOT, link_form


def example_clusters(links: Links, clusters: int, members: int) -> dict[str, list[tuple[str, str]]]:
    """The commonest links of some clusters, which are spread evenly over the hierarchy."""
    found = defaultdict[str, list[tuple[str, str]]](list)
    for bits, *link in zip(links.bits, links.heads, links.dependents, strict=True):
        if len(found[bits]) < members:
            found[bits].append((link[0], link[1]))
    paths = sorted(found)
    chosen = np.linspace(0, len(paths) - 1, min(clusters, len(paths))).round().astype(int)
    return {paths[index]: found[paths[index]] for index in chosen}


def nearest(links: Links, head: str, dependent: str, count: int) -> list[tuple[str, str, float]]:
    """The links whose vectors have the highest cosine with this one's."""
    index = links.index.get((link_form(head), link_form(dependent)))
    if index is None:
        raise MstlinkError(
            f"There is no link from the head {head!r} to the dependent {dependent!r}. "
            "Give the head first, and mind the case."
        )
    lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", links.vectors, links.vectors)), 1e-12)
    cosines = links.vectors @ links.vectors[index] / lengths / lengths[index]
    best = [i for i in np.argsort(-cosines, kind="stable")[: count + 1].tolist() if i != index]
    return [(links.heads[i], links.dependents[i], float(cosines[i])) for i in best[:count]]


def arcs_of(sentence: Sentence) -> Iterator[tuple[int, int, tuple[str, str]]]:
    """Each arc's head, dependent and link."""
    forms = [ROOT, *map(link_form, sentence.forms)]
    for child, head in enumerate(sentence.heads, 1):
        if not 0 <= head < len(forms):
            raise MstlinkError(f"The sentence {sentence.text[:40]!r} has no tree. Parse it first.")
        yield head, child, (forms[head], forms[child])


def coverage(links: Links, sentences: Iterable[Sentence]) -> dict[str, float]:
    """The number of arcs, and the percentage of them that have a link or each back-off link."""
    by_head, by_dependent, found = links.by_head.index, links.by_dependent.index, Counter[str]()
    for sentence in sentences:
        tags = [
            ROOT,
            *(u if u != "_" else x for u, x in zip(sentence.upos, sentence.xpos, strict=True)),
        ]
        for head, child, link in arcs_of(sentence):
            found["arcs"] += 1
            found["links"] += link in links.index
            found["by_head"] += (link[0], tags[child]) in by_head
            found["by_dependent"] += (tags[head], link[1]) in by_dependent
    shares = {
        n: 100 * found[n] / (found["arcs"] or 1) for n in ("links", "by_head", "by_dependent")
    }
    return {"arcs": found["arcs"], **shares}
