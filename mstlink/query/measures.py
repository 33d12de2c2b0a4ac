"""Statistics of counts. docs/search.md gives their sources."""

import math


def per_million(count: int, words: int) -> float:
    return 1e6 * count / words


def log_likelihood(a: int, b: int, words_a: int, words_b: int) -> float:
    """2 * sum of O * ln(O / E) over the two groups, where E is the count at their common rate."""
    rate = (a + b) / (words_a + words_b)
    terms = (n * math.log(n / (rate * words)) for n, words in ((a, words_a), (b, words_b)) if n)
    return max(0.0, 2 * sum(terms))


def log_ratio(a: int, b: int, words_a: int, words_b: int) -> float:
    """log2 of the ratio of the two rates. A count of 0 is taken as 0.5."""
    return math.log2(((a or 0.5) / words_a) / ((b or 0.5) / words_b))


def log_dice(together: int, first: int, second: int) -> float:
    return 14 + math.log2(2 * together / (first + second))
