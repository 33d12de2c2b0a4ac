"""The command line, a thin layer over the library. A command's module is loaded when it is run."""

from importlib import import_module

import click

from mstlink.version import __version__

_COMMANDS = {
    "train": "cli.train:command",
    "teach": "cli.teach:command",
    "parse": "cli.parse:command",
    "enhance": "cli.enhance:command",
    "evaluate": "cli.evaluate:command",
    "view": "cli.view:command",
    "search": "cli.search:command",
    "collocations": "cli.collocations:command",
    "table": "cli.table:command",
    "serve": "cli.serve:command",
    "explain": "cli.explain:command",
    "build-link-embeddings": "cli.build:links",
    "build-brown-clusters": "cli.build:brown",
    "build-word-vectors": "cli.build:word_vectors",
    "links": "cli.links:command",
    "convert": "cli.convert:command",
    "rerank": "cli.rerank:command",
    "evalb": "cli.evalb:command",
    "compact": "cli.compact:command",
    "protect": "cli.protect:command",
    "info": "cli.info:command",
    "models": "cli.models:command",
    "describe": "cli.describe:command",
    "geometry": "cli.geometry:command",
    "mstparser": "cli.mstparser:command",
    "bench": "bench.cli:command",
    "demo": "cli.demo:command",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"mstlink.{module}"), name)
        return command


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
