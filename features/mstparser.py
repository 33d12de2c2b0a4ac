"""MSTParser's own templates, the baseline of Bansal (2015).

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
_PLACES = {"a": "l-1", "L": "l", "b": "l+1", "y": "r-1", "R": "r", "z": "r+1"}
_SIBLINGS = (
    "h.xpos s.xpos m.xpos; s.xpos m.xpos; s.numform m.numform; s.numform m.xpos; "
    "s.xpos m.numform; length; s.xpos m.xpos length"
)


def mstparser_templates(mst_format: bool, feats_items: int) -> dict[str, list[str]]:
    """The arc and sibling templates. `feats_items` is the most FEATS items that a word has."""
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
    """Each Pair has a name of its own, so a template that two of them share fires twice."""
    atoms = {"hA": f"h.{word}", "hB": f"h.{head_tag}", "mA": f"m.{word}", "mB": f"m.{child_tag}"}
    name = f"as:{word},{head_tag},{child_tag}"
    return [" ".join([*map(atoms.__getitem__, t.split()), name]) for t in _PAIR.split("; ")]


def _surrounding(letters: str, tag: str) -> list[str]:
    """Between adjacent words, b and y are the constant MID: such a feature just leaves them out."""
    whole = " ".join(f"{_PLACES[letter]}.{tag}" for letter in letters)
    outer = " ".join(f"{_PLACES[letter]}.{tag}" for letter in letters if letter not in "by")
    if whole == outer:
        return [whole]
    return [f"{whole} unless:adjacent", f"{outer} as:{letters} if:adjacent"]
