import click

import mstlink
from mstlink.cli.shared import model_option
from mstlink.corpora.io.extensions import check_model_name
from mstlink.corpora.io.outputs import check_writable
from mstlink.languages.installed import model_path
from mstlink.log import log


@click.command("protect")
@click.argument("file")
@model_option
@click.option("-o", "--output", metavar="MODEL", required=True, help="The new model to write.")
def command(file: str, model: str | None, output: str) -> None:
    """Save a model that never cuts the words and /patterns/ in FILE."""
    check_model_name(output)
    check_writable(output, inputs=[model_path(model), file])
    mstlink.load(model).protect(file).save(output)
    log.info(f"Wrote {output}")
