"""Designs that are not a study's own: shared settings, levels with gaps, failures, and conditions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from heurlens.analysis.failure_regions import find_failure_regions
from heurlens.analysis.findings.sentence import EFFECT_KINDS
from heurlens.analysis.model.overlap import comparable_instances
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.space import Factor, Space
from tests.analysis.regression.studies import (
    METHOD,
    NODES,
    ORDER,
    RATE,
    SPACE,
    confirmed,
    plan,
    settings,
    simulate,
    study,
    verdicts,
)


def plain(table):
    return 0.1 * (table["method"] == "b") + 0.05 * (table["order"] == "first")


def test_only_a_sample_of_the_possible_settings_has_lack_of_fit():
    child = Factor("kind", Levels(tuple("pqrs")), when=Expression.parse("method == 'a'"))
    other = Factor("depth", Levels((1, 2, 3, 4)), when=Expression.parse("method == 'b'"))
    assert not simulate(Space((METHOD, ORDER, child, other)), plain, 0).design.shared_settings
    assert not simulate(SPACE, plain, 0).design.shared_settings
    assert simulate(SPACE, plain, 0, alter=lambda table: table.assign(**{
        name: np.tile(table[name][:12], 40) for name in ("method", "order", "rate")
    })).design.shared_settings  # fmt: skip


def test_nothing_is_said_of_instances_that_a_level_never_met():
    def alter(table):
        return table[(table["method"] != "b") | (table["nodes"] < 200)]

    result = study(SPACE, plain, ["method", ("method", "nodes")], alter=alter)
    assert any("method = b has no result with nodes above 1" in line for line in result.advice.sentences)
    table = result.contrasts.table
    with_b = table[(table["effect"] == "method:nodes") & ((table["a"] == "b") | (table["b"] == "b"))]
    assert len(with_b) and with_b["where"].str.extract(r"=(\d+)")[0].astype(int).max() < 200
    assert "than with method = a, where both were run" in result.findings.sentences[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_rare_level_leaves_every_instance_comparable(seed):
    space = Space((Factor("many", Levels(tuple(f"v{n}" for n in range(60)))), RATE, NODES))
    instances, scope = comparable_instances(simulate(space, lambda table: 0 * table["rate"], seed, runs=5))
    assert (len(instances), scope) == (40, "")


def test_the_advice_avoids_the_combination_that_always_fails():
    def crashes(table):
        return (table["method"] == "c") & (table["order"] == "best")

    def effect(table):
        return plain(table) - 0.1 * (table["method"] == "c")

    explore, fresh = (simulate(SPACE, effect, seed) for seed in (1, 2))
    plans = plan(SPACE, effect, ["method", "order"])
    whole = settings(SPACE, 2, 40, 12)
    (region,) = find_failure_regions(whole, SPACE, crashes(whole))
    assert (region.rule.names, region.failed) == ({"method", "order"}, region.runs)
    for failure_regions, advised in (((), ("c", "best")), ((region,), ("c", "first"))):
        result = confirmed(plans, explore, replace(fresh, failure_regions=failure_regions))
        (one,) = result.advice.recommendations
        assert (one.setting["method"], one.setting["order"]) == advised


def test_failures_by_chance_are_no_failure_region():
    table, random = settings(SPACE, 0, 40, 12), np.random.default_rng(1)
    assert not any(find_failure_regions(table, SPACE, pd.Series(random.random(480) < 0.1)) for _ in range(50))


def test_a_child_does_not_interact_with_the_level_that_switches_it_on():
    space = Space((METHOD, Factor("heat", Range(0, 1), when=Expression.parse("method == 'b'")), NODES))
    result = study(space, lambda table: 0.2 * table["heat"].astype(float).fillna(0), [("heat", "method")])
    assert set(result.model.plan.effects) == {("heat",), ("method",)}
    assert (result.notes, verdicts(result)["heat"]) == ([], "confirmed")


def test_every_confirmed_effect_is_named_however_many_there_are():
    names = [f"switch{letter}" for letter in "abcdefghijklmno"]
    space = Space(tuple(Factor(name, Levels(("off", "on"))) for name in names))
    result = study(space, lambda table: 0.03 * (table[names] == "on").sum(axis=1), [])
    table = result.findings.table
    assert len(table) == 12 and table["kind"].isin(EFFECT_KINDS).sum() == 11
    assert all(name in " ".join(table["sentence"]) for name in names)


@pytest.mark.parametrize(("response", "unit"), [("gap", "gap"), ("RPD (%)", "RPD (%)"), ("length", "%")])
def test_a_gap_is_compared_in_points(response, unit):
    assert set(study(SPACE, plain, ["method"], response=response).findings.table["unit"]) == {unit}


@pytest.mark.parametrize("domain", [Range(0, 1, integer=True), Levels((0, 1))])
def test_one_factor_at_a_time_confirms_what_each_is_worth(domain):
    names = list("abcde")
    space = Space(tuple(Factor(name, domain) for name in names))

    def alter(table):
        return table.assign(**dict(zip(names, np.tile(1 - np.eye(5, 6, dtype=int), 40), strict=True)))

    result = study(space, lambda table: -0.2 * table["a"], ["a"], runs=6, alter=alter)
    assert (verdicts(result)["a"], len(result.notes)) == ("confirmed", 1)


def test_further_seeds_are_no_evidence_of_a_gap():
    runs = simulate(
        Space((Factor("many", Levels(tuple("abcdefgh"))), NODES)), lambda table: 0 * table["nodes"], 0, runs=1
    )
    assert comparable_instances(runs.rows(np.repeat(np.arange(40), 30)))[1] == ""
