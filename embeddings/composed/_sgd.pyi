from mstlink.corpora.arrays import Floats, Ints

BLOCK_SIZE: int
VECTOR_SIZE: int

def train_blocks(table: Floats, blocks: Ints, rate: float) -> float: ...
