"""The runs behind a finding, with no model in between."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from heurlens.analysis.arrays import Floats, Mask, evenly_spaced
from heurlens.analysis.codes import centred_within
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.findings.dependences import clearest_change
from heurlens.analysis.wording import counted
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import Quantity, factor_axis, label_rows, legend
from heurlens.report.figures.effects import change_in
from heurlens.report.style import BLUE, INK, Look

_MOST_RUNS = 1500
_OUTERMOST = 0.005
"""The share of the runs, at each end, that may fall outside the axis."""
_MEANS: dict[str, Any] = {"marker": "D", "markersize": 3.6, "markeredgewidth": 0.6, "zorder": 3}


def behind(contrasts: Contrasts, answer: Answer) -> Sketch:
    """The runs by the parameter's value. For an interaction: two of its groups, along the other factor."""
    runs, scale, axis, along = contrasts.runs, contrasts.scale, answer.axis, answer.context or answer.axis
    pair = answer.pairs[clearest_change(answer, scale)[0]].tolist() if answer.context else []
    series = {axis.short(group): axis.codes == group for group in pair} or {"": axis.codes >= 0}
    series = {name: own & (along.codes >= 0) for name, own in series.items()}
    values = centred_within(scale.measure(runs), runs.blocks)
    data = pd.DataFrame({"value": scale.shown(values)})
    low, high = data["value"][np.any(list(series.values()), axis=0)].quantile([_OUTERMOST, 1 - _OUTERMOST])
    ratios = change_in(scale, high).ratios
    unit = "%, log scale" if ratios else scale.suffix.strip()
    quantity = Quantity(f"{runs.label} against the instance's mean{unit and f' ({unit})'}", True, ratios)
    means = pd.DataFrame(
        {name: pd.Series(values[own]).groupby(along.codes[own]).mean() for name, own in series.items()}
    ).apply(scale.shown)
    shown, note = marks.extremes(means.mean(axis=1), marks.MOST_ROWS)
    rows, looks = sorted(shown), {axis.short(group): marks.group_look(axis, group) for group in pair}
    placed, centres = quantity.place(data)["value"].to_numpy(), quantity.place(means)
    ends = quantity.place(pd.DataFrame([low, high]))[0]
    ends = pd.concat([ends, centres.stack()])
    margin = (ends.max() - ends.min()) / 20 or 1
    limits, is_curve = (
        (ends.min() - margin, ends.max() + margin),
        any(low < high for low, high in along.bounds),
    )

    beyond = int(((placed < limits[0]) | (placed > limits[1]))[np.any(list(series.values()), axis=0)].sum())

    def draw(axes: Axes) -> None:
        for place, (name, own) in enumerate(series.items()):
            drawn, style = _thinned(own, _MOST_RUNS // len(series)), looks.get(name, Look(BLUE))
            if is_curve and along.numbers is not None:
                _dots(axes, along.numbers[drawn], placed[drawn], style.colour, int(drawn.sum()))
                x = [along.values[group] for group in centres.index]
                axes.plot(
                    x, centres[name], color=style.colour if pair else INK, markeredgecolor="white", **_MEANS
                )
                continue
            shift, width = (place - (len(series) - 1) / 2) * 0.4, 0.6 / len(series)
            for row, group in enumerate(rows):
                here = drawn & (along.codes == group)
                heights = row + shift + width * (np.random.default_rng(0).random(here.sum()) - 0.5)
                colour = style.colour if pair else marks.group_look(axis, group).colour
                _dots(axes, placed[here], heights, colour, int(drawn.sum()) * 3 // len(rows))
            axes.plot(
                centres[name][rows],
                np.arange(len(rows)) + shift,
                linestyle="",
                color=INK,
                markeredgecolor="white",
                **_MEANS,
            )
        if is_curve:
            factor_axis(axes, axes.xaxis, along.factor)
            axes.set_ylim(*limits)
            quantity.mark(axes, axes.yaxis)
        else:
            label_rows(axes, map(along.short, rows), along.name)
            axes.set_xlim(*limits)
            quantity.mark(axes, axes.xaxis, 4)
        if pair:
            legend(
                axes,
                {
                    name: marks.key(looks[name]._replace(marker="o", hollow=False), line=False)
                    for name in series
                },
                axis.name,
            )

    count = sum(int(own.sum()) for own in series.values())
    mean = "the mean of all runs" + (" on its instance" if runs.design.blocked else "")
    reading = f"A small dot is one run's {runs.label}, against {mean}. A diamond is a group's mean.{note}"
    reading += (
        " The other parameters vary too, and add to the scatter." if len(contrasts.averages) > 1 else ""
    )
    reading += f" {_MOST_RUNS:,} of {count:,} runs are drawn." if count > _MOST_RUNS else ""
    reading += f" The axis leaves out the {counted(beyond, 'most extreme run')}." if beyond else ""
    table = runs.table[[*filter(None, [runs.instance]), *dict.fromkeys(answer.effect)]].copy()
    table.insert(len(table.columns), "against the mean", data["value"].round(4), allow_duplicates=True)
    drawn = np.any([_thinned(own, _MOST_RUNS // len(series)) for own in series.values()], axis=0)
    height = 2.3 if is_curve else marks.rows_height(len(rows), 1 + len(series))
    return Sketch(f"The runs, by {' and '.join(answer.effect)}", reading, table[drawn], draw, height)


def _thinned(own: Mask, most: int) -> Mask:
    rows, kept = np.flatnonzero(own), np.zeros_like(own)
    kept[rows[evenly_spaced(len(rows), most)]] = True
    return kept


def _dots(axes: Axes, x: Floats, y: Floats, colour: str, crowd: int) -> None:
    axes.plot(x, y, ".", color=colour, markersize=3.2, markeredgewidth=0, alpha=0.3 if crowd > 300 else 0.6)
