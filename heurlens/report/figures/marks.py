"""What the figures are made of: rows of dots with intervals, and curves with bands.

Points are a table with the columns value, low and high. A column `model` is drawn as a tick beside each dot.
"""

import math
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from heurlens.analysis.contrasts.groups import Groups
from heurlens.design.domains import Levels
from heurlens.design.space import Factor
from heurlens.report.figures.axes import Quantity, factor_axis, legend
from heurlens.report.style import FAINT, GREY, LINES, PALE, Look, look, shorten

MOST_ROWS = 24
MOST_SERIES = 4
"""The most series in one panel. With more, each curve gets its own panel."""
MOST_CURVES = 15
_PANEL_COLUMNS = 3
_ROUGH = 4
"""An interval this many times wider than the lower quartile may be clipped, if it contains zero."""

Series = Mapping[str, pd.DataFrame]


def points(table: pd.DataFrame, value: str, low: str, high: str) -> pd.DataFrame:
    return table[[value, low, high]].set_axis(["value", "low", "high"], axis=1)


def level_looks(factor: Factor) -> dict[str, Look]:
    names = factor.domain.names if isinstance(factor.domain, Levels) else ()
    return {name: look(position) for position, name in enumerate(names)}


def group_look(groups: Groups, group: int) -> Look:
    """The level's colour and marker. A range of numbers gets them by its position."""
    return level_looks(groups.factor).get(groups.label(group), look(group))


def extremes(scores: pd.Series, most: int) -> tuple[list[Any], str]:
    """The labels to show, lowest score first, and a sentence for the caption if some are left out."""
    ranked = list(scores.dropna().sort_values(kind="stable").index)
    if len(ranked) <= most:
        return ranked, ""
    note = f" Of {len(ranked)} levels, the {most} at the two extremes are drawn; the data have all."
    return ranked[: most - most // 2] + ranked[-(most // 2) :], note


def reach_of(points: pd.DataFrame) -> float:
    """How far from zero the axis extends. A rare class's huge interval must not flatten the others."""
    halves = (points["high"] - points["low"]) / 2
    usual = halves[halves > 0].quantile(0.25)
    telling = (points["low"] * points["high"] > 0) | (halves <= _ROUGH * usual)
    needed = points[["low", "high"]][telling].abs().max(axis=None)
    return float(2 * needed) if needed > 0 else math.inf


def cut_off(points: pd.DataFrame, reach: float) -> pd.DataFrame:
    """Clips the intervals at ±`reach`. The columns `cut_low` and `cut_high` say where to draw arrows."""
    ends = points[["low", "high"]].clip(-reach, reach)
    cuts = ends.where(points[["low", "high"]].abs() > reach).add_prefix("cut_")
    return points.mask(points.abs() > reach).assign(**ends, **cuts)


def arrows(axes: Axes, places: ArrayLike, points: pd.DataFrame, colour: str, upright: bool = False) -> None:
    for name, marker in zip(("cut_low", "cut_high"), "v^" if upright else "<>", strict=True):
        if name in points and points[name].notna().any():
            xy = (places, points[name]) if upright else (points[name], places)
            axes.plot(*xy, linestyle="", marker=marker, markersize=2.5, color=colour)


def rows_height(rows: int, series: int = 1) -> float:
    return max(1.4, 0.65 + rows * max(0.16, 0.07 + 0.065 * series))


def curves_height(series: int) -> float:
    return 2.4 if series <= MOST_SERIES else 0.6 + 0.8 * math.ceil(series / _PANEL_COLUMNS)


def curves_note(series: int) -> str:
    return " In each panel, the grey lines are the other levels." * (series > MOST_SERIES)


def key(style: Look, line: bool = True) -> Line2D:
    return Line2D([], [], linestyle="-" if line else "", **style.point)


def dots(axes: Axes, rows: ArrayLike, points: pd.DataFrame, style: Look) -> None:
    axes.hlines(rows, points["low"], points["high"], color=style.colour, linewidth=0.9)
    axes.plot(points["value"], rows, linestyle="", **style.point)
    arrows(axes, rows, points, style.colour)
    _ticks(axes, rows, points)


def _ticks(axes: Axes, rows: ArrayLike, points: pd.DataFrame) -> None:
    if "model" in points:
        axes.plot(points["model"], rows, linestyle="", marker="|", markersize=8, color=GREY, zorder=1.5)


def level_dots(axes: Axes, points: pd.DataFrame, looks: Mapping[str, Look]) -> None:
    """A row for each level in the index, in that level's own look."""
    styles = [looks[level] for level in points.index]
    colours = [style.colour for style in styles]
    axes.hlines(range(len(points)), points["low"], points["high"], color=colours, linewidth=0.9)
    for row, (value, style) in enumerate(zip(points["value"], styles, strict=True)):
        axes.plot(value, row, **style.point)
    arrows(axes, range(len(points)), points, GREY)
    _ticks(axes, range(len(points)), points)


def dodged_dots(axes: Axes, series: Series, looks: Mapping[str, Look], title: str = "") -> None:
    """Series with the same rows, a little apart within each row."""
    for place, (name, points) in enumerate(series.items()):
        shift = (place - (len(series) - 1) / 2) * 0.7 / len(series)
        dots(axes, np.arange(len(points)) + shift, points, looks[name])
    if len(series) > 1:
        between = np.arange(1, len(points)) - 0.5
        axes.hlines(between, 0, 1, FAINT, linewidth=0.5, transform=axes.get_yaxis_transform(), zorder=0)
    legend(axes, {name: key(looks[name], line=False) for name in series}, title)


def curves(
    axes: Axes,
    series: Series,
    looks: Mapping[str, Look],
    title: str,
    along: Factor,
    quantity: Quantity,
    over: Series | None = None,
) -> None:
    """Each series is indexed by the values of `along`. So is each of `over`, which is drawn as dots."""
    series = {name: quantity.place(points) for name, points in series.items()}
    over = {name: quantity.place(points) for name, points in (over or {}).items()}
    if len(series) > MOST_SERIES:
        _panels(axes, series, over, looks, along, quantity)
        return
    for name, points in series.items():
        _curve(axes, points, over.get(name), looks[name])
    factor_axis(axes, axes.xaxis, along)
    quantity.mark(axes, axes.yaxis, 6)
    if list(series) != [along.name]:
        legend(axes, {name: key(looks[name]) for name in series}, title)


def _curve(
    axes: Axes, points: pd.DataFrame, over: pd.DataFrame | None, style: Look, markers: bool = True
) -> None:
    x = points.index.to_numpy(dtype=float)
    axes.fill_between(x, points["low"], points["high"], color=style.colour, alpha=0.2, linewidth=0)
    every = [] if over is not None else max(1, len(x) // 4) if markers else [-1]
    axes.plot(x, points["value"], markevery=every, **style.point)
    if over is not None:
        places = over.index.to_numpy(dtype=float)
        axes.vlines(places, over["low"], over["high"], color=style.colour, linewidth=0.9)
        axes.plot(places, over["value"], linestyle="", **style.point)
        arrows(axes, places, over, style.colour, upright=True)
    axes.grid(axis="y")


def _panels(
    axes: Axes, series: Series, over: Series, looks: Mapping[str, Look], along: Factor, quantity: Quantity
) -> None:
    """Many curves hide each other, whatever their colours: each gets a panel, with the rest behind it."""
    figure = axes.figure
    axes.remove()
    grid = figure.add_gridspec(math.ceil(len(series) / _PANEL_COLUMNS), _PANEL_COLUMNS)
    lines = [
        np.column_stack([points.index.to_numpy(dtype=float), points["value"]]) for points in series.values()
    ]
    panels: list[Axes] = []
    for place, (name, points) in enumerate(series.items()):
        first = panels[0] if panels else None
        panel = figure.add_subplot(grid[place], sharex=first, sharey=first)
        panel.add_collection(LineCollection(lines, colors=PALE, linewidths=0.4, zorder=0.9))
        _curve(panel, points, over.get(name), looks[name], markers=False)
        panel.set_title(_two_lines(name), pad=2, y=1, linespacing=LINES)
        lowest = place >= len(series) - _PANEL_COLUMNS
        panel.tick_params(labelbottom=lowest, labelleft=place % _PANEL_COLUMNS == 0, labelsize=7.5)
        panels.append(panel)
    for panel in panels:
        factor_axis(panel, panel.xaxis, along, 3)
        quantity.mark(panel, panel.yaxis, 3)
        panel.set(xlabel="", ylabel="")
    figure.supxlabel(shorten(along.name, 50))
    figure.supylabel(shorten(quantity.label, 36))


def _two_lines(name: str) -> str:
    """Breaks a long name between words, including those of camelCase."""
    words = re.sub(r"(?<=[a-z_])(?=[A-Z])", "\t", shorten(name, 28))
    return "\n".join(textwrap.wrap(words, 17, expand_tabs=False, replace_whitespace=False)).replace("\t", "")
