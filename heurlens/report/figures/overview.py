"""All confirmed effects in one picture."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import blended_transform_factory

from heurlens.analysis.findings.leading import Leading
from heurlens.analysis.findings.scale import Scale
from heurlens.design.errors import InputError
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import label_rows, legend
from heurlens.report.figures.effects import change_in
from heurlens.report.style import BLUE, GREY, INK, Look, shorten

_MOST_ROWS = 12
_BAND = "#bcd9ec"


def overview(leading: list[Leading], scale: Scale) -> Sketch:
    if not leading:
        raise InputError("no effect is confirmed")
    rows = []
    for each in leading:
        average, pair = each.average, map(each.axis.short, (each.group, each.anchor))
        ends = np.array([average.value, average.low, average.high, *(each.reach or [np.nan] * 2)])
        rows.append((each.axis.name, *pair, *scale.shown(ends), "; ".join(each.depends_on)))
    numbers = ["value", "low", "high", "least", "greatest"]
    data = pd.DataFrame(rows, columns=["parameter", "a", "b", *numbers, "depends_on"])
    shown = data.head(_MOST_ROWS)
    quantity = change_in(scale, shown[numbers].max(axis=None))
    placed = quantity.place(shown[numbers])

    def draw(axes: Axes) -> None:
        places = np.arange(len(shown))
        axes.hlines(places, placed["least"], placed["greatest"], color=_BAND, linewidth=6.5)
        marks.dots(axes, places, placed, Look(BLUE))
        label_rows(axes, [""] * len(shown))
        beside = blended_transform_factory(axes.transAxes, axes.transData)
        for place, row in enumerate(shown.itertuples()):
            own = leading[place]
            pair = " vs ".join(shorten(own.axis.brief(each), 16) for each in (own.group, own.anchor))
            axes.text(
                -0.02,
                place - 0.03,
                shorten(row.parameter),
                transform=beside,
                ha="right",
                va="bottom",
                weight="bold",
            )
            axes.text(-0.02, place + 0.03, pair, transform=beside, ha="right", va="top", color=GREY, size=7.5)
            size = _signed(own, scale) if own.clear else "varies"
            axes.text(1.02, place, size, transform=beside, va="center", color=INK)
        quantity.mark(axes, axes.xaxis, 4)
        if placed["least"].notna().any():
            keys = {
                "average": marks.key(Look(BLUE)),
                "where it varies": Line2D([], [], color=_BAND, linewidth=6.5),
            }
            legend(axes, keys)

    reading = (
        f"A dot is the average change in the {scale.outcome} from the second value to the first, with its "
        f"interval. {'Higher' if scale.maximise else 'Lower'} is better."
    )
    if placed["least"].notna().any():
        reading += (
            " A pale bar spans that change over the instances and settings on which it was shown to depend."
        )
    if any(each.axis.brief(0) != each.axis.short(0) for each in leading[:_MOST_ROWS]):
        reading += " Highest and lowest are the outer ranges of a number."
    if len(shown) < len(data):
        reading += f" These are the largest {len(shown)} of {len(data)}."
    return Sketch("The confirmed effects", reading, data, draw, 0.55 + 0.29 * max(len(shown), 2))


def _signed(leading: Leading, scale: Scale) -> str:
    """The effect with its sign, rounded as in the findings' sentences."""
    return ("+" if leading.average.value > 0 else "−") + scale.claim(leading.average)[0].split()[0]
