"""Checks the types of options given from Python, so that none fails deep inside."""

import inspect
import os
import reprlib
from collections.abc import Iterable
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from mstlink.corpora.errors import ArgumentTypeError

_NAMES = {
    "bool": "True or False",
    "int": "a whole number",
    "float": "a number",
    "str": "a string",
    "PathLike": "a path",
    "Sequence": "a list",
    "None": "None",
}


def check_types(options: Any) -> None:
    """Refuses a field of a dataclass that its annotation does not allow.

    A value that only stands for the type, such as 1 for True or 1e6 for a count, is converted.
    """
    for field in fields(options):
        value = getattr(options, field.name)
        if value is field.default:
            continue
        kinds = _kinds(field.type)
        allowed = [kind for kind in kinds if _is_of(kind, value)]
        if not allowed:
            wanted = " or ".join(_NAMES.get(kind, f"a `{kind}`") for kind in kinds)
            raise ArgumentTypeError(f"{field.name} is {reprlib.repr(value)}. Give {wanted}.")
        if allowed[0] in ("bool", "int"):
            value = bool(value) if allowed[0] == "bool" else int(value)
        elif isinstance(value, np.generic):
            value = value.item()
        object.__setattr__(options, field.name, value)


def _kinds(annotation: Any) -> list[str]:
    """The bare names in a union. They are read as text, since some are not imported."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return [member.partition("[")[0].rpartition(".")[2] for member in text.split(" | ")]


def _is_of(kind: str, value: Any) -> bool:
    match kind:
        case "None":
            return value is None
        case "bool":
            return value is None or (isinstance(value, Integral | np.bool_) and value in (0, 1))
        case "int":
            return isinstance(value, Integral) or (
                isinstance(value, Real) and float(value).is_integer()
            )
        case "float":
            return isinstance(value, Real)
        case "PathLike":
            return isinstance(value, str | os.PathLike) or hasattr(value, "read")
        case "Sequence":
            return isinstance(value, Iterable) and not isinstance(value, bytes)
    return any(base.__name__ == kind for base in type(value).__mro__)
