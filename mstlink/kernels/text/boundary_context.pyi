from mstlink.corpora.arrays import Array, Hashes, Ints
from mstlink.corpora.column import Column

GAP_NAMES: tuple[str, ...]
TOKEN_INPUTS: tuple[str, ...]
TOKEN_NAMES: tuple[str, ...]

def describe_gaps(
    data: bytes, offsets: Hashes, abbreviations: Array, usual_casings: Array
) -> Hashes: ...
def describe_tokens(
    forms: Column, bounds: Ints, inputs: Hashes, abbreviations: Array
) -> Hashes: ...
