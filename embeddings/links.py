"""A set of links with their vectors, and ways to look into it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.errors import MstlinkError
from mstlink.corpora.io.files import PathLike, Source
from mstlink.corpora.io.outputs import open_output
from mstlink.corpora.sentence import Sentence
from mstlink.embeddings.folder import read_folder
from mstlink.embeddings.forms import ROOT, link_form
from mstlink.embeddings.pairs import LISTS, Counts
from mstlink.embeddings.word2vec import write_vectors

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_RESERVED = re.compile(r"[%_\s]")


@dataclass(frozen=True, eq=False, repr=False)
class Links(Counts):
    """Link i joins `heads[i]` to `dependents[i]`. The commonest come first."""

    bits: list[str]
    vectors: Floats
    by_head: Counts  # back-off links from a form to a tag
    by_dependent: Counts  # and from a tag to a form
    about: Mapping[str, Any]

    @classmethod
    def load(cls, path: PathLike) -> Links:
        return cls(**read_folder(path))

    def commonest(self, most: int | None) -> Links:
        """The first `most` links, and as many of each kind of back-off link."""

        def cut(record: object, *others: str) -> dict[str, Any]:
            return {name: getattr(record, name)[:most] for name in (*LISTS, *others)}

        by_head, by_dependent = Counts(**cut(self.by_head)), Counts(**cut(self.by_dependent))
        return replace(
            self, **cut(self, "bits", "vectors"), by_head=by_head, by_dependent=by_dependent
        )

    def _names(self) -> list[str]:
        """`head_dependent`, with any `%`, `_` or white space in a form percent-encoded."""
        pairs = zip(self.heads, self.dependents, strict=True)
        return [f"{_escaped(head)}_{_escaped(dependent)}" for head, dependent in pairs]

    def to_keyed_vectors(self) -> KeyedVectors:
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(self._names(), np.asarray(self.vectors))
        return keyed

    def export(self, destination: Source) -> None:
        """Writes the vectors in word2vec's text format."""
        with open_output(destination) as stream:
            write_vectors(stream, self._names(), self.vectors)

    def example_clusters(
        self, clusters: int = 10, members: int = 8
    ) -> dict[str, list[tuple[str, str]]]:
        """The commonest links of some clusters, which are spread evenly over the hierarchy."""
        found = defaultdict[str, list[tuple[str, str]]](list)
        for bits, *link in zip(self.bits, self.heads, self.dependents, strict=True):
            if len(found[bits]) < members:
                found[bits].append((link[0], link[1]))
        paths = sorted(found)
        chosen = np.linspace(0, len(paths) - 1, min(clusters, len(paths))).round().astype(int)
        return {paths[index]: found[paths[index]] for index in chosen}

    def nearest(self, head: str, dependent: str, count: int = 10) -> list[tuple[str, str, float]]:
        """The links whose vectors have the highest cosine with this one's."""
        index = self.index.get((link_form(head), link_form(dependent)))
        if index is None:
            raise MstlinkError(
                f"There is no link from the head {head!r} to the dependent {dependent!r}. "
                "Give the head first, and mind the case."
            )
        lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors)), 1e-12)
        cosines = self.vectors @ self.vectors[index] / lengths / lengths[index]
        best = [i for i in np.argsort(-cosines, kind="stable")[: count + 1].tolist() if i != index]
        return [(self.heads[i], self.dependents[i], float(cosines[i])) for i in best[:count]]

    def coverage(self, sentences: Iterable[Sentence]) -> dict[str, float]:
        """The number of arcs, and the percentage of them that have a link or each back-off link."""
        by_head, by_dependent, found = self.by_head.index, self.by_dependent.index, Counter[str]()
        for sentence in sentences:
            tags = [
                ROOT,
                *(u if u != "_" else x for u, x in zip(sentence.upos, sentence.xpos, strict=True)),
            ]
            for head, child, link in arcs_of(sentence):
                found["arcs"] += 1
                found["links"] += link in self.index
                found["by_head"] += (link[0], tags[child]) in by_head
                found["by_dependent"] += (tags[head], link[1]) in by_dependent
        shares = {
            n: 100 * found[n] / (found["arcs"] or 1) for n in ("links", "by_head", "by_dependent")
        }
        return {"arcs": found["arcs"], **shares}


def arcs_of(sentence: Sentence) -> Iterator[tuple[int, int, tuple[str, str]]]:
    """Each arc's head, dependent and link."""
    forms = [ROOT, *map(link_form, sentence.forms)]
    for child, head in enumerate(sentence.heads, 1):
        if not 0 <= head < len(forms):
            raise MstlinkError(f"The sentence {sentence.text[:40]!r} has no tree. Parse it first.")
        yield head, child, (forms[head], forms[child])


def _escaped(form: str) -> str:
    return _RESERVED.sub(lambda found: "%5F" if found[0] == "_" else quote(found[0]), form)
