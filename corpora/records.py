"""The names under which records and their fields are stored.

These names, and their order, are part of the file formats. Each record declares them apart from its
names in Python, so that renaming a class or a field cannot break a saved file.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

Record = TypeVar("Record")


@dataclass(frozen=True)
class _StoredNames:
    record: str
    fields: Mapping[str, str]  # from each field's name in Python, in the order of the file


_NAMES: dict[type, _StoredNames] = {}


def stored_as(record_name: str, /, **field_names: str) -> Callable[[type[Record]], type[Record]]:
    """Declares the stored name of a dataclass, and as `field="stored name"` those of its fields."""

    def declare(record_type: Any) -> Any:
        mismatched = field_names.keys() ^ {field.name for field in fields(record_type)}
        if mismatched:
            raise TypeError(f"{record_name}: stored names and fields differ: {sorted(mismatched)}")
        _NAMES[record_type] = _StoredNames(record_name, field_names)
        return record_type

    return declare


def stored_name(record_type: type) -> str:
    return _NAMES[record_type].record


def stored_fields(record: Any) -> dict[str, Any]:
    """A record's values, by their stored names."""
    names = _NAMES[type(record)].fields
    return {stored: getattr(record, field) for field, stored in names.items()}


def from_stored(record_type: type[Record], values: Mapping[str, Any]) -> Record:
    """The inverse of `stored_fields`. An unknown name is a KeyError."""
    field_of = {stored: field for field, stored in _NAMES[record_type].fields.items()}
    return record_type(**{field_of[stored]: value for stored, value in values.items()})
