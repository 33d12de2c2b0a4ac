NAMES: tuple[str, ...]
LAST_POSITION: int
