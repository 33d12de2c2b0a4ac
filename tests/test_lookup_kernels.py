"""The kernels that join, gather and look up columns, against their twins in plain Python."""

import numpy as np
import pytest

from mstlink.corpora.arrays import bounds_of
from mstlink.kernels.common.interleaving import interleave, take
from mstlink.kernels.common.joint_keys import joint_hashes, joint_keys
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.lexicon import BackoffLevel, Lexicon

TYPES = [bool, np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]


def naive_key(row):
    key = 0
    for value in row:
        key = (key * 0x9E3779B97F4A7C15 + int(value)) % 2**64
    return key


@pytest.mark.parametrize("dtype", TYPES)
def test_columns_of_any_integer_type_and_stride_are_joined(dtype):
    columns = np.random.default_rng(0).integers(-(2**40), 2**40, (9, 3)).astype(dtype).T
    keys = [naive_key(row) for row in columns.T]
    assert joint_keys(columns).tolist() == keys
    assert joint_hashes(columns).tolist() == [
        (key + 1) * 0xBF58476D1CE4E5B9 % 2**64 >> 32 for key in keys
    ]
    assert np.array_equal(interleave(list(columns), 9), columns.T.astype(np.uint32))


def test_columns_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="length"):
        joint_keys([np.arange(3), np.arange(2)])
    for column in (np.zeros(3), np.zeros((3, 1), int)):
        with pytest.raises(TypeError, match="integers"):
            joint_keys([column])


def test_take_marks_what_is_missing():
    assert take(np.uint32([5, 6, 7]), np.int32([2, -1, 0]), 99).tolist() == [7, 99, 5]


def test_backing_off_stops_at_the_first_key_that_is_common_enough():
    random = np.random.default_rng(0)

    def items(n):
        attributes = Attributes({}, bounds_of([n]))
        attributes.set_all("abc", random.integers(0, [[40], [6], [3]], (3, n)).astype(np.uint32))
        return attributes

    levels = [BackoffLevel("a b", 2), BackoffLevel("a", 5), BackoffLevel("c", 1)]
    seen, new = items(200), items(100)
    lexicon, _ = Lexicon.learn(levels, seen, np.zeros(200, np.int32))
    for item, found in enumerate(lexicon.candidate_lists(new)):
        expected = [0, 0, 0]
        for depth, level in enumerate(levels):
            matches = [seen[name] == new[name][item] for name in level.key.split()]
            expected[depth] = np.all(matches, axis=0).sum()
            if expected[depth] >= level.min_count:
                break
        assert [lexicon.counts[number] if number >= 0 else 0 for number in found] == expected
