"""The tables of a comparison."""

import math

import numpy as np
import pandas as pd

from heurlens.analysis.comparison.contest import Contest
from heurlens.design.spreadsheet import to_csv
from heurlens.report.formats import figure
from heurlens.report.latex import to_latex
from heurlens.report.section import Table
from heurlens.report.tables.cells import MOST_ROWS, Numbers, tabulate


def ranks(contest: Contest) -> Table:
    data = contest.ranks
    reading = (
        "Rank 1 is the best on an instance, and tied algorithms share their ranks. The last two columns "
        "count the instances that it solved with no other being better, and those on which all others are "
        "worse."
    )
    headings = ["algorithm", "mean rank", f"mean {contest.scale.label}", "best on", "alone best on"]
    return tabulate(
        "Mean ranks", reading, data, list(zip(headings, (data[name] for name in data), strict=True))
    )


def pairs(contest: Contest, chance: float) -> Table:
    data = contest.pairs.assign(better=contest.pairs["better"].where(contest.pairs["p_holm"] < chance, ""))
    reading = (
        "The instances on which A is better than B, equal, and worse. p is from Wilcoxon's two-sided "
        "signed-rank test, with Holm's correction for all the pairs."
    )
    p = Numbers("< 0.001" if each < 0.001 else f"{each:.3f}" for each in data["p_holm"])
    counts = [(name, data[name]) for name in ("wins", "ties", "losses")]
    columns = [
        ("A", data["a"]),
        ("B", data["b"]),
        *counts,
        ("p", p),
        ("significantly better", data["better"]),
    ]
    return tabulate("Wins, ties and losses", reading, data, columns)


def by_class(contest: Contest, data: pd.DataFrame, heading: str) -> Table:
    """As papers print it: one row for each class, and each algorithm's best and mean result."""
    measures = ["mean"] if contest.bests.equals(contest.means) else ["best", "mean"]
    names, count = list(contest.means), len(contest.means.columns)
    values = data[measures].to_numpy().reshape(-1, count, len(measures))
    shown = np.r_[: min(len(values), MOST_ROWS) - 1, len(values) - 1]
    values, classes = values[shown], data.iloc[::count].iloc[shown]
    rows = [
        [name, figure(size), *_to_one_place(own.ravel(), contest.scale.is_relative)]
        for name, size, own in zip(classes["class"], classes["instances"], values, strict=True)
    ]
    costs = contest.scale.sign * values
    best = np.isclose(costs, costs.min(axis=1, keepdims=True), rtol=1e-12, atol=0).reshape(len(rows), -1)
    bold = frozenset((row, 2 + column) for row, column in np.argwhere(best).tolist())
    header = [heading, "instances", *(measures * count if measures[1:] else names)]
    spans = [("", 2), *((name, 2) for name in names)] if measures[1:] else []
    title = f"The {contest.scale.label} by {heading}"
    runs = "The best and the mean of an algorithm's runs on an instance" if measures[1:] else "The results"
    reading = f"{runs}, averaged over the instances of each row. The best value is in bold."
    numeric = [False, *[True] * (len(header) - 1)]
    latex = to_latex(f"{title}. {reading}", header, rows, numeric, bold, spans)
    return Table(title, reading, to_csv(data), latex, header, rows, numeric, bold, spans)


def _to_one_place(values: np.ndarray, is_gap: bool) -> list[str]:
    """Gives all the same decimals: one from 1,000 up; else two, or enough for three significant digits."""
    largest = np.abs(values).max().clip(1 if is_gap else 0)
    if not 1e-5 < largest < 1e12:
        return list(map(figure, values))
    places = 1 if largest >= 1000 else max(2, 2 - math.floor(math.log10(largest)))
    return [f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−") for value in values]
