"""`hl.fit`."""

import warnings

import pandas as pd

from heurlens.analysis.mixed.bayes import Posterior, sample_posterior
from heurlens.analysis.mixed.fit import Fit
from heurlens.analysis.mixed.frame import fit_formula
from heurlens.design.errors import InputError, suggest

_METHODS = ("reml", "bayes")


def fit(runs: pd.DataFrame, formula: str, method: str = "reml", seed: int = 0) -> Fit | Posterior:
    """Fits a linear mixed model, written as for lme4: `cost ~ repair * size + (1 + repair | instance)`.

    A factor's reference is the first level of a pandas Categorical, or else the first in sorted order. Runs
    that lack a value in a column of the formula are left out, with a warning. The result's `.table` holds the
    coefficients. `method="bayes"` samples the posterior under brms's default priors, from `seed`.
    """
    method = str(method).lower()
    if method not in _METHODS:
        raise InputError(f"there is no method '{method}'; {suggest(method, _METHODS)}")
    fitted = fit_formula(runs, formula)
    result = fitted if method == "reml" else sample_posterior(fitted, seed)
    if not result.converged:
        warnings.warn("the fit did not converge; use fewer random coefficients", stacklevel=2)
    return result
