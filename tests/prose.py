"""A few model-labelled trees and some raw text, with the clitics and hyphens that the sample lacks.

A word is `form/upos/head/label`. A `~` stands for no space, and a `+` joins the words of a token.
"""

import re

TREES = [
    "We/PRON/4/nsubj ca/AUX/4/aux+n't/PART/4/advmod see/VERB/0/root it/PRON/4/obj~./PUNCT/4/punct",
    "She/PRON/4/nsubj did/AUX/4/aux+n't/PART/4/advmod sleep/VERB/0/root~./PUNCT/4/punct",
    "It/PRON/5/nsubj+'s/AUX/5/cop well/ADV/5/advmod~-/PUNCT/3/punct~known/ADJ/0/root "
    "here/ADV/5/advmod~./PUNCT/5/punct",
    "They/PRON/2/nsubj made/VERB/0/root a/DET/7/det long/ADJ/6/amod~-/PUNCT/6/punct~"
    "term/NOUN/7/compound plan/NOUN/2/obj~./PUNCT/2/punct",
    "He/PRON/2/nsubj saw/VERB/0/root the/DET/4/det keeper/NOUN/7/nmod:poss+'s/PART/4/case "
    "old/ADJ/7/amod boat/NOUN/2/obj~./PUNCT/2/punct",
    "Find/VERB/0/root a/DET/3/det boat/NOUN/1/obj~./PUNCT/1/punct",
    "Hello/INTJ/0/root there/ADV/1/advmod~!/PUNCT/1/punct",
    "Where/ADV/3/advmod we/PRON/3/nsubj meet/VERB/0/root~?/PUNCT/3/punct",
]
RAW_TEXT = (
    "The government fell, and they left without it.\n" * 3
    + "It is well known that we went out with a long plan for the term.\n" * 3
    + "They sign the form, and we co sign it, as they do a cosign.\n" * 3
    + "They co sign.\n" * 200
)


def treebank():
    rows = []
    for tree in TREES:
        number = 0
        for token, after in re.findall(r"([^ ~]+)([ ~]?)", tree):
            words = [word.split("/") for word in token.split("+")]
            misc = "SpaceAfter=No" if after == "~" else "_"
            if len(words) > 1:
                whole = "".join(word[0] for word in words)
                rows.append([f"{number + 1}-{number + len(words)}", whole, *"_" * 7, misc])
                misc = "_"
            for form, upos, head, label in words:
                number += 1
                rows.append([number, form, form.lower(), upos, "_", "_", head, label, "_", misc])
        rows.append([])
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)
