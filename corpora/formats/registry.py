"""The formats that we read, and how each is told from the others by its content."""

import re
from dataclasses import dataclass
from itertools import pairwise

FORMATS = ("conllu", "conllx", "conll09", "mst", "text", "tokens", "jsonl")
TEXT_FORMATS = ("text", "jsonl")  # which need a tokenizer
LINE_FORMATS = (*TEXT_FORMATS, "tokens")
FIELDS = ("form", "lemma", "upos", "xpos", "feats", "head", "label")
TAG_FIELDS = ("upos", "xpos", "feats")


@dataclass(frozen=True)
class ColumnLayout:
    """Which cell of a word's row holds each field, and which takes a prediction for it."""

    least_cells: int
    most_cells: int
    gold: dict[str, int]
    predicted: dict[str, int]


_CONLL = dict(zip(FIELDS, range(1, 8), strict=True))
_CONLLU = ColumnLayout(10, 10, _CONLL | {"misc": 9}, _CONLL)
LAYOUTS = {
    "conllu": _CONLLU,
    "conllx": ColumnLayout(8, 10, _CONLL, _CONLL),
    "conll09": ColumnLayout(
        12,
        1 << 16,
        {"form": 1, "lemma": 2, "upos": 4, "feats": 6, "head": 8, "label": 10},
        {"form": 1, "lemma": 3, "upos": 5, "feats": 7, "head": 9, "label": 11},
    ),
    "mst": _CONLLU,  # held as CoNLL-U between reading and writing
}

_JSON_OBJECT = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:')
_FIRST_ID = re.compile(r"1|1-\d+|0\.1")
_CONLLU_COMMENT = re.compile(r"# *(sent_id|text|newdoc id|global\.columns) *=")
_LOOSE_STOP = re.compile(r" [.,?!;:](?= |$)", re.MULTILINE)
_TIGHT_STOP = re.compile(r"[^\W\d_]{4}[.?!](?= |$)|\w[,;](?= )|\w[.?!]$", re.MULTILINE)


def detect_format(sample: str) -> str:
    """The format of a file that starts with `sample`.

    A broken table must still be taken for a table, to be refused rather than parsed as prose.
    """
    lines = [line.rstrip() for line in sample.strip().split("\n")]
    top = [line for line in lines[:20] if line]
    if _JSON_OBJECT.match(sample.lstrip("[ \n")) or 2 * sum(map(_is_json, top)) >= len(top) > 0:
        return "jsonl"
    if _starts_as_mst(lines):
        return "mst"
    rows = [line for line in lines if line and not line.startswith("#")]
    cells = rows[0].split("\t") if rows else []
    if len(cells) >= 6 and (cells[0].isdigit() or _FIRST_ID.fullmatch(cells[0])):
        if len(cells) >= 12:
            return "conll09"
        commented = lines[0].startswith("#")
        has_projective_head = len(cells) == 10 and cells[8].isdigit()
        return "conllx" if not commented and (len(cells) == 8 or has_projective_head) else "conllu"
    if not lines[0] or any(map(_CONLLU_COMMENT.match, lines[:20])) or _is_broken_table(rows):
        return "conllu"
    loose, tight = len(_LOOSE_STOP.findall(sample)), len(_TIGHT_STOP.findall(sample))
    return "tokens" if loose > 10 * tight and 4 * loose >= len(rows) else "text"


def _is_json(line: str) -> bool:
    return bool(_JSON_OBJECT.match(line))


def _starts_as_mst(lines: list[str]) -> bool:
    block = [line.split("\t") for line in lines[: [*lines[:5], ""].index("")]]
    if len(block) not in (3, 4) or not all(cell.isdecimal() for cell in block[-1]):
        return False
    return "0" in block[-1] or len(block[-1]) > 1


def _is_broken_table(rows: list[str]) -> bool:
    """Whether the top rows have a table's cells but not its IDs, its separators or its start."""
    tabbed = [cells for row in rows[:20] if len(cells := row.replace('"', "").split("\t")) >= 8]
    if 2 * sum("_" in cells or cells[6].isdigit() for cells in tabbed) > len(rows[:20]):
        return True
    split = [re.split(r"[\s,;]+", row) for row in rows[:6]]
    return any(
        (first[0], second[0]) == ("1", "2")
        and (
            min(len(first), len(second)) >= 8
            and ("_" in first or (first[6].isdigit() and second[6].isdigit()))
        )
        for first, second in pairwise(split)
    )


def is_wrapped(sample: str) -> bool:
    """Whether prose is broken into lines of a set width, so that a line end is only a space."""
    lines = [line.strip() for line in sample.split("\n")]
    joins = [(line, following) for line, following in pairwise(lines) if line and following]
    width = max(map(len, lines))
    inside_sentences = sum(
        len(line) > 0.6 * width and (line[-1].isalnum() or line[-1] == ",") for line, _ in joins
    )
    continued = any(following[0].islower() or not following[0].isascii() for _, following in joins)
    return 30 <= width <= 132 and continued and 2 * inside_sentences >= len(joins)
