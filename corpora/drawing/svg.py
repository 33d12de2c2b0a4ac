"""Draws words in a row under labelled arcs. All styles are inline, so the SVG fits any page."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate

from mstlink.corpora.drawing.figure import Figure, display_width

# Sizes in pixels.
_LEVEL_HEIGHT = 24
_GAP = 16
_MARGIN = 10
_WORD_FONT = 15
_SMALL_FONT = 11
_HEAD_SHIFT = 7  # an arc leaves its head beside the one that enters it
# Colours.
_BLACK = "#111"
_GREY = "#666"
_ARC = "#35608d"
_WRONG_HEAD = "#d01c1c"
_WRONG_LABEL = "#b86500"


def draw(figures: Iterable[Figure]) -> str:
    """One picture, with each sentence under the last."""
    groups = []
    width, height = 1, 0
    for figure in figures:
        shapes, figure_width, figure_height = _shapes(figure)
        groups.append(f'<g transform="translate(0 {height})">{shapes}</g>\n')
        width = max(width, figure_width)
        height += figure_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n{"".join(groups)}</svg>\n'
    )


def _shapes(figure: Figure) -> tuple[str, int, int]:
    """One sentence's SVG elements, with their width and height."""
    arcs = figure.arcs()
    centres = _word_centres(figure)
    baseline = _MARGIN + _LEVEL_HEIGHT * (max((level for *_, level in arcs), default=0) + 1) + 8
    lines = [f"<title>{escape(figure.title)}</title>"]
    texts = []
    root_arcs = [(0, word, 0) for word, head in enumerate(figure.heads, 1) if head == 0]
    for head, child, level in arcs + root_arcs:
        x, top = centres[child], baseline - level * _LEVEL_HEIGHT
        colour = _colour(figure, child)
        if head:
            side = 1 if child > head else -1
            start = centres[head] + side * _HEAD_SHIFT
            bend = 8 * side
            path = f"M{start} {baseline}V{top + 8}q0 -8 {bend} -8H{x - bend}q{bend} 0 {bend} 8"
        else:
            start, top = x, _MARGIN + 8
            path = f"M{x} {top}"
        dashes = ' stroke-dasharray="5 3" class="wrong"' if child in figure.wrong_heads else ""
        lines.append(f'<path d="{path}V{baseline - 5}" fill="none" stroke="{colour}"{dashes}/>')
        lines.append(f'<path d="M{x} {baseline}l-3.5 -7h7z" fill="{colour}"/>')
        texts.append(
            _text((start + x) // 2, top - 3, figure.labels[child - 1], _SMALL_FONT, colour)
        )
    for word, (form, tag) in enumerate(zip(figure.forms, figure.tags, strict=True), 1):
        texts.append(_text(centres[word], baseline + 17, form, _WORD_FONT, _BLACK))
        texts.append(_text(centres[word], baseline + 32, tag, _SMALL_FONT, _GREY))
        for row, part in enumerate(_correction(figure, word)):
            texts.append(
                _text(
                    centres[word],
                    baseline + 47 + 13 * row,
                    part,
                    _SMALL_FONT,
                    _colour(figure, word),
                )
            )
    height = baseline + 44
    if figure.wrong_heads or figure.wrong_labels:
        height += 28  # two lines for the gold arcs
    return "\n".join(filter(None, lines + texts)), centres[-1], height


def _word_centres(figure: Figure) -> list[int]:
    """The middle of each word, counted from 1, and then the right edge."""
    halves = []
    for word, (form, tag) in enumerate(zip(figure.forms, figure.tags, strict=True), 1):
        widths_below = [_width(text, _SMALL_FONT) for text in (tag, *_correction(figure, word))]
        halves.append(max(_width(form, _WORD_FONT), *widths_below) // 2)
    steps = [a + _GAP + b for a, b in zip([0, *halves], [*halves, 0], strict=True)]
    for head, child, _ in figure.arcs():  # each label needs room on its arc
        left, right = sorted((head, child))
        needed = _width(figure.labels[child - 1], _SMALL_FONT) + 2 * _HEAD_SHIFT + 8
        steps[left] += max(needed - sum(steps[left:right]), 0)
    return [0, *accumulate(steps)]


def _correction(figure: Figure, word: int) -> Iterator[str]:
    return filter(None, figure.correction(word).replace(" of ", "\nof ", 1).split("\n"))


def _width(text: str, size: int) -> int:
    """An estimate in pixels, since the viewer chooses the font."""
    n_wide = sum(c.isupper() or c in "mw" for c in text)
    return round(size * (0.58 * display_width(text) + 0.15 * n_wide))


def _colour(figure: Figure, word: int) -> str:
    if word in figure.wrong_heads:
        return _WRONG_HEAD
    return _WRONG_LABEL if word in figure.wrong_labels else _ARC


def _text(x: int, y: int, text: str, size: int, colour: str) -> str:
    """A white outline keeps it legible where an arc passes behind it."""
    style = (
        f'font-size="{size}" fill="{colour}" stroke="white" stroke-width="3" paint-order="stroke"'
    )
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>' if text else ""
