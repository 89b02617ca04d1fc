"""The forest's mean cost along one or two factors of any type."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from heurlens.design.domains import Levels
from heurlens.design.space import Factor
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import Quantity, factor_axis, label_axis, label_rows
from heurlens.report.style import BLUE, shorten

_SPREAD = "one standard deviation over the forest's trees"


def marginal(table: pd.DataFrame, factors: list[Factor], unit: str) -> Sketch:
    """`table` is indexed by the factors' values, and has the columns mean and sd."""
    mean, sd = table["mean"], table["sd"]
    points = pd.DataFrame({"value": mean, "low": mean - sd, "high": mean + sd})
    data = table.reset_index(allow_duplicates=True)
    if len(factors) == 1:
        return (_levels if _has_levels(factors[0]) else _curve)(points, factors[0], unit, data)
    first, second = sorted(factors, key=_level_count, reverse=True)
    points = points.reorder_levels([factors.index(first), factors.index(second)])
    if 0 < _level_count(second) <= marks.MOST_SERIES:
        return _level_pairs(points, first, second, unit, data)
    if 0 < _level_count(first) <= marks.MOST_CURVES and not _has_levels(second):
        return _curves(points, first, second, unit, data)
    return _map(points["value"], first, second, unit, data)


def _level_count(factor: Factor) -> int:
    return len(factor.domain.values) if isinstance(factor.domain, Levels) else 0


def _has_levels(factor: Factor) -> bool:
    return _level_count(factor) > 0


def _shown_levels(values: pd.Series, factor: Factor, position: int = 0) -> tuple[list[str], str]:
    """The levels to show, sorted by their mean, or in their own order if ordinal."""
    means = values.groupby(level=position, sort=False).mean()
    levels, note = marks.extremes(means, marks.MOST_ROWS)
    if isinstance(factor.domain, Levels) and factor.domain.ordered:
        levels.sort(key=factor.domain.names.index)
    return levels, note


def _levels(points: pd.DataFrame, factor: Factor, unit: str, data: pd.DataFrame) -> Sketch:
    levels, note = _shown_levels(points["value"], factor)

    def draw(axes: Axes) -> None:
        marks.level_dots(axes, points.loc[levels], marks.level_looks(factor))
        label_rows(axes, levels, factor.name)
        label_axis(axes.xaxis, unit)

    reading = f"A dot is the mean {unit} at that level, over all other factors; its line spans {_SPREAD}."
    return Sketch(f"Marginal of {factor.name}", reading + note, data, draw, marks.rows_height(len(levels)))


def _curve(points: pd.DataFrame, factor: Factor, unit: str, data: pd.DataFrame) -> Sketch:
    def draw(axes: Axes) -> None:
        x = points.index.to_numpy(dtype=float)
        axes.fill_between(x, points["low"], points["high"], color=BLUE, alpha=0.16, linewidth=0)
        axes.plot(x, points["value"], color=BLUE)
        axes.grid(axis="y")
        factor_axis(axes, axes.xaxis, factor)
        label_axis(axes.yaxis, unit)

    reading = f"The line is the mean {unit} at each value, over all other factors; the band spans {_SPREAD}."
    return Sketch(f"Marginal of {factor.name}", reading, data, draw, 2.2)


def _level_pairs(points: pd.DataFrame, rows: Factor, series: Factor, unit: str, data: pd.DataFrame) -> Sketch:
    levels, note = _shown_levels(points["value"], rows)
    parts = {str(name): part.droplevel(1).loc[levels] for name, part in points.groupby(level=1, sort=False)}

    def draw(axes: Axes) -> None:
        marks.dodged_dots(axes, parts, marks.level_looks(series), series.name)
        label_rows(axes, levels, rows.name)
        label_axis(axes.xaxis, unit)

    reading = (
        f"A dot is the mean {unit} of a pair of levels; its line spans {_SPREAD}. "
        "Where the gaps within a row change from row to row, the two interact."
    )
    height = marks.rows_height(len(levels), len(parts))
    return Sketch(f"Marginal of {rows.name} × {series.name}", reading + note, data, draw, height)


def _curves(points: pd.DataFrame, series: Factor, along: Factor, unit: str, data: pd.DataFrame) -> Sketch:
    parts = {str(name): part.droplevel(0) for name, part in points.groupby(level=0, sort=False)}

    def draw(axes: Axes) -> None:
        marks.curves(axes, parts, marks.level_looks(series), series.name, along, Quantity(unit))

    reading = (
        f"A coloured line is the mean {unit} of one level; its band spans {_SPREAD}. "
        "Where the lines are not parallel, the two interact." + marks.curves_note(len(parts))
    )
    return Sketch(
        f"Marginal of {series.name} × {along.name}", reading, data, draw, marks.curves_height(len(parts))
    )


def _map(values: pd.Series, down: Factor, across: Factor, unit: str, data: pd.DataFrame) -> Sketch:
    grid, notes = values.unstack(), set()
    for position, factor in enumerate((down, across)):
        if _has_levels(factor):
            levels, note = _shown_levels(values, factor, position)
            grid = grid.reindex(levels, axis=position)
            notes.add(note)

    def draw(axes: Axes) -> None:
        x, y = (
            _map_axis(axes, axes.xaxis, across, grid.columns),
            _map_axis(axes, axes.yaxis, down, grid.index),
        )
        mesh = axes.pcolormesh(x, y, grid.to_numpy(dtype=float), cmap="viridis", shading="flat")
        bar = axes.figure.colorbar(mesh, location="top", aspect=30, use_gridspec=False)
        label_axis(bar.ax.xaxis, unit, 4)

    reading = (
        f"The colour is the mean {unit} of a pair of values; darker is lower. "
        "Where the pattern changes from row to row, the two interact."
    )
    height = 1.6 + 0.13 * len(grid) + _has_levels(across) if _has_levels(down) else 3.0
    title = f"Marginal of {down.name} × {across.name}"
    return Sketch(title, reading + "".join(sorted(notes)), data, draw, height)


def _map_axis(axes: Axes, axis: Axis, factor: Factor, values: pd.Index) -> np.ndarray:
    """Labels one side of a map, and returns its cells' edges."""
    if not _has_levels(factor):
        factor_axis(axes, axis, factor)
        centres = values.to_numpy(dtype=float)
        return np.concatenate([centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]])
    upright = axis is axes.xaxis
    axis.set_ticks(range(len(values)), [shorten(name, 18) for name in values], rotation=90 * upright)
    axis.set_label_text(shorten(factor.name))
    axis.set_inverted(not upright)
    return np.arange(len(values) + 1) - 0.5
