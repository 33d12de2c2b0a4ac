"""The names under which records and their fields are stored.

These names, and their order, are part of the file formats. Each record declares them apart from its
names in Python, so that renaming a class or a field cannot break a saved file.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeVar

Record = TypeVar("Record")


class Added(NamedTuple):
    """The stored name of a field that older files lack. Its default must be None or False.

    While it has that value it is not stored, so an older model is written again as it was.
    """

    version: int  # the first format version that has it
    name: str


@dataclass(frozen=True)
class _StoredNames:
    record: str
    fields: Mapping[str, str]  # from each field's name in Python, in the order of the file
    versions: Mapping[str, int]  # of the fields that were added


_NAMES: dict[type, _StoredNames] = {}


def stored_as(
    record_name: str, /, **field_names: str | Added
) -> Callable[[type[Record]], type[Record]]:
    """Declares the stored name of a dataclass, and as `field="stored name"` those of its fields."""

    def declare(record_type: Any) -> Any:
        mismatched = field_names.keys() ^ {field.name for field in fields(record_type)}
        if mismatched:
            raise TypeError(f"{record_name}: stored names and fields differ: {sorted(mismatched)}")
        names, versions = {}, {}
        for field, stored in field_names.items():
            if isinstance(stored, Added):
                versions[field] = stored.version
            names[field] = stored.name if isinstance(stored, Added) else stored
        _NAMES[record_type] = _StoredNames(record_name, names, versions)
        return record_type

    return declare


def stored_name(record_type: type) -> str:
    return _NAMES[record_type].record


def stored_fields(record: Any) -> dict[str, Any]:
    """A record's values, by their stored names."""
    names = _NAMES[type(record)].fields
    return {names[field]: value for field, value in _values_to_store(record).items()}


def format_version(value: Any) -> int:
    """The lowest format version that can hold a record and the records in it."""
    if isinstance(value, Mapping):
        return max(map(format_version, value.values()), default=1)
    if isinstance(value, list | tuple) and value and not isinstance(value[0], str):
        return max(map(format_version, value))
    if type(value) not in _NAMES:
        return 1
    values, versions = _values_to_store(value), _NAMES[type(value)].versions
    return max([format_version(values), *(versions[field] for field in versions.keys() & values)])


def _values_to_store(record: Any) -> dict[str, Any]:
    names, values = _NAMES[type(record)], {}
    for field in names.fields:
        value = getattr(record, field)
        is_unset = value is None or value is False
        if not (is_unset and field in names.versions):
            values[field] = value
    return values


def from_stored(record_type: type[Record], values: Mapping[str, Any]) -> Record:
    """The inverse of `stored_fields`. An unknown name is a KeyError."""
    field_of = {stored: field for field, stored in _NAMES[record_type].fields.items()}
    return record_type(**{field_of[stored]: value for stored, value in values.items()})
