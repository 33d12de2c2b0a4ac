"""The kernels' distance bins against their twin in NumPy."""

import numpy as np

from mstlink.corpora.distances import DISTANCE_NAMES, distance_bins, length_bins
from mstlink.features.constants import DISTANCES, LENGTHS, distance_bin
from mstlink.kernels.linear.relatives import find_relatives

HEAD = 30
CHILDREN = np.delete(np.arange(2 * HEAD), HEAD)


def test_distance_bins_are_the_same_in_c_and_in_numpy():
    bins = [distance_bin(HEAD, child) for child in CHILDREN]
    assert bins == distance_bins(CHILDREN - HEAD).tolist()
    assert len(set(bins)) == len(DISTANCE_NAMES) == DISTANCES == 2 * LENGTHS


def test_the_labeller_reads_the_same_bins_with_a_sign():
    parents = np.full(2 * HEAD, HEAD, np.int32)
    parents[HEAD] = -1
    _, distances, _ = find_relatives(parents)
    offsets = np.arange(2 * HEAD) - HEAD
    assert distances.tolist() == (np.sign(offsets) * length_bins(offsets)).tolist()
