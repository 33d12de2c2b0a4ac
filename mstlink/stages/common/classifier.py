"""The linear classifier that every stage but the parser itself is built on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mstlink.corpora.arrays import Floats, Hashes, Ints
from mstlink.corpora.records import stored_as
from mstlink.features.program import Program, compile_program, lane_of, padded
from mstlink.features.templates import Atom, Template
from mstlink.kernels.linear.classifier import GreedyClassifier
from mstlink.kernels.linear.mira import Mira
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.tables import Lists
from mstlink.storage.checks import require, require_array, require_below
from mstlink.storage.weights import Weights


@stored_as(
    "Classifier",
    templates="templates",
    class_components="parts",
    candidate_classes="menus",
    bits="bits",
    shared="shared",
    max_candidates="quota",
    history="history",
    weights="weights",
)
@dataclass(frozen=True, eq=False)
class Classifier:
    """Chooses a class for each item from the item's menus: see kernels/linear/classifier.pyx.

    A template reads the attribute `x` of the item as `w.x` and of its neighbours as `w-1.x`.
    Any other atom, such as `h.upos`, is an attribute of the item with that whole name.
    """

    templates: Sequence[str]
    class_components: Lists  # of each class
    candidate_classes: Lists  # of classes
    bits: int
    shared: int = 0  # parts under this number are summed all at once, as vectors
    max_candidates: int = 1 << 30
    history: Mapping[str, Hashes] = field(default_factory=dict)  # attributes of each class
    weights: Weights | None = None

    def __post_init__(self) -> None:
        require(4 <= self.bits <= 28 and len(self.class_components) > 0, "classifier")
        require(len(self.templates) <= 256, "number of templates")
        require(self.shared >= 0 and self.shared == padded(self.shared, 16), "shared parts")
        require_below(self.class_components.items, 1 << 24, "class parts")
        require_below(self.candidate_classes.items, len(self.class_components), "menus")
        for values in self.history.values():
            require_array(values, np.uint32, (len(self.class_components),), "class attributes")
        if self.weights is not None:
            require(len(self.weights.values) == self.size, "classifier weights")

    @property
    def size(self) -> int:
        return (1 << self.bits) + max(
            self.shared, int(self.class_components.items.max(initial=0)) + 1
        )

    @cached_property
    def _parsed(self) -> list[Template]:
        def own(atom: Atom) -> Atom:
            return atom if atom.role == "w" else Atom("w", 0, f"{atom.role}.{atom.attribute}")

        parsed = map(Template.parse, self.templates)
        return [replace(template, atoms=tuple(map(own, template.atoms))) for template in parsed]

    @cached_property
    def columns(self) -> list[str]:
        """The attributes that each item must bring; those of `history` come first."""
        names = [atom.attribute for template in self._parsed for atom in template.atoms]
        return list(dict.fromkeys([*self.history, *names]))

    @cached_property
    def program(self) -> Program:
        lanes = [lane_of(template, "w", self.columns, template.seed) for template in self._parsed]
        return compile_program(lanes, len(self.columns))

    @cached_property
    def traces(self) -> Hashes:
        rows = np.array(list(self.history.values()), np.uint32)
        return np.ascontiguousarray(rows.reshape(len(self.history), len(self.class_components)).T)

    def _kernel(self, weights: Weights, items: Attributes, menus: Ints) -> GreedyClassifier:
        matrix = np.zeros((len(items), len(self.columns)), np.uint32)
        for index in range(len(self.history), len(self.columns)):
            matrix[:, index] = items[self.columns[index]]
        menus = np.ascontiguousarray(menus if menus.ndim == 2 else menus[:, None], np.int32)
        return GreedyClassifier(self, weights, matrix, items.bounds, menus)

    def predict(self, items: Attributes, menus: Ints) -> Ints:
        """Each item's class. `menus` has a menu's number, or a row of them, for each item."""
        assert self.weights is not None
        return self._kernel(self.weights, items, menus).predict()

    def probabilities(
        self, items: Attributes, menus: Ints, temperatures: Sequence[float]
    ) -> Floats:
        """A row for each temperature, with the probability of the class that each item gets."""
        assert self.weights is not None
        kernel = self._kernel(self.weights, items, menus)
        return kernel.probabilities(kernel.predict(), np.array(temperatures, np.float64))

    def with_classes(self, class_components: Lists, menus: Lists) -> Classifier:
        """With more classes after those that it has, and room for their weights."""
        assert self.weights is not None
        wider = replace(
            self, class_components=class_components, candidate_classes=menus, weights=None
        )
        values = np.pad(self.weights.values, (0, wider.size - self.size))
        return replace(wider, weights=Weights(values, self.weights.unit))

    def fit(self, items: Attributes, menus: Ints, gold: Ints, epochs: int, seed: int) -> Classifier:
        """Learns on from any weights that it has. A gold class of -1 teaches nothing."""
        mira, random = Mira(self.size), np.random.default_rng(seed)
        if self.weights:
            mira.start_from(self.weights)
        kernel = self._kernel(mira.weights, items, menus)
        for _ in range(epochs):
            order = random.permutation(len(items.bounds) - 1).astype(np.int32)
            kernel.train(np.ascontiguousarray(gold, np.int32), order, mira)
        return replace(self, weights=mira.averaged())


def table_bits(features: float, most: int) -> int:
    """The bits of a weight table with about this many slots."""
    return min(max(int(features).bit_length(), 12), most)


def yes_or_no(templates: Sequence[str], items: int, trace: str) -> Classifier:
    """Class 1 is yes. Menu 0 offers both classes, and menu 1 only yes."""
    history = {trace: np.array([0x68E31DA4, 0xB5297A4D], np.uint32)}
    menus = Lists.of([[0, 1], [1]])
    return Classifier(
        templates, Lists.of([[], [0]]), menus, table_bits(items * 4, 19), history=history
    )
