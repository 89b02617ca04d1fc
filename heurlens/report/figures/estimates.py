"""Estimates with intervals, beside others of the same thing: published ones, or real runs."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import wrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from heurlens.analysis.model.model import Model
from heurlens.design.errors import InputError
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import label_axis, label_rows, zero_line
from heurlens.report.style import BLUE, RED, Look
from heurlens.report.tables.models import Published, term_names, with_published

_OURS, _OTHER = Look(BLUE), Look(RED, "s", hollow=True)


def coefficients(model: Model, published: Published, response: str) -> Sketch:
    """Only the parameters' coefficients, since those of features are in other units."""
    own = [
        bool(term) and all(model.space[name].role == "parameter" for name, _ in term) for term in model.terms
    ]
    table = with_published(model, published)[own]
    if len(table) < 2:
        raise InputError("the model has fewer than two coefficients of parameters")
    strongest = np.sort(
        np.argsort(-(table["estimate"] / table["se"]).abs().to_numpy(), kind="stable")[: marks.MOST_ROWS]
    )
    shown = table.iloc[strongest]
    series = {"ours": marks.points(shown, "estimate", "low", "high")}
    if "paper" in table:
        series["paper"] = marks.points(shown, "paper", "paper_low", "paper_high")
    reading = (
        "A dot is a coefficient on an average instance, against the reference levels, with its 95% "
        "interval. A number's is for one unit of what its label says."
    )
    if len(shown) < len(table):
        reading += f" These are the clearest {len(shown)} of {len(table)}."
    return _beside(
        "Coefficients",
        reading,
        table,
        series,
        list(shown["term"].map(term_names(model))),
        f"change in {modelled(model, response)}",
    )


def advice(whole: pd.DataFrame, quantity: str) -> Sketch:
    table = whole[whole[["predicted_gain", "observed_gain"]].fillna(0).any(axis=1)]
    table = table.assign(predicted_gain_low=np.nan, predicted_gain_high=np.nan)
    series = {
        name: marks.points(table, f"{name}_gain", f"{name}_gain_low", f"{name}_gain_high")
        for name in ("predicted", "observed")
        if table[f"{name}_gain"].notna().any()
    }
    if len(table) < 2 or "observed" not in series:
        raise InputError("one gain needs no figure")
    reading = (
        "What the best sampled setting gains, "
        + " and ".join({"predicted": "as predicted", "observed": "in new runs"}[name] for name in series)
        + ". A line is the interval of a measured gain."
    )
    label = f"gain in {quantity}"
    rows = [
        (*wrap(region, 30, max_lines=3), *wrap(f"over {against}", 30, max_lines=2))
        for region, against in zip(table["region"], table["against"], strict=True)
    ]
    sketch = _beside("The advice's gain", reading, whole, series, rows, label)
    return replace(sketch, height=marks.rows_height(len(rows) * (1 + max(map(len, rows)))) * 0.75 + 0.4)


def _beside(
    title: str,
    reading: str,
    data: pd.DataFrame,
    series: dict[str, pd.DataFrame],
    rows: Sequence[object],
    label: str,
) -> Sketch:
    def draw(axes: Axes) -> None:
        zero_line(axes)
        if list(series) == ["ours"]:
            marks.dots(axes, np.arange(len(rows)), series["ours"], _OURS)
        else:
            marks.dodged_dots(axes, series, dict(zip(series, (_OURS, _OTHER), strict=False)))
        label_rows(axes, rows)
        label_axis(axes.xaxis, label, 4)

    return Sketch(title, reading, data, draw, marks.rows_height(len(rows), len(series)))


def modelled(model: Model, response: str) -> str:
    """The label of the transformed response, such as `log cost`."""
    power, multiply = model.plan.response.power, model.plan.response.multiply
    factor = f"{multiply:g}".replace("e+0", "e")
    if power == -1:
        return f"{factor} / {response}"
    form = f"log {response}" if power == 0 else response if power == 1 else f"{response}^{power:g}"
    return form if multiply == 1 else f"{factor} × {form}"
