import numpy as np
import pytest

from benchmarks.truths import draw
from heurlens.analysis.importance.fanova import fanova
from heurlens.analysis.model.fitting import fit_plan
from heurlens.analysis.plan.choosing import make_plans
from heurlens.analysis.plan.plan import Plan
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.importance_options import FanovaOptions
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space
from heurlens.design.yaml_files import read_yaml
from tests.analysis.regression.studies import (
    METHOD,
    NODES,
    ORDER,
    RATE,
    SPACE,
    confirmed,
    importance,
    plan,
    simulate,
)

OPTIONS = RegressionOptions()


def b_costs_more(table):
    return 0.1 * (table["method"] == "b")


def test_effects_need_both_the_threshold_and_the_floor_and_bring_their_lower_terms():
    found = importance(
        ("method", "order"), "rate", ("nodes", "rate"), shares=[0.2, 0.009, 0.05], clears=[True, True, False]
    )
    main = make_plans(simulate(SPACE, b_costs_more, 1), found, OPTIONS).main
    assert main.effects == main.random == (("method",), ("order",), ("method", "order"))
    assert (main.moderators, main.screened, main.explored) == ((), ("rate",), (("method", "order"),))
    assert main.reasons["order"] == "implied by method × order"
    assert "20.0% of the variance" in main.reasons["method × order"]


def test_a_crossover_that_fanova_overlooks_enters_the_plan():
    explore = simulate(SPACE, lambda table: b_costs_more(table) * (table["nodes"] - 210) / 200, 1)
    found = importance(("method", "nodes"), ("nodes", "order"), clears=[False, False])
    main = make_plans(explore, found, OPTIONS).main
    assert (main.effects, main.moderators) == ((("method",),), ("nodes",))


def test_the_plan_sees_an_interaction_beside_a_ruinous_level():
    def effect(table):
        sides = table["method"].map({"a": 1, "b": -1, "c": 0})
        return 1.5 * (table["method"] == "c") + 0.1 * (table["order"] == "best") * sides

    explore = simulate(SPACE, effect, 1, runs=20)
    shares = fanova(explore, FanovaOptions(), 0)
    assert shares.table.set_index("effect")["share"]["method:order"] < OPTIONS.threshold
    assert {"method", "order"} in map(set, make_plans(explore, shares, OPTIONS).main.unmoderated)


@pytest.mark.parametrize(
    ("meaning", "power"), [({}, 0), ({"response": "gap"}, 1), ({"cost": lambda x: x}, 1)]
)
def test_the_response_is_on_the_scale_of_the_findings(meaning, power):
    assert plan(SPACE, b_costs_more, ["method"], **meaning).main.response.power == power


def test_levels_that_run_once_on_an_instance_weigh_alike():
    """With a random coefficient for each, the fit would rest on the quiet methods, where order is idle."""
    space = Space((Factor("method", Levels(tuple("abcdef"))), ORDER))

    def half(seed):
        random = np.random.default_rng(seed)
        table = draw(space, random, 100, 6).assign(method=np.tile(list("abcdef"), 100))
        quiet = table["method"] > "d"
        noise = np.where(quiet, 0.003, 0.03) * random.normal(size=len(table))
        effect = 1.0 * quiet + 0.03 * (table["order"] == "best") * ~quiet
        return Runs.of(table.assign(cost=np.exp(effect + noise)), space)

    main = make_plans(
        half(1),
        importance("method", "order"),
        RegressionOptions.read({"plan": {"effects": ["method", "order"]}}),
    ).main
    table = fit_plan(main, half(2), 0.95).coefficients.set_index("term")
    assert table.loc["order[best]", "low"] < 0.02 < table.loc["order[best]", "high"] < 0.03


def test_what_is_left_out_of_a_users_plan_is_said():
    given = {"plan": {"effects": ["method"], "response": {"power": 0}}}
    (note,) = plan(SPACE, b_costs_more, [], given, cost=lambda exponent: exponent).notes
    assert note == "In your plan, cost is not transformed, as some values are not above zero."


@pytest.mark.parametrize(
    ("shape", "form", "bent"),
    [
        (lambda n: n / 400, "linear", False),
        (lambda n: np.log(n) / 3, "log", False),
        (lambda n: (n / 200 - 1) ** 2, None, True),
    ],
)
def test_a_moderators_form_follows_the_effect_not_the_instances_costs(shape, form, bent):
    def effect(table):
        return 2 * b_costs_more(table) * shape(table["nodes"]) + (table["nodes"] / 400) ** 2

    main = plan(SPACE, effect, [("method", "nodes")], instances=80).main
    assert bool(main.codings["nodes"].knots) == bent
    assert bent or main.codings["nodes"].form == form
    assert main.baseline["nodes"].form == "square" or main.baseline["nodes"].knots


def test_a_parameter_with_its_best_value_inside_gets_a_spline():
    assert plan(SPACE, lambda table: (table["rate"] - 0.4) ** 2, ["rate"]).main.codings["rate"].knots


def test_a_bend_is_kept_where_the_instances_cannot_carry_its_random_coefficients():
    def cost(table):
        return (table["rate"] - 0.3) ** 2 + b_costs_more(table)

    main = plan(SPACE, cost, ["method", "rate"], instances=8, runs=40).main
    assert main.codings["rate"].knots
    assert main.random == (("method",),)


def test_references_are_the_full_set_or_the_default_or_the_best():
    space = Space(
        (METHOD, Factor("moves", Levels.subsets("XYZ"), default="X"), Factor("rule", Levels(("p", "q", "r"))))
    )
    codings = plan(
        space, lambda table: -0.1 * (table["rule"] == "q"), ["method", "moves", "rule"]
    ).main.codings
    assert {name: coding.reference for name, coding in codings.items()} == {
        "method": "a",
        "moves": "XYZ",
        "rule": "q",
    }


def test_a_conditional_parameter_brings_its_parent():
    child = Factor("depth", Range(0, 1), when=Expression.parse("method == 'b'"))
    main = plan(Space((METHOD, child)), b_costs_more, ["depth"]).main
    assert set(main.parameters) == {"depth", "method"}
    assert main.reasons["method"] == "it decides whether depth is active"


def test_what_the_runs_cannot_carry_is_left_out_with_the_reason():
    space = Space((METHOD, Factor("many", Levels(tuple(f"v{i}" for i in range(60)))), RATE, NODES))
    main = plan(space, b_costs_more, [("method", "nodes"), ("method", "many")], instances=5, runs=20).main
    assert (main.effects, main.moderators, main.unmoderated) == ((("method",),), (), ())
    assert "too large for 100 runs on 5 instances" in main.reasons["many"]
    assert "left out" in main.reasons["nodes"] and "left out, as many is" in main.reasons["many × method"]


def test_changing_confirm_cannot_change_the_plan():
    """Not by other effects, by costs that the planned logarithm cannot take, or by too few runs."""
    explore = simulate(SPACE, b_costs_more, 1)
    plans = make_plans(explore, importance(("method", "nodes")), OPTIONS)
    before = plans.documents()
    for sizes in ({}, {"cost": lambda exponent: exponent}, {"instances": 3, "runs": 4}):
        result = confirmed(plans, explore, simulate(SPACE, lambda table: table["rate"], 2, **sizes))
        assert (
            plans.documents()
            == before
            == make_plans(explore, importance(("method", "nodes")), OPTIONS).documents()
        )
        assert bool(result.notes) == bool(sizes)
        assert sizes or result.model.plan == plans.main


def test_the_yaml_reads_back_exactly_and_serves_as_the_users_own_plan(tmp_path):
    awkward = Factor("a: b", Levels(("1e5", "null", "on", "007", "größe")), default="1e5")
    space = Space(
        (awkward, Factor("1", Range(1e-9, 1e-3, log=True)), Factor("true", Levels(("null", "~"))), NODES)
    )
    found = [("a: b", "nodes"), ("1", "a: b")]
    main = plan(space, lambda table: np.log(table["nodes"]), found).main
    (tmp_path / "plan.yaml").write_text(main.to_yaml(), encoding="utf-8")
    written = read_yaml(tmp_path / "plan.yaml")
    assert written["format"] == 1 and Plan.read(written) == main
    assert plan(space, lambda table: 0 * table["1"], ["true"], {"plan": written}).main == main


def test_a_named_plan_that_does_not_suit_the_study_is_skipped():
    plans = plan(
        SPACE,
        b_costs_more,
        ["method"],
        {"plans": {"old": {"effects": ["gone"]}, "new": {"effects": ["rate"]}}},
    )
    result = confirmed(plans, simulate(SPACE, b_costs_more, 1), simulate(SPACE, b_costs_more, 2))
    assert list(plans.documents()) == ["plan.yaml", "plans/new.yaml"] and list(result.named) == ["new"]
    assert result.notes[0].startswith("The plan 'old' was not fitted: 'gone' is neither")
