from typing import Any

import click

import mstlink
from mstlink.cli.shared import encoding_option, format_option, newlines_option, options_of
from mstlink.corpora.errors import counted
from mstlink.embeddings.options import LinkOptions
from mstlink.progress import log

option = options_of(LinkOptions)


@click.command("build-link-embeddings")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", required=True, help="The links folder to write.")
@click.option("-m", "--model", metavar="MODEL", help="Parses the inputs that have no trees.")
@option("--equation", "The paper's tuples: 1, or 2, which adds the link above.")
@option("--dimensions", "Of a link's vector.")
@option("--window", "Skip-gram's window.")
@option("--min-count", "Keep the links seen this often.")
@option("--cap", "Sample about this many tuples of a link at most; 0 takes all, as the paper does.")
@option("--epochs", "Passes of skip-gram.")
@option("--negative", "Negative samples for each pair.")
@option("--ns-exponent", "Negative samples are drawn by frequency to this power.")
@option("--learning-rate", "Skip-gram's first step size.")
@option("--clusters", "Leaves of the Ward hierarchy.")
@option("--seed", "With one job, the same seed gives the same folder.")
@option("--jobs", "Threads for parsing and skip-gram.")
@format_option
@encoding_option
@newlines_option
def command(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Learn vectors for head-dependent pairs from text."""
    links = mstlink.build_link_embeddings(inputs, output, **options)
    log.info(f"Wrote {counted(len(links), 'link')} to {output}")
