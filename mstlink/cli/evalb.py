import json
from typing import Any

import click

import mstlink
from mstlink.cli.shared import json_option
from mstlink.corpora.errors import UsageError
from mstlink.corpora.evaluation.evalb_report import evalb_report
from mstlink.corpora.io.outputs import check_output


@click.command("evalb")
@click.argument("gold")
@click.argument("system")
@click.option(
    "-p",
    "--params",
    metavar="FILE",
    help="An EVALB parameter file.  [default: COLLINS.prm's rules]",
)
@click.option("--encoding", metavar="NAME", help="GOLD's encoding, if not UTF-8.")
@click.option(
    "--report", is_flag=True, help="Print the report as EVALB does, with a row for each sentence."
)
@json_option
def command(gold: str, system: str, report: bool, as_json: bool, **options: Any) -> None:
    """Score SYSTEM's constituent trees against GOLD; - is standard input."""
    if report and as_json:
        raise UsageError("--report and --json cannot be used together. Choose one.")
    check_output("-", [gold, system, options["params"]])
    scores = mstlink.evalb(gold, system, **options)
    if report:
        click.echo(evalb_report(scores))
    else:
        click.echo(json.dumps(scores.to_dict()) if as_json else scores)
