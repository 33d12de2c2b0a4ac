"""Compiles the hashing of one word's share of many templates into vector steps.

    row[t] = seed[t] + sum over t's atoms of (attribute value * the atom's multiplier)

Attribute values are hashes already, so the top bits of such a sum are well spread.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Hashes, Ints
from mstlink.features.constants import LANES
from mstlink.features.templates import Template


@dataclass(frozen=True)
class Lane:
    """One word's share of one template's hash."""

    seed: int = 0
    terms: tuple[tuple[int, int], ...] = ()  # (offset among the attribute values, multiplier)


@dataclass(frozen=True, eq=False)
class Program:
    """The arguments of `hash_row` in kernels/common/simd.h."""

    width: int  # attributes per word
    seeds: Hashes
    depths: Ints  # the steps that each block of eight lanes takes
    offsets: Ints  # of the attribute that each step reads
    multipliers: Hashes  # eight for each step


def padded(count: int, block: int = LANES) -> int:
    """`count`, rounded up to a multiple of `block`."""
    return -(-count // block) * block


def lane_of(template: Template, role: str, columns: Sequence[str], seed: int = 0) -> Lane:
    """One role's share of a template, over words whose attributes are `columns`."""
    terms = [
        (atom.offset * len(columns) + columns.index(atom.attribute), template.multiplier(index))
        for index, atom in enumerate(template.atoms)
        if atom.role == role
    ]
    return Lane(seed, tuple(terms))


def compile_program(lanes: Sequence[Lane], width: int) -> Program:
    """Packs lanes into blocks, for words that have `width` attributes each."""
    lanes = [*lanes, *[Lane()] * (padded(len(lanes) or 1) - len(lanes))]
    depths: list[int] = []
    offsets: list[int] = []
    multipliers: list[list[int]] = []
    for start in range(0, len(lanes), LANES):
        steps: dict[int, list[int]] = {}
        for index, lane in enumerate(lanes[start : start + LANES]):
            for offset, multiplier in lane.terms:
                steps.setdefault(offset, [0] * LANES)[index] += multiplier
        depths.append(len(steps))
        offsets += steps
        multipliers += steps.values()
    return Program(
        width,
        np.array([lane.seed for lane in lanes], np.uint32),
        np.array(depths, np.int32),
        np.array(offsets or [0], np.int32),
        np.array(multipliers or [[0]], np.int64).astype(np.uint32).ravel(),
    )
