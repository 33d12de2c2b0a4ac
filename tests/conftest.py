import os
import warnings
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import SAMPLE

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
