"""Checks on options, worded alike wherever they are made."""

from collections.abc import Collection, Iterable

from mstlink.corpora.errors import UsageError


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise UsageError(f"{name} is {value!r}. Choose from {', '.join(map(str, choices))}.")


def check_at_least(least: float, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not least <= value < float("inf"):
            raise UsageError(f"{name} is {value}. Give {least:g} or more.")


def listed(value: str | Iterable[object]) -> list[str]:
    """The items of a list, or of a string with commas, without repeats."""
    items = value.split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(str(item).strip() for item in items))
