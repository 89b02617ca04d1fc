"""Compares the mean costs of cells of runs within instances, with errors that allow for clusters of runs."""

from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import blocks_of, centred_within
from heurlens.analysis.model.intervals import Intervals

_MOST_CLUSTERS = 100
"""More clusters are merged into this many: that keeps the time linear and costs little precision."""
_TINY = 1e-8
_ROUNDING = 1e-10


class Sampled(NamedTuple):
    """The sampling structure, as codes with one element per run."""

    blocks: Ints | None
    """Each gets a fixed effect. None if runs cannot be compared within instances."""
    families: Ints
    settings: Ints | None = None
    """Each run's setting, if errors must also be clustered by setting."""
    luck: Floats | None = None
    """Each run's residual for clustering by setting, if it differs from the comparison's own."""
    allowance: float = 1
    """The variance inflation from fitting the other parameters to the same settings."""
    weights: Floats | None = None
    finished: Mask | None = None
    """Both are set if some runs are censored."""


class Compared(NamedTuple):
    value: Floats
    """NaN where the contrast is not estimable."""
    error: Floats
    df: Floats

    def part(self, rows: slice) -> Compared:
        return Compared(self.value[rows], self.error[rows], self.df[rows])

    def intervals(self, chance: Floats | float) -> Intervals:
        """Student's t intervals at the significance level `chance`."""
        from scipy.special import stdtrit

        return Intervals(self.value, -stdtrit(self.df, np.asarray(chance) / 2) * self.error)


def compare(
    y: Floats, cells: Ints, contrasts: Floats, sampled: Sampled, covariates: Floats | None = None
) -> Compared:
    """Each row of `contrasts` weighs the cells' means, found by least squares. Cell -1 is left out."""
    if not (rows := cells >= 0).any():
        return Compared(*np.full((3, len(contrasts)), np.nan))
    cells, y = cells[rows], y[rows]
    size = np.abs(y).max() or 1.0
    indicators = x = np.eye(contrasts.shape[1]).take(cells, axis=0)
    y, of_cells = y / size, contrasts
    if covariates is not None and covariates.size:
        x, contrasts = np.hstack([x, covariates[rows]]), np.pad(contrasts, [(0, 0), (0, covariates.shape[1])])
    weights = None if sampled.weights is None else sampled.weights[rows]
    if sampled.blocks is not None:
        x, y = (centred_within(each, sampled.blocks[rows], weights) for each in (x, y))
    root = np.ones(1) if weights is None else np.sqrt(weights)
    if weights is not None:
        x, y, indicators = x * root[:, None], y * root, indicators * root[:, None]
    gram = x.T @ x
    sizes, directions = np.linalg.eigh(gram)
    blind = directions[:, sizes < _TINY]
    gram += blind @ blind.T  # directions that are not estimable are then estimated as zero
    means = np.linalg.solve(gram, x.T @ y)
    residuals = y - x @ means
    variance, df, plain = _jackknife(x, residuals, gram, contrasts, sampled.families[rows])
    if sampled.settings is not None:
        # Two-way clustering (Cameron, Gelbach and Miller, 2011): the runs' own noise is in both variances.
        settings, luck = (
            sampled.settings[rows],
            residuals if sampled.luck is None else root * sampled.luck[rows] / size,
        )
        second, second_df, _ = _jackknife(indicators, luck, indicators.T @ indicators, of_cells, settings)
        noise = np.sum(centred_within(luck, settings) ** 2) / max(len(luck) - len(np.unique(settings)), 1)
        variance, df = (
            variance + sampled.allowance * (second - noise * plain).clip(0),
            np.minimum(df, second_df),
        )
    known = (np.abs(contrasts @ blind) < 1e-6).all(axis=1) & (df > 0.99)
    error = np.maximum(np.sqrt(variance), _ROUNDING * np.abs(y).max())
    value, error = (np.where(known, size * each, np.nan) for each in (contrasts @ means, error))
    return Compared(value, error, df)


def _jackknife(
    x: Floats, residuals: Floats, gram: Floats, contrasts: Floats, clusters: Ints
) -> tuple[Floats, Floats, Floats]:
    """Each contrast's leave-one-cluster-out variance, its degrees of freedom, and `plain`.

    `plain` is the estimate's variance under independent noise of variance 1, and `weights` are the variances
    of its changes when each cluster is left out. For the mean of n clusters, `plain` over the total weight is
    (n - 1) / n. That ratio removes the jackknife's upward bias, and turns the effective number of clusters
    into degrees of freedom. So a contrast that depends on few clusters gets a wide interval.
    """
    codes = (np.cumsum(np.bincount(clusters) > 0) - 1)[clusters] % _MOST_CLUSTERS
    order, sizes = np.argsort(codes.astype(np.int16), kind="stable"), np.bincount(codes)  # a radix sort
    parts, gram = blocks_of(x.take(order, axis=0), sizes), gram + _TINY * np.eye(len(gram))
    inverse, without = np.linalg.inv(gram), np.linalg.inv(gram - np.array([part.T @ part for part in parts]))
    scores = np.array(
        [part.T @ own for part, own in zip(parts, blocks_of(residuals[order], sizes), strict=True)]
    )
    moves = np.einsum("jkl,jl->jk", without, scores) @ contrasts.T
    plain = np.einsum("kc,ck->c", inverse @ contrasts.T, contrasts)
    weights = np.einsum("jkc,ck->jc", (without - inverse) @ contrasts.T, contrasts).clip(1e-100)
    total = weights.sum(axis=0)
    return (moves**2).sum(axis=0) * plain / total, plain * total / (weights**2).sum(axis=0), plain
