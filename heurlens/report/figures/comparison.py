"""The figures that compare algorithms, and the cactus plot of solving times."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from heurlens.analysis.comparison.contest import Contest
from heurlens.report.canvas import Sketch
from heurlens.report.figures.axes import label_axis, legend, log_axis
from heurlens.report.formats import figure
from heurlens.report.style import GREY, INK, look, shorten

MOST_LINES = 8
_MOST_RANKED = 16
_LONGEST_NAME = 34
_SHORT_NAME = 11
"""Longer names on both sides of the diagram would leave no room for it."""
_DASHES = ("-", (0, (4, 1)), (0, (1, 1)), (0, (4, 1, 1, 1)))


def critical_difference(contest: Contest, chance: float) -> Sketch:
    from scikit_posthocs import critical_difference_diagram

    shown, places = contest.order[:_MOST_RANKED], list(contest.means)
    labels = {name: shorten(name, _LONGEST_NAME) for name in shown}
    one_side = max(map(len, labels.values())) > _SHORT_NAME
    if len(set(labels.values())) < len(shown):
        labels = {name: f"{rank}. {label}" for rank, (name, label) in enumerate(labels.items(), 1)}
    p = pd.DataFrame(1.0, contest.order, contest.order)
    for a, b, value in contest.pairs[["a", "b", "p_holm"]].itertuples(index=False):
        p.loc[a, b] = p.loc[b, a] = value
    # The diagram tests at a fixed 5%, so pass it our decisions as p-values of 0 or 1.
    significant = pd.DataFrame(np.where(p < chance, 0.0, 1.0), p.index, p.columns).loc[shown, shown]

    def draw(axes: Axes) -> None:
        critical_difference_diagram(
            {labels[name]: rank for name, rank in contest.places[shown].mean().items()},
            significant.rename(index=labels, columns=labels),
            ax=axes,
            left_only=one_side,
            label_fmt_left="{label} ({rank:.2f}) ",
            label_fmt_right=" ({rank:.2f}) {label}",
            color_palette={labels[name]: look(places.index(name)).colour for name in shown},
            elbow_props={"linewidth": 0.8},
            marker_props={"s": 14},
            crossbar_props={"color": INK, "linewidth": 2},
        )
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.set_title("mean rank (1 is best)", color=GREY)

    reading = (
        "Each algorithm stands at its mean rank. A thick bar joins algorithms of which no two differ "
        f"significantly, by Wilcoxon's test with Holm's correction.{_only_the_best(len(shown), len(places))}"
    )
    return Sketch(
        "Critical-difference diagram",
        reading,
        contest.ranks,
        draw,
        0.7 + (0.19 if one_side else 0.13) * len(shown),
    )


def performance_profile(contest: Contest) -> Sketch:
    """Dolan and Moré's (2002) profile. It shows differences where ratios have no meaning."""
    scale, costs = contest.scale, contest.costs
    best = costs.min(axis=1)
    behind = (
        (costs.div(best, axis=0)) ** scale.sign if scale.log else scale.shown(1) * costs.sub(best, axis=0)
    )
    behind, shown = behind.mask(contest.unsolved, np.inf), contest.order[:MOST_LINES]
    curves = {name: _shares(behind[name].to_numpy()) for name in contest.means if name in shown}
    start = float(scale.log)
    end = max(behind[shown].where(np.isfinite(behind)).max(axis=None), start + 1e-9)
    usual = behind[shown].where(np.isfinite(behind) & (behind > 0)).median(axis=None)

    def draw(axes: Axes) -> None:
        for name, curve in curves.items():
            x, y = [start, *curve.index, end], [0, *curve, curve.max() if len(curve) else 0]
            axes.step(x, y, where="post", **_line(list(contest.means).index(name)))
        label = (
            f"ratio to the best {scale.label}" if scale.log else f"distance from the best {scale.quantity}"
        )
        label_axis(axes.xaxis, label, characters=50)
        if scale.log and end > 10:
            log_axis(axes, axes.xaxis, end)
        elif not scale.log and end > 20 * usual:  # one poor algorithm would squeeze the others together
            axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(usual)))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: figure(value, 1)))
            axes.set_xlim(0, end)
        label_axis(axes.yaxis, "instances (%)")
        axes.set_ylim(0, 102)
        axes.grid(axis="y")
        legend(
            axes,
            {name: Line2D([], [], **_line(list(contest.means).index(name))) for name in curves},
            longest=_LONGEST_NAME,
        )

    reading = (
        "A line gives the share of instances on which the algorithm is at most that far from the best one. "
        "Higher is better, and the left end is the share on which it is "
        f"best.{_only_the_best(len(shown), len(costs.columns))}"
    )
    return Sketch("Performance profile", reading, _data(curves, "algorithm", "behind"), draw, 2.2)


def cactus(times: Mapping[str, np.ndarray], title: str, name: str, cutoff: float) -> Sketch:
    """`times` are each series' runs, with infinity for one that was not solved."""
    curves = {series: _shares(own) for series, own in times.items()}
    fastest = min(curve.index[0] for curve in curves.values() if len(curve))

    def draw(axes: Axes) -> None:
        for place, curve in enumerate(curves.values()):
            axes.step([0, *curve], [*curve.index[:1], *curve.index] or [np.nan], where="pre", **_line(place))
        axes.axhline(cutoff, color=GREY, linewidth=0.7, linestyle=":")
        label_axis(axes.xaxis, "runs solved (%)")
        label_axis(axes.yaxis, name)
        log_axis(axes, axes.yaxis, cutoff / fastest)
        axes.set_xlim(0, 100)
        axes.grid()
        legend(
            axes,
            {series: Line2D([], [], **_line(place)) for place, series in enumerate(curves)},
            title,
            _LONGEST_NAME,
        )

    reading = (
        f"A line gives the {name} within which that share of the runs was solved. Lower and further right is "
        "better. The dotted line is the cut-off."
    )
    return Sketch(f"Cactus plot by {title}", reading, _data(curves, "series", "time"), draw, 2.3)


def _shares(values: np.ndarray) -> pd.Series:
    """The empirical distribution function, in per cent, at each finite value."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    return pd.Series(100 * np.cumsum(counts) / len(values), distinct)


def _data(curves: Mapping[str, pd.Series], series: str, along: str) -> pd.DataFrame:
    return pd.concat(curves, names=[series, along]).rename("per_cent").reset_index()


def _line(place: int) -> dict[str, Any]:
    return {"color": look(place).colour, "linestyle": _DASHES[place % len(_DASHES)]}


def _only_the_best(shown: int, count: int) -> str:
    return f" Of {count} algorithms, the {shown} with the best ranks are drawn." if shown < count else ""
