"""Word clusters in the usual `paths` file: bits, word and count on each line."""

from __future__ import annotations

from dataclasses import dataclass
from typing import IO

from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import Source, name_of
from mstlink.embeddings.tsv import BITS, NUMBER, TEXT, read_columns, write_rows

_REMEDY = "Give a paths file, such as `mstlink build-brown-clusters` writes"


@dataclass(frozen=True, eq=False, repr=False)
class Clusters:
    """Brown clusters of words, as `build_brown_clusters` makes them.

    Attributes
    ----------
    words : list of str
        The words, commonest first.
    bits : list of str
        The path to each word's cluster in the hierarchy, as a bit-string.
    counts : list of int
        How often each word occurred.

    Examples
    --------
    >>> clusters = mstlink.build_brown_clusters("train.conllu", "paths", clusters=4, min_count=2)
    >>> len(set(clusters.bits))
    4
    """

    words: list[str]
    bits: list[str]
    counts: list[int]

    def __len__(self) -> int:
        return len(self.words)

    def write(self, stream: IO[bytes]) -> None:
        rows = sorted(zip(self.bits, self.words, self.counts, strict=True), key=lambda row: row[0])
        write_rows(stream, *zip(*rows, strict=True))

    @classmethod
    def load(cls, source: Source) -> Clusters:
        r"""Reads a ``paths`` file.

        Parameters
        ----------
        source : path or binary stream
            Each line has a bit-string, a word and a count, separated by tabs.

        Returns
        -------
        Clusters

        Examples
        --------
        >>> from io import BytesIO
        >>> clusters = mstlink.Clusters.load(BytesIO(b"0\tdog\t2\n1\tthe\t5\n"))
        >>> clusters.words, clusters.bits
        (['the', 'dog'], ['1', '0'])
        """
        patterns = {"bits": BITS, "word": TEXT, "count": NUMBER}
        bits, words, counts = read_columns(source, patterns, _REMEDY)
        if not words:
            raise InputError(name_of(source), None, "no words in the file", _REMEDY)
        rows = sorted(zip(words, bits, map(int, counts), strict=True), key=lambda row: -row[2])
        return cls(*map(list, zip(*rows, strict=True)))
