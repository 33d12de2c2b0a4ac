IN_USE: str
AVAILABLE: list[str]

def peak_rate() -> float | None: ...
