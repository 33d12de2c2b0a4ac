LANES: int
BUCKETS: int
GRADES: int
MAX_OFFSET: int
LENGTHS: int
DISTANCES: int
PAIR_WIDTH: int
ROOT_VALUE: int
NOBODY_VALUE: int
PARTS: tuple[str, ...]

def distance_bin(head: int, child: int) -> int: ...
