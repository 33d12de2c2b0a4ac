from typing import Any

import click

import mstlink
from mstlink.cli.shared import encoding_option, format_option, newlines_option
from mstlink.corpora.files import check_writable


@click.command("parse")
@click.argument("inputs", metavar="[INPUT...]", nargs=-1)
@click.option("-m", "--model", metavar="MODEL", required=True, help="Made by `mstlink train`.")
@click.option("-o", "--output", metavar="OUT", default="-", help="- is standard output.")
@click.option("--jobs", default=1, help="Threads. They never change the output.")
@click.option("--retag", is_flag=True, help="Replace the input's tags, features and lemmas.")
@format_option
@encoding_option
@newlines_option
def command(inputs: tuple[str, ...], model: str, output: str, **options: Any) -> None:
    """Parse text or treebank files, or standard input."""
    if output != "-":
        check_writable(output, inputs=[model, *inputs])
    mstlink.load(model).write_parsed(inputs or "-", output, **options)
