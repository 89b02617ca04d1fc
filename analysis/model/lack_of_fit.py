"""A model's lack of fit at settings that every instance shares: more instances do not shrink this error.

If twenty drawn settings are each run everywhere, the model's error at a setting recurs on every instance, and
biases each parameter that happens to correlate with it. So the settings count as a sample too.
"""

from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.codes import rows_by_code

_CHANCE = 0.05


class LackOfFit(NamedTuple):
    covariance: Floats
    """(p, p): the term added to the covariance of the estimates."""
    df: int


def estimate_lack_of_fit(
    residuals: Floats, weights: Floats, features: Floats, settings: Ints, df: int
) -> LackOfFit | None:
    """By the method of moments; None unless an F test finds more than noise.

    Each setting's residuals are regressed on `features` (n, m), which starts with the intercept. How those
    coefficients vary beyond their noise reaches the estimates through `weights` (n, p).
    """
    from scipy.special import fdtrc

    count = int(settings.max()) + 1
    if count == len(residuals):  # no setting recurs in this split
        return None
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
    return LackOfFit(leaks @ leaks.T, df)
