from mstlink.features.program import Program

ROOT_VALUE: int

class PaddedSentence:
    def __init__(self, program: Program) -> None: ...
