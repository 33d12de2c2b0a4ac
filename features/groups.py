"""Compiles a parser's templates into groups, each of which the scorer takes in one vector loop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Floats, Hashes
from mstlink.features.constants import BUCKETS, DISTANCES, PARTS
from mstlink.features.links import LinkTable
from mstlink.features.positions import BETWEEN_COUNTS, context_table
from mstlink.features.program import Lane, Program, compile_program, lane_of, padded
from mstlink.features.templates import Template

TALLY_ROLES = {"between": 1, "each": 32767}  # how often one tag between two words may count
CROWD_TALLIES = ("upos", "mark")
_THIRD_ROLES = {"sibling": "s", "grandparent": "g"}


@dataclass(frozen=True, eq=False)
class Group:
    """Templates of one part that have the same conditions and draw on the same sources."""

    kind: int  # an index into PARTS
    templates: Sequence[Template]
    offsets: tuple[int, int, int]  # of the head's, child's and third word's lanes in a word's row
    contexts: Hashes
    rates: Floats
    by_side: bool  # the roles are l and r, the left and right end, and not h and m
    crowded: bool
    adjacent: int  # 1 or 0 to fire only on adjacent words or only on others; else -1
    head_guard: tuple[int, bool]  # a column, or -1, and whether the word must have a value in it
    child_guard: tuple[int, bool]
    tally: tuple[int, int, int]  # start, width and cap of the counts between the two words
    links: LinkTable | None
    link_columns: tuple[int, int]
    link_rows: Hashes | None


class CompiledTemplates:
    """Everything that the scorer needs to know of a set of templates.

    `columns` names the attributes that each word must bring. `#upos` is a word's number in the
    vocabulary of `upos`, of which `vocabulary_sizes` gives the size.
    """

    def __init__(
        self,
        sections: Mapping[str, Sequence[str]],
        bits: int,
        vocabulary_sizes: Mapping[str, int],
        links: Mapping[str, LinkTable],
    ) -> None:
        self.bits, self._links = bits, links
        parsed = [
            (part, Template.parse(text, part)) for part in sections for text in sections[part]
        ]
        self._tally_starts, self.tally_width = {}, 0
        self._tally_widths = {
            name: padded(vocabulary_sizes[name], 16) for name in counted_between(sections)
        }
        for name, width in self._tally_widths.items():
            self._tally_starts[name] = self.tally_width
            self.tally_width += width
        names = [name for _, template in parsed for name in self._attributes(template)]
        self.columns = list(dict.fromkeys([*(f"#{name}" for name in self._tally_starts), *names]))
        self.tallies = list(enumerate(self._tally_starts.values()))
        # The root has as many FEATS items as the first word, as in MSTParser.
        self.optional_columns = [i for i, name in enumerate(self.columns) if name[:4] == "item"]
        members: dict[tuple[str, object, bool, object], list[Template]] = {}
        for part, template in parsed:
            key = (part, template.conditions, _by_side(template), self._source(template))
            members.setdefault(key, []).append(template)
        self._lanes: list[Lane] = []
        self.groups = [self._group(key[0], group) for key, group in members.items()]
        self.program: Program = compile_program(self._lanes, len(self.columns))
        runs = [BUCKETS * table.values.shape[1] for table in links.values() if table.is_buckets]
        self.size = (1 << bits) + max([self.tally_width, *runs]) + 1  # a run may start at the end

    def _source(self, template: Template) -> tuple[str, str] | None:
        """The tally or link table that a template reads, as (role, attribute)."""
        found = {
            (atom.role, atom.attribute if atom.role in TALLY_ROLES else "")
            for atom in template.atoms
            if atom.role in TALLY_ROLES or atom.role in self._links
        }
        if len(found) > 1:
            raise ValueError(f"the template {template.text!r} reads two tallies or link tables")
        return found.pop() if found else None

    def _attributes(self, template: Template) -> list[str]:
        names = [condition.partition(".")[2] for condition in template.conditions]
        for atom in template.atoms:
            if atom.role in self._links:
                names += self._links[atom.role].attributes
            elif atom.role not in TALLY_ROLES:
                names.append(atom.attribute)
        return [name for name in names if name]

    def _group(self, part: str, templates: Sequence[Template]) -> Group:
        first = templates[0]
        source, counted = self._source(first) or ("", "")
        links = self._links.get(source)
        roles = ["l", "r"] if _by_side(first) else ["h", "m"]
        roles += [_THIRD_ROLES[part]] if part in _THIRD_ROLES else []
        crowded = any(
            name in BETWEEN_COUNTS for template in templates for name in template.positional_atoms
        )
        for template in templates:
            barred = BETWEEN_COUNTS if part == "grandparent" else ("upward",)
            if (
                any(atom.role not in (*roles, source) for atom in template.atoms)
                or any(name in barred for name in template.positional_atoms)
                or (links and len(roles) > 2)
            ):
                raise ValueError(f"the template {template.text!r} does not suit a {part} part")
        offsets = []
        for role in roles:
            offsets.append(len(self._lanes))
            self._lanes += [lane_of(template, role, self.columns) for template in templates]
            self._lanes += [Lane()] * (padded(len(templates)) - len(templates))
        codes = DISTANCES * (27 if crowded else 2 if part == "grandparent" else 1)
        runs = bool(counted) or (links is not None and links.is_buckets)
        conditions = {
            subject: test == "if" for test, subject in (c.split(":", 1) for c in first.conditions)
        }
        head, child = links.attributes if links else self.columns[:1] * 2
        return Group(
            kind=PARTS.index(part),
            templates=templates,
            offsets=(offsets[0], offsets[1], offsets[2] if len(offsets) > 2 else -1),
            contexts=context_table(templates, codes, self.bits, runs),
            rates=np.array([template.rate for template in templates], np.float32),
            by_side=roles[0] == "l",
            crowded=crowded,
            adjacent=conditions.get("adjacent", -1),
            head_guard=self._guard(conditions, "h."),
            child_guard=self._guard(conditions, "m."),
            tally=(self._tally_starts[counted], self._tally_widths[counted], TALLY_ROLES[source])
            if counted
            else (0, 0, 0),
            links=links,
            link_columns=(self.columns.index(head), self.columns.index(child)),
            link_rows=_link_rows(templates, source, links) if links and not runs else None,
        )

    def _guard(self, conditions: Mapping[str, bool], role: str) -> tuple[int, bool]:
        for subject, wanted in conditions.items():
            if subject.startswith(role):
                return self.columns.index(subject.removeprefix(role)), wanted
        return -1, False


def counted_between(sections: Mapping[str, Sequence[str]]) -> list[str]:
    """The attributes that need a vocabulary, because their values are counted between words."""
    words = [word.partition(".") for part in sections for t in sections[part] for word in t.split()]
    return list(dict.fromkeys([*CROWD_TALLIES, *(w[2] for w in words if w[0] in TALLY_ROLES)]))


def _by_side(template: Template) -> bool:
    return any(atom.role in ("l", "r") for atom in template.atoms)


def _link_rows(templates: Sequence[Template], role: str, links: LinkTable) -> Hashes:
    """The share of each template's hash that comes from each class of link."""
    rows = np.zeros((len(links.values), padded(len(templates))), np.uint32)
    for lane, template in enumerate(templates):
        for index, atom in enumerate(template.atoms):
            if atom.role == role:
                if atom.attribute not in links.names:
                    raise KeyError(f"{role}.{atom.attribute}")
                values = links.values[:, links.names.index(atom.attribute)]
                rows[:, lane] += values * np.uint32(template.multiplier(index))
    return rows
