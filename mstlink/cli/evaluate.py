import json
from typing import Any

import click

import mstlink
from mstlink.cli.shared import json_option
from mstlink.corpora.evaluation.scoring import CONVENTIONS
from mstlink.corpora.io.outputs import check_output


@click.command("evaluate")
@click.argument("gold")
@click.argument("system")
@click.option(
    "--punct",
    type=click.Choice(list(CONVENTIONS)),
    default="ud",
    help="ud scores every word. conllx and ptb skip punctuation, by its form or its gold tag.",
)
@click.option("--encoding", metavar="NAME", help="GOLD's encoding, if not UTF-8.")
@click.option(
    "--against",
    metavar="OTHER",
    help="Test whether SYSTEM is significantly better than this output.",
)
@click.option("--details", is_flag=True, help="Break errors down by label, length and kind.")
@json_option
def command(gold: str, system: str, as_json: bool, **options: Any) -> None:
    """Score SYSTEM against GOLD; - is standard input."""
    check_output("-", [gold, system, options["against"]])
    scores = mstlink.evaluate(gold, system, **options)
    click.echo(json.dumps(scores.to_dict()) if as_json else scores)
