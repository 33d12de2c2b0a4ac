"""Why a word has its head: the features that tell the best tree from the runner-up's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from mstlink.corpora.errors import UsageError, counted
from mstlink.corpora.reading import batch_of_sentences
from mstlink.corpora.sentence import Sentence
from mstlink.features.groups import CompiledTemplates
from mstlink.features.templates import PARTS, Template
from mstlink.kernels.linear.scorer import Scorer
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.factored_model import FactoredModel
from mstlink.stages.parsing.parser import Parser
from mstlink.stages.text.preprocessor import WORD_FIELDS, Preprocessor
from mstlink.storage.weights import Weights

Part = tuple[str, int, int, int]  # its kind, head, child, and sibling or grandparent


@dataclass(frozen=True)
class Reason:
    """A feature of only one of the two trees. A positive weight speaks for the chosen head."""

    weight: float
    tree: str  # chosen or runner-up
    part: str
    words: str
    feature: str


@dataclass(frozen=True)
class Explanation:
    """`margin` is the chosen tree's lead: the reasons' weights plus the pruner's share."""

    forms: list[str]
    word: int
    head: int
    runner_up: int | None
    margin: float
    pruner: float
    reasons: list[Reason]  # the weightiest first

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_text(self, top: int | None = None) -> str:
        word, head = (_named(self.forms, place) for place in (self.word, self.head))
        if self.runner_up is None:
            return f"{word} is under {head}, and the search found no other head for it."
        other, rest = _named(self.forms, self.runner_up), self.reasons[top:] if top else []
        lines = [f"{word} is under {head}, and not {other}, by {self.margin:.3f}."]
        lines += [
            f"{r.weight:+8.3f}  {r.tree:<9}  {r.part:<11}  {r.feature}  [{r.words}]"
            for r in self.reasons[:top]
        ]
        if rest:
            total = sum(reason.weight for reason in rest)
            lines.append(f"{total:+8.3f}  {counted(len(rest), 'smaller feature')}")
        return "\n".join([*lines, f"{self.pruner:+8.3f}  the pruner"])

    def __str__(self) -> str:
        return self.to_text()


def explain(
    preprocessor: Preprocessor, parser: Parser, sentence: Sentence, word: int
) -> Explanation:
    if not 1 <= word <= len(sentence):
        raise UsageError(f"word is {word}. This sentence has {counted(len(sentence), 'word')}.")
    _, words, _ = preprocessor.prepare(batch_of_sentences([sentence]), retag=False)
    forms = sentence.forms
    (score, best), *others = parser.k_best(words, parser.predict_heads(words), None, 2, word)[0]
    if not others:
        return Explanation(forms, word, best[word - 1], None, 0, 0, [])
    ((other_score, other),) = others
    parts = Counter(_parts_of(best))
    parts.subtract(_parts_of(other))
    reasons = sorted(_reasons(parser.model, words, parts), key=lambda r: -abs(r.weight))
    margin = score - other_score
    rest = margin - sum(reason.weight for reason in reasons)
    return Explanation(forms, word, best[word - 1], other[word - 1], margin, rest, reasons)


def _parts_of(heads: Sequence[int]) -> Iterator[Part]:
    arcs = list(enumerate(heads, 1))
    for m, h in arcs:
        side = [child for child, head in arcs if head == h and (child > h) == (m > h)]
        side = [h, *(side if m > h else side[::-1])]
        yield from (("arc", h, m, 0), ("sibling", h, m, side[side.index(m) - 1]))
        yield from [("outermost", h, m, 0)] * (m == side[-1])
        yield from [("grandparent", h, m, heads[h - 1])] * (h > 0)
        crossings = sum((a - h) * (a - m) * (b - h) * (b - m) < 0 for a, b in arcs)
        yield from [("crossing", h, m, 0)] * crossings


def _reasons(model: FactoredModel, words: Attributes, parts: Counter[Part]) -> Iterator[Reason]:
    """A template's hashes owe nothing to the others, so each can be scored alone."""
    assert model.weights is not None
    model.encode(words)
    sizes = {name: table.limit + 2 for name, table in model.vocabularies.items()}
    forms = words.columns["form"].strings()
    for kind, texts in model.templates.items():
        differing = [(part, times) for part, times in parts.items() if times and part[0] == kind]
        for text in texts if differing else ():
            layout = CompiledTemplates({kind: [text]}, model.bits, sizes, model.links)
            weights = Weights(model.weights.values[: layout.size], model.weights.unit)
            scorer, matrix = Scorer(layout, weights), words.matrix(layout.columns)
            found: dict[Any, Reason] = {}
            for (_, h, m, third), times in differing:
                score, features = scorer.part(matrix, PARTS.index(kind), h, m, third)
                roles = {"g": third} if kind == "grandparent" else {}
                roles |= {
                    "h": h,
                    **({"s": third} if kind == "sibling" and third != h else {}),
                    "m": m,
                }
                named = " ".join(f"{role}={_named(forms, place)}" for role, place in roles.items())
                tree = "chosen" if times > 0 else "runner-up"
                new = Reason(0, tree, kind, named, _with_values(text, roles, words))
                old = found.get(key := tuple(features), new)  # both trees may fire one feature
                found[key] = replace(old, weight=old.weight + times * score)
            yield from (reason for reason in found.values() if reason.weight)


def _with_values(text: str, roles: dict[str, int], words: Attributes) -> str:
    """The template, with a value after each atom that is one of a word's own columns."""
    shown = text.split()
    for index, piece in enumerate(shown):
        for atom in Template.parse(piece).atoms:
            place = roles.get(atom.role, -9) + atom.offset
            field = {"lower": "form", "tag": "upos"}.get(atom.attribute, atom.attribute)
            if field in WORD_FIELDS and 0 <= place <= len(words):
                value = words.columns[field][place - 1 : place].strings()[0] if place else "ROOT"
                if atom.attribute == "tag" and place:
                    value += "/" + words.columns["xpos"][place - 1 : place].strings()[0]
                shown[index] += "=" + (value.lower() if atom.attribute == "lower" else value)
    return " ".join(shown)


def _named(forms: Sequence[str], place: int) -> str:
    return f"{forms[place - 1]}({place})" if place else "ROOT"
