"""Options that several commands have."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from mstlink.corpora.chunks import NEWLINES
from mstlink.corpora.formats import FORMATS

Command = TypeVar("Command")

format_option = click.option(
    "--format",
    type=click.Choice(["auto", *FORMATS]),
    default="auto",
    help="The input's format; auto tells it from the content.",
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The input's encoding, if not UTF-8. Output is UTF-8."
)
newlines_option = click.option(
    "--newlines",
    type=click.Choice(NEWLINES),
    default="auto",
    help="In plain text, whether a line end is a paragraph break or, in wrapped text, a space.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def options_of(defaults: type) -> Callable[..., Callable[[Command], Command]]:
    """Makes options whose defaults are those of a class of the library's options."""

    def option(flag: str, help: str, **settings: Any) -> Any:
        default = getattr(defaults, flag.split("/")[0].removeprefix("--").replace("-", "_"))
        default = ",".join(map(str, default)) if isinstance(default, tuple) else default
        return click.option(flag, default=default, help=help, **settings)

    return option
