import re

import numpy as np
import pytest
from markdown_it import MarkdownIt

from heurlens.analysis.wording import stretch
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.space import Factor, Space
from tests.analysis.regression.studies import (
    METHOD,
    NODES,
    ORDER,
    RATE,
    SPACE,
    of_kind,
    study,
    verdicts,
)


def b_by(size):
    return lambda table: size * (table["method"] == "b")


def test_a_difference_is_stated_with_its_size_and_a_false_lead_is_not_confirmed():
    result = study(SPACE, b_by(np.log(0.9)), ["method", "order"], noise=0.03)
    (_, found), *others = of_kind(result, "difference").iterrows()
    assert not others and found["low"] < -10 < found["high"] and found["rank"] == 1
    numbers = [round(-found[name], 1) for name in ("estimate", "high", "low")]
    expected = "With method = b, the cost is on average {}% lower ({} to {}) than with method = a."
    assert found["sentence"] == expected.format(*numbers)
    assert result.findings.sentences[-1].startswith("fANOVA also pointed to order, where no effect")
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
    assert [verdicts(result)[name] for name in ("method", "order", "rate")] == [
        "negligible",
        "real but negligible",
        "confirmed",
    ]
    assert re.match(
        r"With rate from 0\S* to 0\.\d+ or 0\.\d+ to 1, .* higher \(.*\) "
        r"than with rate from 0\.[34]\d* to 0\.[56]",
        of_kind(result, "difference")["sentence"].iloc[0],
    )


def test_the_further_instances_named_would_narrow_the_interval_to_the_margin():
    space, effect = Space((ORDER,)), lambda table: 0 * table["instance"]
    (first,) = study(space, effect, [], noise=0.06).findings.verdicts.itertuples()
    assert first.verdict == "open"
    larger = study(space, effect, [], noise=0.06, instances=40 + int(first.more_instances) // 2)
    (row,) = larger.contrasts.table.itertuples()
    assert (row.high - row.low) / 2 == pytest.approx(0.5, rel=0.2)


@pytest.mark.parametrize("design", [{}, {"instance": None, "noise": 0.003}])
def test_a_crossover_is_located_and_no_number_passes_the_sampled_range(design):
    def effect(table):
        return b_by(1 / 2000)(table) * (table["nodes"] - 150)

    result = study(SPACE, effect, [("method", "nodes")], **design)
    found = of_kind(result, "crossover").iloc[0]
    assert 50 < found["crossover_low"] <= 150 <= found["crossover_high"] < 250
    assert found["crossover"] == pytest.approx(150, abs=20)
    assert f"nodes ({found['crossover_low']:g} to {found['crossover_high']:g})." in found["sentence"]
    named = re.findall(r"(\d+) to (\d+) nodes", result.statements()["findings.md"])
    seen, ends = result.contrasts.runs.table["nodes"], np.array(named, dtype=int)
    assert (ends.min(), ends.max()) == (seen.min(), seen.max())


@pytest.mark.parametrize("shape", [lambda nodes: 500 - nodes, lambda nodes: (nodes - 150).clip(0)])
def test_an_effect_that_fades_without_changing_sign_is_only_a_dependence(shape):
    result = study(SPACE, lambda table: b_by(1 / 2000)(table) * shape(table["nodes"]), [("method", "nodes")])
    assert of_kind(result, "crossover").empty and len(of_kind(result, "dependence", "method:nodes")) == 1


def test_a_steep_end_is_stated_although_its_group_is_good_on_average():
    result = study(SPACE, lambda table: 0.1 * (table["rate"] < 0.04), [], runs=20)
    (sentence,) = (text for text in result.findings.sentences if "steeply" in text)
    assert re.search(r"with rate from 0\S* to 0\.0[45]\d* it is on average [6-9]", sentence)
    assert result.settings[0]["rate"] > 0.04


def test_subsets_are_named_and_like_ones_share_a_sentence():
    space = Space((Factor("moves", Levels.subsets(("Shift", "Swap", "Move", "Flip"))),))

    def effect(table):
        swap, move = (table["moves"].str.contains(member) for member in ("Swap", "Move"))
        return 0.5 * (~swap & ~move) + 0.2 * (swap & ~move) + 0.05 * (table["moves"] == "Move")

    first, second, third = study(space, effect, ["moves"], runs=30).findings.sentences[:3]
    assert first.startswith(
        "With any of the three moves sets that lack Swap and Move, the cost is on average 6"
    )
    assert second.startswith("With any of the four moves sets that include Swap but lack Move, the")
    assert re.match(
        r"With moves = Move alone, .* higher \(.*\) than with moves = Shift \+ Swap \+ Move \+ Flip", third
    )


def test_an_interaction_is_told_with_the_numbers_that_show_it():
    result = study(SPACE, lambda table: b_by(0.1)(table) * (table["order"] == "best"), [("method", "order")])
    assert verdicts(result)["method:order"] == "confirmed"
    assert re.search(
        r"With method = b, the cost with order = best is 10\.\d% higher .* an estimated 0.*uncertain",
        of_kind(result, "dependence")["sentence"].iloc[0],
    )


def test_features_that_go_together_are_both_named():
    space = Space((ORDER, NODES, Factor("edges", Range(0, 4000), "feature")), (), (("nodes", "edges"),))
    result = study(
        space,
        lambda table: (table["order"] == "best") * table["nodes"] / 2000,
        [],
        alter=lambda table: table.assign(edges=8 * table["nodes"] + table["edges"] / 10),
    )
    assert "depends on nodes, or on edges, which changed with it" in " ".join(result.findings.sentences)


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
            table["sentence"].str.extract(r"With (\w+ = \w+)")[0],
            np.log1p(table["estimate"] / 100),
            strict=True,
        )
    )
    expected = {"order = best": 0.3, "depth = high": 0.2, "method = b": 0.1, "method = c": -0.05}
    assert found == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(
    ("meaning", "words"),
    [
        (
            {"response": "score", "maximise": True},
            r"score is on average 1\d\.\d% higher (?=\S+ to \S+; better)",
        ),
        ({"response": "gap"}, r"gap is on average 1\d\.\d points higher"),
        ({"response": "time (s)", "options": {"absolute_margin": 2}}, r"time is on average 1\d\.\d s higher"),
        ({"cost": lambda exponent: 100 * exponent - 5}, r"cost is on average (9|10)\.\d+ higher"),
        ({"instances": 1, "runs": 200}, r"cost is on average 1\d(\.\d)?% higher"),
        ({"instance": None, "runs": 5}, r"cost is on average 1\d\.\d% higher"),
        ({"instances": 300, "runs": 1}, r"cost is on average 1\d\.\d% higher"),
    ],
)
def test_other_responses_and_designs(meaning, words):
    sentence = study(SPACE, b_by(0.1), ["method"], **meaning).findings.sentences[0]
    assert re.match(rf"With method = b, the {words} ?\(.*\) than with method = a", sentence)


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


def test_the_checks_say_where_the_regression_misses_a_contrast():
    def effect(table):
        return b_by(0.1)(table) * (table["nodes"] > 200)

    flat, right = ({"plan": {"effects": ["method"], "moderators": features}} for features in ([], ["nodes"]))
    checks = study(SPACE, effect, [], flat).model.checks.verdicts.set_index("check").loc["agreement"]
    assert not checks["passed"] and "on method × nodes." in checks["verdict"]
    steady = study(SPACE, lambda table: b_by(1 / 4000)(table) * table["nodes"], [], right)
    assert steady.model.checks.verdicts.set_index("check")["passed"]["agreement"]


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((0.000029, 0.2071), "0 to 0.21"),
        ((0.0012, 0.0153), "0.0012 to 0.015"),
        ((1000.204, 1000.398), "1000.2 to 1000.4"),
        ((20.0, 1400.0), "20 to 1,400"),
        ((0.125, 0.125), "0.125"),
    ],
)
def test_a_range_is_written_to_the_digits_that_tell_its_ends_apart(ends, text):
    assert stretch(*ends) == text
