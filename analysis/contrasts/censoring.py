"""Times of which some were cut off: a Tobit model of their logarithms, and what it gives the contrasts.

The model is the working model with normal noise, and a level for each instance. The noise's spread differs
between instances, and between a parameter's values if the runs show that.
Each contrast then takes one step of Fisher scoring away from it, which removes the ridge's shrinkage and
lets the usual jackknife give the errors. docs/methods/contrasts.md has the formulas.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import sums_within
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.contrasts.working_model import Term, WorkingModel
from heurlens.analysis.runs import Runs

_NEWTON_STEPS, _SPREAD_STEPS = 5, 4
_POOLED_RUNS = 12
"""An instance's own spread is drawn towards the common one, which counts as this many runs."""
_CHANCE_OF_A_SPREAD = 0.01
"""A parameter's groups get spreads of their own if they differ at this level."""
_ENOUGH_INFORMATION = 0.3
"""Runs count equally down to this share of an uncensored run's information, and less below it."""


class Completed(NamedTuple):
    expected: Floats
    """Each run's log time; for a censored one, its mean above the cut-off."""
    unbiased: Floats
    """Values whose mean is the true mean log time, to first order, even if the model's terms are wrong."""
    weights: Floats


def complete(
    runs: Runs, y: Floats, terms: Sequence[Term], parameters: list[Groups], start: Floats
) -> Completed:
    """`y` holds the cut-off for a censored run, and `start` a first guess at its true value."""
    from scipy.special import ndtr

    censored, blocks = runs.censored, runs.blocks
    model = WorkingModel.fit(terms, start, blocks)
    sizes, beta = np.bincount(blocks), model.coefficients
    levels = np.bincount(blocks, start) / sizes
    floor = 1e-3 * y.std() + 1e-9
    spread = np.full(len(y), max(np.sqrt(model.noise), floor))
    used = float(len(beta) - model.penalties @ np.diag(model.inverse))
    for _ in range(_NEWTON_STEPS):
        mean = levels[blocks] + model.x @ beta
        shift, curvature, _ = _beyond(y, censored, mean, spread)
        # A weak prior keeps the level of an instance that was never solved finite.
        pull = np.mean(spread**2) / (4 * levels.var() + np.mean(spread**2))
        mass = np.bincount(blocks, curvature) + pull
        level_steps = (np.bincount(blocks, shift) - pull * (levels - levels.mean())) / mass
        centres = sums_within(model.x, blocks, curvature) / mass[:, None]
        hessian = (model.x.T * curvature) @ model.x - (centres.T * mass) @ centres + np.diag(model.penalties)
        step = np.linalg.solve(
            hessian, model.x.T @ shift - model.penalties * beta - centres.T @ (mass * level_steps)
        )
        beta, levels = beta + step, levels + level_steps - centres @ step
        mean = levels[blocks] + model.x @ beta
        for _ in range(_SPREAD_STEPS):
            spread = _spreads(y, censored, mean, spread, runs, parameters, used).clip(floor)
    shift = _beyond(y, censored, mean, spread)[0]
    cutoffs = _cutoffs(y, censored, blocks)
    finishing = ndtr((cutoffs - mean) / spread)
    information = finishing + (1 - finishing) * _beyond(cutoffs, np.ones_like(censored), mean, spread)[1]
    information = information.clip(1e-6)
    return Completed(
        mean + shift, mean + shift / information, (information / _ENOUGH_INFORMATION).clip(max=1)
    )


def _beyond(y: Floats, censored: Mask, mean: Floats, spread: Floats) -> tuple[Floats, Floats, Floats]:
    """For each run: its expected residual, the log-likelihood's curvature, and its expected squared
    residual."""
    from scipy.special import erfcx

    z = ((y - mean) / spread).clip(-30, 30)
    hazard = np.sqrt(2 / np.pi) / erfcx(z / np.sqrt(2))
    return (
        np.where(censored, spread * hazard, y - mean),
        np.where(censored, hazard * (hazard - z), 1.0),
        np.where(censored, spread**2 * (1 + z * hazard), (y - mean) ** 2),
    )


def _spreads(
    y: Floats, censored: Mask, mean: Floats, spread: Floats, runs: Runs, groupings: list[Groups], used: float
) -> Floats:
    """One step towards each run's standard deviation. `used` is the terms' degrees of freedom."""
    from scipy.special import chdtrc

    _, curvature, squares = _beyond(y, censored, mean, spread)
    # A censored run counts by its curvature. The rest of its expected square only repeats the old spread.
    squares, blocks = squares - (1 - curvature) * spread**2, runs.blocks
    counts = np.bincount(blocks, curvature)
    free = curvature * (1 - 1 / counts.clip(1))[blocks]
    free *= max(1 - used / max(free.sum(), 1), 0.1)

    def ratios(codes: Ints, variance: Floats) -> Floats:
        sums = np.bincount(codes, squares / variance).clip(0)
        return np.asarray((sums + _POOLED_RUNS) / (np.bincount(codes, free) + _POOLED_RUNS))

    variance = np.full(len(y), max(squares.sum() / max(free.sum(), 1), 1e-12))
    of_instances = ratios(blocks, variance)[blocks]
    for codes in (groups.codes + 1 for groups in groupings):
        found = ratios(codes, variance * of_instances)
        statistic = np.bincount(codes, free) @ np.log(found) ** 2 / 2
        if chdtrc(codes.max() - 1, statistic) < _CHANCE_OF_A_SPREAD:
            variance *= found[codes]
    return np.asarray(np.sqrt(variance * ratios(blocks, variance)[blocks]))


def _cutoffs(y: Floats, censored: Mask, blocks: Ints) -> Floats:
    """Each run's: that of the censored runs on its instance, or else the longest of all."""
    counts = np.bincount(blocks, censored)
    return np.asarray(
        np.where(counts > 0, np.bincount(blocks, y * censored) / counts.clip(1), y.max())[blocks]
    )
