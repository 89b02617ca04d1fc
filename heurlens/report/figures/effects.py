"""What a fitted model says: costs and differences by level, and along a feature."""

from itertools import product

import pandas as pd
from matplotlib.axes import Axes

from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.model import Model
from heurlens.analysis.wording import as_text
from heurlens.design.errors import InputError
from heurlens.design.exhibits import ByLevel, read_values
from heurlens.design.values import Setting, Value, spell
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import Quantity, heading, label_rows
from heurlens.report.formats import show
from heurlens.report.style import look

_NUMBER_STOPS = 5
_CURVE_POINTS = 41
_LARGE_CHANGE = 100
"""In per cent."""


def by_level(model: Model, request: ByLevel, response: str) -> Sketch:
    """A row for each level of one parameter, and a series for each level of the other."""
    compared, contrast = request.parameters[0], request.kind == "contrast"
    levels = {name: _levels(model, request, name) for name in request.parameters}
    if contrast:
        levels[compared] = [level for level in levels[compared] if level != model.reference[compared]]
    measure = _measure(model, request.unit) if contrast else "cost"
    points = _level_points(model, levels, request.at, measure)
    quantity = quantity_of(points, measure, response)
    rows, *others = sorted(levels, key=lambda name: -len(levels[name]))
    shown, note = extremes(points, rows, marks.MOST_ROWS)
    placed, series = quantity.place(points), {}
    for name in others:
        chosen, more = extremes(points, name, marks.MOST_SERIES)
        series, note = {level: placed.xs(level, level=name).loc[shown] for level in chosen}, note + more
    against = f"against {show(model.reference[compared])}" * contrast
    where = f"at {_spelt(request.at)}" * bool(request.at)

    def draw(axes: Axes) -> None:
        if series:
            marks.dodged_dots(axes, series, marks.level_looks(model.space[others[0]]), others[0])
        else:
            marks.level_dots(axes, placed.loc[shown], marks.level_looks(model.space[rows]))
        label_rows(axes, shown, rows)
        quantity.mark(axes, axes.xaxis, 4)
        heading(axes, ", ".join(filter(None, [against, where])))

    what = f"the change in {response} {against}" if contrast else f"the predicted {response}"
    reading = f"A dot is {what}, with its pointwise interval.{_held(model, {*levels, *request.at})}{note}"
    title = f"Effect of {compared} {where}" if contrast else f"Predicted {response} {where}"
    height = marks.rows_height(len(shown), len(series)) + 0.2
    return Sketch(title.strip(), reading, points.reset_index(allow_duplicates=True), draw, height)


def bands(model: Model, parameter: str, feature: str, response: str) -> Sketch:
    """A parameter's effect along a feature, with the other parameters at their references."""
    path, measure = model.path(feature, _CURVE_POINTS), _measure(model, "percent")
    points = _band_points(model, parameter, path.points, feature, measure)
    where = f"at {_spelt(path.held)}" * bool(path.held)
    held = _held(model, {parameter, *path.points})
    return _along(
        model, points, quantity_of(points, measure, response), model.reference[parameter], where, held
    )


def _along(
    model: Model, points: pd.DataFrame, quantity: Quantity, reference: Value, where: str, others: str
) -> Sketch:
    """`points` is indexed by a parameter's values and a feature's."""
    parameter, feature = points.index.names
    along_levels = isinstance(model.reference[feature], str)
    shown, note = extremes(points, parameter, marks.MOST_SERIES if along_levels else marks.MOST_CURVES)
    rows, more = extremes(points, feature, marks.MOST_ROWS) if along_levels else ([], "")
    series = {name: points.xs(name, level=0) for name in shown}
    looks = {name: look(place) for place, name in enumerate(shown)} | marks.level_looks(
        model.space[parameter]
    )
    against = f"against {as_text(reference)}"

    def draw(axes: Axes) -> None:
        heading(axes, ", ".join(filter(None, [against, where])))
        if along_levels:
            marks.dodged_dots(
                axes, {name: quantity.place(series[name].loc[rows]) for name in shown}, looks, parameter
            )
            label_rows(axes, rows, feature)
            quantity.mark(axes, axes.xaxis, 4)
        else:
            marks.curves(axes, series, looks, parameter, model.space[feature], quantity)

    reading = (
        f"The {quantity.label} {against}.{others} A band holds at every value at once: where it leaves out "
        f"zero, the difference is clear.{note}{more}{marks.curves_note(len(shown))}"
    )
    height = marks.rows_height(len(rows), len(shown)) if along_levels else marks.curves_height(len(shown))
    title = f"Effect of {parameter} by {feature} {where}".strip()
    return Sketch(title, reading, points.reset_index(allow_duplicates=True), draw, height + 0.2)


def _levels(model: Model, request: ByLevel, name: str) -> list[str]:
    if name not in request.levels:
        return [spell(level) for level in model.values(name)]
    written = (read_values({name: level}, model.space)[name] for level in request.levels[name])
    return list(dict.fromkeys(map(spell, written)))


def _level_points(model: Model, levels: dict[str, list[str]], at: Setting, measure: str) -> pd.DataFrame:
    """For each combination of levels: the cost, or its change from the first parameter's reference."""
    compared, *others = levels
    cases = pd.DataFrame(product(*(levels[name] for name in others)), columns=others)
    cases[list(at)] = list(at.values())
    tables = [
        model.predict({compared: level}, cases)
        if measure == "cost"
        else model.compare({compared: level}, {}, cases)
        for level in levels[compared]
    ]
    index = pd.MultiIndex.from_product(levels.values(), names=levels)
    return _points(tables, measure, "", index if others else index.get_level_values(0))


def _band_points(
    model: Model, parameter: str, path: pd.DataFrame, feature: str, measure: str
) -> pd.DataFrame:
    reference = model.reference[parameter]
    values = [value for value in model.values(parameter, _NUMBER_STOPS) if value != reference]
    if not isinstance(reference, str) and len(values) > marks.MOST_SERIES:
        values = [values[round(part * (len(values) - 1) / 3)] for part in range(marks.MOST_SERIES)]
    tables = [model.compare({parameter: value}, {}, path) for value in values]
    index = pd.MultiIndex.from_product([list(map(spell, values)), path[feature]], names=[parameter, feature])
    return _points(tables, measure, "_band", index)


def _points(tables: list[pd.DataFrame], measure: str, band: str, index: pd.Index) -> pd.DataFrame:
    if all(table[measure].isna().all() for table in tables):
        raise InputError("the runs cannot estimate any of it")
    return marks.points(pd.concat(tables), measure, f"{measure}{band}_low", f"{measure}{band}_high").set_axis(
        index
    )


def extremes(points: pd.DataFrame, name: str, most: int) -> tuple[list[str], str]:
    """The levels to show, in their own order, so that figures can be compared."""
    means = points["value"].groupby(level=name, sort=False).mean()
    shown, note = marks.extremes(means, most)
    return [level for level in means.index if level in shown], note


def _measure(model: Model, unit: str) -> str:
    return "percent" if unit == "percent" and model.positive else "difference"


def quantity_of(points: pd.DataFrame, measure: str, response: str) -> Quantity:
    if measure == "cost":
        return Quantity(f"predicted {response}")
    if measure == "difference":
        return Quantity(f"change in {response}", is_change=True)
    ratios = bool(points["high"].max() > _LARGE_CHANGE)
    return Quantity(f"change in {response} (%{', log scale' * ratios})", True, ratios)


def change_in(scale: Scale, largest: float) -> Quantity:
    """The axis for differences in the findings' unit."""
    ratios = scale.log and bool(largest > _LARGE_CHANGE)
    return Quantity(
        f"change in {scale.outcome} (%, log scale)" if ratios else f"change in {scale.quantity}", True, ratios
    )


def _spelt(values: Setting) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in values.items())


def _held(model: Model, varied: set[str]) -> str:
    held = {name: value for name, value in reversed(model.reference.items()) if name not in varied}
    return f" Held fixed: {_spelt(held)}." if held else ""
