from mstlink.corpora.arrays import Array, Ints

DEPTH_SHIFT: int

def find_lists(
    levels: list[list[Array]], entries: Array, counts: Ints, min_counts: list[int], n_items: int
) -> Ints: ...
