"""Options that several commands have."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from mstlink.corpora.formats.format import NEWLINES
from mstlink.corpora.formats.registry import FORMATS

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
model_option = click.option(
    "-m", "--model", metavar="MODEL", help="[default: the English model that comes with mstlink]"
)
jobs_option = click.option("--jobs", default=1, help="Threads. They never change the output.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def stacked(*decorators: Any) -> Callable[[Command], Command]:
    """One decorator that applies several, in the order of the help page."""

    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


corpus_options = stacked(
    format_option,
    encoding_option,
    newlines_option,
    click.option("--text-field", metavar="NAME", default="text", help="In JSON Lines."),
    click.option("--id-field", metavar="NAME", help="In JSON Lines.  [default: id, if there]"),
    click.option("--skip-bad", is_flag=True, help="List, count and pass over bad documents."),
)
shard_options = stacked(
    click.option("--shard", metavar="I/N", help="Do one of N shares of the shards."),
    click.option("--shard-size", metavar="SIZE", help="[default: 4MB of text, 40MB of tables]"),
    click.option(
        "--scheduler", metavar="ADDRESS", help="A Dask scheduler; `local` starts --jobs workers."
    ),
)


def options_of(defaults: type) -> Callable[..., Callable[[Command], Command]]:
    """Makes options whose defaults are those of a class of the library's options."""

    def option(flag: str, help: str, **settings: Any) -> Any:
        default = getattr(defaults, flag.split("/")[0].removeprefix("--").replace("-", "_"))
        default = ",".join(map(str, default)) if isinstance(default, tuple) else default
        return click.option(flag, default=default, help=help, **settings)

    return option
