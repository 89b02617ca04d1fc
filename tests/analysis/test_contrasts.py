"""The contrasts against plain computations, and against simulated truths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import heurlens as hl
from benchmarks.findings import analysed, score
from benchmarks.truths import TRUTHS
from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.contrasts.cells import Sampled, compare
from heurlens.analysis.findings.verdicts import judge
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space
from heurlens.readers.design import with_design
from tests.analysis.regression.studies import METHOD, NODES, ORDER, RATE, SPACE, simulate

OPTIONS = RegressionOptions()
SECOND_LESS_FIRST = np.array([[-1.0, 1.0]])


def verdicts(runs):
    return {":".join(sorted(each.effect)): each.verdict for each in judge(contrast(runs, OPTIONS))}


def test_one_run_of_each_level_on_each_instance_is_the_paired_t_test():
    y = np.random.default_rng(0).normal(size=(9, 2))
    instances = np.repeat(np.arange(9), 2)
    found = compare(
        y.ravel(), np.tile([0, 1], 9), SECOND_LESS_FIRST, Sampled(instances, instances)
    ).intervals(0.05)
    assert (found.low[0], found.high[0]) == pytest.approx(
        stats.ttest_rel(y[:, 1], y[:, 0]).confidence_interval()
    )


def test_a_family_counts_as_one_observation():
    random = np.random.default_rng(0)
    y = random.normal(size=(6, 4, 2))
    sampled = Sampled(np.repeat(np.arange(24), 2), np.repeat(np.arange(6), 8))
    found = compare(y.ravel(), np.tile([0, 1], 24), SECOND_LESS_FIRST, sampled).intervals(0.05)
    means = y.mean(axis=1)
    assert (found.low[0], found.high[0]) == pytest.approx(
        stats.ttest_rel(means[:, 1], means[:, 0]).confidence_interval()
    )


def test_unbalanced_cells_give_the_estimates_of_least_squares_with_instance_effects():
    random = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "instance": random.integers(12, size=90),
            "cell": random.integers(3, size=90),
            "y": random.normal(size=90),
        }
    )
    codes = table["instance"].to_numpy()
    found = compare(
        table["y"].to_numpy(),
        table["cell"].to_numpy(),
        np.array([[-1.0, 1, 0], [-1, 0, 1]]),
        Sampled(codes, codes),
    )
    expected = smf.ols("y ~ C(cell) + C(instance)", table).fit().params[["C(cell)[T.1]", "C(cell)[T.2]"]]
    assert found.value == pytest.approx(expected.to_numpy())


def test_classes_of_one_instance_each_cannot_differ():
    space = Space((ORDER, Factor("kind", Levels(tuple("pqr")), "feature")))

    def alter(table):
        return table.assign(kind=table["instance"].map({0: "p", 1: "q"}).fillna("r"))

    runs = simulate(space, lambda t: 0.2 * (t["order"] == "best") * (t["kind"] == "p"), 0, alter=alter)
    assert verdicts(runs)["kind:order"] == "not tested"


def test_the_table_names_each_comparison_and_holds_the_truth():
    def effect(table):
        return 0.1 * (table["order"] == "best") * (table["method"] == "b") + 0.05 * table["rate"]

    table = contrast(simulate(SPACE, effect, 0, runs=20), OPTIONS).table
    assert list(table) == [
        "outcome",
        "effect",
        "parameter",
        "a",
        "b",
        "where",
        "estimate",
        "low",
        "high",
        "unit",
    ]
    rows = table.set_index(["parameter", "a", "b", "where"])
    for key, truth in {
        ("order", "best", "first", ""): 0.1 / 3,
        ("order", "best", "first", "method=b"): 0.1,
        ("order", "best", "first", "method=a"): 0,
        ("method", "b", "a", "order=best"): 0.1,
    }.items():
        assert rows.loc[key, "low"] < 100 * np.expm1(truth) < rows.loc[key, "high"]
    for row in table[table["effect"] == "rate"].itertuples():
        a, b = (np.mean(list(map(float, label.split("..")))) for label in (row.a, row.b))
        assert row.low < 100 * np.expm1(0.05 * (a - b)) < row.high
    assert table["where"].str.fullmatch(r"nodes=\d+\.\.\d+").any()


def test_the_contrasts_do_not_depend_on_the_split():
    table = simulate(SPACE, lambda table: 0.1 * table["rate"], 0).table
    first, second = (hl.analyse(table, seed=seed).contrasts for seed in (0, 1))
    pd.testing.assert_frame_equal(first, second, rtol=1e-6)


@pytest.mark.parametrize("declared", [True, False])
def test_a_bound_that_depends_on_another_parameter_lends_it_no_effect(declared):
    """`ants` cannot exceed `size`, so its large values come with a large size, which is what matters."""
    space = Space((Factor("size", Range(0, 1)), Factor("ants", Range(0, 1))))
    space = replace(space, forbidden=(Expression.parse("ants > size"),) if declared else ())

    def alter(table):
        return table[table["ants"] <= table["size"]]

    found = [
        verdicts(simulate(space, lambda t: 0.2 * t["size"], seed, runs=40, alter=alter)) for seed in range(5)
    ]
    assert all(each["size"] == "confirmed" and each["ants"] != "confirmed" for each in found)


def crossed(settings, effect):
    table = pd.DataFrame({"instance": range(30)}).merge(pd.DataFrame(settings), how="cross")
    cost = np.exp(effect(table) + 0.01 * np.random.default_rng(0).normal(size=len(table)))
    space = Space(
        tuple(Factor(name, Levels(tuple(dict.fromkeys(values)))) for name, values in settings.items())
    )
    return with_design(Runs.of(table.assign(cost=cost), space))


def test_a_fractional_design_keeps_an_effect_that_an_interaction_could_stand_for():
    runs = crossed({"p": list("xxyy"), "q": list("xyxy"), "r": list("xyyx")}, lambda t: 0.1 * (t["r"] == "y"))
    (row,) = contrast(runs, OPTIONS).table.query("effect == 'r'").itertuples()
    assert row.low < 100 * np.expm1(0.1) < row.high < 12


def test_a_parameter_that_never_varies_alone_is_not_tested():
    runs = crossed(
        {"algorithm": ["ga", "es", "sa"], "kind": ["crowd", "crowd", "single"]},
        lambda t: 0.1 * (t["algorithm"] == "sa"),
    )
    assert (verdicts(runs)["algorithm"], verdicts(runs)["kind"]) == ("confirmed", "not tested")
    assert "kind changed with algorithm" in contrast(runs, OPTIONS).notes[0]


def test_a_child_is_compared_only_where_it_is_active():
    child = Factor("heat", Range(0, 1), when=Expression.parse("method == 'b'"))
    runs = simulate(Space((METHOD, child, RATE, NODES)), lambda t: 0.3 * (t["method"] == "b"), 0, runs=20)
    found = verdicts(runs)
    assert found["heat"] != "confirmed" and "heat:method" not in found


@pytest.mark.slow
@pytest.mark.parametrize("name", TRUTHS)
def test_few_simulated_studies_go_wrong(name):
    """Three in eight would be very unlikely at the rates that docs/methods/findings.md gives."""
    scores = pd.DataFrame(score(TRUTHS[name], seed) for seed in range(8))
    assert (scores[["Idle effect confirmed", "An interval wrong"]] > 0).sum().max() < 3
    assert (scores["Large effect missed"] > 0).sum() < 4


def test_pyvrps_components_depend_on_the_horizon(shared):
    runs = pd.read_csv(shared.parent / "cases/real/pyvrp-components.csv")
    result = hl.analyse(runs, "gap", ignore=["vehicles", "distance", "search_time"])
    for name in ("swaptails", "neighbours", "max_perturb", "iterations", "relocate2"):
        assert "horizon" in result.parameters.set_index("parameter")["depends_on"][name]
    rows = result.contrasts.query("effect == 'horizon:swaptails'").set_index("where")
    for horizon, part in runs.groupby("horizon"):
        means = part.pivot_table("gap", "instance", "swaptails").mean()
        assert (
            rows["low"][f"horizon={horizon}"]
            < means["on"] - means["off"]
            < rows["high"][f"horizon={horizon}"]
        )


def test_a_factorial_that_lacks_one_cell_gives_each_true_effect_and_never_advises_that_cell():
    settings = {
        "search": ["none", "none", "2opt", "2opt", "3opt"],
        "size": ["small", "large"] * 2 + ["small"],
    }
    truth = {"none": 0.1, "2opt": 0.05, "3opt": 0}
    runs = crossed(settings, lambda t: t["search"].map(truth) - 0.02 * (t["size"] == "large"))
    contrasts, _, advice = analysed(runs)
    for row in contrasts.table.query("where == ''").itertuples():
        effect = truth | {"small": 0, "large": -0.02}
        assert row.low < 100 * np.expm1(effect[row.a] - effect[row.b]) < row.high
    assert advice.settings[0] == {"search": "3opt", "size": "small"}


def test_a_parameter_that_follows_a_steep_one_closely_gets_none_of_its_effect():
    space = Space((Factor("ants", Range(5, 100, integer=True)), Factor("elite", Range(1, 50, integer=True))))

    def alter(table):
        return table.assign(elite=(table["ants"] * (1 + table["elite"] / 50) // 4))

    found = [
        verdicts(simulate(space, lambda t: -0.05 * np.log(t["ants"]), seed, runs=20, alter=alter))
        for seed in range(8)
    ]
    assert sum(each["elite"] == "confirmed" for each in found) <= 1


def test_a_level_with_results_on_some_instances_is_compared_on_those():
    table = pd.DataFrame({"instance": range(40)}).merge(
        pd.DataFrame({"solver": ["exact", "ga", "ils"]}), how="cross"
    )
    gap = table["instance"] * table["solver"].map({"exact": 0, "ga": 0.003, "ils": 0.001})
    table["cost"] = np.exp(gap + 0.001 * np.random.default_rng(0).normal(size=len(table)))
    table = table[(table["solver"] != "exact") | (table["instance"] < 16)]
    result = hl.analyse(table)
    wide = np.log(table.pivot(index="instance", columns="solver", values="cost"))
    for row in result.contrasts.itertuples():
        assert row.estimate == pytest.approx(100 * np.expm1((wide[row.a] - wide[row.b]).mean()))
    assert "no result with solver = exact on 24 of the 40 instances" in " ".join(result.confirmation.notes)


def test_a_level_that_fails_on_hard_instances_is_compared_on_the_easy_ones():
    def effect(table):
        gap = 0.005 * table["instance"] * (table["method"] == "b")
        return gap.mask((table["method"] == "c") & (table["instance"] >= 15))

    table = contrast(simulate(Space((METHOD, RATE)), effect, 0, runs=30, noise=0.003), OPTIONS).table
    (row,) = table.query("a == 'c' and b == 'a' and where == ''").itertuples()
    assert -0.5 < row.low < 0 < row.high < 0.5


def test_where_effects_multiply_the_predicted_gain_is_not_that_of_an_average_setting():
    truth = TRUTHS["Effects that multiply the distance from the optimum"]
    default = {"method": "a", "order": "best", "tabu": "off", "rate": 0.7, "depth": 50}
    factors = tuple(replace(factor, default=default.get(factor.name)) for factor in truth.space)
    errors = []
    for seed in range(4):
        runs = truth.runs(np.random.default_rng(seed))
        advised = analysed(replace(runs, space=replace(runs.space, factors=factors)))[2].recommendations[0]
        true = np.diff(truth.effect(pd.DataFrame([default, advised.setting])))[0]
        errors.append(advised.predicted.value - true)
    assert np.abs(errors).mean() < 0.0035  # a purely additive model is off by 0.005
