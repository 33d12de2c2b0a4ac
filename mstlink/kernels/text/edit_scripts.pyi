from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column

def rewrite(words: Column, chosen: Ints, cuts: Ints, affixes: Column) -> tuple[bytes, Ints]: ...
