"""Budgets that depend on the setting."""

from statistics import fmean

import pandas as pd
import pytest

from heurlens.design.errors import InputError
from heurlens.design.schedule import Turn
from heurlens.experiment.batch import Solving, Wanted
from heurlens.experiment.description import changed_keys
from heurlens.experiment.loading import PACKAGE_CONFIG, Project
from heurlens.experiment.sample import draw_sample
from heurlens.solvers.protocol import Budget
from tests import toy

LNS = {
    "solver": "lns",
    "instances": {"generator": "vrptw", "count": 2, "customers": 10},
    "parameters": {"destroy": ["Worst", "RandomRelated"], "removal_max": "uniform(0.2, 0.5)"},
}
OWN = {
    "parameters": {
        "move": ["fast", "slow"],
        "x": "uniform(0, 1)",
        "kicks": {"sample": "subsets(Swap, Shift)", "when": "move == 'slow'"},
        "depth": {"sample": "integer(1, 9)", "when": "move == 'slow'"},
    }
}
FAST = {"move": "fast", "x": 0.25, "kicks": None, "depth": None}
SLOW = {"move": "slow", "x": 0.25, "kicks": "Shift", "depth": 4}


def checked(folder, **changes):
    project = Project.load(toy.write_study(folder, **changes))
    study = project.studies["toy"]
    return study, project.check(study).entries["explore"][0]


@pytest.mark.parametrize(
    ("study", "budget", "setting", "iterations"),
    [
        (OWN, "100 * (1 + x)", FAST, 125),
        (OWN, "ifelse(move == 'slow', 10, 30)", FAST, 30),
        (OWN, "10 * ifelse(is.na(depth), 1, depth)", FAST, 10),
        (OWN, "10 * ifelse(is.na(depth), 1, depth)", SLOW, 40),
        (OWN, "1 + 10 * kicks.Swap + 100 * kicks.Shift + 1000 * kicks.size", SLOW, 1101),
        (OWN, "1 + 10 * kicks.Swap + 100 * kicks.Shift + 1000 * kicks.size", FAST, 1),
        (LNS, "customers * (destroy.size + 5 * destroy.Related)", {"destroy": "RandomRelated"}, 70),
        (LNS, "determinism * repair.size", {}, 20),  # the solver's defaults
    ],
)
def test_a_budget_takes_its_values_from_the_setting(tmp_path, study, budget, setting, iterations):
    study, entry = checked(tmp_path, **study, budget=budget)
    assert study.run(entry, setting, 1, 1).budget == Budget(iterations)


def test_seconds_may_depend_on_the_setting_too(tmp_path):
    study, entry = checked(tmp_path, **OWN, seconds="effort * (1 + x)", effort=2)
    assert study.run(entry, FAST, 1, 1).budget == Budget(seconds=2.5)


def test_a_name_that_the_instance_has_too_means_the_instances(tmp_path):
    instances = LNS["instances"] | {"capacity": 170}
    study, entry = checked(tmp_path, instances=instances, parameters={"capacity": [1, 2]}, budget="capacity")
    assert study.run(entry, {"capacity": 2}, 1, 1).budget == Budget(170)


@pytest.mark.parametrize(
    ("study", "budget", "message"),
    [
        (OWN, "10 * dept", "'dept' in .* did you mean 'depth'"),
        (OWN, "10 * seed", "'seed' in .* is not defined"),
        (OWN, "1 + kicks.Swop", "did you mean 'kicks.Swap'"),
        (OWN, "1 + (move == 'slwo')", "'move' has no level 'slwo'; did you mean 'slow'"),
        (OWN, "10 * move", "with move = (fast|slow): cannot work out"),
        (OWN, "10 * depth", r"with depth = NA: .* ifelse\(is.na\(depth\), NUMBER, depth\)"),
        # No draw gives the last three settings, but a run that checks the advice may.
        (OWN, "100 * x", "with x = 0: it comes to 0"),
        (OWN, "100 / (1 - x)", "with x = 1: cannot work out"),
        (LNS, "100 / removal_max", "with removal_max = NA"),
    ],
)
def test_a_faulty_budget_gets_one_line_before_any_run(tmp_path, study, budget, message):
    with pytest.raises(InputError, match=f"studies.toy: budget: .*{message}") as raised:
        checked(tmp_path, **study, budget=budget)
    assert "\n" not in str(raised.value)


def test_drawn_and_listed_settings_each_run_for_their_own_budget(tmp_path):
    study, _ = checked(tmp_path, **LNS, budget="30 / destroy.size")
    entries, listed = draw_sample(study).entries, [{"destroy": "Worst"}, {}]
    drawn = [Wanted.of(study, entry, number + 1) for entry in entries["explore"] for number in range(6)]
    found = {(run.setting["destroy"], Solving(study)(run).iterations) for run in drawn}
    assert found == {("Worst", 30), ("RandomRelated", 15)}
    verifying = [Wanted.of(study, entries["verify"][0], 1, setting) for setting in listed]
    assert [Solving(study)(run).iterations for run in verifying] == [30, 10]


def test_batches_are_sized_by_the_budgets_of_typical_settings(tmp_path):
    study, entry = checked(tmp_path, seconds="size * (1 + 2 * x)")
    budgets = [
        study.run(entry, *study.draw(entry, Turn(number, 1, 1)), number).budget for number in range(200)
    ]
    assert study.run_seconds(entry) == pytest.approx(fmean(budget.seconds for budget in budgets), rel=0.25)


def test_the_workflow_hands_each_run_its_budget(tmp_path):
    source = "def solve(instance, setting, seed, budget):\n    return budget\n"
    toy.write_study(tmp_path, solver_source=source, budget="size * ifelse(move == 'slow', 2, 6)")
    toy.run_to_tables(tmp_path)
    runs = pd.concat(map(pd.read_csv, toy.table_paths(tmp_path)))
    assert runs["cost"].tolist() == (runs["size"] * runs["move"].map({"slow": 2, "fast": 6})).tolist()


@pytest.mark.parametrize(
    ("destroy", "repair", "time"),
    [("Random", "Greedy", 0.23 + 0.23), ("WorstRelated", "GreedyRegret2", (1.17 + 0.52 + 0.23 + 0.47) / 2)],
)
def test_the_papers_budget_is_divided_by_the_mean_time_of_the_operators(destroy, repair, time):
    study = Project.load(PACKAGE_CONFIG / "lns-variants.yaml").studies["shipped"]
    assert changed_keys(study) == []
    entry = study.instances.entry("confirm", 0)
    rate = 22 * (100 / entry.features["customers"]) ** 2.4
    run = study.run(entry, {"destroy": destroy, "repair": repair}, 1, 1)
    assert run.budget == Budget(round(min(rate * entry.features["runtime"], 50_000) / time))
