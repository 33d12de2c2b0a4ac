# Cython finds a .pxd by its path in the source tree, so kernels cimport `features.constants`.

cdef extern from "constants.h" nogil:
    enum:
        LANES
        BUCKETS
        GRADES
        MAX_OFFSET
        LENGTHS
        DISTANCES
        PAIR_WIDTH
        BEFORE_VALUE
        AFTER_VALUE
        ROOT_VALUE
        NOBODY_VALUE

    ctypedef enum PartKind:
        ARC
        SIBLING
        OUTERMOST
        GRANDPARENT
        CROSSING
        PART_KINDS

    const char** PART_NAMES
    int length_bin(int head, int child)
    int distance_bin(int head, int child)
