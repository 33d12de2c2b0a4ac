from typing import Any

import click

import mstlink
from mstlink.cli.shared import (
    corpus_options,
    jobs_option,
    model_option,
    only_english_unless,
    shard_options,
)
from mstlink.corpora.io.compression import COMPRESSIONS
from mstlink.corpora.io.outputs import check_output, names_folder
from mstlink.languages.installed import model_path
from mstlink.runs.parse_options import LAST_STAGES


@click.command("parse")
@click.argument("inputs", metavar="[INPUT...]", nargs=-1)
@model_option
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    default="-",
    help="The file to write, or DIR/ for a folder of shards that can be resumed.",
)
@jobs_option
@click.option("--retag", is_flag=True, help="Replace the input's tags, features and lemmas.")
@click.option(
    "--keep-heads",
    is_flag=True,
    help="Keep the input's heads and labels, and predict only those that are _.",
)
@click.option(
    "--confidence", is_flag=True, help="Add the probability of each head, label and tree."
)
@click.option("--k-best", metavar="N", type=int, help="Write the N best trees of each sentence.")
@click.option("--enhanced", is_flag=True, help="Add enhanced dependencies, in the DEPS column.")
@click.option("--offsets", is_flag=True, help="Add each token's character offsets in the text.")
@click.option(
    "--normalise-spaces",
    is_flag=True,
    help="Record only whether a space follows a token, and not the exact white space.",
)
@click.option(
    "--protect", metavar="FILE", help="Never cut the words and /patterns/ that this file lists."
)
@click.option(
    "--until",
    type=click.Choice(LAST_STAGES),
    default="parser",
    help="The last stage to run: only tokenise, or tag without parsing.",
)
@corpus_options
@click.option(
    "--keep-fields",
    metavar="NAME,...",
    help="Copy these columns or JSON fields to each document, as `# meta::NAME = value`.",
)
@shard_options
@click.option(
    "--compress", type=click.Choice(COMPRESSIONS), help="Compress each shard in this format."
)
def command(inputs: tuple[str, ...], model: str | None, output: str, **options: Any) -> None:
    """Parse files, folders or standard input: text, JSON Lines, tables or treebanks."""
    if not names_folder(output):
        check_output(output, [model_path(model), options["protect"]])
    with only_english_unless(model):
        mstlink.load(model).write_parsed(inputs or "-", output, **options)
