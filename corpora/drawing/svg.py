"""Words in a row under labelled arcs. Everything is styled in place, so it can go in any page."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate

from mstlink.corpora.drawing.figure import Figure, columns

_LEVEL, _GAP, _MARGIN = 24, 16, 10  # pixels
_WORD, _SMALL = 15, 11  # font sizes
_INK, _FAINT, _ARC, _WRONG_HEAD, _WRONG_LABEL = "#111", "#666", "#35608d", "#d01c1c", "#b86500"
_HEAD_SHIFT = 7  # an arc leaves its head beside the one that enters it


def draw(figures: Iterable[Figure]) -> str:
    """One picture, with each sentence under the last."""
    groups, width, height = [], 1, 0
    for figure in figures:
        shapes, own_width, own_height = _shapes(figure)
        groups.append(f'<g transform="translate(0 {height})">{shapes}</g>\n')
        width, height = max(width, own_width), height + own_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n{"".join(groups)}</svg>\n'
    )


def _shapes(figure: Figure) -> tuple[str, int, int]:
    arcs, places = figure.arcs(), _places(figure)
    base = _MARGIN + _LEVEL * (max((level for *_, level in arcs), default=0) + 1) + 8
    lines, texts = [f"<title>{escape(figure.title)}</title>"], []
    for head, child, level in [*arcs, *((0, w, 0) for w, h in enumerate(figure.heads, 1) if not h)]:
        x, top, colour = places[child], base - level * _LEVEL, _colour(figure, child)
        if head:
            side = 1 if child > head else -1
            start = places[head] + side * _HEAD_SHIFT
            bend = 8 * side
            path = f"M{start} {base}V{top + 8}q0 -8 {bend} -8H{x - bend}q{bend} 0 {bend} 8"
        else:
            start, top = x, _MARGIN + 8
            path = f"M{x} {top}"
        dashes = ' stroke-dasharray="5 3" class="wrong"' * (child in figure.wrong_heads)
        lines.append(f'<path d="{path}V{base - 5}" fill="none" stroke="{colour}"{dashes}/>')
        lines.append(f'<path d="M{x} {base}l-3.5 -7h7z" fill="{colour}"/>')
        texts.append(_text((start + x) // 2, top - 3, figure.labels[child - 1], _SMALL, colour))
    for word, (form, tag) in enumerate(zip(figure.forms, figure.tags, strict=True), 1):
        texts.append(_text(places[word], base + 17, form, _WORD, _INK))
        texts.append(_text(places[word], base + 32, tag, _SMALL, _FAINT))
        for row, part in enumerate(_correction(figure, word)):
            texts.append(
                _text(places[word], base + 47 + 13 * row, part, _SMALL, _colour(figure, word))
            )
    marked = bool(figure.wrong_heads or figure.wrong_labels)
    return "\n".join(filter(None, lines + texts)), places[-1], base + 44 + 28 * marked


def _places(figure: Figure) -> list[int]:
    """The middle of each word, counted from 1, and then the right edge."""
    halves = [
        max(_width(form, _WORD), *(_width(t, _SMALL) for t in (tag, *_correction(figure, word))))
        // 2
        for word, (form, tag) in enumerate(zip(figure.forms, figure.tags, strict=True), 1)
    ]
    steps = [a + _GAP + b for a, b in zip([0, *halves], [*halves, 0], strict=True)]
    for head, child, _ in figure.arcs():  # each label needs room on its arc
        left, right = sorted((head, child))
        lack = (
            _width(figure.labels[child - 1], _SMALL) + 2 * _HEAD_SHIFT + 8 - sum(steps[left:right])
        )
        steps[left] += max(lack, 0)
    return [0, *accumulate(steps)]


def _correction(figure: Figure, word: int) -> Iterator[str]:
    return filter(None, figure.correction(word).replace(" of ", "\nof ", 1).split("\n"))


def _width(text: str, size: int) -> int:
    """An estimate, since the font is the reader's."""
    return round(size * (0.58 * columns(text) + 0.15 * sum(c.isupper() or c in "mw" for c in text)))


def _colour(figure: Figure, word: int) -> str:
    if word in figure.wrong_heads:
        return _WRONG_HEAD
    return _WRONG_LABEL if word in figure.wrong_labels else _ARC


def _text(x: int, y: int, text: str, size: int, colour: str) -> str:
    """A white outline keeps it legible where an arc passes behind it."""
    style = (
        f'font-size="{size}" fill="{colour}" stroke="white" stroke-width="3" paint-order="stroke"'
    )
    return text and f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
