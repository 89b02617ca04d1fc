"""Axes, their labels, and legends."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from heurlens.design.domains import Range
from heurlens.design.space import Factor
from heurlens.report.formats import figure
from heurlens.report.style import GREY, LINES, shorten

_LEGEND_CHARACTERS = 64
_RATIO_TICKS = (0, 100, -50, 1000, -90, 10_000, -99, 100_000, 1_000_000, 500, 200, 300, 50, 3000, -75, -25)
"""Candidate ticks in per cent, in order of preference."""


@dataclass(frozen=True)
class Quantity:
    """What a figure's values are."""

    label: str
    is_change: bool = False
    """If so, a line marks zero."""
    ratios: bool = False
    """Large changes in per cent, drawn on a log scale so that doubling and halving look equal."""

    def place(self, points: pd.DataFrame) -> pd.DataFrame:
        return np.log1p(points.clip(-99.9, max(_RATIO_TICKS)) / 100) if self.ratios else points

    def mark(self, axes: Axes, axis: Axis, ticks: int = 5) -> None:
        """Labels the axis. Call it after drawing the data."""
        if self.is_change:
            zero_line(axes, vertical=axis is axes.xaxis)
        label_axis(axis, self.label, ticks)
        if self.ratios:
            (low, high), places = axis.get_view_interval(), dict[float, str]()
            for tick in _RATIO_TICKS:
                place = math.log1p(tick / 100)
                if low <= place <= high and all(
                    abs(place - other) > (high - low) / (ticks + 2) for other in places
                ):
                    places[place] = figure(tick)
            axis.set_ticks(list(places), list(places.values()))


def zero_line(axes: Axes, vertical: bool = True) -> None:
    (axes.axvline if vertical else axes.axhline)(0, color=GREY, linewidth=0.7, zorder=1)


def label_rows(axes: Axes, labels: Iterable[object], title: str = "") -> None:
    """Row 0 is at the top. A tuple is a label of several lines."""
    texts = ["\n".join(map(shorten, label if isinstance(label, tuple) else [label])) for label in labels]
    axes.set_yticks(range(len(texts)), texts, linespacing=LINES)
    axes.set_ylim(max(len(texts), 1) - 0.4, -0.6)
    axes.set_ylabel(shorten(title, 14 + len(texts)))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def label_axis(axis: Axis, label: str, ticks: int = 5, characters: int = 31) -> None:
    axis.set_label_text(textwrap.fill(shorten(label, 60), characters), linespacing=LINES)
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10], min_n_ticks=min(ticks, 3)))


def factor_axis(axes: Axes, axis: Axis, factor: Factor, ticks: int = 5) -> None:
    """An axis along a numeric factor, on the scale that it was sampled on."""
    label_axis(axis, factor.name, ticks)
    if isinstance(factor.domain, Range) and factor.domain.log:
        log_axis(axes, axis, factor.domain.high / factor.domain.low, ticks)
    elif isinstance(factor.domain, Range) and factor.domain.integer:
        axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True))


def log_axis(axes: Axes, axis: Axis, span: float, ticks: int = 5) -> None:
    """`span` is the ratio of its ends."""
    (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 8 * ticks**2 else (1,), numticks=ticks + 1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: figure(value, 1)))
    axis.set_minor_locator(NullLocator())


def heading(axes: Axes, text: str) -> None:
    """A line above the figure, for essential context such as the reference level."""
    axes.figure.suptitle(textwrap.fill(shorten(text, 110), 60), color=GREY, linespacing=LINES)


def legend(axes: Axes, keys: Mapping[str, Artist], title: str = "", longest: int = 24) -> None:
    """Puts the legend under the figure, where it hides no data."""
    labels = [shorten(label, longest) for label in keys]
    fitting = max(1, _LEGEND_CHARACTERS // (max(map(len, labels)) + 7))
    axes.figure.legend(
        list(keys.values()), labels, title=shorten(title, 50) or None, loc="lower center", ncols=fitting
    )
