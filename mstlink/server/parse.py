"""/parse: a text or a list of documents in JSON, and their sentences in JSON."""

from collections.abc import Iterable
from functools import lru_cache
from json.encoder import encode_basestring as quoted
from typing import Any

import mstlink
from mstlink.server.calls import Call, checked_object, to_json
from mstlink.server.workers import Pieces

_FIELDS = {"text": str, "documents": list, "model": str, "confidence": bool, "newlines": str}
_DOCUMENT_FIELDS = {"text": str, "id": object}
_WORD = '{"id":%d,"form":%s,"lemma":%s,%s,"head":%d,"start":%d,"end":%d%s}'


def parse(call: Call) -> Pieces:
    fields = call.json(_FIELDS)
    if ("text" in fields) == ("documents" in fields):
        raise mstlink.UsageError("Give either the field 'text' or the field 'documents'.")
    model = call.models.choose(fields.get("model"))
    model.require("tokenizer")
    confidence = fields.get("confidence", False)
    options: dict[str, Any] = {
        "confidence": confidence,
        "newlines": fields.get("newlines", "auto"),
        "jobs": call.jobs,
    }
    yield f'{{"model":{to_json(model.name)},'
    if "text" in fields:
        text = fields["text"]
        yield from _sentences(model.pipeline.parse_lazily(text, **options), text, confidence)
    else:
        documents = [_document(index, item) for index, item in enumerate(fields["documents"])]
        parsed = model.pipeline.parse_documents((text for _, text in documents), **options)
        yield '"documents":['
        try:
            for index, ((name, text), sentences) in enumerate(zip(documents, parsed, strict=True)):
                yield f'{"," if index else ""}{{"id":{to_json(name)},'
                yield from _sentences(sentences, text, confidence)
                yield "}"
        except mstlink.InputError as error:  # whose line is the document's number, from 1
            place = f"documents[{(error.line or 1) - 1}]"
            raise mstlink.UsageError(f"{place}: {error.cause}. {error.remedy}.") from None
        yield "]"
    yield f',"warnings":{to_json(call.warnings)}}}\n'


def _document(index: int, item: object) -> tuple[str | int | None, str]:
    """Its id and its text."""
    if isinstance(item, str):
        return None, item
    place = f"documents[{index}]"
    fields = checked_object(place, item, _DOCUMENT_FIELDS, required=["text"])
    if not isinstance(fields.get("id", ""), str | int):
        raise mstlink.UsageError(f"{place}'s 'id' must be a string or a whole number.")
    return fields.get("id"), fields["text"]


def _sentences(sentences: Iterable[mstlink.Sentence], text: str, confidence: bool) -> Pieces:
    yield '"sentences":['
    for index, sentence in enumerate(sentences):
        start, end = sentence.starts[0], sentence.ends[-1]
        tree_prob = f',"tree_prob":{sentence.tree_prob}' if confidence else ""
        yield (
            f'{"," if index else ""}{{"text":{quoted(text[start:end])},'
            f'"start":{start},"end":{end}{tree_prob},"words":[{_words(sentence, confidence)}]}}'
        )
    yield "]"


def _words(sentence: mstlink.Sentence, confidence: bool) -> str:
    """A dictionary for each word, given to `json`, would take as long as the parse."""
    probs = [""] * len(sentence)
    if confidence:
        pairs = zip(sentence.head_probs, sentence.label_probs, strict=True)
        probs = [f',"head_prob":{head},"label_prob":{label}' for head, label in pairs]
    rows = zip(
        range(1, len(sentence) + 1),
        map(quoted, sentence.forms),
        map(quoted, sentence.lemmas),
        map(_tags, sentence.upos, sentence.xpos, sentence.feats, sentence.labels),
        sentence.heads,
        sentence.starts,
        sentence.ends,
        probs,
        strict=True,
    )
    return ",".join([_WORD % row for row in rows])


@lru_cache(1 << 14)
def _tags(upos: str, xpos: str, feats: str, label: str) -> str:
    items = [] if feats == "_" else [item.partition("=") for item in feats.split("|")]
    features = {name: value for name, _, value in items}
    return to_json({"upos": upos, "xpos": xpos, "feats": features, "label": label})[1:-1]
