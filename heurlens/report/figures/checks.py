"""Whether a model's assumptions hold."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from heurlens.analysis.arrays import evenly_spaced
from heurlens.analysis.mixed.checks import Checks
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import label_axis, label_rows, zero_line
from heurlens.report.style import BLUE, GREY, RED

_MOST_POINTS = 4000
_MOST_TERMS = 12
_TAIL = 200


def residuals(checks: Checks) -> Sketch:
    table = checks.residuals
    points = table.iloc[evenly_spaced(len(table), _MOST_POINTS)][["fitted", "standardised"]]

    def draw(axes: Axes) -> None:
        zero_line(axes, vertical=False)
        axes.plot(points["fitted"], points["standardised"], ".", color=BLUE, ms=3, mew=0, alpha=0.4)
        label_axis(axes.xaxis, "fitted value (model's scale)", 4)
        label_axis(axes.yaxis, "standardised residual")

    reading = (
        "A dot is a run. An even band about zero is good; a funnel means that the noise changes in size."
    )
    if len(points) < len(table):
        reading += f" {len(points):,} of {len(table):,} runs are drawn."
    return Sketch("Residuals", reading, points.round(4), draw, 2.2)


def quantiles(checks: Checks) -> Sketch:
    table = checks.residuals.sort_values("normal_quantile")[["normal_quantile", "standardised"]]
    rank = np.arange(len(table))
    points = table[
        (rank < _TAIL) | (rank[::-1] < _TAIL) | np.isin(rank, evenly_spaced(len(table), 2 * _TAIL))
    ]

    def draw(axes: Axes) -> None:
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.7)
        axes.plot(points["normal_quantile"], points["standardised"], ".", color=BLUE, ms=4, mew=0)
        label_axis(axes.xaxis, "normal quantile")
        label_axis(axes.yaxis, "standardised residual")

    reading = "Normal residuals lie on the line. Ends that are steeper than it mean heavy tails."
    return Sketch("Q-Q plot", reading, points.round(4), draw, 2.2)


def influence(checks: Checks) -> Sketch:
    ranked = checks.influence.sort_values("cooks_distance", ascending=False, kind="stable")
    reading = "How far the coefficients move when an instance is left out. Orange marks an influential one."
    return _largest("Influence", reading, ranked, ranked["instance"], "cooks_distance", "Cook's distance")


def inflation(checks: Checks, names: dict[str, str]) -> Sketch:
    reading = (
        "How many times a coefficient's variance is raised by its overlap with the other terms. "
        "Values of several are usual in a model with interactions."
    )
    ranked = checks.vif.sort_values("vif", ascending=False, kind="stable")
    return _largest(
        "Collinearity", reading, ranked, ranked["term"].replace(names), "vif", "variance inflation factor"
    )


def variances(checks: Checks, names: dict[str, str]) -> Sketch:
    reading = "How much each coefficient varies between instances, beside the runs' own noise (Residual)."
    table = checks.variances
    ranked = pd.concat([table.tail(1), table.iloc[:-1].sort_values("sd", ascending=False, kind="stable")])
    return _largest(
        "Variance components", reading, ranked, ranked["term"].replace(names), "sd", "standard deviation"
    )


def _largest(
    title: str, reading: str, table: pd.DataFrame, rows: pd.Series, value: str, label: str
) -> Sketch:
    top = table.head(_MOST_TERMS)

    def draw(axes: Axes) -> None:
        colours = np.where(top.get("influential", False), RED, BLUE).ravel()
        axes.hlines(range(len(top)), 0, top[value], color=colours, linewidth=0.7)
        axes.scatter(top[value], range(len(top)), 14, colours, zorder=3, clip_on=False)
        axes.set_xlim(left=0)
        label_rows(axes, rows.head(len(top)))
        label_axis(axes.xaxis, label, 4)

    if len(top) < len(table):
        reading += f" These are the largest {len(top)} of {len(table)}."
    return Sketch(title, reading, table, draw, marks.rows_height(len(top)))
