"""What a user's mistake raises, and how a doubt is reported."""

import warnings


class MstlinkError(Exception):
    """A mistake that the user can mend. The message gives the cause and the remedy."""


class UsageError(MstlinkError, ValueError):
    """An option has a value that cannot work."""


class InputError(MstlinkError):
    """A file cannot be used. Prints as `file:line: cause. What to do.`"""

    def __init__(self, path: str, line: int | None, cause: str, remedy: str) -> None:
        super().__init__(path, line, cause, remedy)
        self.path, self.line, self.cause, self.remedy = path, line, cause, remedy

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}. {self.remedy}."


class UnfitInputError(InputError):
    """The fault is not one document's, so passing over documents would not mend it."""


class MstlinkWarning(UserWarning):
    """The work goes on, but its result may not be what the user expects."""


def warn(message: str) -> None:
    warnings.warn(message, MstlinkWarning, stacklevel=2)


def counted(number: int, noun: str) -> str:
    """`1 word`, `2,000 words`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
