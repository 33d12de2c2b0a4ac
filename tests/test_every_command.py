"""What every command owes to the user's files, and what it says when the system fails it."""

import errno
import os
import shutil
import stat
import sys
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import click
import pytest
from helpers import DOGS, SAMPLE, conllu

import mstlink
from mstlink import cli as command_line
from mstlink.corpora.io.outputs import atomic_file


class Case(NamedTuple):
    """A command line, whose inputs are the words that name a file of the fixture `originals`."""

    line: str  # OUT is its output
    stdin: str = ""  # the input that may be `-`
    prints: bool = False  # whether it prints even though OUT is a file
    streams: bool = False  # whether OUT may be `-`
    written: str = ""  # a file in OUT, if that is a folder
    needs: str = ""

    def arguments(self, **replacements):
        parts = (word.rpartition(":") for word in self.line.split())
        return [name + colon + replacements.get(file, file) for name, colon, file in parts]

    @property
    def inputs(self):
        names = [word.rpartition(":")[2] for word in self.line.split()[1:]]
        return [FOLDER_FILES.get(name, name) for name in names if name in INPUTS]


FOLDER_FILES = {"linked": "linked/links.tsv"}
INPUTS = {
    "trees",
    "gold",
    "other",
    "mrg",
    "system",
    "nbest",
    "rules",
    "model",
    "reranker",
    "neural",
}
INPUTS |= {"model", "reranker", "neural", *FOLDER_FILES}
UNCHECKED_NAMES = ("bench",)
SMALL = "--min-count 1 -m model -o OUT"
CASES = {
    "train": Case("train trees --dev gold --tokenizer-from model --epochs 1 -o OUT", "trees"),
    "parse": Case("parse trees -m model -o OUT", "trees", streams=True),
    "parse/": Case("parse trees -m model -o OUT/", written="000000-1-trees.conllu"),
    "enhance": Case("enhance trees -o OUT", "trees", streams=True),
    "evaluate": Case("evaluate gold trees --against other", "trees", prints=True),
    "view": Case("view trees --gold gold -o OUT", "trees", streams=True),
    "search": Case("search pattern{X->Y} trees -o OUT", "trees", streams=True),
    "collocations": Case("collocations the trees -o OUT", "trees", streams=True),
    "table": Case("table trees -o OUT", "trees", streams=True, needs="pyarrow"),
    "serve": Case("serve -m model --port 0", prints=True, needs="uvicorn"),
    "explain": Case("explain trees -m model", "trees", prints=True),
    "build-link-embeddings": Case(
        f"build-link-embeddings trees --method svd --dimensions 2 {SMALL}",
        "trees",
        written="links.tsv",
    ),
    "build-brown-clusters": Case(f"build-brown-clusters trees {SMALL}", "trees", streams=True),
    "build-word-vectors": Case(
        f"build-word-vectors trees --epochs 1 {SMALL}", "trees", streams=True, needs="gensim"
    ),
    "links": Case("links linked --coverage trees --export OUT", "trees", prints=True, streams=True),
    "convert": Case("convert mrg -o OUT", "mrg", streams=True),
    "rerank train": Case("rerank train nbest --gold mrg -o OUT", "nbest"),
    "rerank apply": Case("rerank apply nbest -m reranker -o OUT", "nbest", streams=True),
    "evalb": Case("evalb mrg system -p rules", "system", prints=True),
    "compact": Case("compact model -o OUT"),
    "protect": Case("protect rules -m model -o OUT"),
    "info": Case("info model", prints=True),
    "models": Case("models", prints=True),
    "describe": Case("describe named.mstlink --name a --language German --sample Ja."),
    "geometry train": Case(
        "geometry train trees --dev gold --tagger-from model --epochs 1 --jobs 1 -o OUT",
        "trees",
        needs="torch",
    ),
    "geometry embed": Case(
        "geometry embed trees -m neural -o OUT", "trees", streams=True, needs="torch"
    ),
    "geometry report": Case(
        "geometry report gold -m neural -o OUT", "gold", prints=True, needs="torch matplotlib"
    ),
    "mstparser": Case(
        "mstparser test test-file:trees model-name:model output-file:OUT eval gold-file:gold",
        "trees",
        prints=True,
    ),
    "bench score": Case(
        "bench score model --gold gold -o OUT", prints=True, written="score.md", needs="matplotlib"
    ),
    "demo": Case("demo", prints=True),
}


def over_cases(condition):
    chosen = {name: case for name, case in CASES.items() if condition(case)}
    return pytest.mark.parametrize("case", chosen.values(), ids=chosen, indirect=True)


def commands_of(group):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from ((f"{name} {inner}", leaf) for inner, leaf in commands_of(command))
        else:
            yield name, command


def test_every_command_has_a_case():
    commands = dict(commands_of(command_line.cli))
    assert {name.split()[0] for name in commands} == set(command_line._COMMANDS)
    # The experiments take minutes. `bench score` stands for those that write as it does.
    experiments = {
        name
        for name, command in commands.items()
        if name.startswith("bench ") and "_publish" in command.callback.__code__.co_names
    }
    # Teaching needs an encoder, and test_teaching.py has its cases.
    assert set(commands) - experiments - set(CASES) == {"teach"}
    for name, case in CASES.items():
        has_output = any("-o" in parameter.opts for parameter in commands[name.strip("/")].params)
        assert "OUT" in case.line or not has_output, name


@pytest.fixture(scope="module")
def originals(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for name in ("trees", "gold", "other"):
        (folder / name).write_text(conllu(DOGS, "Cats/NOUN/2/nsubj sleep/VERB/0/root"))
    for name, file in {"mrg": "test.mrg", "system": "test.mrg", "nbest": "test.nbest"}.items():
        shutil.copyfile(SAMPLE / file, folder / name)
    (folder / "rules").write_text("LABELED 1\n")
    shutil.copyfile(model, folder / "model")
    mstlink.train_reranker(folder / "nbest", folder / "mrg").save(folder / "reranker")
    mstlink.build_link_embeddings(
        folder / "trees", folder / "linked", method="svd", min_count=1, dimensions=2
    )
    return folder


@pytest.fixture
def case(request, originals, cli):
    """The case, with a copy of its inputs in the current folder."""
    case = request.param
    if not all(map(find_spec, case.needs.split())):
        pytest.skip(f"needs {case.needs}")
    if "neural" in case.inputs and not (originals / "neural").exists():
        mstlink.train_geometry(originals / "trees", epochs=1, jobs=1).save(originals / "neural")
    for name in {Path(file).parts[0] for file in case.inputs}:
        (shutil.copytree if name in FOLDER_FILES else shutil.copyfile)(originals / name, name)
    return case


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@contextmanager
def redirected(name, file, mode="r"):
    """As a shell's `<` or `>>` does. With no file, the stream is closed."""
    with pytest.MonkeyPatch.context() as patch, Path(file or os.devnull).open(mode) as stream:
        patch.setattr(sys, name, stream if file else None)
        yield


@over_cases(lambda case: case.inputs)
def test_an_input_is_never_the_output(cli, case):
    before = contents()
    outcomes = []
    for file in case.inputs:
        if "OUT" in case.line and not case.written:
            outcomes.append(cli(*case.arguments(OUT=file)))
        if case.prints:
            with redirected("stdout", file, "a"):
                outcomes.append(cli(*case.arguments()))
        if case.streams:
            with redirected("stdout", file, "a"):
                outcomes.append(cli(*case.arguments(OUT="-")))
    if case.stdin and "OUT" in case.line:
        with redirected("stdin", case.stdin):
            outcomes.append(cli(*case.arguments(**{case.stdin: "-", "OUT": case.stdin})))
    if case.stdin and (case.prints or case.streams):
        with redirected("stdin", case.stdin), redirected("stdout", case.stdin, "a"):
            output = "OUT" if case.prints else "-"
            outcomes.append(cli(*case.arguments(**{case.stdin: "-", "OUT": output})))
    if case.written:
        outcomes.append(cli(*[word.replace("OUT", case.inputs[0]) for word in case.arguments()]))
    for status, _, err in outcomes:
        assert status and ("also an input" in err or (case.written and "is a file" in err)), err
    assert outcomes and contents() == before


@over_cases(lambda case: "OUT" in case.line)
def test_a_run_changes_only_its_output_and_the_leftovers_of_killed_runs(cli, case):
    output = Path("OUT", case.written)
    if case.written:
        assert cli(*case.arguments()).status == 0
    output.write_text("old")
    output.chmod(0o640)
    names = ["my.state", "my.json", "202401-01-notes.txt", "202412-12-notes.conllu", ".my.tmp"]
    for folder in {Path(), output.parent, *filter(Path.is_dir, Path().glob("OUT/*"))}:
        for name in [*names, f".{output.name}.mine.mstlink-tmp"]:
            (folder / name).write_text("mine")
    with suppress(InterruptedError), atomic_file(output):  # another run, which is still writing
        before = contents()
        output.with_name(f".{output.name}.0123456789ab.mstlink-tmp").write_text("killed")
        status, _, err = cli(*case.arguments())
        after = contents()
        raise InterruptedError
    assert status == 0, err
    assert after.pop(output) != before.pop(output) and after.keys() == before.keys()
    mine = [path for path, data in before.items() if data == b"mine" or str(path) in case.inputs]
    assert all(after[path] == before[path] for path in mine)
    assert stat.S_IMODE(output.stat().st_mode) == 0o640


@over_cases(lambda case: case.stdin or case.prints or case.streams)
def test_a_closed_standard_stream_is_named(cli, case):
    before = contents()
    if case.stdin:
        with redirected("stdin", None):
            status, _, err = cli(*case.arguments(**{case.stdin: "-"}))
        assert status == 1 and "standard input is closed" in err
    if case.prints or case.streams:
        with redirected("stdout", None):
            status, _, err = cli(*case.arguments(OUT="OUT" if case.prints else "-"))
        assert status == 1 and "standard output is closed" in err
    assert contents() == before


@over_cases(lambda case: case.stdin and "OUT" in case.line and "report" not in case.line)
def test_empty_standard_input_replaces_nothing(cli, case):
    if case.written:
        assert cli(*case.arguments()).status == 0
    Path("OUT", case.written).write_text("old")
    before = contents()
    with redirected("stdin", os.devnull):
        status, _, err = cli(*case.arguments(**{case.stdin: "-"}))
    assert status == 1 and "standard input is empty, so OUT is not written" in err
    assert contents() == before


@over_cases(lambda case: "OUT" in case.line and case.line.split()[0] not in UNCHECKED_NAMES)
def test_a_name_that_promises_another_format_is_refused(cli, case):
    before = contents()
    status, _, err = cli(*case.arguments(**dict.fromkeys(["OUT", "OUT/"], "out.PDF")))
    assert status == 2 and "out.PDF: this cannot be written as .pdf. " in err
    assert contents() == before


@over_cases(lambda case: case.written)
def test_the_name_of_a_folder_promises_nothing(cli, case):
    """A slash makes it a folder's name, and so does the folder, once it is there."""
    for name in ("out.PDF/", "out.PDF"):
        status, _, err = cli(*case.arguments(**dict.fromkeys(["OUT", "OUT/"], name)))
        assert status == 0, err
        assert Path("out.PDF", case.written).is_file()


@over_cases(lambda case: "OUT" in case.line)
def test_a_failed_write_is_explained_and_leaves_nothing_half_written(cli, case, monkeypatch):
    def fail(_):
        raise OSError("9 requested and 4 written")  # as NumPy does, with no errno or strerror

    monkeypatch.setattr(os, "fsync", fail)
    before = contents()
    status, _, err = cli(*case.arguments())
    place, reason = err.splitlines()[-1].split(": ")
    assert status == 1 and reason.startswith("9 requested and 4 written. ")
    assert "OUT" in place or Path(place).is_absolute()  # or else a scratch file
    assert {path: data for path, data in contents().items() if data is not False} == {
        path: data for path, data in before.items() if data is not False
    }


@over_cases(lambda case: case.streams)
def test_a_descriptor_is_appended_to(cli, case):
    Path("log").write_text("keep\n")
    with Path("log").open("a") as log:
        assert cli(*case.arguments(OUT=f"/dev/fd/{log.fileno()}")).status == 0
    assert cli(*case.arguments()).status == 0
    assert Path("log").read_text() == "keep\n" + Path("OUT").read_text()


@over_cases(lambda case: case.stdin)
def test_an_input_whose_name_is_not_unicode_is_read(cli, case):
    name = os.fsdecode(b"caf\xe9")
    try:
        Path(case.stdin).rename(name)
    except OSError as error:
        assert error.errno == errno.EILSEQ
        pytest.skip("this file system allows no such name")
    status, _, err = cli(*case.arguments(**{case.stdin: name}))
    assert status == 0, err
