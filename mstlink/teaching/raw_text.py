"""Checks the raw text before any long step, and measures it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from mstlink.corpora.errors import InputError, UsageError
from mstlink.corpora.formats.registry import detect_format
from mstlink.corpora.formats.text import TEXT
from mstlink.corpora.formats.tokens import TOKENS
from mstlink.corpora.io.files import PathLike, all_files, regular_file
from mstlink.corpora.io.lines import read_blocks, sample_of
from mstlink.languages.installed import fitting_model
from mstlink.stages.text.language import DOUBTFUL_SHARE, Language, is_clearly_better, is_foreign

_SAMPLE_BYTES = 3000  # of each block
_MAX_SAMPLES = 40  # of each file


def raw_files(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    files = list(map(regular_file, all_files(paths)))
    if not files or not all(files):
        raise UsageError("--raw-text is read more than once. Give files, not a pipe.")
    return [file for file in files if file]


def checked_size(file: Path, language: Language | None, encoding: str | None) -> int:
    """Its bytes of text. A file that is not plain text in the language is refused."""
    size = 0
    samples: list[str] = []
    for _, block in read_blocks(file, encoding):
        if not size and (format := detect_format(sample_of(block))) not in (TEXT, TOKENS):
            cause = f"this looks like {format.name}, and not like plain text"
            raise InputError(str(file), None, cause, "Give the text alone, or leave this file out")
        size += len(block)
        if len(samples) < _MAX_SAMPLES:
            starts = range(0, len(block), max(len(block) // 4, _SAMPLE_BYTES))
            samples += [block[i : i + _SAMPLE_BYTES].decode(errors="ignore") for i in starts]
    if language and _is_other_language("\n".join(samples), language):
        cause = "this text is plainly not in the treebank's language"
        raise InputError(str(file), None, cause, "Leave it out")
    return size


def _is_other_language(text: str, language: Language) -> bool:
    """Some of its words may be the treebank's, if the two languages are related."""
    if not is_foreign(*language.count_words(text, DOUBTFUL_SHARE)):
        return False
    model = fitting_model(text)
    if model and model.vocabulary and not model.vocabulary.is_like(language):
        return is_clearly_better(model.vocabulary.fit(text), language.fit(text))
    own = Language.of(text.splitlines())
    return is_foreign(*language.count_words(text)) or bool(own and not own.is_like(language))
