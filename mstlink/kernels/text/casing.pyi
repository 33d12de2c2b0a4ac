from mstlink.corpora.arrays import Ints, Mask
from mstlink.corpora.column import Column

LOWER_CASE: int
CAPITALISED: int
CAPITALS: int
MIXED: int
NO_LETTERS: int
PLAIN_STYLE: int
LOWER_STYLE: int
CAPITALS_STYLE: int
TITLE_STYLE: int
SHORT_WORD: int

def casings_of(words: Column) -> Ints: ...
def first_words(casings: Ints, bounds: Ints) -> Mask: ...
def sentence_styles(words: Column, bounds: Ints, casings: Ints, usual_casings: Ints) -> Ints: ...
def recase(words: Column, casings: Ints) -> tuple[bytes, Ints]: ...
def find_words(data: bytes) -> Ints: ...
