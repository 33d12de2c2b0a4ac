"""Rebuilds the text of a treebank, for the tokenizer to learn from."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from mstlink.corpora.arrays import Ints, bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.sentence import Sentence, file_of
from mstlink.corpora.tokens import Token
from mstlink.stages.text.normalised_text import as_read

_PASSAGE_SENTENCES = 12
_MIN_JOINED = 0.005  # the share of a file's tokens


class SpacedToken(NamedTuple):
    form: str
    space: str  # what follows it: a space or nothing


SpacedSentence = list[SpacedToken]
Paragraph = list[SpacedSentence]


@dataclass(frozen=True, eq=False)
class RunningText:
    """Sentences run together, so that their ends must be predicted."""

    passages: list[list[Paragraph]]  # a few sentences each, cut where the treebank marks paragraphs
    words: Column  # of each token, separated by tabs
    tags: list[str]  # the UPOS of those words, in the same way
    inferred_spacing: bool  # whether most sentences did not say where their spaces are

    @classmethod
    def of(cls, sentences: Sequence[Sentence], no_spaces: bool) -> RunningText:
        tokenised = [sentence.tokens for sentence in sentences]
        spacings: list[list[str]] = []
        n_inferred = 0
        for _, group in groupby(zip(sentences, tokenised, strict=True), lambda p: file_of(p[0])):
            of_file, is_inferred = _spacings(list(group), no_spaces)
            spacings += of_file
            n_inferred += is_inferred * len(of_file)
        spaced, words, tags = [], [], []
        for sentence, tokens, spaces in zip(sentences, tokenised, spacings, strict=True):
            spaced.append(list(map(SpacedToken, [as_read(token.form) for token in tokens], spaces)))
            forms = list(map(as_read, sentence.forms))
            words += ["\t".join(forms[token.words.start : token.words.stop]) for token in tokens]
            upos = [tag or "_" for tag in sentence.upos]
            tags += ["\t".join(upos[token.words.start : token.words.stop]) for token in tokens]
        is_inferred = 2 * n_inferred > len(sentences)
        return cls(_passages(sentences, spaced), Column.of(words), tags, is_inferred)


class GoldText(NamedTuple):
    """Paragraphs as one text, with a line for each, and the right cuts in it."""

    tokens: Column  # its data is the text
    sentence_bounds: Ints
    paragraph_bounds: Ints

    @classmethod
    def of(cls, paragraphs: Sequence[Paragraph]) -> GoldText:
        strings: list[str] = []
        for paragraph in paragraphs:
            strings += chain.from_iterable(chain.from_iterable(paragraph))
            strings[-1] = "\n"
        return cls(
            Column.of(strings)[::2],
            bounds_of([len(sentence) for paragraph in paragraphs for sentence in paragraph]),
            bounds_of([sum(map(len, paragraph)) for paragraph in paragraphs]),
        )


def _spacings(
    sentences: Sequence[tuple[Sentence, list[Token]]], no_spaces: bool
) -> tuple[list[list[str]], bool]:
    """What follows each token of one file, and whether that had to be inferred.

    A file or a `# text` that nearly always has a space between two tokens says nothing.
    """
    marked = [[" " * token.space_after for token in tokens] for _, tokens in sentences]
    if _joins_tokens(marked):
        return marked, False
    in_comments = [_spaces_from_comment(*pair) or [] for pair in sentences]
    is_inferred = not _joins_tokens([spaces[:-1] for spaces in in_comments])
    spacings = []
    for (_, tokens), spaces in zip(sentences, in_comments, strict=True):
        if is_inferred or not spaces:
            spaces = _infer_spaces([token.form for token in tokens], no_spaces)
        spacings.append([*spaces[:-1], "" if no_spaces else " "])
    return spacings, is_inferred


def _joins_tokens(spacings: Sequence[list[str]]) -> bool:
    return sum(spaces.count("") for spaces in spacings) > _MIN_JOINED * sum(map(len, spacings))


def _passages(
    sentences: Sequence[Sentence], spaced: Sequence[SpacedSentence]
) -> list[list[Paragraph]]:
    passages: list[list[Paragraph]] = []
    for number, (sentence, tokens) in enumerate(zip(sentences, spaced, strict=True)):
        if number % _PASSAGE_SENTENCES == 0:
            passages.append([[]])
        elif any(comment.startswith(("# newdoc", "# newpar")) for comment in sentence.comments):
            passages[-1].append([])
        passages[-1][-1].append(tokens)
    return passages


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
        is_elided = form[:-1].isalpha() and form[-1] in "'’" and following[0].lower() in "aeiouhéè"
        spaces.append("" if opens or closes or is_elided else " ")
    return [*spaces, " "]
