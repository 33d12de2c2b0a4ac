import json
from pathlib import Path
from typing import Any

import click

import mstlink
from mstlink.cli.shared import json_option
from mstlink.corpora.errors import counted
from mstlink.corpora.io.outputs import check_output, check_writable


@click.command("links")
@click.argument("folder", metavar="DIR")
@click.option(
    "--near", nargs=2, metavar="HEAD DEPENDENT", help="List the links most similar to this pair."
)
@click.option("--heads-of", metavar="WORD", help="List this word's most typical heads.")
@click.option("--dependents-of", metavar="WORD", help="List this word's most typical dependents.")
@click.option(
    "--coverage", metavar="TREEBANK", help="Show how many of this treebank's arcs are known links."
)
@click.option("--export", metavar="FILE", help="Write the vectors in word2vec's text format.")
@click.option(
    "-n",
    "--number",
    type=click.IntRange(1),
    default=10,
    help="How many clusters, links or words to show.",
)
@json_option
def command(
    folder: str,
    near: tuple[str, str] | None,
    heads_of: str | None,
    dependents_of: str | None,
    coverage: str | None,
    export: str | None,
    number: int,
    as_json: bool,
) -> None:
    """Inspect a links folder. By default, show example clusters."""
    if export and export != "-":
        check_writable(export, inputs=[coverage, folder])
    if export in (None, "-") or near or heads_of or dependents_of or coverage:
        # An empty file is a new one, made by `>`.
        files = [file for file in Path(folder).glob("*") if file.is_file() and file.stat().st_size]
        check_output("-", [coverage, *files])
    links = mstlink.Links.load(folder)
    lines = []
    results: dict[str, Any] = {}
    if near:
        results["nearest"] = links.nearest(*near, number)
        lines += [
            f"{cosine:.3f}\t{head}\t{dependent}" for head, dependent, cosine in results["nearest"]
        ]
    if heads_of is not None:
        results["heads"] = links.heads_of(heads_of, number)
        lines += [f"{score:.3f}\t{word}\t{heads_of}" for word, score in results["heads"]]
    if dependents_of is not None:
        results["dependents"] = links.dependents_of(dependents_of, number)
        lines += [f"{score:.3f}\t{dependents_of}\t{word}" for word, score in results["dependents"]]
    if coverage:
        shares = results["coverage"] = links.coverage(mstlink.read(coverage))
        lines.append(
            f"Of {shares['arcs']:,} arcs, {shares['links']:.1f}% have a link, "
            f"{shares['by_head']:.1f}% one from the head to a tag, and "
            f"{shares['by_dependent']:.1f}% one from a tag to the dependent."
        )
    if export:
        links.export(export)
    elif not results and not links.bits:
        results = {"links": len(links), "clusters": {}}
        lines.append(f"{counted(len(links), 'link')}, which --method none leaves without clusters.")
    elif not results:
        results = {"links": len(links), "clusters": links.example_clusters(number)}
        lines.append(f"{counted(len(links), 'link')}, written head>dependent. Example clusters:")
        lines += [
            f"{bits}\t{'  '.join(map('>'.join, members))}"
            for bits, members in results["clusters"].items()
        ]
    if results:
        click.echo(json.dumps(results) if as_json else "\n".join(lines))
