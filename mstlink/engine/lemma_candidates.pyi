from collections.abc import Sequence
from typing import Any

from mstlink.corpora.arrays import Hashes
from mstlink.kernels.linear.ranker import CandidateRanker
from mstlink.kernels.words.words import Words

JOINERS: str

class LemmaCandidates:
    table: Words
    def __init__(self, scripts: Any, word_counts: Any, lexicons: Sequence[Any]) -> None: ...
    def by_folds(
        self, words: Words, dictionaries: Sequence[Any], bounds: Sequence[int]
    ) -> Hashes: ...
    def put_best(self, words: Words, ranker: CandidateRanker) -> None: ...
