"""The error that more instances do not shrink: a model's misfit at settings that every instance shares.

If twenty drawn settings are each run everywhere, whatever the model misses at a setting recurs on every
instance, and leaks into each parameter that happens to go along with it. The settings are then a sample too.
"""

from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.codes import row_codes, rows_by_code
from heurlens.analysis.runs import Runs

_RECURRENCES = 3
_CHANCE = 0.05

_PLANNED_VALUES = 5


class Misfit(NamedTuple):
    covariance: Floats
    """(p, p): what it adds to that of the estimates."""
    df: int


def shares_a_sample(runs: Runs) -> bool:
    """Whether settings recur, yet are under half of those that their values could make."""
    count = runs.setting_count
    if _RECURRENCES * count > len(runs):
        return False
    settings = runs.table[[factor.name for factor in runs.space.parameters]].drop_duplicates()
    branches = settings.groupby(row_codes(settings.isna()))  # by which parameters are active
    return bool(2 * count < branches.nunique().clip(lower=1).astype(float).prod(axis=1).sum())


def independent_settings(runs: Runs) -> int:
    """How many points a parameter's curve rests on."""
    return runs.setting_count if shares_a_sample(runs) else len(runs)


def were_drawn(runs: Runs) -> bool:
    """Whether two numbers or more have a new value in most settings, as in no design made by hand."""
    numbers = runs.table[[factor.name for factor in runs.space.parameters]].select_dtypes("number")
    return bool((numbers.nunique() > max(runs.setting_count / 2, _PLANNED_VALUES)).sum() > 1)


def misfit_of(residuals: Floats, weights: Floats, features: Floats, settings: Ints, df: int) -> Misfit | None:
    """By the method of moments; None unless an F test finds more than noise.

    Each setting's residuals are regressed on `features` (n, m), which starts with the intercept. How those
    coefficients vary beyond their noise reaches the estimates through `weights` (n, p).
    """
    from scipy.special import fdtrc

    count = int(settings.max()) + 1
    features = features[:, : None if len(residuals) >= 2 * count * features.shape[1] else 1]
    features = np.linalg.qr(features)[0]
    rows = rows_by_code(settings)
    inverses = np.array([np.linalg.pinv(features[own].T @ features[own], hermitian=True) for own in rows])
    moments = np.array([features[own].T @ residuals[own] for own in rows])
    own_fit = np.einsum("smk,sk->sm", inverses, moments)
    between, width = float(np.vdot(own_fit, moments)), features.shape[1]
    within_df = len(residuals) - count * width
    noise = max(residuals @ residuals - between, np.finfo(float).tiny) / within_df
    if fdtrc(df * width, within_df, between / (df * width) / noise) > _CHANCE:
        return None
    sizes, directions = np.linalg.eigh(own_fit.T @ own_fit / df - noise * inverses.mean(axis=0))
    root = directions * np.sqrt(sizes.clip(0))
    leaks = np.hstack([weights[own].T @ features[own] @ root for own in rows])
    return Misfit(leaks @ leaks.T, df)
