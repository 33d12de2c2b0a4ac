"""Guesses how to read an input from its start, and says when the guess could be wrong.

Text is whatever no other format recognises. So a file that is plainly not prose is refused here,
and one that may not be gets a note with the option that settles it.
"""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mstlink.corpora.errors import InputError, UnfitInputError
from mstlink.corpora.formats.conll import CONLLU, first_word_cells, uncommented_lines
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import CSV, FORMATS, PARQUET, TSV, ReadOptions, detect_format
from mstlink.corpora.formats.text import TEXT, newlines_doubt, newlines_of
from mstlink.corpora.formats.tokens import TOKENS, may_be_prose, may_be_tokenised
from mstlink.corpora.io.compression import COMPRESSIONS
from mstlink.corpora.io.files import Source, name_of, regular_file
from mstlink.corpora.io.lines import read_blocks, sample_of

_CHECKED_CHARACTERS = 8000  # more would slow a folder of small files
_BRACKETED_WORD = re.compile(r"\([^\s()]+ +[^\s()]+ ?\)")
_NESTED_BRACKET = re.compile(r"\([^\s()]*\s*\(")
_TAGGED_WORD = re.compile(r"\S[/_|][A-Z]+\$?(?!\S)")
_JSON_STRINGS = re.compile(r'\[\s*\[?\s*"(?:[^"\\]|\\.)*"\s*(,\s*"|\]\s*[],]|\]\s*\Z)')
_COLUMN_NAME = r'"?[^\W\d][\w -]{0,30}"?'
_TABLE_HEADING = re.compile(rf"[,;]?{_COLUMN_NAME}([,;])({_COLUMN_NAME}\1?){{1,50}}+\n.*\1")
_MARKUP = re.compile(r"<(\?xml|!doctype|html)", re.IGNORECASE)
_TREEBANKS = "CoNLL-U, CoNLL-X, CoNLL 2009 or MSTParser's format"
_TABLE_EXTENSIONS = {".csv": CSV, ".tsv": TSV, ".tab": TSV, ".parquet": PARQUET, ".pq": PARQUET}


def options_for(source: Source, options: ReadOptions) -> ReadOptions:
    """The options with a table's format, if none is given and the source's name shows one."""
    name = Path(name_of(source).lower())
    if name.suffix.removeprefix(".") in COMPRESSIONS:
        name = name.with_suffix("")
    format = _TABLE_EXTENSIONS.get(name.suffix)
    if options.format != "auto" or format is None:
        return options
    file = regular_file(source)
    if format is not PARQUET and file and _has_other_format(file, options):
        return options
    return replace(options, format=format.name)


def _has_other_format(file: Path, options: ReadOptions) -> bool:
    """A treebank is often saved as .tsv."""
    try:
        _, head = next(read_blocks(file, options.encoding, check=False), (1, b""))
    except InputError:  # which reading it will report
        return False
    sample = sample_of(head)
    format = detect_format(sample)
    return bool(first_word_cells(sample)) if format is CONLLU else format not in (TEXT, TOKENS)


def guessed(start: Chunk, format_name: str, head: bytes) -> Chunk:
    """`start` with its format and newlines, detected from the input's head if they are `auto`."""
    format = detect_format(sample_of(head)) if format_name == "auto" else FORMATS[format_name]
    options = start.options
    if format.running_text:
        options = replace(options, newlines=newlines_of(head, options))
    return replace(start, format=format, options=options)


def checked_guess(start: Chunk, format_name: str, head: bytes) -> Chunk:
    """The same, with a note if the guess is in doubt. It refuses what is plainly not prose."""
    guess = guessed(start, format_name, head)
    sample = sample_of(head)[:_CHECKED_CHARACTERS]
    doubt = ""
    if format_name == "auto" and guess.format in (TEXT, TOKENS):
        if refusal := _not_prose(sample):
            kind, remedy = refusal
            remedy += ". If it is prose after all, `parse --format text` reads it"
            raise UnfitInputError(start.path, None, f"this looks like {kind}", remedy)
        doubt = _format_doubt(guess, sample)
    if not doubt and guess.format.running_text:
        doubt = newlines_doubt(head, start.options)
    return replace(guess, doubt=doubt and f"{start.path}: {doubt}")


def _not_prose(sample: str) -> tuple[str, str] | None:
    """What the sample is instead, and what to do with it."""
    lines = uncommented_lines(sample)
    if _is_mostly(_BRACKETED_WORD, sample, 5) and _NESTED_BRACKET.search(sample):
        return "Penn Treebank brackets", "`mstlink convert` makes a treebank of them"
    if _has_mst_sentence(lines):
        remedy = "Separate its items by tabs, and put nothing above the first sentence"
        return "MSTParser's format, but is malformed", remedy
    rows = [line.strip().split("\t") for line in lines]
    word_rows = [row for row in rows if len(row) > 1 and " " not in "".join(row)]
    if _commonest_length(word_rows) > max(1, 0.6 * len(rows)):
        return "columns of words and tags, in no known format", f"Give {_TREEBANKS}"
    return None


def _format_doubt(guess: Chunk, sample: str) -> str:
    if kind := _other_kind(sample):
        remedy = (
            "Pass --format csv to read one column" if kind == "a table" else "Give only the text"
        )
        return (
            f"this may be {kind}, but all of it is parsed as sentences. {remedy}, or "
            f"pass --format {guess.format.name} if it is meant so."
        )
    if guess.format is TOKENS and may_be_prose(sample):
        return (
            "this is read as tokenised, with a sentence on each line. Pass --format text if it "
            "is prose, or --format tokens if not."
        )
    if guess.format is TEXT and may_be_tokenised(sample):
        return (
            "this is read as prose, and tokenised. Pass --format tokens if it is already "
            "tokenised with a sentence on each line, or --format text if not."
        )
    return ""


def _other_kind(sample: str) -> str:
    """What the sample resembles, if it has more than sentences in it."""
    lines = [line.strip() for line in uncommented_lines(sample)]
    if _JSON_STRINGS.match(sample):
        return "a JSON array"
    if _MARKUP.match(sample):
        return "HTML or XML"
    if _is_mostly(_TAGGED_WORD, sample, 2):
        return "words with their tags"
    tabbed = [line.split("\t") for line in lines if "\t" in line]
    unpunctuated = [line.split() for line in lines if " " in line and line[-1].isalnum()]
    if (
        _TABLE_HEADING.match(sample)
        or _commonest_length(tabbed) > max(1, 0.6 * len(lines))
        or _commonest_length(unpunctuated) > max(7, 0.7 * len(lines))
    ):
        return "a table"
    return ""


def _is_mostly(pattern: re.Pattern[str], sample: str, words_per_match: int) -> bool:
    matches = len(pattern.findall(sample))
    return matches > 1 and words_per_match * matches > len(sample.split())


def _commonest_length(rows: list[list[str]]) -> int:
    """How many of the rows have the commonest number of cells."""
    return max(Counter(map(len, rows)).values(), default=0)


def _has_mst_sentence(lines: list[str]) -> bool:
    """Whether an early line is the heads of a tree, under two lines of as many items."""
    rows = [re.split(r"[\s;]+", line.strip()) for line in lines[:12]]
    return any(
        len(words) == len(tags) == len(heads) > 1
        and "0" in heads
        and set(heads) <= set(map(str, range(len(heads) + 1)))
        and not all(map(str.isdecimal, tags))
        for words, tags, heads in zip(rows, rows[1:], rows[2:], strict=False)
    )
