"""The template language.

A template is a line of atoms, such as `h.form m+1.upos distance`. Each different combination of
their values is a feature. docs/features.md lists the atoms.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mstlink.corpora._strings import hash_string
from mstlink.features.constants import MAX_OFFSET

# Each is a small number that depends on where a part's words stand. See positions.py.
POSITIONAL_ATOMS = ("direction", "distance", "length", "upward", "like_h", "like_m", "marks")
_CONDITION = re.compile(r"(if|unless):(adjacent|[hm]\.\S+)")
_ATOM = re.compile(r"([a-z_]+)([+-]\d)?\.(\S+)")


@dataclass(frozen=True)
class Atom:
    """An attribute of the word `offset` places after the one that plays `role`."""

    role: str
    offset: int
    attribute: str


@dataclass(frozen=True)
class Template:
    text: str
    atoms: tuple[Atom, ...]
    positional_atoms: tuple[str, ...]
    conditions: tuple[str, ...]
    rate: float  # how fast MIRA moves its weights; a feature value of v is a rate of v * v
    seed: int  # from the atoms and any `as:` name, so that no other template can change a hash

    @classmethod
    def parse(cls, text: str, section: str = "") -> "Template":
        atoms, positional, conditions, identity = [], [], [], [section]
        rate = 1.0
        for word in text.split():
            if _CONDITION.fullmatch(word):
                conditions.append(word)
            elif word in POSITIONAL_ATOMS:
                positional.append(word)
            elif word.startswith("rate:"):
                rate = float(word.removeprefix("rate:"))
                if not 0 < rate <= 1000:
                    raise ValueError(f"the rate in the template {text!r} is not from 0 to 1000")
            elif word.startswith("as:"):
                identity.append(word)
            elif (match := _ATOM.fullmatch(word)) and abs(int(match[2] or 0)) <= MAX_OFFSET:
                atoms.append(Atom(match[1], int(match[2] or 0), match[3]))
                identity.append(word)
            elif word != "bias":
                raise ValueError(f"{word!r} in the template {text!r} is not an atom")
        seed = hash_string(" ".join(identity))
        return cls(text, tuple(atoms), tuple(positional), tuple(sorted(conditions)), rate, seed)

    def multiplier(self, name: object) -> int:
        """The odd number that spreads one atom's values over the table."""
        return hash_string(f"{self.seed} {name}") | 1


class TemplateLine(NamedTuple):
    line: int
    section: str | None  # what the last heading has in its brackets; None above the first heading
    template: str | None  # None for the heading itself, since a section may be empty


def read_templates(numbered_lines: Iterable[tuple[int, str]]) -> Iterator[TemplateLine]:
    """Each `[section]` heading of a template file, and each template, with variants expanded."""
    section = None
    for line, text in numbered_lines:
        text = text.partition("#")[0].strip()
        if text.startswith("["):
            section = text.strip("[]")
            yield TemplateLine(line, section, None)
        elif text:
            for template in _variants_of(text):
                yield TemplateLine(line, section, template)


def _variants_of(line: str) -> list[str]:
    """`atoms | a | b` stands for `atoms a` and `atoms b`, and a variant `-` for the atoms alone."""
    stem, *variants = (" ".join(field.split()) for field in line.split("|"))
    return [f"{stem} {variant}".removesuffix(" -") for variant in variants or ["-"]]


def built_in(name: str) -> dict[str, list[str]]:
    """The sections of one of this package's template files."""
    from importlib import resources  # slow to import, and parsing does not need it

    text = resources.files("mstlink.features").joinpath(f"{name}.txt").read_text("utf-8")
    sections: dict[str, list[str]] = {}
    for _, section, template in read_templates(enumerate(text.splitlines(), 1)):
        assert section is not None
        templates = sections.setdefault(section, [])
        if template is not None:
            templates.append(template)
    return sections
