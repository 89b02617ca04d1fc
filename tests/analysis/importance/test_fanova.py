import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heurlens as hl
from benchmarks.importance_accuracy import ishigami_error, known_error, online_lda, race_error
from benchmarks.importance_rates import rates
from benchmarks.importance_studies import KNOWN, noisy_study, race
from heurlens.analysis.importance.costs import choose_scaling, min_max, scale_costs
from heurlens.analysis.importance.fanova import fanova
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.expression import Expression
from heurlens.design.importance_options import FanovaOptions, ImportanceOptions
from heurlens.design.space import Factor, Space
from heurlens.saving import contents
from tests.analysis.importance.tables import UNIT, shares, simulate, switch
from tests.exploring import explore
from tests.needs import need_module

X, Y = Factor("x", UNIT, default=0.5), Factor("y", UNIT, default=0.5)


def plain(runs, groups=(), **options):
    return fanova(runs, FanovaOptions(**{"resamples": 0, "costs": "raw"} | options), 0, groups)


@pytest.mark.parametrize("name", KNOWN)
def test_known_shares_are_found(name):
    assert known_error(name) < 0.015


def test_ishigami_error_is_below_that_recorded_for_the_fanova_package():
    assert np.mean([ishigami_error(seed)["share"] for seed in range(10)]) < 0.178


@pytest.mark.slow
def test_on_the_fanova_package_example_our_shares_are_nearer_the_exact_ones(shared):
    need_module("fanova")
    means = online_lda(shared / "runs" / "online_lda")
    errors = means.sub(means["exact"], axis=0).abs()
    assert errors["uniform"].max() < 0.015
    assert errors["uniform"].sum() < errors["fanova"].sum()


@pytest.mark.parametrize("engine", ["scikit-learn", pytest.param("fanova", marks=pytest.mark.slow)])
def test_another_engine_gives_its_shares_beside_ours(engine):
    need_module({"scikit-learn": "sklearn"}.get(engine, engine))
    runs = simulate(
        [switch("s"), Factor("n", Range(1, 8, integer=True))], lambda t: 1e9 + t.n * (t.s == "on")
    )
    table = plain(runs, engine=engine).table
    assert list(table.iloc[:, -1]) == pytest.approx(list(table["share"]), abs=0.05)


def test_idle_factors_stay_below_the_floor_and_a_real_interaction_clears_it():
    found = rates(6, 60, resamples=10)
    assert found["any effect of any idle factor"] <= 1 / 6
    assert found["the 5% interaction is found"] == 1
    assert found["intervals cover the mean estimate"] > 0.8


def test_a_feature_that_only_memorises_instances_does_not_clear_its_floor():
    table = plain(noisy_study(0, 60), resamples=2).table
    idle = table[table["effect"].str.contains("idle_feature")]
    assert idle["share"].max() > 0.02
    assert not idle["clears_floor"].any()


def test_two_additive_effects_are_no_interaction():
    table = plain(simulate([X, Y], lambda t: t.x + t.y, noise=0.2), resamples=2).table.set_index("effect")
    assert table["clears_floor"].to_dict() == {"x": True, "y": True, "x:y": False}


def test_a_race_is_scaled_by_the_settings_that_each_instance_met():
    assert choose_scaling(race(0), "auto")[0] == "linked"
    assert race_error(4, "auto") < 0.6 * race_error(4, "min-max")


@pytest.mark.parametrize("seed", range(5))
def test_random_settings_that_recur_are_no_race(seed):
    factors = [switch("a"), switch("b", "a == 'on'"), switch("c", "b == 'on'")]
    assert choose_scaling(simulate(factors, lambda t: 0.0, instances=20, seed=seed), "auto")[0] == "min-max"


def test_min_max_and_ranks_are_per_instance():
    assert list(min_max(np.array([-4, 0, -3, 0.3, 0.1 + 0.2]), np.array([0, 0, 0, 1, 1]))) == [
        0,
        1,
        0.25,
        0,
        0,
    ]
    runs = simulate([X], lambda t: np.array([1, 5, 9, 5, 2, 7.0]), rows=6, instances=2, maximise=True)
    assert list(scale_costs(runs, "rank")) == [1, 0.75, 0, 0.75, 0.5, 0]


def test_weights_are_as_sampled_or_uniform():
    runs = simulate([Factor("x", Range(0, 1, mode=0)), Y], lambda t: t.x + t.y, rows=2_000)
    assert shares(plain(runs))["x"] == pytest.approx(0.4, abs=0.015)
    assert shares(plain(runs, weights="uniform"))["x"] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("cap", [2.0, "default", {"s": "OFF", "x": 1}])
def test_a_cap_hides_what_matters_only_among_bad_settings(cap):
    factors = [switch("s", default="off"), replace(X, default=1.0), Y]
    runs = simulate(factors, lambda t: np.where(t.s == "on", 10 + 20 * t.y, 2 * t.x))
    capped = plain(runs, cap=cap)
    assert shares(plain(runs))["y"] > 0.05
    assert shares(capped)["y"] < 0.001
    assert shares(capped)["x"] == pytest.approx(0.2, abs=0.02)
    assert capped.cap == pytest.approx(2, abs=0.05)


def test_a_maximised_response_is_predicted_and_capped_as_given():
    result = plain(simulate([X, Y], lambda t: 10 * t.x, maximise=True), cap=5.0)
    assert [result.predict({"x": x}) for x in (0.1, 0.8)] == pytest.approx([5, 8], abs=0.1)
    assert result.marginal("x")["mean"].iloc[-1] > 9


def test_a_subset_has_all_its_interactions():
    runs = simulate([*map(switch, "abcd"), X], lambda t: (t[list("abcd")] == "on").sum(axis=1) % 2.0)
    result = plain(runs, subset=tuple("dcba"))
    assert len(result.table) == 15
    assert result.effects[0] == tuple("abcd")


def test_a_child_does_not_stand_in_for_its_parent_and_is_reported_however_rare():
    child = Factor("child", UNIT, when=Expression.parse("x < 0.02"))
    result = plain(simulate([X, child], lambda t: 1.0 * (t.x < 0.02), rows=1_000))
    assert shares(result)["x"] > 0.99
    assert result.table.set_index("effect")["active"]["child"] == pytest.approx(0.02, abs=0.01)


def test_a_prediction_averages_over_what_is_inactive_or_left_out():
    runs = simulate(
        [switch("s"), replace(X, when=Expression.parse("s == 'on'"))], lambda t: 4 * t.x.fillna(0)
    )
    predict = plain(runs).predict
    settings = [{"s": "on", "x": 0.25}, {"s": "on"}, {"s": "off", "x": 0.9}, {"x": 1}]
    assert list(map(predict, settings)) == pytest.approx([1, 2, 0, 2], abs=0.1)
    with pytest.raises(InputError, match="'z' is not a factor"):
        predict({"z": 1})


def test_dependent_features_are_weighted_over_the_instances_that_occur():
    factors = [Factor(name, UNIT, "feature") for name in "ab"] + [X]
    runs = simulate(factors, lambda t: 0.0, rows=2_000, instances=100, dependent_features=(("a", "b"),))
    table = runs.table.assign(b=runs.table["a"], cost=runs.table["a"] + runs.table["x"])
    grouped = explore(replace(runs, table=table), ImportanceOptions(costs="raw", resamples=2), 0).grouped
    truth = table["a"].var() / (table["a"].var() + 1 / 12)
    assert shares(grouped).to_dict() == pytest.approx({"a+b": truth, "x": 1 - truth, "a+b:x": 0}, abs=0.015)


def test_each_member_of_a_subset_has_its_worth():
    def cost(table):
        has = {member: table["s"].str.contains(member) for member in "ABC"}
        return -2.0 * has["A"] + 1.0 * (has["B"] & has["C"]) + 3 * table.x

    runs = simulate([Factor("s", Levels.subsets("ABC")), X], cost, rows=1_400, instances=20, noise=0.3)
    members = explore(runs, ImportanceOptions(costs="raw", resamples=0), 0).members
    truth = [-2 + 6 / 7, -2, -2, 6 / 7, 2 / 3, 1, 6 / 7, 2 / 3, 1]
    assert list(members["change"]) == pytest.approx(truth, abs=0.12)
    assert ((members["low"] < truth) & (truth < members["high"])).sum() >= 7


def test_hundreds_of_levels():
    factors = [Factor("level", Levels(tuple(f"l{index}" for index in range(300)))), switch("s")]
    runs = simulate(factors, lambda t: t.level.str[1:].astype(int) % 2 + (t.s == "on"), rows=6_000)
    assert list(shares(plain(runs, trees=4))[["level", "s"]]) == pytest.approx([0.5, 0.5], abs=0.015)


def test_the_same_call_gives_the_same_files_and_loads_without_the_heavy_libraries():
    runs = simulate([X, Factor("mean", Levels.subsets("AB"))], lambda t: t.x, rows=60, instances=6, noise=1)
    options = ImportanceOptions(resamples=3, variants={"raw": FanovaOptions(costs="raw", resamples=0)})
    first = explore(runs, options, 3)
    assert contents(first) == contents(explore(runs, options, 3)) != contents(explore(runs, options, 4))
    code = "import pickle, sys; pickle.load(sys.stdin.buffer); print({'numba', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(first)) == b"set()\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 20}, "over 50,000 effects"),
        ({"subset": ["x1", "z"]}, "subset: 'z' is neither"),
        ({"cap": "default"}, "cap: the parameters have no defaults"),
        ({"source": {"x1": 2}}, "source: x1: 2 is not allowed"),
        ({"variants": {"../up": {}}}, "names a file"),
        ({"variants": {"v": {"resamples": 1}}}, "variants: v: resamples"),
    ],
)
def test_bad_options_are_refused_before_any_run(options, message):
    with pytest.raises(InputError, match=message):
        ImportanceOptions.read(options).check(Space(tuple(Factor(f"x{index}", UNIT) for index in range(40))))


def test_totals_add_up_the_shares_of_each_order():
    result = plain(simulate([X, Y], lambda t: t.x * t.y, noise=0.1), resamples=5)
    assert list(result.totals["share"]) == pytest.approx(list(result.table.groupby("order")["share"].sum()))
    both = pd.concat([result.table, result.totals])
    assert both["share"].between(both["low"], both["high"]).all()


@pytest.mark.parametrize(("effect", "least", "most"), [(0, 0, 5), (2, 40, 40)])
def test_a_sole_parameter_clears_its_floor_if_it_matters(effect, least, most):
    table = pd.DataFrame({"instance": np.repeat(range(30), 2), "move": ["a", "b"] * 30})
    costs = (
        100 + np.random.default_rng(seed).normal(size=60) + effect * (table["move"] == "a")
        for seed in range(40)
    )
    found = [hl.fanova(table.assign(cost=cost), "cost", "instance", resamples=2).table for cost in costs]
    assert least <= sum(each["clears_floor"][0] for each in found) <= most


def test_in_a_race_an_inactive_parameter_is_not_credited_with_the_noise():
    rng = np.random.default_rng(0)
    settings = pd.DataFrame({"a": ["on"] * 4 + ["off"] * 26, "rate": rng.random(30), "x": rng.random(30)})
    table = settings.assign(x=settings["x"].where(settings["a"] == "on")).loc[np.arange(900) % 30]
    table = table.assign(cost=table["rate"] + rng.normal(size=900))
    found = hl.fanova(table, parameters=["a", "rate", "x"], tuned=True).table.set_index("effect")["share"]
    assert found.filter(like="x").sum() < 0.2  # 0.4 if each run has a draw of its own
