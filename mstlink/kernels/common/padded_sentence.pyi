from mstlink.features.program import Program

class PaddedSentence:
    def __init__(self, program: Program) -> None: ...
