"""The fitted cost as a function of setting and features, with its uncertainty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import first_rows
from heurlens.analysis.mixed.fit import Fit
from heurlens.analysis.model.intervals import Estimates, Intervals
from heurlens.analysis.model.lack_of_fit import LackOfFit
from heurlens.analysis.plan.design_matrix import Terms
from heurlens.analysis.plan.response import restore
from heurlens.design.regression_options import Response

_TOLERANCE = 1e-6
_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Surface:
    terms: Terms
    response: Response
    fit: Fit
    kept: Mask
    """Which of the terms' coefficients the runs could estimate; `fit` has only those."""
    aliases: Floats
    """(all coefficients, those not kept): a design row is estimable if its product with this is zero."""

    lack_of_fit: LackOfFit | None = None
    is_share: bool = False
    """The response is 0 or 1, so a prediction is kept between them."""

    @cached_property
    def coefficients(self) -> Floats:
        """(setting columns, feature columns)"""
        return self._spread(np.eye(len(self.kept))[:, self.kept] @ self.fit.estimates)

    @cached_property
    def root(self) -> Floats:
        """A square root of the estimates' covariance, which is the jackknife's times an inflation factor.

        The jackknife holds the random coefficients' covariance fixed. Estimating it from the same instances
        adds variance that grows with their number, and falls with the number of instances.
        """
        data = self.fit.data
        allowance = 1 + max(len(data.random_names) - 1, 0) / len(data.group_names)
        covariance = allowance * self.fit.jackknife_covariance + (
            self.lack_of_fit.covariance if self.lack_of_fit else 0
        )
        # From the correlations, as the coefficients' scales differ widely.
        sizes = np.sqrt(np.maximum(np.diag(covariance), np.finfo(float).tiny))
        values, vectors = np.linalg.eigh(covariance / sizes / sizes[:, None])
        return np.asarray(sizes[:, None] * (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T)

    def at(self, settings: Floats, features: Floats, log: bool) -> Estimates:
        """The cost, or its logarithm, for each row of `settings` with the same row of `features`."""
        rows, columns = self.terms.positions
        value, slope = self._restored(((settings @ self.coefficients) * features).sum(axis=1), log)
        return self._estimates(value, slope[:, None] * settings[:, rows] * features[:, columns])

    def averaged(self, settings: Floats, features: Floats, log: bool) -> Estimates:
        """The same for each row of `settings`, as a mean over all rows of `features`."""
        rows, columns = self.terms.positions
        value, slope = self._restored(settings @ self.coefficients @ features.T, log)
        return self._estimates(
            value.mean(axis=1), settings[:, rows] * (slope @ features / len(features))[:, columns]
        )

    def _restored(self, modelled: Floats, log: bool) -> tuple[Floats, Floats]:
        value, slope = restore(modelled, self.response, log)
        return value.clip(0, 1) if self.is_share and not log else value, slope

    def can_estimate(self, settings: Floats, features: Floats) -> Mask:
        """For each row of `settings`, whether its cost is estimable at every row of `features`."""
        if self.kept.all():
            return np.ones(len(settings), dtype=bool)
        # If any row is not estimable, then almost surely a random mixture of the rows is not.
        weights = np.random.default_rng(0).random(len(features))
        rows, columns = self.terms.positions
        return ~self._unknown(settings[:, rows] * (weights @ features)[columns])

    def errors(self, estimates: Estimates) -> Floats:
        """Standard errors, by the delta method. Never so small that rounding could pass for an effect."""
        floor = _ROUNDING * np.abs(estimates.gradient) @ self._rounding
        return np.asarray(np.maximum(np.linalg.norm(estimates.gradient @ self.root, axis=-1), floor))

    def intervals(self, estimates: Estimates, tail: float) -> Intervals:
        from scipy.special import stdtrit

        return Intervals(estimates.value, -stdtrit(self.df(estimates), tail) * self.errors(estimates))

    def df(self, estimates: Estimates) -> Floats:
        """Each estimate's degrees of freedom: its effective number of instances, minus one.

        Satterthwaite's count for the least-squares weights, so a rare level gets the wide interval it needs.
        """
        gradients = np.nan_to_num(estimates.gradient.reshape(-1, len(self.root)))
        weights, starts = self._weights
        counts = []
        for block in np.array_split(gradients, 1 + len(gradients) * len(weights) // 2_000_000):
            shares = np.add.reduceat((weights @ block.T) ** 2, starts)
            shares /= np.maximum(shares.sum(axis=0), np.finfo(float).tiny)
            counts.append(1 / np.maximum((shares**2).sum(axis=0), 1 / len(starts)))
        df: Floats = np.clip(np.concatenate(counts) - 1, 1, self.fit.jackknife_df)
        if self.lack_of_fit:  # Satterthwaite's again, for the sum of two variances
            whole = np.maximum(np.square(gradients @ self.root).sum(axis=1), np.finfo(float).tiny)
            share = (((gradients @ self.lack_of_fit.covariance) * gradients).sum(axis=1) / whole).clip(0, 1)
            df = 1 / (share**2 / self.lack_of_fit.df + (1 - share) ** 2 / df)
        return df.reshape(estimates.value.shape)

    @property
    def usual_df(self) -> int:
        """One value for all estimates, as the bands need."""
        return min(self.fit.jackknife_df, self.lack_of_fit.df) if self.lack_of_fit else self.fit.jackknife_df

    @cached_property
    def _weights(self) -> tuple[Floats, Ints]:
        """Each run's weight in each coefficient, sorted by instance, and where each instance starts."""
        data = self.fit.data
        groups = data.groups if data.groups.any() else np.arange(len(data.y))
        order = np.argsort(groups, kind="stable")
        return least_squares_weights(data.X[order]), first_rows(groups[order])

    @cached_property
    def _rounding(self) -> Floats:
        return np.asarray(np.abs(self.fit.data.y).max() / np.abs(self.fit.data.X).max(axis=0))

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def _spread(self, by_coefficient: Floats) -> Floats:
        table = np.zeros((len(self.terms.of_setting), len(self.terms.of_features), *by_coefficient.shape[1:]))
        table[self.terms.positions] = by_coefficient
        return table

    def _estimates(self, value: Floats, gradient: Floats) -> Estimates:
        return Estimates(np.where(self._unknown(gradient), np.nan, value), gradient[:, self.kept])

    def _unknown(self, rows: Floats) -> Mask:
        return np.asarray(
            (np.abs(rows @ self.aliases) > _TOLERANCE * np.abs(rows) @ np.abs(self.aliases)).any(axis=1)
        )


def least_squares_weights(x: Floats) -> Floats:
    """(n, p): each run's weight in each coefficient."""
    q, r = np.linalg.qr(x)
    return np.asarray(np.linalg.solve(r, q.T).T)
