from typing import Any

import click

import mstlink
from mstlink.cli.shared import corpus_options, jobs_option, model_option, shard_options
from mstlink.corpora.io.outputs import COMPRESSIONS, check_output, names_folder


@click.command("parse")
@click.argument("inputs", metavar="[INPUT...]", nargs=-1)
@model_option
@click.option(
    "-o", "--output", metavar="OUT", default="-", help="A file, or DIR/ for shards that resume."
)
@jobs_option
@click.option("--retag", is_flag=True, help="Replace the input's tags, features and lemmas.")
@click.option("--keep-heads", is_flag=True, help="Hold the input's heads and labels; fill the _.")
@click.option("--confidence", is_flag=True, help="Add the probability of heads, labels and trees.")
@click.option("--k-best", metavar="N", type=int, help="Write the N best trees of each sentence.")
@click.option("--offsets", is_flag=True, help="Add each token's place in the text, in characters.")
@corpus_options
@shard_options
@click.option("--compress", type=click.Choice(COMPRESSIONS), help="For shards.")
def command(inputs: tuple[str, ...], model: str | None, output: str, **options: Any) -> None:
    """Parse files, folders or standard input: text, JSON Lines or treebanks."""
    if not names_folder(output):
        check_output(output, [model])
    mstlink.load(model).write_parsed(inputs or "-", output, **options)
