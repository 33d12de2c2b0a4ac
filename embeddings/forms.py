"""How a word is spelled in a link."""

import unicodedata

ROOT = "<ROOT>"  # the form and the label of the word above every sentence
# Undone so that links learned from one kind of text serve a treebank of the other.
PENN_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
}


def link_form(form: str) -> str:
    return PENN_ESCAPES.get(form) or unicodedata.normalize("NFC", form)
