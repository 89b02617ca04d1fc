"""Two outcomes against each other, and the precision that a growing study reached."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from heurlens.analysis.trade_offs import TradeOff
from heurlens.design.growth import Round
from heurlens.design.space import Space
from heurlens.report.canvas import Sketch
from heurlens.report.figures import marks
from heurlens.report.figures.axes import label_axis, legend
from heurlens.report.figures.effects import change_in
from heurlens.report.style import BLUE, GREY, look

_MOST_CHANGES = 8


def trade_off(found: TradeOff, space: Space) -> Sketch:
    table = found.table.head(_MOST_CHANGES)
    points = [marks.points(table, f"estimate_{side}", f"low_{side}", f"high_{side}") for side in (1, 2)]
    quantities = [
        change_in(scale, own["high"].max()) for scale, own in zip(found.scales, points, strict=True)
    ]
    x, y = (quantity.place(own) for quantity, own in zip(quantities, points, strict=True))
    own = marks.level_looks(space[table["parameter"].iloc[0]]) if table["parameter"].nunique() == 1 else {}
    looks = [own.get(value, look(at)) for value, at in zip(table["value"], table["position"], strict=True)]

    def draw(axes: Axes) -> None:
        for row in range(len(table)):
            across, up, style = x.iloc[row], y.iloc[row], looks[row]
            axes.hlines(up["value"], across["low"], across["high"], color=style.colour, linewidth=0.7)
            axes.vlines(across["value"], up["low"], up["high"], color=style.colour, linewidth=0.7)
            axes.plot(across["value"], up["value"], **style.point)
        quantities[0].mark(axes, axes.xaxis)
        quantities[1].mark(axes, axes.yaxis)
        legend(
            axes,
            {name: marks.key(looks[row], line=False) for row, name in enumerate(table["change"])},
            longest=60,
        )

    first, second = found.scales
    corner = f"{'upper' if second.maximise else 'lower'} {'right' if first.maximise else 'left'}"
    reading = (
        "A dot is one change of one parameter, with its average effect on both outcomes and their "
        f"intervals. A change in the {corner} quarter improves both."
    )
    if len(table) < len(found.table):
        reading += f" Of {len(found.table)} changes with an effect, the {len(table)} largest are drawn."
    return Sketch(f"Trade-off between {first.outcome} and {second.outcome}", reading, found.table, draw, 2.6)


def narrowing(rounds: Sequence[Round], wanted: float, unit: str) -> Sketch:
    data = pd.DataFrame([(each.runs, each.width) for each in rounds], columns=["runs", "half_width"])
    known = data[np.isfinite(data["half_width"])]

    def draw(axes: Axes) -> None:
        axes.plot(known["runs"], known["half_width"], color=BLUE, marker="o")
        axes.axhline(wanted, color=GREY, linewidth=0.7, linestyle=":")
        label_axis(axes.xaxis, "runs")
        label_axis(axes.yaxis, f"widest interval (± {unit})")
        axes.set(xlim=(0, None), ylim=(0, None))

    reading = "A dot is one round of the study. The dotted line is the precision that was asked for."
    return Sketch("Precision as runs were added", reading, data, draw, 1.9)
