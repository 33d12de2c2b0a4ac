from typing import Any

import click

import mstlink
from mstlink.cli.shared import encoding_option
from mstlink.corpora.drawing.viewing import STYLES


@click.command("view")
@click.argument("trees", metavar="[INPUT]", default="-")
@click.option(
    "-o", "--output", metavar="OUT", default="-", help="The file to write; - is standard output."
)
@click.option(
    "--format",
    type=click.Choice(STYLES),
    help="The kind of drawing.  [default: by OUT's extension, or else text]",
)
@click.option("--gold", metavar="GOLD", help="Mark the arcs that differ from this file's.")
@click.option("--first", default=1, help="The number of the first sentence to draw.")
@click.option("--limit", type=int, help="How many sentences to draw.  [default: all]")
@encoding_option
def command(trees: str, output: str, **options: Any) -> None:
    """Draw parsed sentences in the terminal, as SVG, or as an HTML page."""
    mstlink.view(trees, output, **options)
