"""What a study's solver may give, and designed experiments."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from heurlens.design.errors import InputError
from heurlens.experiment.growing import next_rounds
from heurlens.experiment.loading import Project
from heurlens.solvers.protocol import RunFailed
from tests import toy
from tests.solvers.external.helpers import script

MOVES = {"move": ["fast", "slow"]}


def solver(body):
    return (
        "import time\ndef solve(instance, setting, seed, budget=1):\n    size = "
        f"int(instance.read_text())\n    {body}\n"
    )


def collected(folder, body="return size", **changes):
    return toy.collected(toy.write_study(folder, 4, solver(body), **changes))[0]


def checked(folder, **changes):
    project = Project.load(toy.write_study(folder, 4, **changes))
    project.check(project.studies["toy"])


def test_a_dicts_keys_are_outcomes_and_one_can_be_added_without_solving(tmp_path):
    body = "return {'cost': size, 'bins': size * 2, 'ok': size > 11, 'tour': [1, 2]}"
    assert collected(tmp_path, body).others == {}
    found, solved = toy.collected(toy.write_config(tmp_path, outcomes=["bins", "ok", "time", "cost"]))
    assert (solved, found.runs.response, list(found.others)) == (0, "bins", ["ok", "time", "cost"])
    assert list(found.runs.table["bins"]) == list(2 * found.others["cost"].table["cost"])
    assert (found.others["ok"].is_yes_no, found.others["ok"].maximise) == (True, True)


@pytest.mark.parametrize("output", ['{"cost": 7, "time": 1.5}', "7 1.5"])
def test_a_runner_gives_its_time_as_json_or_as_irace_does(tmp_path, output):
    config = toy.write_study(tmp_path, 4, solver={"command": "./runner"}, outcomes=["cost", "time"])
    script(tmp_path / "runner", f"echo '{output}'")
    table, _ = toy.solve(config)
    assert (set(table["cost"]), set(table["time"])) == ({7}, {1.5})


def test_the_gap_comes_from_the_best_known_costs(tmp_path):
    instances = {"files": "data/*.txt", "features": "features.csv", "best_known": "size"}
    found = collected(tmp_path, "return 1.25 * size", instances=instances, outcomes=["gap"])
    assert (set(found.runs.table["gap"]), found.runs.space.features) == ({25}, [])


@pytest.mark.parametrize("source", [{"files": "data/*.txt"}, {"generator": "upmsp", "count": 2}])
def test_the_gap_to_the_best_found_is_taken_over_all_budgets(tmp_path, source):
    code = "def solve(instance, setting, seed, budget): return 100 + 100 / budget"
    study = {
        "instances": source | {"best_known": "found"},
        "budget": 1,
        "budgets": [1, 4],
        "outcomes": ["gap"],
    }
    table = toy.collected(toy.write_study(tmp_path, 4, code, **study))[0].runs.table
    assert set(zip(table["budget"], table["gap"], strict=True)) == {(1, 60), (4, 0)}


def test_an_outcome_of_0_and_1_with_an_unknown_name_needs_a_direction(tmp_path):
    with pytest.raises(InputError, match="higher value of 'late' and 'odd' better"):
        collected(tmp_path, "return {'late': seed % 2, 'odd': size % 2}", outcomes=["late", "odd"])
    found, solved = toy.collected(toy.write_config(tmp_path, outcomes={"late": {"maximise": False}}))
    assert (solved, found.runs.maximise) == (0, False)


def test_a_score_needs_a_direction_before_any_run(tmp_path):
    with pytest.raises(InputError, match="higher value of 'score' better"):
        checked(tmp_path, outcomes=["cost", "score"])


def test_the_lns_gives_its_vehicles(tmp_path):
    instances = {"generator": "vrptw", "count": 1, "customers": 30, "demand": 100}
    config = toy.write_config(
        tmp_path,
        solver="lns",
        budget=5,
        instances=instances,
        parameters={"noise": [0, 1]},
        outcomes=["vehicles"],
    )
    assert set(toy.solve(config)[0]["vehicles"]) == {30}  # no two customers fit into one


@pytest.mark.parametrize(
    ("body", "changes"),
    [
        ("return {'time': 9 if slow else size / 10}", {"outcomes": {"time": {"cutoff": 5}}}),
        ("return {'time': 4.99 if slow else 1, 'solved': not slow}", {"outcomes": {"time": {"cutoff": 5}}}),
        (
            "return {'time': 1.5 if slow else size / 10, 'status': 'TIMEOUT' if slow else 'SAT'}",
            {"outcomes": ["time"]},
        ),
        (
            "time.sleep(9 * slow * (size == 10)); return {'cost': 0.2 if slow else size / 100, 'solved': "
            "not slow}",
            {"objective": "runtime", "solver": {"function": "toy_solver:solve", "time_limit": 0.2}},
        ),
    ],
)
def test_time_outs_are_censored_and_stop_nothing(tmp_path, body, changes):
    body = f"slow = setting['move'] == 'slow'; {body}"
    runs = collected(tmp_path, body, settings="all", parameters=MOVES, **changes).runs
    assert list(runs.censored) == list(runs.table["move"] == "slow")


def test_a_crash_still_stops_a_timed_study(tmp_path):
    with pytest.raises(RunFailed):
        collected(tmp_path, "return 1 / 0", outcomes={"time": {"cutoff": 5}})


def test_a_run_without_a_cost_is_penalised_in_every_outcome(tmp_path):
    body = "return {'cost': None if setting['x'] < 0.3 else size + setting['x'], 'bins': 10 * setting['x']}"
    found = collected(tmp_path, body, outcomes=["cost", "bins"])
    assert [each.label for each in (found.runs, found.others["bins"])] == ["penalised cost", "penalised bins"]
    assert found.others["bins"].table["bins"].min() >= 3


def test_all_runs_each_allowed_combination_with_common_seeds(tmp_path):
    parameters = MOVES | {
        "depth": {"sample": "integer(1, 3)", "when": "move == 'slow'"},
        "tabu": ["on", "off"],
    }
    changes = {
        "parameters": parameters,
        "forbidden": "depth == 3 and tabu == 'on'",
        "settings": "all",
        "seeds": 3,
    }
    table = collected(tmp_path, **changes).written["all/runs"]
    sizes = table.groupby(["move", "depth", "tabu"], dropna=False).size()
    assert list(sizes) == [4 * 3] * (2 + 3 * 2 - 1)
    assert set(table.groupby("instance")["seed"].nunique()) == {3}


def test_named_settings_reach_the_solver_and_keep_their_runs(tmp_path):
    parameters = {"move": {"sample": ["fast", "slow"], "default": "fast"}, "x": 0.5}
    named = {"Slow": {"move": "slow"}, "Full": {}}
    body = "return setting['x'] + (setting['move'] == 'slow') + 1"
    runs = collected(tmp_path, body, parameters=parameters, settings=named).runs
    assert dict(runs.table.groupby("setting", observed=True)["cost"].mean()) == {"Slow": 2.5, "Full": 1.5}
    more = toy.write_config(tmp_path, parameters=parameters, settings={"High": {"x": 2}} | named)
    assert toy.solve(more)[1] == 4


def test_more_seeds_and_budgets_keep_the_random_runs(tmp_path):
    before = collected(tmp_path, "return size + budget", budget=100).written["all/runs"]
    after, solved = toy.solve(toy.write_config(tmp_path, budget=100, seeds=2, budgets=["1/4", 1]))
    assert (len(after), solved) == (4 * len(before), 3 * len(before))
    assert list(after["cost"] - after["size"]) == list(100 * after["budget"])
    assert set(after.groupby(["instance", "x"])["seed"].nunique()) == {2}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"settings": "all"}, "needs a list of values for x"),
        ({"settings": "every"}, "or `all`"),
        ({"settings": {"A": {"move": "fast", "x": 1}, "B": {"move": "slow"}}}, "B: it gives no x"),
        ({"settings": {"A": {"mvoe": "fast"}, "B": {}}}, "did you mean 'move'"),
        (
            {"settings": {"A": {"move": "fast"}, "B": {"move": "fast"}}, "parameters": MOVES},
            "same setting as A",
        ),
        ({"budgets": [1, 2]}, "multiples of `budget`"),
        ({"budget": 5, "budgets": [1, 0]}, "numbers above 0"),
        ({"outcomes": ["cost", "x"]}, "names another column"),
        (
            {
                "outcomes": {"time": {"cutoff": 9}},
                "solver": {"function": "toy_solver:solve", "time_limit": 2},
            },
            "before the cut-off",
        ),
    ],
)
def test_a_mistake_is_found_before_any_run(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        checked(tmp_path, **changes)


@pytest.mark.parametrize(
    ("outcomes", "message"), [([], "gave no cost, but"), (["bisn"], "did you mean 'bins'")]
)
def test_an_outcome_that_the_solver_does_not_give_is_named(tmp_path, outcomes, message):
    with pytest.raises(InputError, match=message):
        collected(tmp_path, "return {'bins': 1, 'waste': 2}", outcomes=outcomes)


class Made(list):
    dropped = 0


def sizes(folder, width_of, **changes):
    """Each round's instances in a split and settings, and why the last is the last."""
    instances = {"files": "data/*.txt", "count": 4}
    project = Project.load(toy.write_study(folder, 40, instances=instances, precision=1, **changes))
    study = project.studies["toy"]
    while not (study.rounds and study.rounds[-1].ending):
        runs = 2 * study.config.instances.count * study.config.settings
        rounds = next_rounds(study, SimpleNamespace(widest_average=width_of(runs), runs=Made(range(runs))))
        study = replace(project, rounds={"toy": rounds}).studies["toy"]
    return [each[:2] for each in study.rounds], study.rounds[-1].ending


def test_precision_adds_instances_and_then_settings(tmp_path):
    found, ending = sizes(tmp_path, lambda runs: (960 / runs) ** 0.5)
    assert (found, ending) == ([(4, 6), (16, 6), (20, 6), (20, 24)], "they were narrow enough")


def test_precision_gives_up_at_most_runs_or_when_settings_do_not_help(tmp_path):
    found, ending = sizes(tmp_path, lambda runs: 100 / runs**0.5, most_runs=500)
    assert (found[-1], ending) == ((20, 12), "most_runs allowed no more")
    assert "takes more instances" in sizes(tmp_path, lambda runs: 3)[1]
