"""One solution, as paths on a map or as bars along time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import label_axis, legend
from heurlens.report.formats import figure
from heurlens.report.style import BLUE, INK, look

_IDLE = "#e69f00"
_MOST_LABELLED_ROWS = 30


def solution(picture: dict[str, Any]) -> Sketch:
    title = f"The best solution of {picture['instance']}, at a cost of {figure(picture['cost'], 6)}"
    return (_paths if picture["kind"] == "paths" else _bars)(picture, title)


def _paths(picture: dict[str, Any], title: str) -> Sketch:
    stops = [(number, *point) for number, path in enumerate(picture["paths"], 1) for point in path]
    data = pd.DataFrame(stops, columns=["path", "x", "y"])
    paths = [np.asarray(path, dtype=float) for path in picture["paths"]]
    colours = [look(number).colour for number in range(len(paths))]

    def draw(axes: Axes) -> None:
        legs = [leg for path in paths for leg in (path[:2], path[-2:])]
        axes.add_collection(LineCollection(legs, colors=np.repeat(colours, 2), linewidths=0.4, alpha=0.3))
        axes.add_collection(LineCollection([path[1:-1] for path in paths], colors=colours, linewidths=0.9))
        axes.scatter(data["x"], data["y"], 5, [colours[number - 1] for number in data["path"]], linewidths=0)
        axes.plot(*picture["origin"], marker="s", markersize=6, color=INK, markeredgecolor="white")
        axes.set_aspect("equal", adjustable="datalim")
        label_axis(axes.xaxis, "x")
        label_axis(axes.yaxis, "y")

    reading = f"The {len(paths)} routes start and end at the square; their first and last legs are faint."
    return Sketch(title, reading, data, draw, 3.4)


def _bars(picture: dict[str, Any], title: str) -> Sketch:
    rows, row_label = picture["rows"], picture["row_label"]
    bars = [{"row": number, **bar} for number, row in enumerate(rows) for bar in row]
    data = pd.DataFrame(bars, columns=["row", "start", "end", "label", "idle"])
    finish = data["end"].max()

    def draw(axes: Axes) -> None:
        x = data[["start", "end", "end", "start"]].to_numpy(dtype=float)
        y = data[["row"]].to_numpy(dtype=float) + np.array([-0.38, -0.38, 0.38, 0.38])
        fills = np.where(data["idle"], _IDLE, BLUE)
        axes.add_collection(
            PolyCollection(list(np.dstack([x, y])), facecolors=fills, edgecolors="w", linewidths=0.3)
        )
        if len(rows) <= _MOST_LABELLED_ROWS:
            for bar in bars:
                if bar["label"] and bar["end"] - bar["start"] > finish * 0.019 * (len(bar["label"]) + 0.3):
                    middle = (bar["start"] + bar["end"]) / 2
                    axes.text(
                        middle, bar["row"], bar["label"], c="w", size=6.5, ha="center", va="center_baseline"
                    )
        axes.axvline(finish, color=INK, linewidth=0.7, linestyle=":")
        axes.set(xlim=(0, finish * 1.02 or 1), ylim=(len(rows) - 0.4, -0.6), ylabel=row_label)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        label_axis(axes.xaxis, "time")
        legend(axes, {"work": Patch(color=BLUE), picture["idle_label"]: Patch(color=_IDLE)})

    reading = f"A row is a {row_label}, with its work in order. The dotted line is when the last one ends."
    return Sketch(title, reading, data, draw, marks.rows_height(min(len(rows), _MOST_LABELLED_ROWS)))
