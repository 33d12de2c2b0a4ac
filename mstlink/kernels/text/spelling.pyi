from mstlink.corpora.arrays import Hashes, Ints

NAMES: tuple[str, ...]

def hash_spellings(data: bytes, starts: Ints, ends: Ints) -> Hashes: ...
