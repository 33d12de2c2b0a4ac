import re
from pathlib import Path

import click

import mstlink
from mstlink.corpora.files import check_writable
from mstlink.progress import log

_SIZE = re.compile(r"(\d+\.?\d*) ?([KMG]?)B?", re.IGNORECASE)
_UNITS = {"": 1e6, "K": 1e3, "M": 1e6, "G": 1e9}


@click.command("compact")
@click.argument("model")
@click.option("-o", "--output", metavar="MODEL", required=True, help="The smaller model to write.")
@click.option("--max-size", metavar="SIZE", help="Such as 12MB or 800KB; a bare number is MB.")
def command(model: str, output: str, max_size: str | None) -> None:
    """Make a model smaller, with coarser weights and fewer links."""
    match = _SIZE.fullmatch(max_size or "")
    if max_size is not None and not match:
        raise mstlink.UsageError(f"max_size is {max_size!r}. Give a size such as 12MB.")
    check_writable(output, inputs=[model])
    size = int(float(match[1]) * _UNITS[match[2].upper()]) if match else None
    mstlink.load(model).compact(size).save(output)
    before, after = (Path(path).stat().st_size / 1e6 for path in (model, output))
    log.info(f"Wrote {output}: {after:.2f} MB, from {before:.2f} MB")
