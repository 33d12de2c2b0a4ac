from mstlink.corpora.arrays import Ints

ROLES: tuple[str, ...]

def find_relatives(parents: Ints) -> tuple[Ints, Ints, Ints]: ...
