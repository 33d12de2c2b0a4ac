"""N-best lists in which the base parser always hangs a PP from the noun, and is half right."""

from itertools import product

NOUNS = ("boat", "dog", "lamp", "net")


def attachments(subject, noun, preposition):
    """The tree with the PP under the noun, and the one with it under the verb."""
    thing, pp = f"(NP (DT the) (NN {noun}))", f"(PP (IN {preposition}) (NP (NN rope)))"
    phrases = (f"(NP {thing} {pp})", f"{thing} {pp}")
    return [f"(S (NP (PRP {subject})) (VP (VBD tied) {rest}) (. .))" for rest in phrases]


def bllip(*trees):
    entries = "".join(f"{-20 - rank}\n(S1 {tree})\n" for rank, tree in enumerate(trees))
    return f"{len(trees)}\tid\n{entries}\n"


def lists_and_gold(subjects=("I", "We", "You", "He", "She", "It", "They"), nouns=NOUNS):
    cases = list(product(subjects, nouns, ("of", "with")))
    gold = (f"( {attachments(*case)[case[2] == 'with']} )\n" for case in cases)
    return "".join(bllip(*attachments(*case)) for case in cases), "".join(gold)
