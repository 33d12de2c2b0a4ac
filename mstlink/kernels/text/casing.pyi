from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column

LOWER_CASE: int
CAPITALISED: int
CAPITALS: int
MIXED: int
NO_LETTERS: int

def casings_of(words: Column) -> Ints: ...
def recase(words: Column, casings: Ints) -> tuple[bytes, Ints]: ...
def find_words(data: bytes) -> Ints: ...
