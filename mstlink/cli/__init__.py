"""The command line, a thin layer over the library. A command's module is loaded when it is run."""

from importlib import import_module

import click

from mstlink import __version__

_MODULES = {
    "train": "mstlink.cli.train",
    "parse": "mstlink.cli.parse",
    "evaluate": "mstlink.cli.evaluate",
    "build-link-embeddings": "mstlink.cli.build_links",
    "info": "mstlink.cli.info",
    "demo": "mstlink.cli.demo",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(_MODULES[cmd_name]).command if cmd_name in _MODULES else None


@click.group(
    cls=_LazyGroup,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(__version__, prog_name="mstlink")
def cli() -> None:
    """A fast graph-based dependency parser with link embeddings."""
