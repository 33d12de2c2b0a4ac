"""`nlp.add_pipe("mstlink")`, which spaCy finds by its entry point."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token
from spacy.util import minibatch

from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.errors import UsageError
from mstlink.corpora.sentence import Sentence
from mstlink.loading import from_bytes, load
from mstlink.pipelines.pipeline import Pipeline
from mstlink.storage.modelfile import model_file_parts

_FILE = "model.mstlink"
_ASSIGNS = ["token.head", "token.dep", "token.is_sent_start", "doc.sents"]
_ASSIGNS += ["token.pos", "token.tag", "token.morph", "token.lemma"]


class Component:
    """Parses spaCy's tokens. It keeps any sentence starts that are set, or else predicts them.

    The model is opened when it is first needed, since a saved pipeline brings its own copy.
    """

    def __init__(self, model: str | None) -> None:
        self._path = model
        self._pipeline: Pipeline | None = None

    @property
    def pipeline(self) -> Pipeline:
        if self._pipeline is None:
            self._pipeline = load(self._path)
        return self._pipeline

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 64) -> Iterator[Doc]:
        if self.pipeline.preprocessor.morphology.tagger is None:
            raise UsageError("spaCy needs a model with a tagger. Train it without --tags gold.")
        for batch in minibatch(docs, batch_size):
            sentences = [tokens for doc in batch for tokens in self._sentences(doc)]
            parsed = self.pipeline.parse([list(map(_form, tokens)) for tokens in sentences])
            for doc in batch:
                for token in doc:
                    token.head = token  # clears any earlier parse
            for tokens, sentence in zip(sentences, parsed, strict=True):
                _annotate(tokens, sentence)
            for doc in batch:
                _attach_spaces(doc)
            yield from batch

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        if any(token.is_sent_start is not None for token in doc[1:]):
            starts = [0, *(token.i for token in doc[1:] if token.is_sent_start), len(doc)]
            sentences = ([t for t in doc[a:b] if not t.is_space] for a, b in pairwise(starts))
            return [words for words in sentences if words]
        words = [token for token in doc if not token.is_space]
        tokenizer = self.pipeline.preprocessor.tokenizer
        if not words:
            return []
        if tokenizer is None:
            return [words]
        gaps = [doc[a.i + 1 : b.i].text_with_ws + a.whitespace_ for a, b in pairwise(words)]
        # The sentence splitter reads the white space between the forms, so it is stored with them.
        forms_and_gaps = zip(map(_form, words), [*gaps, ""], strict=True)
        forms = Column.of(text for pair in forms_and_gaps for text in pair)[::2]
        breaks = [0, *(i + 1 for i, gap in enumerate(gaps) if gap.count("\n") > 1), len(words)]
        bounds = tokenizer.split(forms, bounds_of([b - a for a, b in pairwise(breaks)]))
        return [words[start:end] for start, end in pairwise(bounds.tolist())]

    def to_disk(self, path: str | Path, exclude: Sequence[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.pipeline.save(Path(path, _FILE))

    def from_disk(self, path: str | Path, exclude: Sequence[str] = ()) -> Component:
        self._pipeline = load(Path(path, _FILE))
        return self

    def to_bytes(self, exclude: Sequence[str] = ()) -> bytes:
        return b"".join(model_file_parts(self.pipeline, self.pipeline.compacted))

    def from_bytes(self, data: bytes, exclude: Sequence[str] = ()) -> Component:
        self._pipeline = from_bytes(data)
        return self


@Language.factory("mstlink", default_config={"model": None}, assigns=_ASSIGNS)
def make_component(nlp: Language, name: str, model: Any) -> Component:
    return Component(model)


def _form(token: Token) -> str:
    return " ".join(token.text.encode(errors="replace").decode().split())


def _annotate(tokens: Sequence[Token], sentence: Sentence) -> None:
    columns = sentence.heads, sentence.labels, sentence.upos, sentence.xpos, sentence.feats
    for token, *values, lemma in zip(tokens, *columns, sentence.lemmas, strict=True):
        head, label, upos, xpos, feats = values
        token.head = tokens[head - 1] if head else token
        token.dep_ = label if head else "ROOT"
        if upos in IDS:
            token.pos_ = upos
        if xpos != "_":
            token.tag_ = xpos
        elif upos != "_":
            token.tag_ = upos
        if lemma != "_" or token.text == "_":
            token.lemma_ = lemma
        token.set_morph("|".join(item for item in feats.split("|") if item.count("=") == 1))


def _attach_spaces(doc: Doc) -> None:
    """Attaches each white-space token to the previous word, or else to the first word."""
    if not len(doc):
        return
    head = next((token for token in doc if not token.is_space), doc[0])
    for token in doc:
        if token.is_space:
            token.head = head
            token.dep_ = "ROOT" if head.i == token.i else "dep"
            token.pos_ = "SPACE"
            token.tag_ = "_SP"
            token.lemma_ = token.text
        else:
            head = token
