"""Finds the L that minimises the criterion, and says whether it did."""

import numpy as np
from scipy.optimize import minimize

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.likelihood import Likelihood

_WARM_STEPS = 6
_ROUNDS = 20
_STEPS_A_ROUND = 150
_SLOPE = 1e-5
"""The gradient tolerance. In a rebased model, the criterion's error is about its square."""
_ACCEPTED_SLOPE = 1e-3


def minimise(likelihood: Likelihood, spread: float) -> tuple[Likelihood, Floats, bool]:
    """The model rebased at the best L, that L, and whether it is a minimum."""
    factor = np.eye(likelihood.q) * np.sqrt(spread)
    if likelihood.q == 0:
        return *likelihood.rebased(factor), True
    likelihood, factor = likelihood.rebased(factor)
    for _ in range(_WARM_STEPS):
        factor = _fixed_point_step(likelihood, factor)
    for _ in range(_ROUNDS):
        likelihood, factor = likelihood.rebased(factor)
        likelihood, factor = likelihood.rebased(_descend(likelihood, factor))
        gradient = likelihood.at(factor).gradient / np.sqrt(likelihood.instances)
        if _is_minimum(gradient, factor):
            return likelihood, factor, True
        factor = _revived(gradient, factor, likelihood.instances)
    return *likelihood.rebased(factor), False


def _is_minimum(gradient: Floats, factor: Floats) -> bool:
    """The gradient in L vanishes. It always does for a zero column, so new variance must not help either."""
    level = np.abs(gradient @ factor).max() < _ACCEPTED_SLOPE
    return bool(level and np.linalg.eigvalsh(gradient)[0] > -_ACCEPTED_SLOPE)


def _fixed_point_step(likelihood: Likelihood, factor: Floats) -> Floats:
    """Scales each direction's variance by observed over expected, as Fellner and Schall do."""
    point = likelihood.at(factor)
    whitener = np.linalg.inv(np.linalg.cholesky(point.expected))
    ratios, directions = np.linalg.eigh(whitener @ point.observed @ whitener.T)
    scaling = (directions * np.sqrt(ratios.clip(1e-4))) @ directions.T
    return np.asarray(whitener.T @ scaling @ np.linalg.solve(whitener.T, factor))


def _descend(likelihood: Likelihood, factor: Floats) -> Floats:
    """L-BFGS from a diagonal L, on all its entries, each in units of its rough curvature."""
    variances = np.diag(factor) ** 2
    unit = 1 / np.sqrt(2 * likelihood.instances * (variances + variances[:, None] + 0.1))

    def objective(entries: Floats) -> tuple[float, Floats]:
        trial = entries.reshape(factor.shape) * unit
        try:
            point = likelihood.at(trial)
        except np.linalg.LinAlgError:
            return np.inf, entries
        return point.criterion, (2 * unit * (point.gradient @ trial)).ravel()

    options = {"maxiter": _STEPS_A_ROUND, "gtol": _SLOPE, "ftol": 0, "maxcor": 20}
    found = minimize(objective, (factor / unit).ravel(), jac=True, method="L-BFGS-B", options=options)
    return np.asarray(found.x.reshape(factor.shape) * unit)


def _revived(gradient: Floats, factor: Floats, instances: int) -> Floats:
    """Adds the variance that a Newton step would, in the directions where more of it helps."""
    slopes, directions = np.linalg.eigh(gradient)
    added = directions * np.sqrt((-slopes / np.sqrt(instances)).clip(0, 1))
    turn, sizes, _ = np.linalg.svd(np.hstack([factor, added]), full_matrices=False)
    return np.asarray(turn * sizes)
