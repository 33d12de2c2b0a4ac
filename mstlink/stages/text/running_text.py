"""Rebuilds the text of a treebank, for the tokenizer to learn from."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mstlink.corpora.arrays import Ints, bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.sentence import Sentence, Token

_PARAGRAPH_SENTENCES = 12


@dataclass(frozen=True, eq=False)
class RunningText:
    """Sentences run together in paragraphs, a line each, so that their ends must be predicted."""

    tokens: Column  # its data is the text
    words: Column  # of each token, separated by tabs
    sentence_bounds: Ints
    paragraph_bounds: Ints
    inferred_spacing: bool  # whether most sentences did not say where their spaces are

    @classmethod
    def of(cls, sentences: Sequence[Sentence], no_spaces: bool) -> RunningText:
        tokenised = [sentence.tokens for sentence in sentences]
        unmarked = all(token.space_after for tokens in tokenised for token in tokens)
        strings, words = [], []
        n_inferred = 0
        for index, (sentence, tokens) in enumerate(zip(sentences, tokenised, strict=True)):
            spaces = [" " if token.space_after else "" for token in tokens]
            if unmarked:
                from_comment = _spaces_from_comment(sentence, tokens)
                spaces = from_comment or _infer_spaces([token.form for token in tokens], no_spaces)
                spaces[-1] = "" if no_spaces else " "
                if from_comment is None:
                    n_inferred += 1
            if (index + 1) % _PARAGRAPH_SENTENCES == 0 or index + 1 == len(sentences):
                spaces[-1] = "\n"
            forms = sentence.forms
            for token, space in zip(tokens, spaces, strict=True):
                strings += [token.form, space]
                words.append("\t".join(forms[word] for word in token.words))
        strings = [unicodedata.normalize("NFC", string) for string in strings]
        words = [unicodedata.normalize("NFC", string) for string in words]
        bounds = bounds_of([len(tokens) for tokens in tokenised])
        paragraphs = np.append(bounds[:-1:_PARAGRAPH_SENTENCES], bounds[-1])
        mostly_inferred = 2 * n_inferred > len(sentences)
        return cls(Column.of(strings)[::2], Column.of(words), bounds, paragraphs, mostly_inferred)


def _spaces_from_comment(sentence: Sentence, tokens: Sequence[Token]) -> list[str] | None:
    """What follows each token in the `# text` comment, if there is one that fits."""
    pairs = (comment[1:].partition("=") for comment in sentence.comments)
    rest = next((text.strip() for key, _, text in pairs if key.strip() == "text"), "")
    spaces = []
    for token in tokens:
        if not rest.startswith(token.form):
            return None
        rest = rest[len(token.form) :]
        spaces.append(" " if rest[:1].isspace() else "")
        rest = rest.lstrip()
    return spaces


def _infer_spaces(forms: Sequence[str], no_spaces: bool) -> list[str]:
    """Spacing by Unicode category: none before a closing mark, or after an opening one."""
    spaces = []
    quoting = False
    for form, following in pairwise(forms):
        if form == '"':
            quoting = not quoting
        if no_spaces:
            both_ascii_alnum = (form[-1] + following[0]).encode().isalnum()
            spaces.append(" " if both_ascii_alnum else "")
            continue
        opens = unicodedata.category(form[-1]) in ("Ps", "Pi") or (form == '"' and quoting)
        if following == '"':
            closes = quoting
        else:
            closes = all(
                unicodedata.category(mark) in ("Pe", "Pf", "Po") and mark not in "&#@*/¿¡"
                for mark in following
            )
        spaces.append("" if opens or closes else " ")
    return [*spaces, " "]
