"""Training on a folder that holds a treebank as UD releases it."""

import gzip
from pathlib import Path

import pytest
from helpers import BIRDS, DOGS, conllu

import mstlink

QUICK = ("--tags", "gold", "--epochs", 1)


@pytest.fixture
def folder(cli):
    Path("UD/not-to-release").mkdir(parents=True)
    for name in ("xx-ud-train", "not-to-release/old-train", "._xx-ud-train"):
        Path(f"UD/{name}.conllu").write_text(conllu(DOGS, DOGS))
    for name in ("dev", "test"):
        Path(f"UD/xx-ud-{name}.conllu").write_text(conllu(BIRDS))
    Path("UD/LICENSE.txt").write_text("Some rights are reserved.")
    return Path("UD")


def test_the_folder_gives_the_model_of_its_train_and_dev_files(cli, folder):
    status, _, err = cli("train", folder, *QUICK, "-o", "m")
    assert status == 0 and err.splitlines()[0] == (
        "UD: training on xx-ud-train.conllu, with xx-ud-dev.conllu as the dev file, "
        "and leaving out the folder's other files"
    )
    cli("train", "UD/xx-ud-train.conllu", "--dev", "UD/xx-ud-dev.conllu", *QUICK, "-o", "named")
    assert Path("m").read_bytes() == Path("named").read_bytes()


def test_a_given_dev_file_is_used(folder):
    info = mstlink.train(folder, folder / "xx-ud-test.conllu", tags="gold", epochs=1).info()
    assert (info["training"]["sentences"], info["dev"]["file"]) == (2, "xx-ud-test.conllu")


def test_a_training_set_may_be_compressed_and_in_parts(folder):
    whole = folder / "xx-ud-train.conllu"
    (folder / "xx-ud-train-a.conllu.gz").write_bytes(gzip.compress(whole.read_bytes()))
    whole.rename(folder / "xx-ud-train-b-1.conllu")
    (folder / "xx-ud-dev.conllu").unlink()
    info = mstlink.train(folder, tags="gold", epochs=1).info()
    assert info["training"]["sentences"] == 4 and "dev" not in info


def test_any_other_folder_is_read_whole(cli, folder):
    for name in ("xx-ud-train.conllu", "LICENSE.txt"):
        (folder / name).unlink()
    assert "leaving out" not in cli("train", folder, *QUICK, "-o", "m").err
    assert mstlink.load("m").info()["training"]["sentences"] == 4


def test_the_model_may_be_kept_in_the_folder_but_replaces_no_trees(cli, folder):
    for _ in range(2):
        assert cli("train", folder, *QUICK, "-o", "UD/m").status == 0
    for split in ("train", "dev", "test"):
        assert "also an input" in cli("train", folder, "-o", f"UD/xx-ud-{split}.conllu").err


def test_the_neural_parser_reads_the_folder_in_the_same_way(cli, folder):
    pytest.importorskip("torch")
    Path("UD/m").write_text("an older model")
    assert cli("geometry", "train", folder, "--epochs", 1, "--jobs", 1, "-o", "UD/m").status == 0
    info = mstlink.load("UD/m").info()
    assert (info["training"]["sentences"], info["dev"]["file"]) == (2, "xx-ud-dev.conllu")
