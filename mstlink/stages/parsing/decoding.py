"""The two kinds of decoding, and all that follows from the choice between them.

Projective decoding is Eisner's algorithm (Eisner, 1996). Non-projective decoding is Chu-Liu-Edmonds
for arcs alone (McDonald et al., 2005), and hill climbing from the best projective tree for larger
parts (McDonald and Pereira, 2006).
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mstlink.stages.parsing.pruner import FORBIDDING_PENALTY


@dataclass(frozen=True, kw_only=True)
class Decoding:
    name: str  # the value of the option `decoder`
    adjective: str  # for messages
    projective: bool  # the search: whether the kernels keep to projective trees

    def parts(self, requested: Sequence[str]) -> list[str]:
        """The parts to score: those requested, and those that come with them."""
        parts = list(requested)
        if "sibling" in parts:
            parts.append("outermost")
        if len(parts) > 1 and not self.projective:
            parts.append("crossing")
        return parts

    def pruner_penalty(self, nonprojective_penalty: float) -> float:
        """The pruner's penalty for an arc that it scores outside any projective tree."""
        return FORBIDDING_PENALTY if self.projective else nonprojective_penalty


PROJECTIVE = Decoding(name="projective", adjective="projective", projective=True)
NONPROJECTIVE = Decoding(name="nonprojective", adjective="non-projective", projective=False)
DECODINGS = {decoding.name: decoding for decoding in (PROJECTIVE, NONPROJECTIVE)}
