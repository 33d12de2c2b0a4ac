import os
import warnings
from importlib.metadata import Distribution
from pathlib import Path
from typing import NamedTuple

import prose
import pytest
from helpers import SAMPLE
from publishing import describe_as_english

import mstlink
from mstlink.__main__ import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def pipeline():
    return mstlink.train(SAMPLE / "train.conllu", SAMPLE / "dev.conllu")


@pytest.fixture(scope="session")
def model(pipeline, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.mstlink"
    pipeline.save(path)
    return path


@pytest.fixture(scope="session")
def prose_model(tmp_path_factory):
    """The file of a model that has multiword tokens, cuts at hyphens, and has read raw text."""
    folder = tmp_path_factory.mktemp("prose")
    trees, raw_text = folder / "train.conllu", folder / "raw.txt"
    trees.write_text((SAMPLE / "train.conllu").read_text("utf-8") + prose.treebank() * 4, "utf-8")
    raw_text.write_text((SAMPLE / "text.txt").read_text("utf-8") + prose.RAW_TEXT, "utf-8")
    mstlink.train(trees, raw_text=raw_text, epochs=3).save(folder / "prose.mstlink")
    return folder / "prose.mstlink"


@pytest.fixture(scope="session")
def prose_pipeline(prose_model):
    return mstlink.load(prose_model)


@pytest.fixture(scope="session")
def small_english(pipeline, tmp_path_factory):
    """The file of `pipeline` as english-test, beside its description."""
    return describe_as_english(tmp_path_factory.mktemp("english"), pipeline)


@pytest.fixture
def site(small_english, tmp_path_factory, monkeypatch):
    """A folder of distributions, in place of any that this machine has.

    In this process, `small_english` also takes the place of the model that comes with mstlink.
    """
    folder = tmp_path_factory.mktemp("site")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(
        "importlib.metadata.distributions", lambda: Distribution.discover(path=[str(folder)])
    )
    monkeypatch.setattr("mstlink.languages.installed._ENGLISH", small_english)
    return folder


@pytest.fixture(scope="session")
def links(pipeline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("links") / "links"
    mstlink.build_link_embeddings(
        SAMPLE / "text.txt", folder, model=pipeline, min_count=2, clusters=16, dimensions=12
    )
    return folder


@pytest.fixture(scope="session")
def data():
    """The folder of real treebanks, which is not part of the project."""
    folder = os.environ.get("MSTLINK_DATA")
    if not folder or not (Path(folder) / "ud").is_dir():
        pytest.skip("MSTLINK_DATA does not name a folder of treebanks")
    return Path(folder).resolve()


@pytest.fixture
def quiet():
    with warnings.catch_warnings(action="ignore", category=mstlink.MstlinkWarning):
        yield
