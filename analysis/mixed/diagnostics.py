"""The tables by which a fit is judged."""

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.fit import Fit, intercept_column

INFLUENTIAL_SHIFT = 1.0
"""In standard errors."""
_NO_FREEDOM = 1e-10


def residuals(fit: Fit) -> pd.DataFrame:
    """One row per run. A run that the model must fit exactly has no standardised residual."""
    from scipy.special import ndtri

    shares = _residual_shares(fit)
    free = (shares > _NO_FREEDOM) & (not fit.exact)
    standardised = pd.Series(fit.residuals / (fit.sigma * np.sqrt(np.where(free, shares, np.nan))))
    return pd.DataFrame(
        {
            "instance": np.array(fit.data.group_names, dtype=object)[fit.data.groups],
            "fitted": fit.fitted,
            "residual": fit.residuals,
            "standardised": standardised,
            "normal_quantile": ndtri((standardised.rank(method="first") - 0.5) / free.sum()),
        }
    )


def _residual_shares(fit: Fit) -> Floats:
    """Each residual's variance over σ²: the diagonal of V⁻¹ − V⁻¹X (X'V⁻¹X)⁻¹ X'V⁻¹.

    A run with a rare setting has a small residual by construction, which would pass for unequal noise.
    """
    x, z = fit.data.X @ fit.covariance_root / fit.sigma, fit.data.Z @ fit.random_root / fit.sigma
    shares = np.empty(len(x))
    for rows in fit.data.rows_by_instance():
        directions, sizes, _ = np.linalg.svd(z[rows], full_matrices=False)
        absorbed = directions * (sizes / np.hypot(1, sizes))
        left = x[rows] - absorbed @ (absorbed.T @ x[rows])
        shares[rows] = 1 - np.square(absorbed).sum(axis=1) - np.square(left).sum(axis=1)
    return shares


def inflation(fit: Fit) -> pd.DataFrame:
    """Each column's 1 / (1 − R²) on the others, all from one decomposition. Uncentred with no intercept."""
    X, names = fit.data.X, list(fit.data.fixed_names)
    if (intercept := intercept_column(X)) is not None:
        X = np.delete(X - X.mean(axis=0), intercept, axis=1)
        del names[intercept]
    inverse = np.linalg.inv(np.linalg.qr(X / np.linalg.norm(X, axis=0), mode="r"))
    return pd.DataFrame({"term": names, "vif": np.square(inverse).sum(axis=1)})


def influence(fit: Fit) -> pd.DataFrame:
    """One row per instance, by Cook's distance, with the term that moves most when it is left out."""
    shifts = fit.deletions / np.linalg.norm(fit.covariance_root, axis=1)
    most = np.abs(shifts).argmax(axis=1)
    shift = shifts[np.arange(len(shifts)), most]
    table = pd.DataFrame(
        {
            "instance": fit.data.group_names,
            "runs": np.bincount(fit.data.groups),
            "cooks_distance": np.square(np.linalg.solve(fit.covariance_root, fit.deletions.T)).mean(axis=0),
            "term": [fit.data.fixed_names[index] for index in most],
            "shift": shift,
            "influential": np.abs(shift) > INFLUENTIAL_SHIFT,
        }
    )
    return table.sort_values("cooks_distance", ascending=False, kind="stable", ignore_index=True)


def variances(fit: Fit) -> pd.DataFrame:
    """How much each coefficient varies between instances, followed by the residual variance."""
    sd = np.append(np.linalg.norm(fit.random_root, axis=1), 0.0 if fit.exact else fit.sigma)
    return pd.DataFrame({"term": [*fit.data.random_names, "Residual"], "sd": sd, "variance": sd**2})
