"""What matters: the fANOVA's shares, and the worth of each member of a subset."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from heurlens.analysis.importance.result import Importance
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import label_axis, label_rows, legend, zero_line
from heurlens.report.style import BLUE, INK, PALE, RED, neutral_look

_MOST_EFFECTS = 10
_TICKS = (0, 1, 5, 20, 50, 100)


def shares(importance: Importance) -> Sketch:
    top = importance.table.head(_MOST_EFFECTS)
    # A square-root scale, since on a linear one a large share would hide the rest and their floors.
    roots = np.sqrt(100 * top[["share", "low", "high", "floor"]].clip(lower=0))
    rows, tested = np.arange(len(top)), bool(top["floor"].notna().any())

    def draw(axes: Axes) -> None:
        axes.barh(rows, roots["share"], 0.66, color=np.where(top["clears_floor"], BLUE, PALE))
        ends = roots[["share", "high", "floor"]].max(axis=1)
        for row, share, end in zip(rows, 100 * top["share"], ends, strict=True):
            axes.annotate(f"{share:.1f}", (end, row), (3, 0), textcoords="offset points", va="center")
        label_rows(axes, [" × ".join(effect) for effect in importance.effects[: len(top)]])
        label_axis(axes.xaxis, "% of variance (root scale)")
        axes.set_xticks(np.sqrt(_TICKS), list(map(str, _TICKS)))
        axes.set_xlim(0, max(ends.max(), 1) * 1.2)
        if tested:
            axes.hlines(rows, roots["low"], roots["high"], color=INK, linewidth=0.8)
            axes.vlines(roots["floor"], rows - 0.42, rows + 0.42, color=RED, linewidth=0.9)
            floor = Line2D([], [], color=RED, marker="|", markersize=7, linestyle="")
            keys = {"above noise": Patch(color=BLUE), "within noise": Patch(color=PALE), "floor": floor}
            legend(axes, keys)

    reading = f"A bar is the share of the variance in {importance.unit} that an effect explains by itself."
    if tested:
        reading += " The line is its 95% interval. A bar that does not pass its floor may be noise."
    if len(importance.table) > len(top):
        reading += f" These are the largest {len(top)} of {len(importance.table)}."
    return Sketch("Importance", reading, importance.table, draw, marks.rows_height(len(top)))


def members(table: pd.DataFrame, parameter: str, unit: str) -> Sketch:
    """`table` has a row for each member and context, with the columns change, low and high."""
    points = table.rename(columns={"change": "value"}).set_index("member")
    names = list(points.index.unique())
    series = {str(context): part.loc[names] for context, part in points.groupby("context", sort=False)}

    def draw(axes: Axes) -> None:
        zero_line(axes)
        marks.dodged_dots(axes, series, {name: neutral_look(place) for place, name in enumerate(series)})
        label_rows(axes, names)
        label_axis(axes.xaxis, f"change in {unit}")

    reading = (
        "Alone: the member by itself, against the mean of all subsets. With others: the mean change from "
        "adding it to a subset. Added last: adding it to all the rest. Lines are 95% intervals."
    )
    height = marks.rows_height(len(names), len(series))
    return Sketch(f"The members of {parameter}", reading, table, draw, height)
