"""Tables of the exploration: shares, ablation, and a tuner's best settings."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from heurlens.report.formats import show
from heurlens.report.section import Table
from heurlens.report.tables.cells import Columns, spans, tabulate

if TYPE_CHECKING:
    from heurlens.analysis.importance.ablation import Ablation
    from heurlens.analysis.importance.result import Importance
    from heurlens.analysis.tuning import Tuning

_COST_DIGITS = 5
"""A tuner's best settings often differ by well under 1%."""
_LISTED_SHARE = 0.01
_LISTED = (6, 15)
"""The fewest and the most effects that are listed."""
_TESTS = {"cost": "mean cost", "default_cost": "the default's", "p_value": "p"}


def listing(analyses: Mapping[str, Importance]) -> Table:
    """The totals by order and the leading effects of the first fANOVA, with the same of the others."""
    shares = {name: _shares(importance) for name, importance in analyses.items()}
    first = next(iter(analyses.values()))
    listed = min(max(_LISTED[0], int((first.table["share"] >= _LISTED_SHARE).sum())), _LISTED[1])
    keys = list(next(iter(shares.values())))[: len(first.totals) + listed]
    data = pd.DataFrame({"effect": [_effect_name(key) for key in keys]})
    columns: Columns = [("effect", data["effect"])]
    for name, found in shares.items():
        part = pd.DataFrame(
            [found.get(key, [math.nan] * 3) for key in keys], columns=["share", "low", "high"]
        )
        data = data.join(part.add_suffix(f"_{name}"))
        columns += [
            (f"{name} (%)", 100 * part["share"]),
            ("95% interval", spans(100 * part["low"], 100 * part["high"])),
        ]
    fits = ", ".join(f"{importance.oob_r2:.2f} ({name})" for name, importance in analyses.items())
    reading = f"Shares of the variance in {first.unit}, by the fANOVA's name. Out-of-bag R² is {fits}."
    return tabulate("fANOVA", reading, data, columns)


def _shares(importance: Importance) -> dict[int | tuple[str, ...], list[float]]:
    """By order, then by effect."""
    values = pd.concat([importance.totals, importance.table])[["share", "low", "high"]].to_numpy().tolist()
    return dict(zip([*importance.totals["order"], *importance.effects], values, strict=True))


def _effect_name(key: int | tuple[str, ...]) -> str:
    if isinstance(key, tuple):
        return " × ".join(key)
    return {1: "all main effects", 2: "all pairs"}.get(key, f"all effects of order {key}")


def best_settings(tuning: Tuning) -> Table:
    """One column per setting, as parameters can be many."""
    paired = bool(tuning.tests["pairs"].any())
    tests = tuning.tests.dropna(axis=1, how="all").drop(columns=[] if paired else ["pairs"])
    columns: Columns = [("", [*tuning.settings.columns, *(_TESTS.get(name, name) for name in tests)])]
    for name, setting in tuning.settings.iterrows():
        values = [
            f"{value:.6g}" if isinstance(value, float) and value == value else show(value)
            for value in setting
        ]
        cells = [show(value, _COST_DIGITS if "cost" in key else 3) for key, value in tests.loc[name].items()]
        columns.append((name, [*values, *cells]))
    reading = (
        "Pairs are the runs shared with the default: the means are over those alone, and p is of Wilcoxon's "
        "signed-rank test on them. The tuner chose these settings on the same runs, so p flatters them."
        if paired
        else "A mean is over that setting's own runs, which may be on other instances than another's."
    ) + " An empty cell is inactive or unknown."
    return tabulate("The best settings", reading, tuning.table, columns)


def ablation(result: Ablation) -> Table:
    steps = result.table[(result.table["direction"] == "forward") & (result.table["step"] > 0)]
    columns: Columns = [
        ("change", steps["change"].str.replace(" -> ", " → ")),
        ("predicted gain (%)", (100 * steps["gain"]).round()),
    ]
    reading = f"A gain is that change's part of the whole {result.whole}, from the source to the target."
    if "observed" in steps:
        columns += [("real runs", steps["observed"]), ("95% interval", spans(steps["low"], steps["high"]))]
        reading += f" Real runs give the {result.observed_unit}, up to that step."
    return tabulate("The steps", reading, result.table, columns)
