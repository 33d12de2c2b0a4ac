from typing import Any

from mstlink.kernels.words.words import Words

MAX_SENTENCE_TOKENS: int

def add_context(tokens: Words, text: bytes, abbreviations: Any, word_counts: Any) -> None: ...
