from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.findings import analysed
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.space import Factor, Space
from tests.analysis.regression.studies import METHOD, NODES, ORDER, RATE, SPACE, simulate, study


def crossing(table):
    """b is best below 200 nodes and c above."""
    return ((table["method"] == "b") * 1 - (table["method"] == "c")) * (table["nodes"] - 200) / 1000


def real_runs(result, effect, nodes):
    rows = [
        {"instance": f"v{n}", "nodes": n, "setting": i, **setting}
        for n in nodes
        for i, setting in enumerate(result.settings)
    ]
    table = pd.DataFrame(rows)
    return table[["instance", "nodes", "setting"]].assign(cost=table["nodes"] * np.exp(effect(table)))


def test_regions_meet_where_the_best_setting_changes_and_gains_are_predicted_and_observed():
    result = study(SPACE, crossing, [("method", "nodes")], instances=80)
    assert result.settings == [{"method": method, "order": "first", "rate": 0.5} for method in "bca"]
    costs = real_runs(result, crossing, [95, 100, 105, 300, 350])
    costs.loc[(costs["nodes"] == 350) & (costs["setting"] == 1), "cost"] = np.nan
    observed = result.observe(costs)
    small, large = (row for _, row in observed.advice.table.iterrows())
    cut = int(large["region"].split()[0]) - 1
    assert abs(cut - 200) < 15 and small["region"].endswith(f"to {cut} nodes")
    nodes = result.contrasts.runs.table["nodes"]
    assert small["predicted_gain"] == pytest.approx(
        -100 * np.expm1((nodes[nodes <= cut].mean() - 200) / 1000), abs=0.5
    )
    assert [small["observed_gain"], large["observed_gain"]] == pytest.approx([-100 * np.expm1(-0.1)] * 2)
    assert small["observed_gain_low"] == pytest.approx(
        -100 * np.expm1(-0.1 + 4.302653 * 0.005 / 3**0.5), rel=1e-5
    )
    assert (small["fresh_instances"], large["fresh_instances"]) == (3, 1)
    assert "It gave no result on 1 other instance." in observed.statements()["findings.md"]


def test_a_dependence_that_leaves_the_best_setting_alone_makes_no_regions():
    result = study(SPACE, lambda table: -(table["method"] == "b").astype(int) * table["nodes"] / 2000, [])
    assert list(result.advice.table["region"]) == ["all instances"]


def test_classes_with_the_same_best_setting_share_a_region():
    space = Space((ORDER, Factor("kind", Levels(("C", "R", "RC", "X")), "feature")))
    result = study(
        space, lambda t: (t["order"] == "best") * np.where(t["kind"].isin(["C", "X"]), 0.05, -0.05), []
    )
    advised = {one.label: one.setting["order"] for one in result.advice.recommendations}
    assert advised == {"kind = C or X": "first", "kind = R or RC": "best"}


def test_the_advice_follows_an_interaction_against_the_averages():
    def effect(table):
        b = table["method"] == "b"
        return b * np.where(table["order"] == "best", -0.1, 0.3) + 0.25 * ~b * (table["order"] == "best")

    assert study(SPACE, effect, []).settings[0] == {"method": "b", "order": "best", "rate": 0.5}


@pytest.mark.parametrize("seed", range(4))
def test_diminishing_returns_do_not_turn_the_advice_against_a_finding(seed):
    """Each switch halves the gap. A sum of effects overshoots, and would turn some off once most are on."""
    names = list("pqrst")
    space = Space((*(Factor(name, Levels(("off", "on"))) for name in names), NODES))

    def effect(table):
        return table["nodes"] / 100 * 0.5 ** (table[names] == "on").sum(axis=1)

    runs = simulate(space, effect, seed, instances=60, runs=20, cost=lambda x: 100 * x, response="gap")
    for one in analysed(runs)[2].recommendations:
        assert set(one.setting.values()) == {"on"}


def test_the_default_is_advised_when_real_runs_show_no_gain():
    result = study(SPACE, lambda table: -0.1 * (table["method"] == "b"), ["method"])
    checked = result.observe(real_runs(result, lambda t: 0.02 * (t["method"] == "b"), range(50, 400, 30)))
    (row,) = checked.advice.table.itertuples()
    assert row.setting.startswith("method = a") and row.candidate.startswith("method = b")
    assert "keep the default: real runs show no gain over it" in checked.advice.sentences[0]


def test_settings_that_cannot_be_told_from_the_best_are_listed():
    (advised,) = study(SPACE, lambda table: 0.1 * (table["method"] == "a"), ["method"]).advice.recommendations
    assert {f"method = {advised.setting['method']}", *advised.ties} == {"method = b", "method = c"}


def test_a_maximised_response_gains_by_rising():
    result = study(
        SPACE, lambda table: 0.1 * (table["method"] == "c"), ["method"], response="score", maximise=True
    )
    assert result.settings[0]["method"] == "c"
    assert result.advice.table["predicted_gain"][0] == pytest.approx(100 * np.expm1(0.1), abs=0.5)


def test_the_best_valid_setting_is_advised():
    child = Factor("depth", Range(1, 5, integer=True), when=Expression.parse("method == 'c'"), default=2)
    space = Space((METHOD, ORDER, child), (Expression.parse("method == 'b' and order == 'first'"),))
    for gain, expected in ((0.5, ("b", "best", None)), (0.1, ("c", "first", 5))):

        def effect(table, gain=gain):
            return (
                0.02 * (table["order"] == "best")
                - gain * (table["method"] == "b")
                - 0.04 * table["depth"].astype(float).fillna(0)
            )

        assert tuple(study(space, effect, ["method", "depth"]).settings[0].values()) == expected


def test_an_unimportant_parameter_keeps_its_default_even_outside_the_range_and_the_advice_says_so():
    space = Space((METHOD, replace(RATE, default=7), Factor("heat", Range(0, 1), default_adapts=True), NODES))
    result = study(space, lambda table: -0.1 * (table["method"] == "b"), ["method"])
    assert result.settings == [{"method": method, "rate": 7, "heat": None} for method in "ba"]
    assert "the default of rate and heat is not among the sampled values" in result.advice.sentences[-1]
    assert result.advice.table["predicted_gain"].isna().all()


def test_no_gain_is_predicted_over_a_default_outside_the_range():
    result = study(Space((replace(RATE, default=7), ORDER)), lambda table: 0.1 * table["rate"], ["rate"])
    advised, default = (setting["rate"] for setting in result.settings)
    assert advised < 0.02 and default == 7
    assert result.advice.table["predicted_gain"].isna().all()


def test_without_a_default_the_baseline_is_stated():
    result = study(
        Space((Factor("moves", Levels.subsets("XY")),)),
        lambda table: -0.1 * (table["moves"] == "Y"),
        ["moves"],
    )
    assert result.settings == [{"moves": "Y"}, {"moves": "XY"}]
    assert "a reference setting with moves = XY" in result.advice.sentences[-1]


def test_among_many_subsets_the_best_combines_the_members_that_help():
    space = Space((Factor("moves", Levels.subsets("ABCDEFG")),))

    def effect(table):
        return (
            sum(
                weight * table["moves"].str.contains(member)
                for member, weight in zip("ABCDEFG", [1, -1, -1, 1, -1, 1, -1], strict=True)
            )
            / 20
        )

    assert study(space, effect, ["moves"]).settings[0] == {"moves": "BCEG"}


def test_a_level_that_is_best_only_with_a_good_value_of_its_own_parameter_is_advised():
    heat = Factor("heat", Range(0, 1), when=Expression.parse("method == 'b'"), default=0.9)

    def effect(table):
        return (0.6 * (table["heat"].astype(float) - 0.3) ** 2 - 0.03).fillna(0)

    result = study(Space((METHOD, heat)), effect, [], runs=20)
    assert "With method = b, the cost is on average" in " ".join(result.findings.sentences)
    assert result.settings[0]["method"] == "b" and 0.2 < result.settings[0]["heat"] < 0.4


def test_several_small_classes_that_go_against_the_average_get_their_own_advice():
    space = Space((ORDER, Factor("kind", Levels(tuple("abcdefghijkl")), "feature")))

    def effect(table):
        return (table["order"] == "best") * np.where(table["kind"].isin(["a", "b"]), -0.06, 0.06)

    result = study(space, effect, [], instances=60)
    assert {one.label: one.setting["order"] for one in result.advice.recommendations}[
        "kind = a or b"
    ] == "best"
