"""Samples a model's posterior with nutpie's NUTS."""

import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.fit import LEVEL, Fit
from heurlens.design.errors import InputError

if TYPE_CHECKING:
    from heurlens.analysis.mixed.density import Density

_CHAINS = 4
_R_HAT = 1.01
_ESS = 400


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    table: pd.DataFrame
    """One row per fixed coefficient: mean, sd, central 95% interval, R-hat and effective sample size."""
    variances: pd.DataFrame
    """The same for σ, and for the random coefficients' standard deviations and correlations."""
    draws: pd.DataFrame
    """Of the fixed coefficients, chain after chain."""
    divergences: int

    @property
    def covariance(self) -> Floats:
        return np.atleast_2d(np.cov(self.draws.to_numpy(), rowvar=False))

    @property
    def converged(self) -> bool:
        """By the rule of Vehtari and others (2021), for every parameter."""
        rows = pd.concat([self.table, self.variances])
        return bool((rows["r_hat"] < _R_HAT).all() and (rows["ess"] > _ESS).all())

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"posterior": self.table, "posterior_variances": self.variances}

    def _summary(self) -> str:
        state = "" if self.converged else "; NOT CONVERGED"
        return f"Posterior of {len(self.draws)} draws, {self.divergences} of them divergent{state}"

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.table.to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{self._summary()}</p>{self.table.to_html(index=False)}"


def sample_posterior(fit: Fit, seed: int, draws: int = 1500, tune: int = 400) -> Posterior:
    """Four chains, each of `tune` steps of warm-up and then `draws`."""
    from heurlens.analysis.mixed.density import Density
    from heurlens.analysis.threads import one_thread

    if find_spec("nutpie") is None:
        raise InputError(
            "the method 'bayes' needs nutpie; install heurlens with its extra, as heurlens[bayes]"
        )
    if fit.exact:
        raise InputError(
            "the model leaves no residual variance, so it has no posterior; use the method 'reml'"
        )
    density = one_thread(Density)(fit)
    positions, divergences = one_thread(_run_chains)(density, seed, draws, tune)

    estimates, sigma, sd, root = map(np.array, zip(*map(density.parameters, positions), strict=True))
    names, pairs = fit.data.random_names, np.triu_indices(density.q, 1)
    labels = [f"sd({name})" for name in names] + [
        f"cor({names[a]}, {names[b]})" for a, b in zip(*pairs, strict=True)
    ]
    correlations = (root @ root.transpose(0, 2, 1))[:, *pairs]
    variances = pd.DataFrame(np.column_stack([sigma, sd, correlations]), columns=["sigma", *labels])
    fixed = pd.DataFrame(estimates, columns=fit.data.fixed_names)
    return Posterior(_summarise(fixed), _summarise(variances), fixed, divergences)


def _run_chains(density: Density, seed: int, draws: int, tune: int) -> tuple[Floats, int]:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # ArviZ announces its next release
        import nutpie
        from nutpie.compiled_pyfunc import from_pyfunc

    model = from_pyfunc(
        density.size,
        lambda: density,
        lambda *_: lambda position: {"position": position.copy()},
        [np.dtype(float)],
        [(density.size,)],
        ["position"],
        make_initial_point_fn=density.start,
    )
    # The density holds the GIL, so more cores would only wait.
    trace = nutpie.sample(
        model,
        draws=draws,
        tune=tune,
        chains=_CHAINS,
        cores=1,
        seed=seed,
        save_warmup=False,
        progress_bar=False,
    )
    positions = trace.posterior["position"].to_numpy().reshape(-1, density.size)
    return positions, int(trace.sample_stats["diverging"].sum())


def _summarise(draws: pd.DataFrame) -> pd.DataFrame:
    import arviz

    values = draws.to_numpy()
    chains = values.T.reshape(values.shape[1], _CHAINS, -1)
    low, high = np.quantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return pd.DataFrame(
        {
            "term": draws.columns,
            "estimate": values.mean(axis=0),
            "se": values.std(axis=0, ddof=1),
            "low": low,
            "high": high,
            "r_hat": [float(arviz.rhat(one)) for one in chains],
            "ess": [
                float(min(arviz.ess(one), arviz.ess(one, method="tail", prob=(0.05, 0.95)))) for one in chains
            ],
        }
    )
