"""The `TokenList`s of the `conllu` package."""

from typing import Any

_CONLLU_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


def is_tokenlist(sentence: object) -> bool:
    """Checked without importing the package, which would slow every start."""
    return hasattr(sentence, "serialize")


def conllu_of_tokenlist(sentence: Any) -> str:
    # A token made by hand may lack fields, or have them in any order.
    rows = [
        {name: token.get(name) for name in _CONLLU_FIELDS} | {"id": token.get("id", number)}
        for number, token in enumerate(sentence, 1)
    ]
    text: str = type(sentence)(rows, sentence.metadata).serialize()
    return text
