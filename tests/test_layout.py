"""Imports run one way between packages, and no modules import each other in a circle."""

import re
from functools import cache
from graphlib import TopologicalSorter

from helpers import ROOT

import mstlink
from mstlink import cli

FOLDERS = ["corpora", "embeddings", "features", "mstlink", "bench"]
# A module may import from its own line and from those above it. It belongs to the longest name
# that is the start of its own; `mstlink` alone is the public interface.
ORDER = """
version corpora.errors corpora.options corpora.option_types
corpora.arrays corpora.column corpora._strings
corpora.io
corpora.text
corpora.formats
corpora
corpora.constituency
corpora.evaluation
corpora.drawing
log
embeddings
features
storage
kernels kernels.common
kernels.text
kernels.words
kernels.decoding
kernels.linear
kernels.network
kernels.parsing
engine
stages stages.common
stages.network
stages.text
stages.parsing
runs
query
geometry
languages
pipelines
loading
training training.network
training.geometry
rerank
links reports mstparser
teaching
mstlink
server
cli spacy_component
__main__
bench
"""
LAYERS = {name: rank for rank, line in enumerate(ORDER.split("\n")) for name in line.split()}
UPWARD_IMPORTS = {
    ("pipelines.pipeline", "loading"),  # a pickle names the function that opens a model
    ("corpora.sentence", "corpora.drawing.figure"),  # Jupyter asks a sentence to draw itself
    ("corpora.sentence", "corpora.drawing.svg"),
    ("cli", "bench.cli"),  # the table of commands
}
IMPORT = re.compile(
    r"^ *(?:from (mstlink[\w.]*) c?import (\([^)]*\)|.*)|c?import (mstlink[\w.]*))", re.MULTILINE
)
# The two tables of names that are imported only when they are used.
LAZY_IMPORTS = {
    "mstlink": set(mstlink._HOMES),
    "cli": {place.partition(":")[0] for place in cli._COMMANDS.values()},
}


@cache
def sources():
    """The files of each module, by its name without `mstlink.`."""
    modules = {}
    for folder in FOLDERS:
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".py", ".pyx", ".pxd", ".pyi"):
                name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
                name = name.removesuffix(".__init__").removeprefix("mstlink.")
                modules.setdefault(name, []).append(path)
    return modules


def text_of(module):
    return "\n".join(path.read_text("utf-8") for path in sources()[module])


def imports_of(module):
    imported = set(LAZY_IMPORTS.get(module, ()))
    for package, names, whole in IMPORT.findall(text_of(module)):
        for name in re.findall(r"\w+", names) or [""]:
            inner = f"{package}.{name}".removeprefix("mstlink.")
            imported.add(inner if inner in sources() else (package or whole))
    imported = {name.removeprefix("mstlink.") for name in imported}
    assert imported <= set(sources())
    return {name for name in imported if name != module and (module, name) not in UPWARD_IMPORTS}


def layer_of(module):
    starts = [name for name in LAYERS if f"{module}.".startswith(f"{name}.")]
    return LAYERS[max(starts, key=len)]


def test_imports_run_one_way():
    pairs = [(module, other) for module in sources() for other in imports_of(module)]
    assert pairs and [pair for pair in pairs if layer_of(pair[0]) < layer_of(pair[1])] == []


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter({module: imports_of(module) for module in sources()}).static_order()
    assert set(order) == set(sources())


def test_the_server_uses_the_public_interface_alone():
    modules = {name for name in sources() if name.split(".")[0] == "server"}
    assert {other for name in modules for other in imports_of(name)} - modules == {"mstlink"}
    used = re.findall(r"\bmstlink\.(\w+)", "".join(map(text_of, modules)))
    assert set(used) <= {*mstlink.__all__, "__version__", "server"}


def test_only_the_two_tables_import_by_name():
    by_name = {name for name in sources() if re.search("import_module|__import__", text_of(name))}
    assert by_name == set(LAZY_IMPORTS)


def test_every_kernel_has_a_stub():
    suffixes = [{path.suffix for path in paths} for paths in sources().values()]
    kernels = [some for some in suffixes if ".pyx" in some]
    assert kernels and all(".pyi" in some for some in kernels)
