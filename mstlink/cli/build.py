"""The commands that learn from text: links, word vectors and Brown clusters."""

from collections.abc import Callable
from typing import Any

import click

import mstlink
from mstlink.cli.shared import Command, corpus_options, options_of, shard_options, stacked
from mstlink.corpora.errors import counted
from mstlink.corpora.io.outputs import check_output
from mstlink.embeddings.options import METHODS, BrownOptions, LinkOptions, SkipGramOptions
from mstlink.runs.progress import log
from mstlink.tools.building import MEMORY

_SKIP_GRAM = {
    "--dimensions": "Of a vector.",
    "--window": "Skip-gram's window.",
    "--min-count": "Keep what is seen this often.",
    "--cap": "Sample about this many tuples of each at most; 0 takes all, as the papers do.",
    "--epochs": "Passes of skip-gram.",
    "--negative": "Negative samples for each pair.",
    "--ns-exponent": "Negative samples are drawn by frequency to this power.",
    "--learning-rate": "Skip-gram's first step size.",
    "--seed": "With one job, the same seed gives the same result.",
    "--jobs": "Threads for parsing and skip-gram.",
}


def _builder(
    name: str, output: str, defaults: type, helps: dict[str, str], *more: Any
) -> Callable[[Command], Command]:
    return stacked(
        click.command(name),
        click.argument("inputs", metavar="INPUT...", nargs=-1),
        click.option("-o", "--output", metavar=output, required=True, help="What to write."),
        click.option("-m", "--model", metavar="MODEL", help="Reads the inputs that are raw text."),
        *(options_of(defaults)(flag, help) for flag, help in helps.items()),
        corpus_options,
        *more,
    )


@_builder(
    "build-link-embeddings",
    "DIR",
    LinkOptions,
    {
        "--method": f"{' or '.join(METHODS)}, which is much the faster.",
        "--equation": "The paper's tuples: 1, or 2, which adds the link above.",
        "--clusters": "Leaves of the Ward hierarchy.",
        **_SKIP_GRAM,
    },
    click.option("--max-links", type=int, help="Keep only the commonest links."),
    click.option("--memory", metavar="SIZE", default=MEMORY, help="For counting, in each worker."),
    click.option("--add", is_flag=True, help="Add the inputs to the counts that DIR holds."),
    shard_options,
)
def links(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Count head-dependent pairs in text, and learn their vectors."""
    built = mstlink.build_link_embeddings(inputs, output, **options)
    if built is None:
        log.info("When every share is counted, run the command again without --shard")
    else:
        log.info(f"Wrote {counted(len(built), 'link')} to {output}")


@_builder("build-word-vectors", "FILE", SkipGramOptions, _SKIP_GRAM)
def word_vectors(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Learn word vectors from dependency contexts."""
    check_output(output, [options["model"]])
    words, _ = mstlink.build_word_vectors(inputs, output, **options)
    log.info(f"Wrote {counted(len(words), 'vector')} to {output}")


@_builder(
    "build-brown-clusters",
    "PATHS",
    BrownOptions,
    {
        "--clusters": "Leaves of the hierarchy.",
        "--min-count": "Keep the words seen this often.",
        "--jobs": "Threads for tokenising. They never change the result.",
    },
)
def brown(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Cluster words by their neighbours in text."""
    check_output(output, [options["model"]])
    clusters = mstlink.build_brown_clusters(inputs, output, **options)
    log.info(f"Wrote the clusters of {counted(len(clusters), 'word')} to {output}")
