"""The contrasts that the findings were read from, as points over the regression's curve."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.findings.averages import anchor_of
from heurlens.analysis.model.agreement import curve
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.model.model import Model
from heurlens.analysis.plan.basis import numbers
from heurlens.analysis.wording import stretch
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError
from heurlens.design.values import Value, spell
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import heading, label_rows
from heurlens.report.figures.effects import change_in, extremes
from heurlens.report.style import look

_CURVE_POINTS = 25
_VALUES_OF_A_GROUP = 5


def effect(model: Model, contrasts: Contrasts, answer: Answer) -> Sketch:
    """Each group against the reference: in rows, or along whichever factor is a number."""
    axis, context, scale = answer.axis, answer.context, contrasts.scale
    # For a numeric parameter, use the same reference group as its finding.
    anchor = (
        anchor_of(answer, scale)[0]
        if axis.bounds and not context and scale.stated(answer.differences).any()
        else axis.reference
    )
    others = [group for group in range(len(axis)) if group != anchor]
    if axis.bounds and context:
        swings = np.nan_to_num(np.ptp(answer.against(others, anchor).value, axis=1))
        others = [others[index] for index in sorted(np.argsort(swings)[-2:])]  # more would hide each other
    names, against = [_name(axis, group) for group in others], f"against {axis.phrase(anchor)}"
    along, plan = context or axis, model.plan
    # Omit the model if it lacks this interaction or fits capped times: it would seem to contradict the dots.
    planned = {frozenset(each) for each in (*plan.effects, *plan.unmoderated)}
    has_it = (
        not context
        or frozenset(answer.effect) in planned
        or (context.name in plan.moderators and (axis.name,) in plan.effects)
    )
    with_model = has_it and not contrasts.uncapped
    is_curve = bool(along.bounds) and (len(along) > 2 or any(low < high for low, high in along.bounds))

    def table(found: Intervals, index: pd.Index) -> pd.DataFrame:
        ends = {"value": found.value, "low": found.low, "high": found.high}
        return pd.DataFrame({name: scale.shown(values).ravel() for name, values in ends.items()}, index)

    def modelled(groups: list[list[Value]], places: list[Value]) -> Intervals:
        return curve(model, answer, [*groups, _typical(axis, anchor)], places, scale.log)

    found, groups = answer.against(others, anchor), [_typical(axis, group) for group in others]
    places: list[Value] = [""]
    if context:
        places = context.values if is_curve else [_name(context, at) for at in range(len(context))]
    levels = [axis.name, context.name if context else "where"]
    points, lines = table(found, pd.MultiIndex.from_product([names, places], names=levels)), None
    if points["value"].count() < 2:
        raise InputError("one number needs no figure")
    if not is_curve:
        at = [_typical(context, each)[0] for each in range(len(context))] if context else places
        points["model"] = scale.shown(modelled(groups, at).value).ravel()
    elif context:
        x = _spread(contrasts, context)
        lines = table(modelled(groups, x), pd.MultiIndex.from_product([names, x], names=levels))
    else:
        x, names, levels = _spread(contrasts, axis), [axis.name], ["series", axis.name]
        lines = table(
            modelled([[value] for value in x], [""]), pd.MultiIndex.from_product([names, x], names=levels)
        )
        points.index = pd.MultiIndex.from_product(
            [names, [axis.values[group] for group in others]], names=levels
        )
        points.loc[(axis.name, axis.values[anchor]), :] = 0.0
    if not with_model:
        points = points.drop(columns="model", errors="ignore")
        lines = (
            lines
            if lines is None
            else points.sort_index(level=1, sort_remaining=False).assign(low=np.nan, high=np.nan)
        )
    data = pd.concat({"contrast": points, "regression": None if not with_model else lines}, names=["source"])
    reach = marks.reach_of(points)
    points, lines = marks.cut_off(points, reach), lines if lines is None else marks.cut_off(lines, reach)
    quantity = change_in(scale, points["high"].max())
    most = marks.MOST_CURVES if is_curve else marks.MOST_SERIES if context else marks.MOST_ROWS
    shown, note = extremes(points, levels[0], most)
    rows, more = extremes(points, levels[1], marks.MOST_ROWS) if context and not is_curve else ([], "")
    looks = {axis.name: look(0)} | {_name(axis, group): marks.group_look(axis, group) for group in others}

    def draw(axes: Axes) -> None:
        heading(
            axes,
            against
            if not with_model
            else f"{against} ({'ticks' if lines is None else 'curves'}: regression)",
        )
        dots = {name: points.xs(name, level=0) for name in shown}
        if lines is not None:
            series = {name: lines.xs(name, level=0) for name in shown}
            marks.curves(axes, series, looks, axis.name, along.factor, quantity, dots)
            return
        if context:
            marks.dodged_dots(
                axes, {name: quantity.place(dots[name].loc[rows]) for name in shown}, looks, axis.name
            )
        else:
            marks.level_dots(axes, quantity.place(points.droplevel(1).loc[shown]), looks)
        label_rows(axes, rows or shown, along.name)
        quantity.mark(axes, axes.xaxis, 4)

    reading = (
        f"A dot is the change in the {scale.outcome} {against}, measured in the runs themselves, with "
        "the findings' interval. "
        + ("" if lines is None else f"It stands at the median of its range of {along.name}. ")
        + (
            ""
            if not with_model
            else "A grey tick is the regression's value."
            if lines is None
            else "Curves are the regression's."
        )
        + f"{note}{more}{marks.curves_note(len(shown)) if lines is not None else ''}"
    )
    if len(others) < len(axis) - 1:
        reading += f" Of the other ranges of {axis.name}, the two whose effects change most are drawn."
    if points[["cut_low", "cut_high"]].notna().any(axis=None):
        reading += " An arrow marks an interval that goes on beyond the axis."
    height = marks.curves_height(len(shown))
    if lines is None:
        height = marks.rows_height(len(rows), len(shown)) if context else marks.rows_height(len(shown))
    return Sketch(
        f"Effect of {' by '.join(answer.effect)}",
        reading,
        data.reset_index(allow_duplicates=True),
        draw,
        height + 0.2,
    )


def _name(groups: Groups, group: int) -> str:
    return stretch(*groups.bounds[group]) if groups.bounds else groups.label(group)


def _typical(groups: Groups, group: int) -> list[Value]:
    """Representative values of the group, at which to evaluate the model."""
    domain = groups.factor.domain
    if groups.member and isinstance(domain, Levels):
        return ["".join(member for member in domain.members if group or member != groups.member)]
    if groups.numbers is None:
        return [spell(groups.values[group])]
    x = groups.numbers[groups.codes == group]
    shares = (np.arange(_VALUES_OF_A_GROUP) + 0.5) / _VALUES_OF_A_GROUP
    return [domain.typed(value) for value in np.quantile(x, shares, method="lower").tolist()]


def _spread(contrasts: Contrasts, groups: Groups) -> list[Value]:
    """Observed values, spread over the whole range, at which to draw a curve."""
    x = numbers(contrasts.runs.table[groups.name].dropna())
    found = np.unique(np.quantile(x, np.linspace(0, 1, _CURVE_POINTS), method="lower"))
    return [groups.factor.domain.typed(value) for value in found.tolist()]
