"""The LAS that a model loses when the words of a treebank are typed in another way."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

import mstlink
from mstlink.bench.origin import model_name
from mstlink.corpora.arrays import Mask
from mstlink.corpora.evaluation.attachment import score_attachments
from mstlink.corpora.text.normalisation import ESCAPES
from mstlink.corpora.treebank import Treebank
from mstlink.reports.report import Report, Table

_TYPESET = {
    "fi": "\N{LATIN SMALL LIGATURE FI}",
    "fl": "\N{LATIN SMALL LIGATURE FL}",
    "'": "\N{RIGHT SINGLE QUOTATION MARK}",
    '"': "\N{RIGHT DOUBLE QUOTATION MARK}",
    "--": "\N{EM DASH}",
    "...": "\N{HORIZONTAL ELLIPSIS}",
}
_TYPESETTABLE = re.compile("|".join(map(re.escape, _TYPESET)))
_LONG_WORD = re.compile(r"^([^\W\d_]{5})([^\W\d_]{5,})$")
_BRACKETS = {mark: escape for escape, mark in ESCAPES.items() if mark in "()[]{}"}


def _typeset(form: str) -> str:
    hyphenated = _LONG_WORD.sub("\\1\N{SOFT HYPHEN}\\2", form)
    return _TYPESETTABLE.sub(lambda match: _TYPESET[match[0]], hyphenated)


RETYPINGS: Mapping[str, Callable[[str], str]] = {
    "typography": _typeset,
    "bracket escapes": lambda form: _BRACKETS.get(form, form),
    "Title Case": lambda form: form if len(form) <= 3 else form[:1].upper() + form[1:],
    "capitals": str.upper,
    "lower case": str.lower,
}


def report(models: Sequence[Path], gold: Path) -> Report:
    treebank = Treebank.read([gold])
    blocks: list[str | Table] = [
        f"LAS on {'/'.join(gold.resolve().parts[-2:])}, with gold tokens and predicted tags. Each "
        "row scores only the sentences that it changes. Typography is ligatures, typeset quotes, "
        "dashes and ellipses, and a soft hyphen in each word of ten letters or more. Bracket "
        "escapes are such as -LRB-. Title Case capitalises each word of four characters or more."
    ]
    data = {}
    for model in models:
        title = model_name(model)
        data[title] = scores = _scores(mstlink.load(model), treebank)
        rows = [[name, *row.values()] for name, row in scores.items()]
        blocks.append(Table(title, ["Retyped", "sentences", "before", "after", "loss"], rows))
    return Report("retyping", "What the way of typing costs", blocks, data)


def _scores(pipeline: mstlink.Pipeline, gold: Treebank) -> dict[str, dict[str, float]]:
    originals = [sentence.forms for sentence in gold.sentences]
    hits = _hits(pipeline, originals, gold)
    scores = {}
    for name, retype in RETYPINGS.items():
        retyped = [[retype(form) for form in forms] for forms in originals]
        changed = np.array([new != old for new, old in zip(retyped, originals, strict=True)])
        if changed.any():
            before = 100 * hits[np.repeat(changed, np.diff(gold.bounds))].mean()
            after = (
                100 * _hits(pipeline, list(compress(retyped, changed)), gold.select(changed)).mean()
            )
            scores[name] = {
                "sentences": int(changed.sum()),
                "before": float(before),
                "after": float(after),
                "loss": float(before - after),
            }
    return scores


def _hits(pipeline: mstlink.Pipeline, sentences: list[list[str]], gold: Treebank) -> Mask:
    """Which words get the gold head and label."""
    parsed = pipeline.parse(sentences)
    heads = np.concatenate([sentence.heads for sentence in parsed])
    labels = [label for sentence in parsed for label in sentence.labels]
    return score_attachments(gold.heads, heads, gold["label"].strings(), labels).labelled
