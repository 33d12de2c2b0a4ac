"""Parsing gives back all the memory that its kernels take."""

import ctypes
import gc
import platform

import pytest

_FIELDS = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"


class MallocInfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in _FIELDS.split()]


@pytest.fixture
def bytes_in_use():
    if platform.libc_ver()[0] != "glibc" or not hasattr(ctypes.CDLL(None), "mallinfo2"):
        pytest.skip("only glibc says how much memory is in use")
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    return lambda: mallinfo().uordblks + mallinfo().hblkhd


@pytest.mark.usefixtures("quiet")
def test_a_batch_leaves_nothing_behind(pipeline, bytes_in_use):
    def growth(n_batches):
        gc.collect()
        before = bytes_in_use()
        for _ in range(n_batches):
            pipeline.parse("Dogs chase cats.", confidence=True, k_best=2)
        gc.collect()
        return (bytes_in_use() - before) / n_batches

    assert min(growth(20) for _ in range(3)) < 200  # the first rounds fill caches
