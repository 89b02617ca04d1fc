"""Ranks and tests for algorithms that met the same instances, after Demšar (2006) and Benavoli et al.

(2016).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from heurlens.analysis.findings.scale import Scale

_DIGITS = 13
"""Means that agree in this many digits are tied. The order of a sum can change the rest."""


@dataclass(frozen=True, eq=False)
class Contest:
    """Each table has one row for each instance, and one column for each algorithm."""

    where: str
    """The context, such as `budget=0.1`; empty if there is none."""
    means: pd.DataFrame
    bests: pd.DataFrame
    """The mean and the best of an algorithm's runs on an instance."""
    unsolved: pd.DataFrame
    """Whether all of them were censored."""
    families: pd.Series
    scale: Scale

    @cached_property
    def costs(self) -> pd.DataFrame:
        """Lower is better."""
        values = self.scale.sign * self.means.to_numpy()
        unit = 10.0 ** (np.ceil(np.log10(np.abs(values).max(axis=1, keepdims=True).clip(1e-200))) - _DIGITS)
        for column in range(1, values.shape[1]):
            near = np.abs(values[:, :column] - values[:, [column]]) < unit
            tied = near.any(axis=1)
            values[tied, column] = values[tied, near[tied].argmax(axis=1)]
        return pd.DataFrame(values, self.means.index, self.means.columns)

    @cached_property
    def places(self) -> pd.DataFrame:
        return self.costs.rank(axis=1)

    @cached_property
    def winners(self) -> pd.DataFrame:
        """Whether no other algorithm is better on the instance."""
        return self.costs.eq(self.costs.min(axis=1), axis=0) & ~self.unsolved

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """The best first."""
        alone = self.winners[self.winners.sum(axis=1) == 1]
        columns = {
            "mean_rank": self.places.mean(),
            "mean": self.means.mean(),
            "best_on": self.winners.sum(),
            "alone_best_on": alone.sum(),
        }
        table = pd.DataFrame(columns).rename_axis("algorithm").reset_index()
        return table.sort_values("mean_rank", kind="stable", ignore_index=True)

    @property
    def order(self) -> list[str]:
        return list(self.ranks["algorithm"])

    @cached_property
    def _tested(self) -> pd.DataFrame:
        """Near-copies are no independent evidence, so a family counts as one."""
        return self.costs.groupby(self.families).mean()

    @cached_property
    def friedman(self) -> tuple[float, float]:
        """The statistic and p. NaN for two algorithms, which need only Wilcoxon's test."""
        from scipy.stats import friedmanchisquare

        costs = self._tested.to_numpy()
        if costs.shape[1] < 3 or not np.ptp(costs, axis=1).any():
            return np.nan, np.nan
        statistic, p = friedmanchisquare(*costs.T)
        return float(statistic), float(p)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """`a` has the better mean rank.

        The counts are `a`'s, and `better` is the one that the test favours.
        """
        from scipy.stats import rankdata, wilcoxon
        from statsmodels.stats.multitest import multipletests

        costs, tested = (
            dict(zip(each, each.to_numpy().T, strict=True)) for each in (self.costs, self._tested)
        )
        # Equal differences must tie, whatever rounding errors the means have.
        rows, places = [], _DIGITS - int(np.ceil(np.log10(np.abs(self._tested.to_numpy()).max() or 1)))
        for a, b in combinations(self.order, 2):
            signs, differences = np.sign(costs[b] - costs[a]), tested[b] - tested[a]
            differences = differences.round(places)
            p = float(wilcoxon(differences).pvalue) if differences.any() else 1.0
            decided = differences[differences != 0]
            better = a if rankdata(np.abs(decided)) @ np.sign(decided) >= 0 else b
            rows.append((a, b, *(int((signs == sign).sum()) for sign in (1, 0, -1)), p, better))
        table = pd.DataFrame(rows, columns=["a", "b", "wins", "ties", "losses", "p", "better"])
        table.insert(6, "p_holm", multipletests(table["p"], method="holm")[1])
        return table

    def excess(self, algorithm: str, other: str) -> pd.Series:
        """On each instance, the first one's result less the other's, on the findings' scale."""
        first, second = self.means[algorithm], self.means[other]
        return np.log(first / second) if self.scale.log else first - second
