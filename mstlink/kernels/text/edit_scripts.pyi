from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column

def rewrite(words: Column, script_ids: Ints, cuts: Ints, affixes: Column) -> tuple[bytes, Ints]: ...
