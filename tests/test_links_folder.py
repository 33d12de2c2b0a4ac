"""A links folder refuses damage, harms no file of the user's, and says what it needs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import MSTLINK, RELEASED, SAMPLE

import mstlink
from mstlink.corpora.io.locks import folder_lock
from mstlink.embeddings import build

TRAIN = SAMPLE / "train.conllu"
BUILD = ("build-link-embeddings", TRAIN, "-o", "links", "--min-count", 1)
SVD = ("--method", "svd", "--clusters", 4)


def copy_of(folder, tmp_path):
    return Path(shutil.copytree(folder, tmp_path / "copy"))


def flip(file, position):
    data = bytearray(file.read_bytes())
    data[position] ^= 1
    file.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("links.tsv", "a\tb\tmany\t01\n", "links.tsv:1: "),
        ("links.tsv", "a\tb\t5\t2\t01\n", "do not match"),
        ("by_head.tsv", "", "no rows"),
        ("links.json", '{"format_version": 9}', "version 9"),
        ("links.json", '{"format_version": 2, "links": 3}', "missing or damaged"),
        ("vectors.npy", "", "cannot be read"),
    ],
)
def test_damaged_folders_are_refused(links, tmp_path, name, text, message):
    for version, folder in enumerate([RELEASED / "links", links]):
        folder = copy_of(folder, tmp_path / str(version))
        (folder / name).write_text(text)
        with pytest.raises(mstlink.InputError, match=message):
            mstlink.Links.load(folder)


def test_a_change_to_any_file_is_refused(links, tmp_path):
    folder = copy_of(links, tmp_path)
    files = [*folder.glob("*.tsv"), *folder.glob("*.npy")]
    assert len(files) >= 4
    for file in files:
        data = file.read_bytes()
        flip(file, -2)
        with pytest.raises(mstlink.InputError, match=f"{file.name}: this file has changed"):
            mstlink.Links.load(folder)
        file.write_bytes(data[: data.rindex(b"\n", 0, -1) + 1])
        with pytest.raises(mstlink.InputError, match=file.name):
            mstlink.Links.load(folder)
        file.write_bytes(data)


def test_a_new_folder_survives_other_line_ends_and_a_byte_order_mark(links, tmp_path):
    folder = copy_of(links, tmp_path)
    for file in [*folder.glob("*.tsv"), folder / "links.json"]:
        file.write_text(file.read_text("utf-8") + "\n", "utf-8-sig", newline="\r\n")
    assert mstlink.Links.load(folder).index == mstlink.Links.load(links).index


def test_no_byte_of_an_arrays_header_causes_an_internal_error(tmp_path):
    folder, refused = copy_of(RELEASED / "links", tmp_path), 0
    for position in range(72):
        flip(folder / "vectors.npy", position)
        try:
            mstlink.Links.load(folder)
        except mstlink.InputError:
            refused += 1
        flip(folder / "vectors.npy", position)
    assert refused > 60


@pytest.mark.parametrize(("suffix", "position"), [("npy", -9), ("npy", 24), ("npz", 100)])
def test_damaged_counts_are_not_built_on(cli, suffix, position):
    assert cli(*BUILD, *SVD).status == 0
    (file,) = Path("links/counts").glob(f"*.{suffix}")
    flip(file, position)
    status, _, err = cli(*BUILD, *SVD)
    assert status == 1 and file.name in err and "damaged" in err
    for other in Path("links/counts").glob(f"{file.name[:24]}*"):
        other.unlink()
    assert cli(*BUILD, *SVD).status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_write_that_fails_names_the_folder_and_the_cause(tmp_path):
    import resource

    run = subprocess.run(
        [*MSTLINK, *map(str, BUILD + SVD)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert run.returncode == 1 and "links: File too large" in run.stderr
    assert [path.name for path in (tmp_path / "links").iterdir()] == ["counts"]


@pytest.mark.parametrize("name", ["links.json", "links.tsv", "vectors.npy"])
def test_a_file_of_the_users_is_never_replaced(cli, name):
    Path("links").mkdir()
    Path("links", name).write_text('{"links": ["mine"]}')
    status, _, err = cli(*BUILD, *SVD)
    assert status == 1 and f"{name}: this file would be replaced" in err
    assert [path.read_text() for path in Path("links").iterdir()] == ['{"links": ["mine"]}']


def test_the_users_other_files_are_left_alone(cli):
    mine = [Path("links", name) for name in ("notes.txt", "counts/my.json", "counts/my.npy")]
    Path("links/counts").mkdir(parents=True)
    for file in mine:
        file.write_text("mine")
    assert cli("build-link-embeddings", SAMPLE / "text.txt", "-o", "links").status == 1
    assert cli(*BUILD, *SVD).status == cli(*BUILD, *SVD, "--add").status == 0
    assert [file.read_text() for file in mine] == ["mine"] * 3


def test_a_second_run_is_refused_but_shard_jobs_share_the_folder(cli):
    with folder_lock("links"):
        assert "another run is writing" in cli(*BUILD, *SVD).err
    with folder_lock("links", "1/2"):
        assert cli(*BUILD, *SVD, "--shard", "2/2").status == 0
        assert "another run is writing" in cli(*BUILD, *SVD).err
    assert cli(*BUILD, *SVD).status == 0
    assert not list(Path("links").glob(".*"))


@pytest.mark.parametrize("builder", [mstlink.build_word_vectors, mstlink.build_brown_clusters])
def test_a_builder_replaces_neither_its_text_nor_its_model(model, tmp_path, builder):
    text, model = (Path(shutil.copy(file, tmp_path)) for file in (TRAIN, model))
    for output in (text, model):
        before = output.read_bytes()
        with pytest.raises(mstlink.InputError, match="also an input"):
            builder(text, output, model=model)
        assert output.read_bytes() == before


def test_skip_gram_is_refused_if_it_cannot_fit_and_each_remedy_works(cli):
    large = (*BUILD, "--dimensions", 500, "--clusters", 4, "--epochs", 1, "--memory", "1MB")
    status, _, err = cli(*large)
    assert status == 2 and "Embedding" not in err and not Path("links/links.json").exists()
    remedies = re.findall(r"--[a-z-]+ \d+(?:MB)?", err)
    assert len(remedies) == 3
    assert [cli(*large, *remedy.split()).status for remedy in remedies] == [0, 0, 0]
    status, _, err = cli(*large, "--method", "svd")
    assert status == 0 and "warning: The vectors of" in err


def test_without_a_limit_skip_gram_is_never_refused(cli, monkeypatch):
    monkeypatch.setattr(build, "_BYTES_PER_LINK", 10**9)
    status, _, err = cli(*BUILD, "--dimensions", 4, "--clusters", 4)
    assert status == 0 and re.search(r"need about \d{6}MB", err)
