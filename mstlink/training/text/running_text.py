"""Rebuilds the text of a treebank, for the tokenizer to learn from."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from mstlink.corpora.arrays import Ints, bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.sentence import Sentence
from mstlink.corpora.tokens import Token
from mstlink.stages.text.normalised_text import as_read

_PASSAGE_SENTENCES = 12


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
        unmarked = all(token.space_after for tokens in tokenised for token in tokens)
        spaced, words, tags = [], [], []
        n_inferred = 0
        # A `# text` that always has a space between two tokens, as `convert` writes, says nothing.
        in_comments = unmarked and any(
            "" in (_spaces_from_comment(sentence, tokens) or [])[:-1]
            for sentence, tokens in zip(sentences, tokenised, strict=True)
        )
        for sentence, tokens in zip(sentences, tokenised, strict=True):
            spaces = [" " if token.space_after else "" for token in tokens]
            if unmarked:
                from_comment = _spaces_from_comment(sentence, tokens) if in_comments else None
                spaces = from_comment or _infer_spaces([token.form for token in tokens], no_spaces)
                spaces[-1] = "" if no_spaces else " "
                if from_comment is None:
                    n_inferred += 1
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
        spaces.append("" if opens or closes else " ")
    return [*spaces, " "]
