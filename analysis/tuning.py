"""A tuner's best settings beside the default, as in Tables 1 and 2 of Dang and De Causmaecker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints, Mask
from heurlens.analysis.codes import row_codes
from heurlens.analysis.importance.costs import min_max
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels
from heurlens.design.values import Setting, spell

SHOWN = 5


@dataclass(frozen=True)
class Tuning:
    best: list[Setting]
    default: Setting | None
    settings: pd.DataFrame
    """One row per setting, indexed "best 1", ..., "default", and one column per parameter."""
    tests: pd.DataFrame
    """The same rows: runs; then, over the `pairs` of runs that it shares with the default, cost,
    default_cost, wins, and the two-sided p_value of Wilcoxon's signed-rank test."""

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([self.settings, self.tests], axis=1).reset_index(
            names="setting", allow_duplicates=True
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"best_settings": self.table}

    def _repr_html_(self) -> str:
        return str(self.table.astype(object).where(self.table.notna(), "").to_html(index=False))


def compare_best(runs: Runs, seeds: pd.Series | None = None, elites: Sequence[Setting] = ()) -> Tuning:
    """`elites`, the tuner's own choices, come first. With `seeds`, runs are paired by seed too."""
    settings = runs.setting_codes
    blocks = row_codes(pd.DataFrame({"instance": runs.instance_codes, "seed": 0 if seeds is None else seeds}))
    costs = runs.table[runs.response].groupby([settings, blocks]).mean()
    chosen = [code for setting in elites for code in settings[_runs_of(runs, setting)][:1]]
    order = list(dict.fromkeys([*chosen, *_ranking(runs, settings, blocks)]))[:SHOWN]
    best = runs.rows([np.argmax(settings == code) for code in order]).settings

    default = runs.space.default
    default_runs = np.zeros(len(runs), dtype=bool) if default is None else _runs_of(runs, default)
    reference = costs[settings[default_runs][0]] if default_runs.any() else costs.iloc[:0].droplevel(0)
    rows = {f"best {place}": setting for place, setting in enumerate(best, 1)}
    tests = [
        {"runs": (settings == code).sum()} | _test(costs[code], reference, runs.maximise) for code in order
    ]
    if default is not None:
        rows["default"] = default
        tests.append({"runs": default_runs.sum(), "cost": reference.mean()})
    columns = ["runs", "pairs", "cost", "default_cost", "wins", "p_value"]
    table = pd.DataFrame(tests, index=list(rows), columns=columns).astype({"pairs": "Int64", "wins": "Int64"})
    return Tuning(best, default, pd.DataFrame(list(rows.values()), index=list(rows), dtype=object), table)


def _ranking(runs: Runs, settings: Ints, blocks: Ints) -> list[int]:
    """Those that stayed longest in the race come first, since one lucky run proves little; then by cost."""
    scaled = pd.Series(min_max(runs.cost, runs.instance_codes))
    met = pd.Series(blocks).groupby(settings).nunique()
    standing = pd.DataFrame({"missed": -met, "cost": scaled.groupby(settings).mean()})
    return list(standing.sort_values(["missed", "cost"], kind="stable").index[:SHOWN])


def _runs_of(runs: Runs, setting: Setting) -> Mask:
    same = np.ones(len(runs), dtype=bool)
    for factor in runs.space.parameters:
        column, value = runs.table[factor.name], setting.get(factor.name)
        if value is None or value != value:
            same &= column.isna().to_numpy()
        else:
            same &= (column == (spell(value) if isinstance(factor.domain, Levels) else value)).to_numpy()
    return same


def _test(costs: pd.Series, reference: pd.Series, maximise: bool) -> dict[str, float]:
    from scipy.stats import wilcoxon

    ours, theirs = costs.align(reference, join="inner")
    if ours.empty:
        return {"pairs": 0, "cost": costs.mean()}
    gains = ours - theirs if maximise else theirs - ours
    p_value = wilcoxon(gains).pvalue if len(gains) > 1 and gains.any() else np.nan
    paired = {"cost": ours.mean(), "default_cost": theirs.mean(), "wins": (gains > 0).sum()}
    return {"pairs": len(gains), **paired, "p_value": p_value}
