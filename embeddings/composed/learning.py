"""Learns composed vectors from counted arcs, in threads and in bounded memory.

The table holds H, D and R, one below the other. In each round, a few slices of the arcs are learned
apart, each on a copy of the rows that it uses, and their changes are then added to the table. This
is iterative parameter mixing (McDonald, Hall and Mann 2010). The slices do not depend on the
number of threads, so neither do the vectors.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, Floats, Ints
from mstlink.corpora.errors import counted, warn
from mstlink.embeddings.composed._sgd import BLOCK_SIZE, VECTOR_SIZE, train_blocks
from mstlink.embeddings.composed.snapshots import Snapshots, key_of
from mstlink.embeddings.composed.vectors import RELATIONS, ComposedVectors, relations_of
from mstlink.embeddings.composed.vocabulary import RowVocabulary
from mstlink.embeddings.options import LinkOptions
from mstlink.embeddings.spool import Part, Spool

log = logging.getLogger("mstlink")

_RATE = 0.12
_INITIAL_SPREAD = 0.03
_INITIAL_SQUARES = 0.01
_SLICES = 8  # in a round
_BLOCKS_PER_SLICE = 4096
# A row that a round visits more often than this gets close to its optimum in every slice. The sum
# of its changes would overshoot, so it is scaled down, as far as their mean.
_MAX_SUMMED_VISITS = 100
_MAX_SHUFFLED_ARCS = 1_000_000
_ARCS_PER_SNAPSHOT = 10_000_000
_BYTES_PER_ROW = 2000  # its counts, its two vectors, and their copies
_BYTES_PER_ARC = 200  # while arcs are read and shuffled


class _Change(NamedTuple):
    """What one slice learned."""

    rows: Array
    visits: Array
    differences: Floats
    loss: float


def learn_vectors(
    spool: Spool,
    options: LinkOptions,
    memory: int,
    snapshots: Snapshots,
    watch: Callable[[Sequence[Path]], Iterable[Path]] = iter,
) -> ComposedVectors:
    """Half of `memory` is for the rows and half for the arcs. `watch` may show the parts go by."""
    vocabulary = _vocabulary_within(memory // 2, map(Part.load, watch(spool.paths)), options)
    log.info(f"Learning composed vectors, in {counted(len(vocabulary), 'row')}")
    random = np.random.default_rng(options.seed)
    table = _initial_table(len(vocabulary), random)
    epochs = range(options.composed_epochs)
    paths = [spool.paths[i] for _ in epochs for i in random.permutation(len(spool.paths))]
    shuffled_arcs = min(_MAX_SHUFFLED_ARCS, memory // 2 // _BYTES_PER_ARC, spool.words)
    key = key_of(paths, [options.seed, options.min_count, len(vocabulary), shuffled_arcs])
    done = snapshots.restore(key, table)
    if done:
        log.info(f"Carrying on: {done:,} of {counted(len(paths), 'part')} done")
    portions = _portions(watch(paths[done:]), vocabulary, shuffled_arcs, options.seed, done)
    unsaved_arcs = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for done, blocks in _read_ahead(portions) if options.jobs > 1 else portions:
            loss = train_rounds(table, blocks, pool)
            unsaved_arcs += len(blocks) * BLOCK_SIZE
            if unsaved_arcs >= _ARCS_PER_SNAPSHOT or done == len(paths):
                snapshots.save(key, table, done)
                log.info(f"Composed vectors: {done / len(paths):.0%} done, loss {loss:.3f}")
                unsaved_arcs = 0
    return ComposedVectors.of(vocabulary, np.ascontiguousarray(table[:, :VECTOR_SIZE]))


def train_rounds(table: Floats, blocks: Ints, pool: Executor) -> float:
    """Learns from the blocks, in place, and returns their mean loss."""
    slices = np.split(blocks, range(_BLOCKS_PER_SLICE, len(blocks), _BLOCKS_PER_SLICE))
    losses = []
    for start in range(0, len(slices), _SLICES):
        changes = list(pool.map(partial(_train_slice, table), slices[start : start + _SLICES]))
        visits = np.zeros(len(table), np.float32)
        for change in changes:
            visits[change.rows] += change.visits
        shares = np.clip(_MAX_SUMMED_VISITS / np.maximum(visits, 1), 1 / len(changes), 1)
        for change in changes:
            table[change.rows] += shares[change.rows, None] * change.differences
            losses.append(change.loss)
    return float(np.mean(losses))


def blocks_of(arcs: Ints, random: np.random.Generator) -> Ints:
    """The arcs in random order, in blocks of one relation. A few repeat, to fill the last ones."""
    blocks = []
    for relation in np.unique(arcs[:, 2]):
        members = random.permutation(np.flatnonzero(arcs[:, 2] == relation).astype(np.int32))
        blocks.append(np.resize(members, (-(-len(members) // BLOCK_SIZE), BLOCK_SIZE)))
    indices = np.concatenate(blocks)
    shuffled: Ints = arcs.take(indices[random.permutation(len(indices))], axis=0)
    return shuffled


def _train_slice(table: Floats, blocks: Ints) -> _Change:
    visits = np.bincount(blocks.ravel())
    rows = np.flatnonzero(visits)
    positions = np.cumsum(visits > 0, dtype=np.int32) - 1  # of each row in the copy
    copy = table[rows]
    loss = train_blocks(copy, positions[blocks], _RATE)
    copy -= table[rows]
    return _Change(rows, visits[rows], copy, loss)


def _read_ahead(portions: Iterator[tuple[int, Ints]]) -> Iterator[tuple[int, Ints]]:
    """One thread makes them all, since each thread keeps the most memory that it has ever used."""
    with ThreadPoolExecutor(1) as reader:
        upcoming = reader.submit(next, portions, None)
        while portion := upcoming.result():
            upcoming = reader.submit(next, portions, None)
            yield portion


def _portions(
    paths: Iterable[Path], vocabulary: RowVocabulary, size: int, seed: int, done: int
) -> Iterator[tuple[int, Ints]]:
    """The number of parts read so far, and the blocks of the next `size` arcs or more."""
    remaining = enumerate(paths, done + 1)
    while True:
        arcs, gathered = [], 0
        for number, path in remaining:
            arcs.append(_arcs_in(Part.load(path), vocabulary))
            done, gathered = number, gathered + len(arcs[-1])
            if gathered >= size:
                break
        if not arcs:
            return
        arcs = [np.concatenate(arcs)]  # and popped, so that they are not held during the yield
        yield done, blocks_of(arcs.pop(), np.random.default_rng([seed, done]))


def _arcs_in(part: Part, vocabulary: RowVocabulary) -> Ints:
    """For each arc, the table's rows for its head, its dependent and its relation."""
    words = vocabulary.rows(part.strings["forms"])[part.numbers["forms"]]
    arcs = np.empty((len(words), 3), np.int32)
    arcs[:, 0] = part.above(words)
    arcs[:, 1] = len(vocabulary) + words
    arcs[:, 2] = 2 * len(vocabulary) + relations_of(part.offsets)
    return arcs


def _initial_table(rows: int, random: np.random.Generator) -> Floats:
    """The last column is AdaGrad's sum of squared gradients."""
    table = random.standard_normal((2 * rows + RELATIONS, VECTOR_SIZE + 1), np.float32)
    table *= _INITIAL_SPREAD
    table[:, VECTOR_SIZE] = _INITIAL_SQUARES
    table[-RELATIONS:] = 1
    return table


def _vocabulary_within(memory: int, parts: Iterable[Part], options: LinkOptions) -> RowVocabulary:
    max_rows = min(options.composed_rows, memory // _BYTES_PER_ROW)
    vocabulary = RowVocabulary.count(parts, max_rows, options.min_count)
    if len(vocabulary) == max_rows < options.composed_rows:
        warn(
            f"--memory has room for only {counted(max_rows, 'row')} of composed vectors, so rarer "
            "words share rows. Allow more memory for better vectors."
        )
    return vocabulary
