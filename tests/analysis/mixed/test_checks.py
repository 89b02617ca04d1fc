import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.stattools import jarque_bera

import heurlens as hl
from heurlens.analysis.mixed.checks import _shape, check_fit, slope_p_value
from tests.analysis.mixed import naive
from tests.analysis.mixed.naive import FORMULA, simulate

RUNS = simulate(instances=60, runs=(10, 14))
NOISE = np.random.default_rng(1).normal(size=len(RUNS))


def failures(runs, formula=FORMULA):
    verdicts = check_fit(hl.fit(runs, formula)).verdicts
    return set(verdicts.check[~verdicts.passed])


def test_a_true_model_passes():
    assert failures(RUNS) == set()


def test_each_fault_fails_its_check():
    assert "heteroscedasticity" in failures(RUNS.assign(cost=RUNS.cost + NOISE * np.exp(RUNS.cost / 5 - 2.5)))
    assert "normality" in failures(RUNS.assign(cost=RUNS.cost + NOISE**3))
    assert failures(RUNS.assign(twin=RUNS.rate + NOISE / 50), f"{FORMULA} + twin") == {"collinearity"}


def test_a_planted_instance_is_the_influential_one():
    largest = RUNS.instance[RUNS["size"].idxmax()]
    runs = RUNS.assign(cost=RUNS.cost + 30 * (RUNS.instance == largest))
    influence = check_fit(hl.fit(runs, FORMULA)).influence
    assert influence[influence.influential][["instance", "term"]].values.tolist() == [[str(largest), "size"]]
    assert "influence" in failures(runs)


def test_the_test_of_equal_noise_keeps_its_level():
    tables = (simulate(seed, instances=30, runs=(1, 10)) for seed in range(60))
    p = [
        check_fit(hl.fit(runs, FORMULA)).verdicts.set_index("check").p["heteroscedasticity"]
        for runs in tables
    ]
    assert np.mean(np.less(p, 0.05)) <= 0.12


def test_tables_match_their_definitions():
    from scipy.stats import norm
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    fit = hl.fit(simulate(), FORMULA)
    checks, X = check_fit(fit), fit.data.X
    inverse = np.linalg.inv(naive.variance(fit.data, fit.random_covariance, fit.sigma))
    projection = inverse - inverse @ X @ fit.covariance @ X.T @ inverse
    assert_allclose(checks.residuals.standardised, projection @ fit.data.y / np.sqrt(np.diag(projection)))
    quantiles = checks.residuals.sort_values("standardised").normal_quantile
    assert_allclose(quantiles, norm.ppf((np.arange(len(X)) + 0.5) / len(X)), atol=1e-12)
    assert_allclose(checks.vif.vif, [variance_inflation_factor(X, k) for k in range(1, 7)])
    cooks = np.diag(fit.deletions @ np.linalg.inv(fit.covariance) @ fit.deletions.T) / 7
    assert_allclose(checks.influence.cooks_distance, np.sort(cooks)[::-1])
    assert_allclose(checks.variances.variance, [*np.diag(fit.random_covariance), fit.sigma**2])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("runs", "formula", "phrase"),
    [
        (RUNS.assign(cost=3.0), FORMULA, "no residual to test"),
        (simulate(noise=0), FORMULA, "no residual to test"),
        (RUNS[:5], "cost ~ rate", "too few residuals"),
        (RUNS, "cost ~ 1", "same fitted value"),
        (RUNS, "cost ~ 0 + move", "one instance"),
        (RUNS, "cost ~ policy", "least-squares"),
    ],
)
def test_what_cannot_be_checked_is_said(runs, formula, phrase):
    checks = check_fit(hl.fit(runs.assign(policy=runs.index % 9 == 0), formula))
    assert checks.verdicts.verdict.str.contains(phrase).any()
    assert not checks.verdicts.verdict.str.contains(r"\bnan\b").any()


@pytest.mark.parametrize("instances", [3, 40])
def test_the_tests_of_the_residuals_are_statsmodels(instances):
    random = np.random.default_rng(instances)
    fitted, clusters = random.random(400), np.arange(400) % instances
    noise = random.standard_t(9, 400) * (1 + 0.2 * fitted)
    peer = OLS(noise**2, np.column_stack([np.ones(400), fitted]))
    expected = peer.fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True).pvalues[1]
    assert slope_p_value(fitted, noise**2, clusters) == pytest.approx(expected)
    shape = _shape(pd.DataFrame({"standardised": noise}))
    assert (shape.statistic, shape.p) == pytest.approx(jarque_bera(noise)[:2])
