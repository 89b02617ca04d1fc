"""Ranks and tests for algorithms that met the same instances, after Demšar (2006) and Benavoli (2016)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Mask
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
        costs = self.costs.to_numpy()
        least = (costs == costs.min(axis=1, keepdims=True)) & ~self.unsolved.to_numpy()
        return pd.DataFrame(least, self.means.index, self.means.columns)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """The best first."""
        wins = self.winners.to_numpy()
        columns = {
            "algorithm": self.means.columns.to_numpy(),
            "mean_rank": self.places.to_numpy().mean(axis=0),
            "mean": self.means.to_numpy().mean(axis=0),
            "best_on": wins.sum(axis=0),
            "alone_best_on": wins[wins.sum(axis=1) == 1].sum(axis=0),
        }
        order = np.argsort(columns["mean_rank"], kind="stable")
        return pd.DataFrame({name: values[order] for name, values in columns.items()})

    @property
    def order(self) -> list[str]:
        return list(self.ranks["algorithm"])

    @cached_property
    def _tested(self) -> pd.DataFrame:
        """The costs averaged per family, since near-copies are not independent evidence."""
        return self.costs if self.families.is_unique else self.costs.groupby(self.families).mean()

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
        a, b = map(list, zip(*combinations(self.order, 2), strict=True))
        first, second = (self.means.columns.get_indexer(each) for each in (a, b))
        costs, tested = (np.ascontiguousarray(each.to_numpy().T) for each in (self.costs, self._tested))
        # Equal differences must tie, whatever rounding errors the means have.
        places = _DIGITS - int(np.ceil(np.log10(np.abs(tested).max() or 1)))
        signs, differences = (
            np.sign(costs[second] - costs[first]),
            (tested[second] - tested[first]).round(places),
        )
        p, favours_a = _wilcoxon(differences)
        counts = {
            name: (signs == sign).sum(axis=1) for name, sign in (("wins", 1), ("ties", 0), ("losses", -1))
        }
        tests = {"p": p, "p_holm": _holm(p), "better": np.where(favours_a, a, b)}
        return pd.DataFrame({"a": a, "b": b, **counts, **tests})

    def excess(self, algorithm: str, other: str) -> pd.Series:
        """On each instance, the first one's result less the other's, on the findings' scale."""
        first, second = self.means[algorithm], self.means[other]
        return np.log(first / second) if self.scale.log else first - second


def _wilcoxon(differences: Floats) -> tuple[Floats, Mask]:
    """For each row: the two-sided p, and whether the positive differences have the greater ranks."""
    from scipy.stats import rankdata, wilcoxon

    sizes, decided = np.sort(np.abs(differences)), np.count_nonzero(differences, axis=1)
    tied = (np.diff(sizes, prepend=0) == 0).any(axis=1)
    p = np.ones(len(differences))
    # SciPy takes one method for all the rows of a call, and its choice depends on ties.
    for rows in (np.flatnonzero(~tied), np.flatnonzero(tied & (decided > 0))):
        if len(rows):
            p[rows] = wilcoxon(differences[rows], axis=1).pvalue
    zeros = differences.shape[1] - decided
    ranks = rankdata(np.abs(differences), axis=1) - zeros[:, None]
    return p, (ranks * np.sign(differences)).sum(axis=1) >= 0


def _holm(p: Floats) -> Floats:
    """Holm's correction. That of statsmodels calls the garbage collector, which is slow."""
    order = np.argsort(p)
    return np.asarray(
        np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)[np.argsort(order)]
    )
