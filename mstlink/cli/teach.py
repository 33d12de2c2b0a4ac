from typing import Any

import click

import mstlink
from mstlink.cli.shared import encoding_option, options_of
from mstlink.log import log
from mstlink.teaching.options import TeachingOptions
from mstlink.training.network.sizes import NETWORK_SIZES

option = options_of(TeachingOptions)
_BY_PLAN = "  [default: by --hours]"


@click.command("teach")
@click.argument("treebank", metavar="TRAIN...", nargs=-1, required=True)
@click.option(
    "--raw-text",
    metavar="PATH",
    multiple=True,
    required=True,
    help="A file or folder of plain text in the same language. It may be repeated.",
)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--dev", metavar="DEV", help="Held-out trees.  [default: part of the first TRAIN]")
@option("--teacher", "A Hugging Face encoder, or a trained teacher's file.", metavar="NAME")
@option("--hours", "Size the work to this much time.  [default: a usual size]", type=float)
@option("--teacher-layers", "Keep this many of the encoder's lowest layers." + _BY_PLAN, type=int)
@option("--teacher-epochs", "The number of the teacher's passes over TRAIN." + _BY_PLAN, type=int)
@option("--silver-words", "The number of words that the teacher parses." + _BY_PLAN, type=int)
@option("--silver-epochs", "The number of the student's passes over them." + _BY_PLAN, type=int)
@option("--lexicon", "Known lemmas: form, lemma and optional UPOS, between tabs.", metavar="FILE")
@option(
    "--network-size", "The size of the student's network.", type=click.Choice(list(NETWORK_SIZES))
)
@option("--links/--no-links", "Whether the student gets link embeddings and Brown clusters.")
@option("--max-size", "The largest size of the model's file, such as 7MB.", metavar="SIZE")
@option("--no-spaces", "The language is written without spaces.", is_flag=True)
@option("--licence", "A licence to record in the model.")
@click.option(
    "--credit",
    metavar="TEXT",
    multiple=True,
    help="A line on the data's source, for the model's card.",
)
@option(
    "--work-folder",
    "Keep each step's result here, for later runs.  [default: a hidden folder, removed at the end]",
    metavar="DIR",
)
@option("--device", "Where to train, such as cpu or cuda:1.  [default: a GPU, if there is one]")
@option("--seed", "The random seed.")
@option("--jobs", "The number of threads; 0 for one per core.")
@encoding_option
def command(
    treebank: tuple[str, ...], raw_text: tuple[str, ...], output: str, **options: Any
) -> None:
    """Train a fast model with the help of a large neural teacher and raw text.

    The model writes the conventions of the first TRAIN. If it is stopped, the same command resumes.
    """
    mstlink.teach(treebank, raw_text, output, **options)
    log.info(f"Wrote {output}")
