"""Counts the distinct features that a treebank's gold trees fire: by their values, not by slots."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, owners, run_starts, select_runs
from mstlink.corpora.treebank import Treebank
from mstlink.corpora.trees import parents_of
from mstlink.features.groups import TALLY_ROLES
from mstlink.features.links import GRADES
from mstlink.features.templates import Atom, Template
from mstlink.kernels.common.padded_sentence import ROOT_VALUE
from mstlink.kernels.linear.relatives import ROLES, find_relatives
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.tables import KeyTable
from mstlink.stages.parsing.factored_model import FactoredModel

_NOBODY, _BEFORE, _AFTER = -100, -1, -2  # a position, and two values that no hash has


class Parts(NamedTuple):
    """Positions count from 1 in each sentence, and `starts` has the sentence's first word."""

    starts: Array
    sizes: Array
    h: Array
    m: Array
    third: Array

    def select(self, chosen: Array) -> Parts:
        return Parts(*(values[chosen] for values in self))


class Census:
    def __init__(self, treebank: Treebank, model: FactoredModel) -> None:
        self._heads, self._model = treebank.heads, model
        self._words = Attributes(treebank, treebank.bounds)

    def count(self, part: str, text: str) -> int:
        template, parts = Template.parse(text), self._parts[part]
        for condition in template.conditions:
            test, subject = condition.split(":", 1)
            if subject == "adjacent":
                holds = np.abs(parts.h - parts.m) == 1
            else:
                holds = self._value(parts, Atom(subject[0], 0, subject[2:])) != 0
            parts = parts.select(holds == (test == "if"))
        origin = np.where(parts.third > 0, parts.third, parts.h) if part == "sibling" else parts.h
        columns = [self._geometry(parts, origin, name) for name in template.positional_atoms]
        several: Sequence[Array] | None = None  # for a template that fires more than once
        for atom in template.atoms:
            if atom.role in TALLY_ROLES:
                owner, inside = _between(parts, origin)
                several = owner, self._words[atom.attribute][inside]
            elif table := self._model.links.get(atom.role):
                values = table.values[self._link_rows(parts, atom.role)]
                if table.is_buckets:
                    dimensions = range(values.shape[1])
                    return sum(_distinct([*columns, values[:, index]]) for index in dimensions)
                columns.append(values[:, table.names.index(atom.attribute)])
            else:
                columns.append(self._value(parts, atom))
        if several:
            return _distinct([*(column[several[0]] for column in columns), several[1]])
        return _distinct([parts.h * 0, *columns])

    @cached_property
    def _parts(self) -> dict[str, Parts]:
        bounds, heads = self._words.bounds, self._heads
        starts, parents = run_starts(bounds), parents_of(heads, bounds)
        kin = dict(zip(ROLES, find_relatives(parents)[0], strict=True))
        inner = np.where(kin["inner"] < 0, _NOBODY, kin["inner"] - starts + 1)
        sizes, m = np.diff(bounds)[owners(bounds)], np.arange(len(heads)) - starts + 1
        arcs = Parts(starts, sizes, heads, m, inner)
        return {
            "arc": arcs,
            "sibling": arcs,
            "outermost": arcs.select(kin["outer"] < 0),
            "grandparent": arcs._replace(third=heads[parents]).select(heads > 0),
        }

    def _value(self, parts: Parts, atom: Atom) -> Array:
        ends = {"l": np.minimum(parts.h, parts.m), "r": np.maximum(parts.h, parts.m)}
        own = ({"h": parts.h, "m": parts.m} | ends).get(atom.role, parts.third)
        at, values = own + atom.offset, self._words[atom.attribute].astype(np.int64)
        found = values[parts.starts + at.clip(1, parts.sizes) - 1]
        root = np.where(found == 0, 0, ROOT_VALUE) if atom.attribute[:4] == "item" else ROOT_VALUE
        cases = [own == _NOBODY, at < 0, at == 0, at > parts.sizes]
        return np.select(cases, [_NOBODY, _BEFORE, root, _AFTER], found)

    def _geometry(self, parts: Parts, origin: Array, name: str) -> Array:
        length, rightward = np.abs(parts.m - origin), parts.m > origin
        length = np.minimum(length, 6) + (length > 10)
        plain = {"direction": rightward, "length": length, "distance": 2 * length + rightward}
        if name in plain or name == "upward":
            return np.asarray(plain.get(name, parts.h > parts.third))
        owner, inside = _between(parts, origin)
        like = parts._replace(m=origin if name == "like_h" else parts.m)
        alike = self._words["upos"][inside] == self._value(like, Atom("m", 0, "upos"))[owner]
        hits = self._words["mark"][inside] != 0 if name == "marks" else alike
        counts: Array = np.bincount(owner, hits, len(origin)).clip(max=2)
        return counts

    def _link_rows(self, parts: Parts, role: str) -> Array:
        table = self._model.links[role]
        head, child = (
            self._value(parts, Atom(r, 0, a)) for r, a in zip("hm", table.attributes, strict=True)
        )
        keys = (head << 32 | child) ^ (table.directed & (parts.m > parts.h))
        found = KeyTable(table.entries, 1 << 24).find(keys.view(np.uint64))
        return np.where(found < 0, -1, found if table.is_buckets else found // GRADES)


def _between(parts: Parts, origin: Array) -> tuple[Array, Array]:
    """Each word between a part's two ends: the part's number, and the word's."""
    first, last = (parts.starts + pick(origin, parts.m) for pick in (np.minimum, np.maximum))
    edges = np.column_stack([first, last - 1]).ravel()
    inside, bounds = select_runs(edges, np.arange(0, len(edges), 2))
    return owners(bounds), inside


def _distinct(columns: Sequence[Array]) -> int:
    rows = np.array(columns, np.int64)
    rows = rows[:, np.lexsort(rows)]
    return int((rows[:, 1:] != rows[:, :-1]).any(axis=0).sum() + (rows.shape[1] > 0))
