"""The templates of MSTParser (McDonald et al. 2005), the baseline of Bansal (2015).

Its word is `numform`, its tag `xpos`, and its coarse tag `upos`. Between and surrounding features
are about an arc's left and right ends, l and r.
"""

_PAIR = "hA; hB; mA; mB; hA hB; mA mB; hA mA; hB mB; hA mB; hB mA; hA hB mB; hB mA mB; hA hB mA mB"
_STEMS = {
    ("if:m.long", "if:h.long unless:m.long"): "h.stem m.stem; h.stem h.xpos m.stem m.xpos",
    ("if:m.long",): "m.stem; m.stem m.xpos; h.xpos m.stem; h.xpos m.stem m.xpos",
    ("if:h.long",): "h.stem; h.stem h.xpos; h.stem m.xpos; h.stem h.xpos m.xpos",
}
_SURROUNDING = "aLRz aLR aRz aLz LRz LbyR Lby LbR LyR byR aLyR LbRz"
_POSITIONS = {"a": "l-1", "L": "l", "b": "l+1", "y": "r-1", "R": "r", "z": "r+1"}
_SIBLINGS = (
    "h.xpos s.xpos m.xpos; s.xpos m.xpos; s.numform m.numform; s.numform m.xpos; "
    "s.xpos m.numform; length; s.xpos m.xpos length"
)


def mstparser_templates(mst_format: bool, feats_items: int) -> dict[str, list[str]]:
    """The arc and sibling templates. `feats_items` is the most FEATS items on any word."""
    arcs = _pair("numform", "xpos", "xpos")
    if mst_format:
        for conditions, templates in _STEMS.items():
            arcs += [f"{text} {when}" for text in templates.split("; ") for when in conditions]
    else:
        arcs += _pair("numform", "upos", "upos")
        arcs += _pair("numlemma", "xpos", "xpos") + _pair("numlemma", "upos", "upos")
        items = [f"item{number + 1}" for number in range(feats_items)]
        arcs += [
            f"{template} if:h.{head} if:m.{child}"
            for head in items
            for child in items
            for word in ("numform", "numlemma")
            for template in _pair(word, head, child)
        ]
    for tag in ("xpos", "upos"):
        arcs.append(f"l.{tag} each.{tag} r.{tag}")
        for letters in _SURROUNDING.split():
            arcs += _surrounding(letters, tag)
    return {
        "arc": [text + variant for text in arcs for variant in ("", " distance")],
        "sibling": [
            text + variant for text in _SIBLINGS.split("; ") for variant in ("", " direction")
        ],
    }


def _pair(word: str, head_tag: str, child_tag: str) -> list[str]:
    """The templates that join a word and a tag of the head (hA, hB) and of the child (mA, mB).

    Each such set has its own name, so a template that two sets share fires twice, as in MSTParser.
    """
    atoms = {"hA": f"h.{word}", "hB": f"h.{head_tag}", "mA": f"m.{word}", "mB": f"m.{child_tag}"}
    name = f"as:{word},{head_tag},{child_tag}"
    return [" ".join([*(atoms[key] for key in text.split()), name]) for text in _PAIR.split("; ")]


def _surrounding(letters: str, tag: str) -> list[str]:
    """Between adjacent words, b and y are the constant MID: such a feature just leaves them out."""
    with_inner = " ".join(f"{_POSITIONS[letter]}.{tag}" for letter in letters)
    outer = " ".join(f"{_POSITIONS[letter]}.{tag}" for letter in letters if letter not in "by")
    if with_inner == outer:
        return [with_inner]
    return [f"{with_inner} unless:adjacent", f"{outer} as:{letters} if:adjacent"]
