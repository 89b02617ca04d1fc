"""Fits a linear mixed model by restricted maximum likelihood."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.fit import Data, Fit
from heurlens.analysis.mixed.jackknife import jackknife
from heurlens.analysis.mixed.likelihood import Likelihood, invert
from heurlens.analysis.mixed.reduction import Reduction, reduce
from heurlens.analysis.mixed.satterthwaite import Satterthwaite
from heurlens.analysis.mixed.search import minimise
from heurlens.analysis.threads import one_thread
from heurlens.design.errors import InputError

MAX_FIXED = 1000
MAX_RANDOM = 64


def fit_reml(
    y: ArrayLike,
    X: ArrayLike,
    Z: ArrayLike,
    groups: ArrayLike,
    fixed_names: Sequence[str],
    random_names: Sequence[str],
) -> Fit:
    """Fits y (n) to X (n, p), while the coefficients of Z (n, q) vary, correlated, between the groups.

    With no column in Z, or one group, this is least squares.
    """
    codes, labels = pd.factorize(np.asarray(groups))
    y, X, Z = (np.array(values, dtype=float, order="C") for values in (y, X, Z))
    if len(labels) == 1:
        Z, random_names = Z[:, :0], ()
    data = Data(y, X, Z, codes, tuple(fixed_names), tuple(random_names), tuple(map(str, labels)))
    _validate(data)
    return one_thread(_fit)(data)


def require_size(fixed: int, random: int) -> None:
    for kind, count, limit in (("fixed", fixed, MAX_FIXED), ("random", random, MAX_RANDOM)):
        if count > limit:
            raise InputError(
                f"the model has {count} {kind} coefficients, over the limit of {limit}; drop terms"
            )


def _validate(data: Data) -> None:
    n, p = data.X.shape
    require_size(p, data.Z.shape[1])
    if p == 0:
        raise InputError("the model has no fixed term; keep at least the intercept")
    if n <= p:
        raise InputError(
            f"{n} runs are too few for {p} coefficients and their errors; add runs or drop terms"
        )
    names = ("the response", *(f"the term '{name}'" for name in data.fixed_names + data.random_names))
    finite = np.hstack([np.isfinite(values).all(axis=0) for values in (data.y, data.X, data.Z)])
    if not finite.all():
        raise InputError(f"{names[finite.argmin()]} is not finite in every run; drop those runs")


def _fit(data: Data) -> Fit:
    reduction = reduce(data)
    likelihood, factor, converged = minimise(reduction.likelihood, reduction.spread)
    # Rebased at the optimum, W is the whitened X beside the residuals, of length 1.
    df, basis = likelihood.residual_df, likelihood.w_basis
    sigma = 1 / (basis[-1, -1] * np.sqrt(df))
    in_sigmas = np.append(np.ones(len(basis) - 1), np.sqrt(df))
    z, w, log_det = likelihood.whiten(factor)
    w = w * in_sigmas
    scores = np.ascontiguousarray(likelihood.by_instance(z, w).transpose(2, 0, 1))
    information = likelihood.by_instance(z, z).transpose(1, 0, 2)
    gradient = z.T @ z - (scores @ scores.transpose(0, 2, 1)).sum(axis=0)

    root, random_root = sigma * basis[:-1, :-1], sigma * likelihood.z_basis @ factor
    to_final = invert(reduction.likelihood.w_basis) @ basis * in_sigmas
    moves, jackknife_root = (part @ root.T for part in jackknife(_rows(reduction, to_final, likelihood, w)))
    return Fit(
        data,
        estimates=-basis[:-1, -1] / basis[-1, -1],
        covariance_root=root,
        sigma=float(sigma),
        random_root=random_root,
        random_effects=(random_root @ factor @ scores[-1]).T,
        reml_criterion=log_det + likelihood.offset,
        converged=converged,
        exact=reduction.exact,
        deletions=moves,
        jackknife_covariance=jackknife_root.T @ jackknife_root,
        satterthwaite=Satterthwaite.at(np.diag(factor), information, scores, gradient, df),
    )


def _rows(reduction: Reduction, to_final: Floats, likelihood: Likelihood, inside: Floats) -> Iterator[Floats]:
    """Each instance's whitened W, from its parts inside and outside Z's column space."""
    outside = np.split(reduction.outside @ to_final, reduction.starts[1:-1])
    return map(np.concatenate, zip(np.split(inside, likelihood.starts[1:-1]), outside, strict=True))
