"""The kinds of plot that reports use, as SVG."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import StringIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

Points = Sequence[tuple[float, float]]
_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mstlink",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eee",
}


def scatter(
    groups: Mapping[str, Mapping[str, tuple[float, float]]],
    x: str,
    y: str,
    x_marks: Mapping[str, float] | None = None,
) -> str:
    """Named points, with a colour for each group. The x axis is logarithmic.

    `x_marks` have no y, and are drawn as lines.
    """
    svg = StringIO()
    with _axes(svg, x, y) as axes:
        for group, points in groups.items():
            axes.scatter(*zip(*points.values(), strict=True), label=group)
            for name, point in points.items():
                axes.annotate(name, point, (0, 6), textcoords="offset points", ha="center", size=8)
        for name, at in (x_marks or {}).items():
            axes.axvline(at, color="#999", linestyle=":")
            place = {"transform": axes.get_xaxis_transform(), "ha": "right", "va": "center"}
            axes.text(at, 0.55, name, rotation=90, size=8, color="#555", **place)
        axes.set(xscale="log")
        axes.margins(0.15)
        if len(groups) > 1:
            axes.legend(frameon=False)
    return _without_preamble(svg)


def bars(series: Mapping[str, Mapping[str, float]], x: str, log_x: bool = False) -> str:
    """A bar for each name in each series, side by side."""
    names = list(dict.fromkeys(name for values in series.values() for name in values))
    height = 0.8 / len(series)
    svg = StringIO()
    with _axes(svg, x, "", height=1.2 + 0.3 * len(names)) as axes:
        for index, (label, values) in enumerate(series.items()):
            positions = [names.index(name) - 0.4 + (index + 0.5) * height for name in values]
            axes.barh(positions, list(values.values()), height, label=label, log=log_x)
        axes.set_yticks(range(len(names)), names)
        axes.invert_yaxis()
        axes.legend(frameon=False)
    return _without_preamble(svg)


def reliability(series: Mapping[str, Points]) -> str:
    """A reliability diagram: how often predictions were right, against their probability."""
    svg = StringIO()
    with _axes(svg, "probability given", "share that was right") as axes:
        axes.plot((0, 1), (0, 1), color="#999", linestyle="--", label="perfect")
        for name, points in series.items():
            axes.plot(*zip(*points, strict=True), marker="o", label=name)
        axes.legend(frameon=False)
    return _without_preamble(svg)


def boxes(percentiles: Mapping[int, Sequence[float]], x: str, y: str) -> str:
    """A box from five percentiles at each x, and the line y = x."""
    names = ("whislo", "q1", "med", "q3", "whishi")
    positions = list(percentiles)
    svg = StringIO()
    with _axes(svg, x, y) as axes:
        axes.plot(positions, positions, color="#999", linestyle="--")
        stats = [dict(zip(names, values, strict=True)) for values in percentiles.values()]
        axes.bxp(stats, positions, showfliers=False)
    return _without_preamble(svg)


def shaded(values: Mapping[tuple[int, int], float], x: str, y: str) -> str:
    """A heat map: a square at each integer point, which is darker for a larger value."""
    svg = StringIO()
    with _axes(svg, x, y) as axes:
        for point, value in values.items():
            shade = value / max(values.values())
            axes.scatter(
                *point, s=420, c=[matplotlib.colormaps["Blues"](0.1 + 0.8 * shade)], marker="s"
            )
            colour = "white" if shade > 0.6 else "black"
            axes.text(*point, f"{value:.1f}", ha="center", va="center", size=8, color=colour)
        axes.margins(0.08)
        axes.locator_params(integer=True)
    return _without_preamble(svg)


@contextmanager
def _axes(svg: StringIO, x: str, y: str, height: float = 4.2) -> Iterator[Any]:
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure((8, height), layout="constrained")
        axes = figure.add_subplot(xlabel=x, ylabel=y)
        yield axes
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() == "log":
                low, high = axis.get_view_interval()
                axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
                axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
                axis.set_minor_formatter(NullFormatter())
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )


def _without_preamble(svg: StringIO) -> str:
    """Drops the XML preamble, so that the SVG works inside a page as well as in a file."""
    return "<svg" + svg.getvalue().partition("<svg")[2]
