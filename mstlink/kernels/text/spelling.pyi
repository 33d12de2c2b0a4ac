from mstlink.corpora.arrays import Hashes, Ints
from mstlink.corpora.column import Column

NAMES: tuple[str, ...]

def hash_spellings(data: bytes, starts: Ints, ends: Ints) -> Hashes: ...
def hash_uncased(words: Column) -> Hashes: ...
