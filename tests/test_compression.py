"""Compressed files are read whole or refused, and archives are called archives."""

import io
import tarfile
import zipfile

import pytest

from mstlink import InputError, UsageError
from mstlink.corpora.io.compression import COMPRESSIONS, compressor_for, zstd
from mstlink.corpora.io.lines import read_blocks
from mstlink.corpora.io.outputs import open_output

FIRST = b"".join(b"The first stream has line %d.\n" % number for number in range(20_000))
SECOND = b"The second stream is short.\n" * 50


def packed(text, kind):
    buffer = io.BytesIO()
    with compressor_for(f".{kind}")(buffer) as stream:
        stream.write(text)
    return buffer.getvalue()


def unpacked(data, encoding=None):
    return b"".join(block for _, block in read_blocks(io.BytesIO(data), encoding))


@pytest.fixture(scope="module", params=COMPRESSIONS)
def streams(request):
    return packed(FIRST, request.param), packed(SECOND, request.param)


@pytest.mark.parametrize("padding", [0, 4, 200_000])
def test_every_stream_is_read(streams, padding):
    assert unpacked(b"".join(stream + bytes(padding) for stream in streams)) == FIRST + SECOND


def test_damage_to_a_later_stream_is_refused_or_harmless(streams):
    short = streams[1]
    refused = 0
    for place in range(len(short)):
        damaged = short[:place] + bytes([short[place] ^ 0x10]) + short[place + 1 :]
        try:
            assert unpacked(short + damaged) == 2 * SECOND
        except InputError:
            refused += 1
    assert refused > 0.8 * len(short)


def test_a_later_stream_that_is_cut_short_is_refused(streams):
    short = streams[1]
    for tail in [b"Plain text.\n", *(short[:size] for size in range(1, len(short)))]:
        with pytest.raises(InputError, match="damaged or cut short"):
            unpacked(short + tail)


def test_zstandard_is_read_after_a_skippable_frame_and_with_a_long_window():
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    frame = compressor.compress(SECOND) + compressor.flush()
    assert unpacked(b"\x50\x2a\x4d\x18\x04\0\0\0skip" + frame) == SECOND


def test_an_output_is_compressed_by_its_extension(tmp_path):
    with open_output(tmp_path / "out.ZST") as stream:
        stream.write(SECOND)
    assert zstd.decompress((tmp_path / "out.ZST").read_bytes()) == SECOND
    with pytest.raises(UsageError, match=r"cannot write \.zip"), open_output(tmp_path / "a.zip"):
        pass


@pytest.mark.parametrize("encoding", [None, "latin-1"])
def test_an_archive_is_called_one(encoding):
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("a.txt", SECOND)
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    for data, kind in [(zipped, "zip"), (tarred, "tar")]:
        with pytest.raises(InputError, match=f"this is a {kind} archive.*Unpack it"):
            unpacked(data.getvalue(), encoding)
    mustard = b" " * 256 + b"mustard\n"
    assert unpacked(mustard, encoding) == mustard
