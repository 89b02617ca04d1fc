import numpy as np
import pandas as pd
import pytest

from heurlens.analysis.importance.ablation import ablate, endpoints
from heurlens.design.expression import Expression
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.space import Factor
from tests.analysis.importance.tables import UNIT, simulate, switch

OPTIONS = ImportanceOptions(costs="raw", repeats=3)
OFF, ON = dict.fromkeys("abc", "off"), dict.fromkeys("abc", "on")


def additive(table):
    return 10.0 - 6 * (table.a == "on") - 3 * (table.b == "on") - (table.c == "on")


def steps(result, direction="forward", column="parameter"):
    return list(result.table[result.table["direction"] == direction][column][1:])


@pytest.mark.parametrize("instances", [1, 10])
def test_the_largest_gain_comes_first_and_the_smallest_loss_on_the_way_back(instances):
    result = ablate(simulate(map(switch, "abc"), additive, instances=instances), OFF, ON, OPTIONS, 0)
    assert (steps(result), steps(result, "reverse")) == (list("abc"), list("cba"))
    assert steps(result, column="gain") == pytest.approx([0.6, 0.3, 0.1])
    assert set(result.table["agreement"]) == {1}


def test_a_child_switches_with_its_parent():
    child = Factor("x", UNIT, when=Expression.parse("a == 'on'"))
    runs = simulate([*map(switch, "abc"), child], additive)
    result = ablate(runs, OFF | {"x": None}, ON | {"x": 0.25}, OPTIONS, 0)
    assert steps(result, column="change")[0] == "a: off -> on; x: unset -> 0.25"
    assert steps(result, "reverse") == list("cba")


def test_a_child_that_only_the_middle_of_a_path_activates_gets_a_value():
    child = Factor("x", UNIT, when=Expression.parse("a == 'on' and b == 'off'"))
    result = ablate(simulate([*map(switch, "abc"), child], additive), OFF, ON, OPTIONS, 0)
    assert [setting["x"] for setting in result.settings[:3]] == [None, pytest.approx(0.5, abs=0.05), None]


@pytest.mark.parametrize(
    ("rule", "order"), [("a == 'on' and c == 'off'", ["b", "c", "a"]), ("a != b", ["c", "a + b"])]
)
def test_a_step_through_a_forbidden_setting_waits(rule, order):
    runs = simulate(map(switch, "abc"), additive, forbidden=(Expression.parse(rule),))
    result = ablate(runs, OFF, ON, OPTIONS, 0)
    assert steps(result) == order
    assert all(map(runs.space.allows, result.settings))


def test_the_ends_are_the_default_or_a_stated_stand_in_and_the_best():
    runs = simulate([switch(name, default="off") for name in "abc"], lambda t: -additive(t), maximise=True)
    assert endpoints(runs, OPTIONS, 0) == (OFF, ON)
    runs = simulate(map(switch, "abc"), additive)
    result = ablate(runs, *endpoints(runs, OPTIONS, 0), OPTIONS, 0)
    assert result.table["predicted"][0] == pytest.approx(6)
    assert "median" in result.notes[0]


def test_a_default_outside_the_sampled_range_is_moved_into_it():
    runs = simulate([Factor("x", UNIT, default=7.0), switch("a", default="auto")], lambda t: t.x)
    result = ablate(runs, *endpoints(runs, OPTIONS, 0), OPTIONS, 0)
    assert result.source == {"x": 1, "a": runs.table["a"].mode()[0]}
    assert "says nothing about it" in result.notes[0] and "x: 7 -> 1" in result.notes[0]


def test_predictions_and_real_runs_are_both_in_per_cent():
    runs = simulate(map(switch, "abc"), lambda t: additive(t) + 10, instances=10)
    result = ablate(runs, OFF, ON, ImportanceOptions(), 0)
    true = additive(pd.DataFrame(result.settings)) + 10
    rows = [(size, place, size * cost) for size in (1, 2, 3) for place, cost in enumerate(true)]
    result = result.observe(pd.DataFrame(rows, columns=["instance", "setting", "cost"]))
    assert steps(result, column="observed") == pytest.approx([-30, -45, -50])
    assert steps(result, column="predicted") == pytest.approx([-30, -45, -50], abs=2)


def test_a_path_that_real_runs_contradict_is_withheld():
    result = ablate(simulate(map(switch, "abc"), additive), OFF, ON, OPTIONS, 0)
    true = 20 - additive(pd.DataFrame(result.settings))
    rows = [(extra, place, extra + cost) for extra in range(8) for place, cost in enumerate(true)]
    result = result.observe(pd.DataFrame(rows, columns=["instance", "setting", "cost"]))
    assert result.withheld and result.table["gain"].isna().all()
    assert "real runs do not bear out its direction" in result.notes[-1]


def test_real_runs_stand_beside_the_predictions():
    result = ablate(simulate(map(switch, "abc"), additive), OFF, ON, OPTIONS, 0)
    true = additive(pd.DataFrame(result.settings))
    rows = [(size, place, size * cost) for size in (1.5, 2, 2.5, 50) for place, cost in enumerate(true)]
    costs = pd.DataFrame(rows, columns=["instance", "setting", "cost"])
    costs.loc[len(costs) - 1, "cost"] = np.nan
    observed = result.observe(costs)
    assert steps(observed, column="observed") == pytest.approx([-12, -18, -20])
    assert steps(observed, column="high")[0] == pytest.approx(-12 + 4.3027 * 3 / 3**0.5, abs=0.001)
    assert steps(observed, "reverse", "observed_gain") == pytest.approx([0.1, 0.3, 0.6])
    assert "1 real runs failed" in observed.notes[-1]
    assert result.observe(costs.assign(cost=np.nan)).table["observed"].isna().all()


def test_a_difference_within_the_noise_is_not_shared_out():
    factors = [Factor(name, UNIT) for name in "abc"]
    ends = [dict.fromkeys("abc", value) for value in (0.4, 0.6)]
    options, shared_out = ImportanceOptions(costs="raw"), []
    for slope in (0, 20):
        for seed in range(6):
            noise = np.random.default_rng(seed).normal
            runs = simulate(factors, lambda t, slope=slope, noise=noise: slope * t.a + noise(size=len(t)))
            shared_out.append(ablate(runs, *ends, options, seed).table["gain"].notna().any())
    assert sum(shared_out[:6]) <= 3 and all(shared_out[6:])
