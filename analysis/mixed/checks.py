"""Whether a fit meets the model's assumptions, with a plain verdict for each."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.mixed import diagnostics
from heurlens.analysis.mixed.fit import LEVEL, Fit

# Thousands of runs make any deviation significant, so a check fails only if it is also large.
_SPREAD_RATIO = 1.25

_GROSS_RATIO = 2.0
"""A ratio this large fails even if outliers leave the test no power."""
_SKEW = 1.0
_EXCESS_KURTOSIS = 2.0
_VIF = 10.0
_FEW_RESIDUALS = 12
_FEW_CLUSTERS = 10


class Check(NamedTuple):
    verdict: str
    passed: bool = True
    statistic: float = np.nan
    p: float = np.nan


@dataclass(frozen=True, eq=False)
class Checks:
    verdicts: pd.DataFrame
    residuals: pd.DataFrame
    vif: pd.DataFrame
    influence: pd.DataFrame
    variances: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        return {f"checks/{field.name}": getattr(self, field.name) for field in fields(self)}

    def _repr_html_(self) -> str:
        return str(self.verdicts.to_html(index=False))


def check_fit(fit: Fit) -> Checks:
    residuals, vif = diagnostics.residuals(fit), diagnostics.inflation(fit)
    influence = diagnostics.influence(fit)
    usable = residuals.dropna()
    untestable = Check(
        "The model leaves no residual to test." if fit.exact else "There are too few residuals to test."
    )
    verdicts = {
        "convergence": _convergence(fit),
        "heteroscedasticity": _spread(usable) if len(usable) >= _FEW_RESIDUALS else untestable,
        "normality": _shape(usable) if len(usable) >= _FEW_RESIDUALS else untestable,
        "collinearity": _collinearity(vif),
        "influence": _influence(influence),
        "variance components": _components(fit),
    }
    table = pd.DataFrame(verdicts.values()).assign(check=list(verdicts))
    table = table[["check", "statistic", "p", "passed", "verdict"]]
    return Checks(table, residuals, vif, influence, diagnostics.variances(fit))


def _convergence(fit: Fit) -> Check:
    if fit.converged:
        return Check("The fit reached a maximum of the likelihood.")
    return Check("The fit did not converge: do not rely on it; use fewer random coefficients.", False)


def _spread(residuals: pd.DataFrame) -> Check:
    """Breusch and Pagan's regression of squared residuals, on the fitted values' ranks."""
    squares, ranks = residuals["standardised"] ** 2, residuals["fitted"].rank(pct=True)
    if ranks.nunique() == 1:
        return Check("All runs have the same fitted value, so the noise cannot change with it.")
    instances, names = pd.factorize(residuals["instance"])
    # An instance's residuals are dependent; but a few clusters give no usable error.
    clusters = instances if len(names) >= _FEW_CLUSTERS else np.arange(len(instances))
    p = slope_p_value(ranks.to_numpy(), squares.to_numpy(), clusters)
    low, high = ranks.quantile([1 / 3, 2 / 3])
    with np.errstate(divide="ignore", invalid="ignore"):  # the bottom third may have no noise at all
        ratio = float(np.sqrt(squares[ranks >= high].mean() / squares[ranks <= low].mean()))
    seen = (
        f"The residuals spread {ratio:.2f} times as widely in the top third of fitted values as in the bottom"
    )
    limit = _SPREAD_RATIO if p < 1 - LEVEL else _GROSS_RATIO
    if not 1 / limit < ratio < limit:
        return Check(
            f"{seen}: the report's intervals allow for that. In coefficients.csv, use se_jackknife.",
            False,
            ratio,
            p,
        )
    small = 1 / _SPREAD_RATIO < ratio < _SPREAD_RATIO
    return Check(f"{seen}: {'too little to matter' if small else 'this may be chance'}.", True, ratio, p)


def slope_p_value(x: Floats, y: Floats, clusters: Ints) -> float:
    """With Liang and Zeger's clustered error. Importing statsmodels for it would take longer than the fit."""
    from scipy.special import stdtr

    x, y, count = x - x.mean(), y - y.mean(), clusters.max() + 1
    scores = np.bincount(clusters, x * (y - x * (x @ y) / (x @ x)))
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = (scores @ scores) * count / (count - 1) * (len(x) - 1) / (len(x) - 2)
        return float(2 * stdtr(count - 1, -abs(x @ y) / np.sqrt(variance)))


def _shape(residuals: pd.DataFrame) -> Check:
    """Jarque and Bera's test."""
    centred = residuals["standardised"] - residuals["standardised"].mean()
    scaled = centred / centred.std(ddof=0)
    skew, kurtosis = float((scaled**3).mean()), float((scaled**4).mean())
    statistic = len(scaled) / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4)
    p = float(np.exp(-statistic / 2))
    seen = f"The residuals have skew {skew:.2f} and excess kurtosis {kurtosis - 3:.2f}"
    if p < 1 - LEVEL and (abs(skew) > _SKEW or kurtosis - 3 > _EXCESS_KURTOSIS):
        advice = "far from normal. Intervals for means bear this if runs are many; look for outlying runs"
        return Check(f"{seen}: {advice}.", False, statistic, p)
    return Check(f"{seen}: near enough to normal.", True, statistic, p)


def _collinearity(vif: pd.DataFrame) -> Check:
    if vif.empty:
        return Check("The model has only an intercept.")
    term, largest = vif.loc[vif["vif"].idxmax()]
    seen = f"The largest variance inflation factor is {largest:.1f}, for {term}"
    if count := int((vif["vif"] > _VIF).sum()):
        advice = "such terms overlap with others, so read predictions rather than single coefficients"
        return Check(f"{seen}; {count} of {len(vif)} are over {_VIF:g}: {advice}.", False, largest)
    return Check(f"{seen}: the terms are well apart.", True, largest)


def _influence(influence: pd.DataFrame) -> Check:
    if len(influence) == 1:
        return Check("There is one instance: the results speak of it alone.")
    worst = influence.loc[influence["shift"].abs().idxmax()]
    shift, count = abs(worst["shift"]), int(influence["influential"].sum())
    seen = f"Leaving out {worst['instance']} moves {worst['term']} by {shift:.2f} standard errors"
    if count:
        many = f"{count} of {len(influence)}"
        return Check(f"{seen}; look at the runs of the influential instances ({many}).", False, shift)
    return Check(f"{seen}, and no instance moves a term more: none decides the results.", True, shift)


def _components(fit: Fit) -> Check:
    if not fit.data.random_names:
        return Check("No coefficient varies between instances: this is a least-squares fit.")
    between = np.square(fit.data.Z @ fit.random_root).sum(axis=1).mean()
    share = float(between / (between + fit.sigma**2))
    seen = f"Of the variance that the fixed terms leave, {share:.1%} lies between instances."
    if fit.satterthwaite.rank < len(fit.random_root):
        seen += " The covariance is singular: that is usual, but its correlations mean little."
    return Check(seen, True, share)
