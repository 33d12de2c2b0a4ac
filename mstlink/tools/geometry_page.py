"""The plots of a `report_geometry`, and the page that shows them."""

from collections.abc import Mapping
from typing import Any

from mstlink.tools import plots
from mstlink.tools.report import Plot, Report, Table


def plots_of(found: Mapping[str, Any], title: str = "") -> list[Plot]:
    """The pictures of one `report_geometry`."""
    shares = {(row["distance"], row["rise"]): row["share"] for row in found["error_map"]}
    near = {place: share for place, share in shares.items() if place[0] <= 7}
    axes = "distance from the word in the gold tree", "how much nearer to the root"
    drawn = [Plot("geometry-errors", f"{title}wrong heads, in percent", plots.shaded(near, *axes))]
    if found["boxes"]:
        boxes = {box["distance"]: box["percentiles"] for box in found["boxes"]}
        picture = plots.boxes(boxes, "distance in the gold tree", "distance between vectors")
        drawn.insert(0, Plot("geometry-distances", f"{title}predicted distances", picture))
    return drawn


def page_of(found: Mapping[str, Any]) -> str:
    scores = Table("Scores", ["UAS", "LAS", "DSpr"], [[found[n] for n in ("uas", "las", "dspr")]])
    return Report(
        "geometry", "A structure-preserving parser", [scores, *plots_of(found)], {}
    ).html()
