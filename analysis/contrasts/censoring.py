"""Censored times: a Tobit model of their logarithms, from which the contrasts get a weighted response.

The model is the working model with normal noise, and a random intercept (level) for each instance. The
noise's spread differs between instances, and between a parameter's values if the runs show that. Each
contrast takes one Newton step away from this fit, which removes the ridge's shrinkage and lets the usual
jackknife give the errors. docs/methods/contrasts.md has the formulas.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import centred_within, sums_within
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.contrasts.working_model import Term, WorkingModel
from heurlens.analysis.runs import Runs

_MOST_STEPS, _SETTLED = 25, 0.005
"""The fit ends when no prediction or spread moves by more than this share of the spread."""
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_POOLED_RUNS = 12
"""An instance's spread is shrunk towards the pooled one, which counts as this many runs."""
_CHANCE_OF_A_SPREAD = 0.01
"""A parameter's groups get spreads of their own if they differ at this level."""
_LEAST_WEIGHT = 0.01


class Completed(NamedTuple):
    expected: Floats
    """Each run's log time; for a censored one, its mean above the cut-off."""
    working: Floats
    weights: Floats
    """Weighted least squares on these two is the Newton step."""
    distance: float
    """The Kolmogorov distance between the finished times and their fitted distribution."""


class _Residuals(NamedTuple):
    """The moments of each run's residual, conditional on what was observed."""

    mean: Floats
    square: Floats
    curvature: Floats
    """Of its log-likelihood, as a share of a finished run's."""
    log_likelihood: Floats

    @classmethod
    def of(cls, gaps: Floats, spread: Floats, censored: Mask) -> _Residuals:
        """`gaps` (runs, nodes) are the recorded values less the predictions."""
        from scipy.special import log_ndtr

        z = gaps / spread[:, None]
        found, z = cls(gaps.copy(), gaps**2, np.ones_like(gaps), -(z**2) / 2), z[censored].clip(-30, 30)
        found.log_likelihood[censored] = beyond = log_ndtr(-z)
        hazard, own = np.exp(-(z**2) / 2 - beyond) / np.sqrt(2 * np.pi), spread[censored, None]
        found.mean[censored], found.square[censored] = own * hazard, own**2 * (1 + z * hazard)
        found.curvature[censored] = hazard * (hazard - z)
        return found


class _Levels(NamedTuple):
    """The posterior of each instance's random intercept."""

    mean: Floats
    variance: Floats
    chances: Floats | None = None
    nodes: Floats | None = None
    """(instances, nodes): its distribution, as the quadrature has it."""

    def updated(self, y: Floats, spread: Floats, runs: Runs) -> tuple[_Levels, _Residuals]:
        """Adaptive Gauss-Hermite quadrature. Also averages each run's residuals over the intercept.

        Using the posterior mode instead would inflate every ratio where an instance has few runs.
        """
        blocks, centre = runs.blocks, self.mean.mean()
        between = self.mean.var() + self.variance.mean() if len(self.mean) > 1 else np.inf
        nodes = self.mean[:, None] + np.sqrt(self.variance)[:, None] * _NODES
        at_nodes = _Residuals.of(y[:, None] - nodes[blocks], spread, runs.censored)
        logs = (
            sums_within(at_nodes.log_likelihood, blocks)
            - (nodes - centre) ** 2 / (2 * between)
            + _NODES**2 / 2
        )
        chances = _NODE_WEIGHTS * np.exp(logs - logs.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        mean = (chances * nodes).sum(axis=1)
        variance = (chances * (nodes - mean[:, None]) ** 2).sum(axis=1).clip(self.variance / 2)
        return _Levels(mean, variance, chances, nodes), _Residuals(
            *((each * chances[blocks]).sum(axis=1) for each in at_nodes)
        )


def complete(
    runs: Runs, y: Floats, terms: Sequence[Term], parameters: list[Groups], start: Floats
) -> Completed:
    """`y` holds the cut-off for a censored run, and `start` a first guess at its true value."""
    model, blocks = WorkingModel.fit(terms, start, runs.blocks), runs.blocks
    x, beta, sizes = model.x, model.coefficients, np.bincount(blocks)
    floor = 1e-3 * y.std() + 1e-9
    spread, precision = np.full(len(y), max(np.sqrt(model.noise), floor)), np.ones(len(y))
    levels = _Levels(np.bincount(blocks, start) / sizes, spread[0] ** 2 / sizes)
    used = float(len(beta) - model.penalties @ np.diag(model.inverse))
    for step in range(_MOST_STEPS + 1):
        for _ in range(2):
            levels, residuals = levels.updated(y - x @ beta, spread, runs)
        weights = precision * residuals.curvature.clip(_LEAST_WEIGHT)
        centred = centred_within(x, blocks, weights)
        hessian = (centred.T * weights) @ centred + np.diag(model.penalties)
        change = np.linalg.solve(hessian, x.T @ (precision * residuals.mean) - model.penalties * beta)
        following, relative = _spreads(residuals, levels.variance[blocks], spread, blocks, parameters, used)
        moved = np.maximum(np.abs(x @ change), np.abs(following.clip(floor) - spread)) / spread
        if np.quantile(moved, 0.9) < _SETTLED or step == _MOST_STEPS:
            break
        beta, spread, precision = beta + change, following.clip(floor), 1 / relative
        levels = levels._replace(mean=levels.mean - np.bincount(blocks, (x - centred) @ change) / sizes)
    mean = levels.mean[blocks] + x @ beta
    # Scores that sum to zero on each instance give the same step under the contrasts' fixed effects.
    scores = centred_within(precision * residuals.mean, blocks)
    distance = _distance(y, x @ beta, levels, spread, runs)
    return Completed(mean + residuals.mean, mean + scores / weights, weights, distance)


def _spreads(
    residuals: _Residuals,
    of_level: Floats,
    spread: Floats,
    blocks: Ints,
    groupings: list[Groups],
    used: float,
) -> tuple[Floats, Floats]:
    """One update of each run's standard deviation, and the factor of its variance due to its setting.

    `used` is the terms' degrees of freedom.
    """
    from scipy.special import chdtrc

    # Removing the part of an expected square that repeats the old spread speeds up convergence.
    free = (residuals.curvature * (1 - residuals.curvature * of_level / spread**2)).clip(
        0.1 * residuals.curvature
    )
    squares = residuals.square - (1 - free) * spread**2
    free *= max(1 - used / max(free.sum(), 1), 0.1)

    def ratios(codes: Ints, variance: Floats) -> Floats:
        sums = np.bincount(codes, squares / variance).clip(0)
        return np.asarray((sums + _POOLED_RUNS) / (np.bincount(codes, free) + _POOLED_RUNS))

    common = max(squares.sum() / max(free.sum(), 1), np.mean(spread**2) / 4)
    of_instances, factor = ratios(blocks, np.full(len(free), common))[blocks], np.ones(len(free))
    for codes in (groups.codes + 1 for groups in groupings):
        found = ratios(codes, common * factor * of_instances)
        if chdtrc(codes.max() - 1, np.bincount(codes, free) @ np.log(found) ** 2 / 2) < _CHANCE_OF_A_SPREAD:
            factor *= found[codes]
    return np.sqrt(common * factor * ratios(blocks, common * factor)[blocks]), factor


def _distance(y: Floats, effects: Floats, levels: _Levels, spread: Floats, runs: Runs) -> float:
    """The Kolmogorov distance of the finished times' fitted quantiles from the uniform distribution."""
    from scipy.special import ndtr

    assert levels.nodes is not None and levels.chances is not None
    # A finished run's cut-off is that of the censored runs on its instance, or else the longest of all.
    counts, done = np.bincount(runs.blocks, runs.censored), ~runs.censored
    cutoffs = np.where(counts > 0, np.bincount(runs.blocks, y * runs.censored) / counts.clip(1), y.max())
    blocks, spread = runs.blocks[done], spread[done, None]
    mean = levels.nodes[blocks] + effects[done, None]
    quantiles = ndtr((y[done, None] - mean) / spread) / ndtr((cutoffs[blocks, None] - mean) / spread).clip(
        1e-12
    )
    shares, edges = np.histogram(
        quantiles.clip(0, 1), 50, (0, 1), weights=levels.chances[blocks] / done.sum()
    )
    return float(np.abs(shares.cumsum() - edges[1:]).max())
