"""How a word is spelled in a link."""

import unicodedata

from mstlink.corpora.text.normalisation import ESCAPES

ROOT = "<ROOT>"  # the form and the label of the word above every sentence


def link_form(form: str) -> str:
    """Escapes are undone, so that links from one kind of text serve a treebank of the other."""
    return ESCAPES.get(form) or unicodedata.normalize("NFC", form)
