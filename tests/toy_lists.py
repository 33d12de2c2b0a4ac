"""N-best lists in which the base parser always attaches a PP to the noun. It is right in half."""

from itertools import product

NOUNS = ("boat", "dog", "lamp", "net")


def attachments(subject, noun, preposition):
    """The tree with the PP under the noun, and the one with it under the verb."""
    noun_phrase = f"(NP (DT the) (NN {noun}))"
    pp = f"(PP (IN {preposition}) (NP (NN rope)))"
    phrases = (f"(NP {noun_phrase} {pp})", f"{noun_phrase} {pp}")
    return [f"(S (NP (PRP {subject})) (VP (VBD tied) {rest}) (. .))" for rest in phrases]


def bllip(*trees):
    entries = "".join(f"{-20 - rank}\n(S1 {tree})\n" for rank, tree in enumerate(trees))
    return f"{len(trees)}\tid\n{entries}\n"


def lists_and_gold(subjects=("I", "We", "You", "He", "She", "It", "They"), nouns=NOUNS):
    cases = list(product(subjects, nouns, ("of", "with")))
    gold = []
    for subject, noun, preposition in cases:
        under_noun, under_verb = attachments(subject, noun, preposition)
        gold.append(f"( {under_verb if preposition == 'with' else under_noun} )\n")
    return "".join(bllip(*attachments(*case)) for case in cases), "".join(gold)
