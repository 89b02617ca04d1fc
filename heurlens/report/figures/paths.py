"""Analyses that go a step at a time: selection, elimination and ablation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from heurlens.analysis.importance.ablation import Ablation
from heurlens.analysis.importance.selection import Selection
from heurlens.design.errors import InputError
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import label_axis, label_rows, legend
from heurlens.report.formats import figure
from heurlens.report.style import BLUE, PALE, RED, Look, shorten

_REPEAT: dict[str, Any] = {"color": PALE, "linewidth": 0.6, "zorder": 1.8}
_MEAN, _REAL = Look(BLUE), Look(RED, "s", hollow=True)


def selection(result: Selection, direction: str) -> Sketch:
    """The factors in their usual order, each at the mean error of that step."""
    forward = direction == "forward"
    paths = result.paths[result.paths["direction"] == direction]
    errors = paths.pivot(index="step", columns="repeat", values="rmse")
    order = result.table[result.table["direction"] == direction]
    sign = "+" if forward else "−"
    labels = ["no factor" if forward else "all factors"] + [
        f"{sign} {shorten(factor, 21)} ({agreement:.0%})"
        for factor, agreement in zip(order["factor"], order["agreement"], strict=True)
    ]

    def draw(axes: Axes) -> None:
        axes.plot(errors.to_numpy(), np.arange(len(errors)), **_REPEAT)
        axes.plot(errors.mean(axis=1), np.arange(len(errors)), **_MEAN.point)
        label_rows(axes, labels)
        label_axis(axes.xaxis, f"RMSE of {result.unit}")
        legend(axes, {"mean": marks.key(_MEAN), "each repeat": Line2D([], [], **_REPEAT)})

    reading = (
        "Read downwards: the error on held-out data after each step. "
        + ("The first factors added" if forward else "The last factors removed")
        + " matter most. Factors stand in their usual order; a percentage says how often one came at its "
        "commonest step."
    )
    title = "Forward selection" if forward else "Backward elimination"
    return Sketch(title, reading, paths, draw, marks.rows_height(len(labels)))


def ablation(result: Ablation | None, direction: str, repeat: int | None = None) -> Sketch:
    """`repeat` counts from 1."""
    if result is None or not result.has_a_path:
        raise InputError("there is no ablation to show")
    steps = result.table[result.table["direction"] == direction]
    paths = result.paths[result.paths["direction"] == direction]
    if repeat and (steps := paths[paths["repeat"] == repeat - 1]).empty:
        raise InputError(f"the ablation has no repeat {repeat}; raise `importance.repeats`")
    repeats = paths.pivot(index="step", columns="repeat", values="predicted")
    labels = ["source" if direction == "forward" else "target"] + [
        shorten(name, 19) + ("" if np.isnan(gain) else f" ({figure(round(100 * gain))}%)")
        for name, gain in zip(steps["parameter"].iloc[1:], steps["gain"].iloc[1:], strict=True)
    ]
    shown = _telling(len(steps), direction == "forward")
    data, steps, repeats, labels = steps, steps.iloc[shown], repeats.iloc[shown], labels[shown]
    rows = np.arange(len(steps))
    # Real runs cannot be normalised like the forest's costs, so draw them only on a relative or raw scale.
    run = "observed" in steps and steps["observed"].notna().any() and result.costs in ("relative", "raw")

    def draw(axes: Axes) -> None:
        axes.plot(repeats.to_numpy(), np.arange(len(repeats)), **_REPEAT)
        axes.plot(steps["predicted"], rows, **_MEAN.point)
        keys = {
            f"repeat {repeat}" if repeat else "predicted": marks.key(_MEAN),
            "each repeat": Line2D([], [], **_REPEAT),
        }
        label_rows(axes, labels)
        label_axis(axes.xaxis, result.unit)
        if run:
            real = marks.points(steps, "observed", "low", "high") + result.table["predicted"].iloc[0]
            marks.dots(axes, rows + 0.25, real, _REAL)
            keys["real runs"] = marks.key(_REAL, line=False)
        legend(axes, keys)

    forward = direction == "forward"
    reading = (
        "Read downwards: each row changes one more parameter, "
        + ("the one that then gains most" if forward else "the one that then loses least")
        + (f". A percentage is its part of the whole {result.whole}" if steps["gain"].count() else "")
        + ". A repeat may take another order."
        + (" Beside them are real runs of the main steps, with 95% intervals." if run else "")
    )
    title = "Ablation from the source to the target" if forward else "Ablation back from the target"
    return Sketch(title, reading, data, draw, marks.rows_height(len(labels)) + 0.2 * run)


def _telling(steps: int, forward: bool) -> slice:
    """The rows of a long path to show: the end with the large steps."""
    return slice(marks.MOST_ROWS) if forward else slice(max(0, steps - marks.MOST_ROWS), None)
