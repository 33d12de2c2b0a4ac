"""Warns, before anything is parsed, of an input that is plainly not in the model's language."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import InputError, LanguageWarning
from mstlink.corpora.formats.format import Chunk
from mstlink.languages.description import InstalledModel
from mstlink.languages.installed import fitting_model, installed_models
from mstlink.stages.text.language import DOUBTFUL_SHARE, Language, is_clearly_better, is_foreign

Part = TypeVar("Part", Chunk, Batch)
_SAMPLE_BYTES = 4000  # of each chunk
_MAX_PARTS = 64  # that are held back, while all so far are foreign
MIN_BYTES = 60


def language_checked(parts: Iterable[Part], language: Language | None) -> Iterator[Part]:
    """The same parts. They are read ahead until some text is in the language, or a pipe pauses."""
    parts = iter(parts)
    if language is None:
        yield from parts
        return
    held, samples = [], []
    own = foreign = 0
    try:
        for part in parts:
            held.append(part)
            samples.append(_sample_of(part))
            counts = language.count_words(samples[-1], DOUBTFUL_SHARE)
            own, foreign = own + counts[0], foreign + counts[1]
            is_pause = isinstance(part, Chunk) and part.is_pause
            if is_pause or len(held) == _MAX_PARTS or (own and not is_foreign(own, foreign)):
                break
    except InputError:
        yield from held
        raise
    if is_foreign(own, foreign):
        first = held[0]
        path = first.path if isinstance(first, Chunk) else first.rows.path
        _warn_if_foreign(samples, language, path)
    held.reverse()
    while held:
        yield held.pop()
    yield from parts


def _warn_if_foreign(samples: list[str], language: Language, path: str) -> None:
    """Of a doubtful text. Only here are the installed models looked at, which takes a while."""
    text = "\n".join(samples)
    models = installed_models()
    model = fitting_model(text, models)
    other = model.vocabulary if model else None
    fit = other.fit(text) if other and not other.is_like(language) else 0
    name = _name_of(language, models)
    message = f"{path}: this text is plainly not {name}, so its parse would be nonsense."
    if model and is_clearly_better(fit, language.fit(text)):
        warning = LanguageWarning(f"{message} The {model.language} model {model.name} fits it.")
        warning.fitting = model.name
        warnings.warn(warning, stacklevel=1)
    elif is_foreign(*map(sum, zip(*map(language.count_words, samples), strict=True))):
        warnings.warn(message, LanguageWarning, stacklevel=1)


def _name_of(language: Language, models: list[InstalledModel]) -> str:
    for model in models:
        if model.vocabulary and model.vocabulary.common_words == language.common_words:
            return model.language
    return language.name or "in the model's language"


def _sample_of(part: Chunk | Batch) -> str:
    """Lines from all through the part."""
    text = b""
    with suppress(InputError, UnicodeError):  # which parsing will report
        if isinstance(part, Chunk) and part.format.running_text:
            text = part.data
        elif isinstance(part, Chunk) and part.format.read_documents:
            text = part.format.read_documents(part).text
        else:
            batch = batch_of(part) if isinstance(part, Chunk) else part
            forms = batch["form"].strings()
            lines = (" ".join(forms[batch.words_in(index)]) for index in range(batch.n_sentences))
            text = "\n".join(lines).encode()
    if len(text) < MIN_BYTES:
        return ""
    size = _SAMPLE_BYTES // 4
    starts = range(0, len(text), max(len(text) // 4, size))
    return b"".join(text[start : start + size] for start in starts).decode(errors="ignore")
