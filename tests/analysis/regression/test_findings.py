import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy.stats import norm

from benchmarks.findings import finds_the_crossover, states_an_effect
from heurlens.analysis.confirmation import confirm
from heurlens.analysis.model.intervals import simultaneous_tail
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space
from tests.analysis.regression.studies import (
    METHOD,
    NODES,
    ORDER,
    RATE,
    SPACE,
    of_kind,
    plan,
    simulate,
    study,
    verdicts,
)


def b_by(size):
    return lambda table: size * (table["method"] == "b")


def test_the_simultaneous_tail_is_sidaks_for_independent_estimates_and_plain_for_copies():
    sidak = (1 - 0.95 ** (1 / 20)) / 2
    for families in ([np.eye(20)], [np.eye(5), 3 * np.eye(15)]):
        assert norm.isf(simultaneous_tail(families, 0.95, 0)) == pytest.approx(norm.isf(sidak), abs=0.03)
    assert simultaneous_tail([np.ones((50, 3))], 0.95, 0) == pytest.approx(0.025, abs=0.002)


def test_a_difference_is_stated_with_its_size_and_a_false_lead_is_not_confirmed():
    result = study(SPACE, b_by(np.log(0.9)), ["method", "order"], noise=0.03)
    (_, found), *others = of_kind(result, "difference").iterrows()
    assert not others and found["low"] < -10 < found["high"] and found["rank"] == 1
    numbers = [round(-found[name], 1) for name in ("estimate", "high", "low")]
    assert found[
        "sentence"
    ] == "Setting method = b costs {}% less than method = a on average ({} to {}).".format(*numbers)
    assert result.findings.sentences[-1].endswith("confirm method; they do not confirm order.")
    assert all(sentence in result.statements()["findings.md"] for sentence in result.findings.sentences)


def test_not_significant_is_not_negligible_until_the_interval_is_inside_the_margin():
    noisy, quiet, lenient = (
        study(SPACE, b_by(0.3), ["method"], {"margin": margin}, noise=noise)
        for noise, margin in ((0.05, 0.5), (0.002, 0.5), (0.05, 20))
    )
    assert verdicts(noisy)["rate"] == "open" and "negligible" not in set(noisy.findings.table["kind"])
    assert verdicts(quiet)["rate"] == verdicts(lenient)["rate"] == "negligible"
    assert "order and rate are negligible" in " ".join(of_kind(quiet, "negligible")["sentence"])


def test_a_parameter_outside_the_plan_is_really_tested_even_if_its_ends_are_alike():
    result = study(
        SPACE,
        lambda table: 0.2 * (table["rate"] - 0.5) ** 2 + 0.002 * (table["order"] == "best"),
        [],
        noise=0.002,
    )
    assert verdicts(result) == {"method": "negligible", "order": "real but negligible", "rate": "confirmed"}
    assert re.search(
        r"rate = 0\.01 or 0\.99 costs .* more than rate = 0\.5 ",
        of_kind(result, "difference")["sentence"].iloc[0],
    )


def test_the_further_instances_promised_do_settle_the_question():
    space, effect = Space((ORDER,)), lambda table: 0 * table["instance"]
    open_ = study(space, effect, [], noise=0.04).findings.verdicts.iloc[0]
    assert open_["verdict"] == "open"
    # Repeating the instances keeps the estimates as they are, which is what the promise assumes.
    table, copies = simulate(space, effect, 2, noise=0.04).table, 1 + open_["more_instances"] / 40
    for share, settled in ((0.7, False), (1.1, True)):
        more = pd.concat(
            table.assign(instance=table["instance"] + f"-{i}") for i in range(int(share * copies) + settled)
        )
        result = confirm(plan(space, effect, [], noise=0.04), Runs.of(more, space), RegressionOptions(), 0)
        assert (verdicts(result)["order"] != "open") == settled


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"instance": None, "noise": 0.003},
        {"options": {"plan": {"response": {"power": -1}, "effects": "method", "moderators": "nodes"}}},
    ],
)
def test_a_crossover_is_located_and_no_number_passes_the_sampled_range(design):
    def effect(table):
        return b_by(1 / 2000)(table) * (table["nodes"] - 150)

    result = study(SPACE, effect, [("method", "nodes")], **design)
    found = of_kind(result, "crossover").iloc[0]
    assert 120 < found["crossover_low"] <= 150 <= found["crossover_high"] <= 180
    assert f"nodes ({found['crossover_low']:g} to {found['crossover_high']:g})." in found["sentence"]
    named, seen = (
        list(map(int, re.findall(r"(\d+) nodes", result.statements()["findings.md"]))),
        result.model.instances["nodes"],
    )
    assert (min(named), max(named)) == (seen.min(), seen.max())


def test_a_crossover_beyond_the_range_is_only_a_dependence():
    result = study(SPACE, lambda table: b_by(1 / 2000)(table) * (500 - table["nodes"]), [("method", "nodes")])
    assert of_kind(result, "crossover").empty and len(of_kind(result, "dependence", "method:nodes")) == 1


def test_an_effect_that_only_fades_is_no_crossover_although_the_fitted_line_crosses_zero():
    given = {"plan": {"response": {"power": 0}, "effects": ["method"], "moderators": ["nodes"]}}
    result = study(
        SPACE, lambda table: b_by(1e-3)(table) * (table["nodes"] - 150).clip(0), [], given, instances=100
    )
    assert list(result.model.thresholds({"method": "b"}, {"method": "a"}, "nodes")["cost"]) == [
        "lower",
        "higher",
    ]
    assert of_kind(result, "crossover").empty
    assert "against no clear difference" in of_kind(result, "dependence")["sentence"].iloc[0]


def test_a_threshold_is_where_the_models_own_band_leaves_zero():
    result = study(
        SPACE, lambda table: b_by(-1e-4)(table) * (table["nodes"] - 20), [("method", "nodes")], instances=100
    )
    said = re.search(r"from about (\d+) nodes up", of_kind(result, "difference")["sentence"].iloc[0])
    start = result.model.thresholds({"method": "b"}, {"method": "a"}, "nodes")["start"].iloc[0]
    assert start <= int(said[1]) <= start + 12


def test_subsets_read_naturally_and_like_ones_share_a_sentence():
    space = Space((Factor("moves", Levels.subsets(("Shift", "Swap", "Move", "Flip"))),))

    def effect(table):
        swap, move = (table["moves"].str.contains(member) for member in ("Swap", "Move"))
        return 0.5 * (~swap & ~move) + 0.2 * (swap & ~move) + 0.05 * (table["moves"] == "Move")

    first, second, third = study(space, effect, ["moves"], runs=30).findings.sentences[:3]
    assert first.startswith("For moves, the three sets without Swap or Move cost 6")
    assert second.startswith("For moves, the four sets with Swap but without Move cost 2")
    assert re.match(r"For moves, Move alone costs \d\.\d% more than all four on average", third)


def test_an_interaction_is_told_by_its_largest_change():
    result = study(
        SPACE,
        lambda table: b_by(0.1)(table) * np.where(table["order"] == "best", 1, -1),
        [("method", "order")],
    )
    assert verdicts(result)["method:order"] == "confirmed"
    assert re.search(
        r"with method = b \(.*\), against no clear difference",
        of_kind(result, "dependence")["sentence"].iloc[0],
    )


def test_a_conditional_parameter_is_compared_where_it_is_active_and_forbidden_cells_are_not_averaged():
    child = Factor("depth", Levels(("low", "high")), when=Expression.parse("method == 'b'"), default="low")
    space = Space((METHOD, child, ORDER), (Expression.parse("method == 'c' and order == 'best'"),))

    def effect(table):
        return (
            0.2 * (table["depth"] == "high")
            + 0.3 * (table["order"] == "best")
            - 0.05 * (table["method"] == "c")
        )

    table = of_kind(study(space, effect, ["depth", ("method", "order")], instances=80), "difference")
    found = dict(
        zip(
            table["sentence"].str.extract(r"Setting (\w+ = \w+)")[0],
            np.log1p(table["estimate"] / 100),
            strict=True,
        )
    )
    assert found == pytest.approx(
        {"order = best": 0.3, "depth = high": 0.2, "method = b": 0.1, "method = c": -0.05}, abs=0.012
    )


@pytest.mark.parametrize(
    ("meaning", "words"),
    [
        ({"response": "score", "maximise": True}, r"gives 1\d\.\d% higher score than"),
        ({"cost": lambda exponent: 100 * exponent - 5}, r"costs (9|10)\.\d+ more than"),
        ({"options": {"absolute_margin": 2}}, r"costs 1\d\.\d more than"),
        ({"instances": 1, "runs": 200}, r"costs 10\.\d% more than"),
        ({"instance": None, "runs": 5}, r"costs 1\d\.\d% more than"),
        ({"instances": 300, "runs": 1}, r"costs 1\d\.\d% more than"),
    ],
)
def test_other_responses_and_designs(meaning, words):
    assert re.search(
        f"method = b {words} method = a", study(SPACE, b_by(0.1), ["method"], **meaning).findings.sentences[0]
    )


@pytest.mark.parametrize("cost", [7.0, 0.0, -1e9])
def test_constant_costs_show_no_effect(cost):
    result = study(SPACE, b_by(0), [("method", "nodes")], cost=lambda exponent: 0 * exponent + cost)
    assert set(verdicts(result).values()) == {"negligible"} and not result.settings


def test_users_text_stays_text_in_markdown():
    names = ("<script>", "*a*_b_`c`", "[x](y)", "$x$ &amp; ~~z~~ \\")
    space = Space((Factor("_k_", Levels(names)), RATE, NODES))
    result = study(space, lambda table: 0.2 * table["_k_"].map(names.index), ["_k_"])
    tokens = MarkdownIt().enable("strikethrough").parse(result.statements()["findings.md"])
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert all(f"_k_ = {name}" in "".join(child.content for child in inline) for name in names)
    assert "<script>" not in result._repr_html_()


def test_a_log_scale_parameter_is_compared_across_its_decades():
    space = Space((Factor("step", Range(1e-6, 1, log=True)),))
    result = study(space, lambda table: 0.02 * (np.log10(table["step"]) + 4) ** 2, ["step"])
    assert 3e-5 < result.settings[0]["step"] < 3e-4


def test_the_same_runs_give_the_same_files():
    first, second = (study(SPACE, b_by(0.1), [("method", "nodes")]) for _ in range(2))
    assert first.documents() == second.documents()
    assert all(table.equals(second.tables()[name]) for name, table in first.tables().items())


@pytest.mark.slow
def test_from_table_to_sentences_through_real_exploration():
    assert sum(map(states_an_effect, range(15))) <= 3
    assert sum(finds_the_crossover(seed)[1] for seed in range(10)) >= 8
