import numpy as np
import pytest

from benchmarks.curves import simulate
from heurlens.analysis.model.fitting import fit_plan
from heurlens.analysis.plan.choosing import make_plans
from heurlens.design.regression_options import RegressionOptions
from tests.analysis.regression.studies import importance


@pytest.mark.parametrize("seed", range(3))
def test_an_effect_that_fades_out_shows_no_difference_where_it_has_gone(seed):
    """A stiff spline dips below zero there, by more than the band allows."""

    def hump(nodes):
        return 0.1 * np.exp(-(((nodes - 250) / 90) ** 2))

    random = np.random.default_rng(seed)
    explore, fresh = (simulate(random, hump, instances=200, settings=6, own=0.02) for _ in range(2))
    model = fit_plan(
        make_plans(explore, importance(("method", "nodes")), RegressionOptions()).main, fresh, 0.95
    )
    nodes = np.array([20, 50, 100, 250])
    found = model.compare({"method": "b"}, {"method": "a"}, {"nodes": nodes})
    truth = 100 * np.expm1(hump(nodes))
    assert ((found["percent_band_low"] <= truth) & (truth <= found["percent_band_high"])).all()
