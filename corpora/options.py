"""Checks on options, worded alike wherever they are made."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from mstlink.corpora.errors import UsageError, counted

Options = TypeVar("Options")
_PREFIXES = ("", "K", "M", "G", "T")
_SIZE = re.compile(r"(\d{1,15}\.?\d*) ?([KMGT]?)(i?)(B?)", re.IGNORECASE)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise UsageError(f"{name} is {value!r}. Choose from {', '.join(map(str, choices))}.")


def check_at_least(minimum: float, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not minimum <= value < float("inf"):
            raise UsageError(f"{name} is {value}. Give {minimum:g} or more.")


def thread_count(jobs: int) -> int:
    """0 stands for every core that this process may use, under its affinity and any quota."""
    check_at_least(0, jobs=jobs)
    if jobs:
        return jobs
    from joblib import cpu_count

    return int(cpu_count())


def byte_size(name: str, value: int | str, minimum: int = 1) -> int:
    """A number of bytes, or a string such as `12MB`, `800K` or `2GiB`, in which `12` is 12MB."""
    size = value
    if isinstance(value, str):
        match = _SIZE.fullmatch(value.strip())
        if not match:
            raise UsageError(f"{name} is {value!r}. Give a size such as 12MB.")
        number, prefix, binary, unit = match.groups()
        if not prefix and not unit:
            prefix = "M"
        power = _PREFIXES.index(prefix.upper())
        size = int(float(number) * (1024 if binary else 1000) ** power)
    if int(size) < minimum:
        raise UsageError(f"{name} is {value!r}. Give at least {counted(minimum, 'byte')}.")
    return int(size)


def split_options(
    options_type: type[Options], keywords: Mapping[str, Any]
) -> tuple[Options, dict[str, Any]]:
    """A dataclass of options, made from the keywords that it knows; and the other keywords."""
    names = {field.name for field in fields(options_type)}  # type: ignore[arg-type]
    known = {name: value for name, value in keywords.items() if name in names}
    others = {name: value for name, value in keywords.items() if name not in names}
    return options_type(**known), others


def listed(value: str | Iterable[object]) -> list[str]:
    """The items of a list, or of a string with commas, without repeats."""
    items = value.split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(str(item).strip() for item in items))
