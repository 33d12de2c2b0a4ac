from enum import IntEnum

from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column

class Fault(IntEnum):
    NONE = 0
    CELL_COUNT = 1
    EMPTY_CELL = 2
    BAD_ID = 3
    BAD_RANGE = 4

class Scan:
    fault: Fault
    fault_line: int
    expected_id: int
    def __init__(self, data: bytes, min_cells: int, max_cells: int) -> None: ...
    def results(self) -> tuple[bytes, Ints, Ints, Ints, Ints, Ints]: ...

def read_numbers(data: bytes, starts: Ints, ends: Ints) -> Ints: ...
def splice(
    data: bytes, start: int, end: int, cells: Ints, changes: list[tuple[int, Column]]
) -> bytes: ...
