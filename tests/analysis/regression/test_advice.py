from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.space import Factor, Space
from tests.analysis.regression.studies import METHOD, NODES, ORDER, RATE, SPACE, study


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
    assert result.settings == [{"method": method, "order": "first", "rate": 0.5} for method in "bac"]
    costs = real_runs(result, crossing, [50, 100, 150, 300, 350])
    costs.loc[(costs["nodes"] == 350) & (costs["setting"] == 2), "cost"] = np.nan
    observed = result.observe(costs)
    small, large = (row for _, row in observed.advice.table.iterrows())
    cut = int(large["region"].split()[0]) - 1
    assert abs(cut - 200) < 15 and small["region"].endswith(f"to {cut} nodes")
    nodes = result.model.instances["nodes"]
    assert (
        small["predicted_gain_low"]
        < -100 * np.expm1((nodes[nodes <= cut].mean() - 200) / 1000)
        < small["predicted_gain_high"]
    )
    assert [small["observed_gain"], large["observed_gain"]] == pytest.approx([-100 * np.expm1(-0.1)] * 2)
    assert small["observed_gain_low"] == pytest.approx(
        -100 * np.expm1(-0.1 + 4.302653 * 0.05 / 3**0.5), rel=1e-5
    )
    assert (small["fresh_instances"], large["fresh_instances"]) == (3, 1)
    text = observed.statements()["findings.md"]
    assert "on 3 other instances" in text
    assert "measured at 9.5% on 1 other instance. It gave no result on 1 other instance." in text


def test_settings_that_cannot_be_told_from_the_best_are_listed():
    advised = study(SPACE, lambda table: 0.1 * (table["method"] == "a"), ["method"]).advice.recommendations[0]
    assert {advised.setting["method"], *(rival["method"] for rival in advised.rivals)} == {"b", "c"}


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
    assert "it predicts with rate = 1, heat = 0." in result.advice.sentences[-1]


def test_no_gain_is_predicted_over_a_default_outside_the_range():
    result = study(Space((replace(RATE, default=7), ORDER)), lambda table: 0.1 * table["rate"], ["rate"])
    assert [setting["rate"] for setting in result.settings] == [0.01, 1, 7]
    table = result.advice.table.set_index("against")["predicted_gain"]
    assert table["the reference setting"] == pytest.approx(9.4, abs=0.6) and np.isnan(
        table["the solver's own default"]
    )


def test_without_a_default_the_baseline_is_stated():
    result = study(
        Space((Factor("moves", Levels.subsets("XY")),)),
        lambda table: -0.1 * (table["moves"] == "Y"),
        ["moves"],
    )
    assert result.settings == [{"moves": "Y"}, {"moves": "XY"}]
    assert "the reference setting has moves = XY" in result.advice.sentences[-1]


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
