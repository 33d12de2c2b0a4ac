from mstlink.corpora.arrays import Array, Hashes

NAMES: tuple[str, ...]

def find_gaps(data: bytes, exceptions: Array | None) -> Hashes: ...
