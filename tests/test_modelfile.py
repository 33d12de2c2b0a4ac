import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import RELEASED, SAMPLE, parsed, stream

import mstlink
from mstlink.features.links import LinkTable
from mstlink.pipelines.compacting import _commonest
from mstlink.stages.common.containers import KeyTable


def with_header(data, change):
    """A model whose header is changed, under a checksum that is right."""
    magic, version, _, size, _ = struct.unpack_from("<8sIIQQ", data)
    header = json.loads(data[32 : 32 + size])
    change(header)
    text = json.dumps(header).encode()
    text += b" " * (-(32 + len(text)) % 64)
    body = text + data[32 + size :]
    return (
        struct.pack("<8sIIQQ", magic, version, zlib.crc32(body), len(text), 32 + len(body)) + body
    )


def test_a_saved_model_parses_and_saves_alike(pipeline, model, tmp_path):
    loaded, text = mstlink.load(model), (SAMPLE / "text.txt").read_text()
    assert parsed(loaded, text) == parsed(pipeline, text)
    assert loaded.info() == pipeline.info()
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()
    (tmp_path / "same").write_bytes(with_header(model.read_bytes(), lambda header: None))
    assert mstlink.load(tmp_path / "same").info() == pipeline.info()


def test_a_loaded_model_does_not_depend_on_its_file(model, tmp_path):
    live, text = tmp_path / "live.mstlink", (SAMPLE / "text.txt").read_text()
    live.write_bytes(model.read_bytes())
    loaded = mstlink.load(live)
    before = parsed(loaded, text)
    with live.open("r+b") as file:  # in place, as `cp` writes
        file.write(bytes(live.stat().st_size))
    assert parsed(loaded, text) == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not an mstlink model"),
        (lambda data: b"1\tDogs" + data, "not an mstlink model"),
        (lambda data: data[:20], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:], "checksum"),
        (lambda data: data[:8] + b"\x63" + data[9:], "version 99, .* reads 1 to 3. Upgrade"),
    ],
)
def test_damaged_files_are_refused(model, tmp_path, damage, message):
    (tmp_path / "bad").write_bytes(damage(model.read_bytes()))
    with pytest.raises(mstlink.InputError, match=message):
        mstlink.load(tmp_path / "bad")


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("parser model bits", 25),
        ("parser model weights values shape", [10]),
        ("parser model weights values at", 1 << 40),
        ("parser model weights values dtype", "|O"),
        ("parser model templates arc", ["h+9.form"]),
        ("parser pruner coarse_model tags", 3),
        ("labeller labels", ["one"]),
        ("labeller classifier shared", 1 << 20),
        ("tagger candidates table limit", 1),
        ("tokenizer @", "os.system"),
        ("tokenizer", ""),  # this and the next were found by fuzzing
        ("tokenizer token_splitter templates", ["w.LinearPipeline"]),
    ],
)
def test_sizes_and_indices_are_checked_before_a_kernel_sees_them(model, tmp_path, path, value):
    def change(record):
        *outer, last = path.split()
        for name in outer:
            record = record[name]
        assert last in record
        record[last] = value

    (tmp_path / "bad").write_bytes(with_header(model.read_bytes(), change))
    with pytest.raises(mstlink.InputError, match="not valid"):
        mstlink.load(tmp_path / "bad")


@pytest.mark.parametrize("features", ["bucket", "bits,counts", "composed"])
def test_compacting_meets_a_size_and_keeps_the_commonest_links(cli, links, features):
    pipeline = mstlink.train(SAMPLE / "train.conllu", links=links, link_features=features, epochs=2)
    pipeline.save("full")
    assert cli("compact", "full", "-o", "small").status == 0
    size = Path("small").stat().st_size
    assert size < Path("full").stat().st_size * 0.6
    assert (
        cli("compact", "full", "-o", "smaller", "--max-size", f"{size * 0.92 / 1000}KB").status == 0
    )
    assert Path("smaller").stat().st_size <= size * 0.92
    kept, all_links = (mstlink.load(name).info()["links"] for name in ("smaller", "full"))
    assert all(0 < kept[role] < count for role, count in all_links.items())
    gold = SAMPLE / "test.conllu"
    assert mstlink.evaluate(gold, stream(cli("parse", "-m", "smaller", gold).out)).uas > 90
    status, _, err = cli("compact", "full", "-o", "tiny", "--max-size", "1KB")
    assert status == 2 and "cannot be made smaller" in err and not Path("tiny").exists()


def test_a_reranker_whose_metadata_is_not_plain_data_is_refused(tmp_path):
    def change(header):
        header["about"]["options"] = header["weights"]

    (tmp_path / "bad").write_bytes(
        with_header((RELEASED / "reranker.mstlink").read_bytes(), change)
    )
    with pytest.raises(mstlink.InputError, match="not valid"):
        mstlink.Reranker.load(tmp_path / "bad")


def longest_probe(table):
    return np.diff(np.flatnonzero(np.r_[True, table.entries == 0, True])).max()


def test_dropping_equally_rare_links_leaves_searches_short():
    keys = KeyTable.of(np.arange(50_000), np.zeros(50_000))
    table = LinkTable(("form", "form"), keys.entries, np.zeros((2, 1), np.uint32), ("count",))
    assert longest_probe(_commonest(table, 0.5)) < 300
