"""A fitted model. Unpickling one needs only NumPy and pandas."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import constant_within, rows_by_code
from heurlens.analysis.mixed.satterthwaite import Satterthwaite

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Data:
    """What a model is fitted to, one row per run."""

    y: Floats
    X: Floats
    Z: Floats
    groups: Ints
    """Each run's position in `group_names`."""
    fixed_names: tuple[str, ...]
    random_names: tuple[str, ...]
    group_names: tuple[str, ...]

    def rows_by_instance(self) -> list[Ints]:
        return rows_by_code(self.groups)

    @cached_property
    def constant_on_instances(self) -> Mask:
        """For each column of X."""
        return constant_within(self.X, self.groups)


def intercept_column(matrix: Floats) -> int | None:
    return next(iter(np.flatnonzero((matrix == 1).all(axis=0)).tolist()), None)


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The REML estimates and their uncertainty."""

    data: Data
    estimates: Floats
    covariance_root: Floats
    """(p, p): times its transpose, the covariance of the estimates."""
    sigma: float
    random_root: Floats
    """(q, q): the same for the random coefficients, in the response's units. Often singular."""
    random_effects: Floats
    """(J, q): each instance's predicted deviation from the fixed coefficients."""
    reml_criterion: float
    """−2 times the restricted log-likelihood, with lme4's constants."""
    converged: bool
    exact: bool
    """The fit is perfect, so `sigma` and the criterion come from a lower limit on the residual."""
    deletions: Floats
    """(J, p): how the estimates move when an instance is left out, the variances held fixed."""
    jackknife_covariance: Floats
    """Holds even where instances differ in their variances."""
    satterthwaite: Satterthwaite

    @cached_property
    def covariance(self) -> Floats:
        return self.covariance_root @ self.covariance_root.T

    @property
    def random_covariance(self) -> Floats:
        return self.random_root @ self.random_root.T

    @cached_property
    def fitted(self) -> Floats:
        """With each instance's own coefficients, as lme4's `fitted`."""
        own: Floats = np.einsum("nq,nq->n", self.data.Z, self.random_effects[self.data.groups])
        return self.data.X @ self.estimates + own

    @property
    def residuals(self) -> Floats:
        return self.data.y - self.fitted

    @property
    def residual_df(self) -> int:
        return len(self.data.y) - len(self.estimates)

    @cached_property
    def jackknife_df(self) -> int:
        """Instances minus the terms that are constant on each; `residual_df` with one instance."""
        instances, constant = len(self.data.group_names), int(self.data.constant_on_instances.sum())
        return self.residual_df if instances == 1 else max(instances - max(constant, 1), 1)

    def contrast_df(self, contrasts: ArrayLike) -> Floats:
        """Satterthwaite's degrees of freedom for each row of a (k, p) matrix."""
        return self.satterthwaite.df(np.atleast_2d(contrasts) @ self.covariance_root)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per fixed coefficient, with its 95% interval."""
        from scipy.special import stdtr, stdtrit

        se = np.linalg.norm(self.covariance_root, axis=1)
        df = self.contrast_df(np.eye(len(se)))
        t, margin = self.estimates / se, stdtrit(df, (1 + LEVEL) / 2) * se
        return pd.DataFrame(
            {
                "term": self.data.fixed_names,
                "estimate": self.estimates,
                "se": se,
                "low": self.estimates - margin,
                "high": self.estimates + margin,
                "df": df,
                "t": t,
                "p": 2 * stdtr(df, -np.abs(t)),
                "se_jackknife": np.sqrt(np.diag(self.jackknife_covariance)),
            }
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"coefficients": self.table}

    def _summary(self) -> str:
        return (
            f"REML fit: runs {len(self.data.y)}, instances {len(self.data.group_names)}, "
            f"criterion {self.reml_criterion:.4f}, residual sd {self.sigma:.4g}"
            f"{'' if self.converged else '; NOT CONVERGED'}"
        )

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.table.to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{self._summary()}</p>{self.table.to_html(index=False)}"
