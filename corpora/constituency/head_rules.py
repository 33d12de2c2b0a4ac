"""Which child heads a phrase, by the rules of Collins (1999).

As in the Berkeley parser, NX and X have rules, and the AUX and AUXG tags can head a VP.
"""

from functools import lru_cache

# The side to search from, and the labels to search for, one at a time.
_RULES = {
    "ADJP": "L NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "R RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "R CC RB IN",
    "FRAG": "R",
    "LST": "R LS :",
    "NAC": "L NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "PP": "R IN TO VBG VBN RP FW",
    "PRT": "R RP",
    "QP": "L $ IN NNS NN JJ RB DT CD NCD QP JJR JJS",
    "RRC": "R VP NP ADVP ADJP PP",
    "S": "L TO IN VP S SBAR ADJP UCP NP",
    "SBAR": "L WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "L SQ S SINV SBARQ FRAG",
    "SINV": "L VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "L VBZ VBD VBP VB MD VP SQ",
    "UCP": "R",
    "VP": "L TO VBD VBN MD VBZ VB VBG VBP AUX AUXG VP ADJP NN NNS NP",
    "WHADJP": "L CC WRB JJ ADJP",
    "WHADVP": "R CC WRB",
    "WHNP": "L WDT WP WP$ WHADJP WHPP WHNP",
    "WHPP": "R IN TO FW",
    "X": "R",
}
# An NP is searched for any label of a set at once.
_NP_STEPS = ("R NN NNP NNPS NNS NX POS JJR", "L NP", "R $ ADJP PRN", "R CD", "R JJ JJS RB QP")


@lru_cache(1 << 16)
def head_child(category: str, children: tuple[str, ...]) -> int:
    """The index of the head among a phrase's children. Of conjuncts, it is the one before `CC`."""
    if category in ("NP", "NML"):
        steps = [(step[0], step.split()[1:]) for step in _NP_STEPS]
        default_side = "R"
    else:
        default_side, *priorities = _RULES.get(category, "L").split()
        steps = [(default_side, [label]) for label in priorities]
    orders = {"L": range(len(children)), "R": range(len(children))[::-1]}
    matches = (i for side, labels in steps for i in orders[side] if children[i] in labels)
    head = next(matches, orders[default_side][0])
    if head >= 2 and children[head - 1] == "CC":
        before = (i for i in range(head - 2, -1, -1) if children[i] not in (",", ":", "''", "``"))
        return next(before, head)
    return head
