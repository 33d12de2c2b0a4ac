"""The constants of constants.h, which describes them, for Python."""

from features cimport constants as header

LANES = header.LANES
BUCKETS = header.BUCKETS
GRADES = header.GRADES
MAX_OFFSET = header.MAX_OFFSET
LENGTHS = header.LENGTHS
DISTANCES = header.DISTANCES
PAIR_WIDTH = header.PAIR_WIDTH
ROOT_VALUE = header.ROOT_VALUE
NOBODY_VALUE = header.NOBODY_VALUE
PARTS = tuple([header.PART_NAMES[kind].decode() for kind in range(<int>header.PART_KINDS)])


def distance_bin(int head, int child):
    """The kernels' bin for the distance between two positions, from 0 to DISTANCES - 1."""
    return header.distance_bin(head, child)
