"""Sampling, the store and the run table together, without Snakemake."""

from dataclasses import replace

import pytest

from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import to_csv
from heurlens.experiment.batch import Solving
from heurlens.experiment.loading import Project
from heurlens.experiment.sample import draw_sample
from heurlens.experiment.solving import checked, complete
from heurlens.solvers.protocol import Budget, Outcome, Run, RunFailed
from tests import toy
from tests.solvers.external.helpers import script
from tests.toy import solve

FRAGILE = toy.SOLVER.replace("    size =", "    assert setting['x'] < 0.8\n    size =")
BUILT_IN = {
    "solver": "ils",
    "budget": 500,
    "instances": {"generator": "upmsp", "count": 4, "jobs": "integer(6, 12)", "machines": 3},
    "parameters": {"policy": ["regular", "intensification"], "p0": "integer(1, 9)"},
}


def load(config):
    return Project.load(config).studies["toy"]


def test_more_instances_or_settings_keep_all_earlier_runs(tmp_path):
    first, _ = solve(toy.write_study(tmp_path, **BUILT_IN))
    more = BUILT_IN | {"instances": BUILT_IN["instances"] | {"count": 6}}
    assert solve(toy.write_config(tmp_path, **more))[1] == 2 * 2 * 6
    assert solve(toy.write_config(tmp_path, **more, settings=7))[1] == 2 * 6
    again, solved = solve(toy.write_config(tmp_path, **BUILT_IN))
    assert (to_csv(again), solved) == (to_csv(first), 0)


def test_an_edited_distribution_is_never_answered_from_the_store(tmp_path):
    solve(toy.write_study(tmp_path, **BUILT_IN))
    edited = BUILT_IN | {"instances": BUILT_IN["instances"] | {"processing": "integer(100, 199)"}}
    table, solved = solve(toy.write_config(tmp_path, **edited))
    assert solved == 48
    assert table["cost"].min() >= 200


def test_more_files_keep_all_earlier_runs_and_an_edited_file_is_solved_again(tmp_path):
    solve(toy.write_study(tmp_path))
    assert solve(toy.write_study(tmp_path, files=13))[1] == 5 * 6
    (tmp_path / "data/i3.txt").write_text("1000")
    table, solved = solve(tmp_path / "study.yaml")
    assert solved == 6
    assert table.query("instance == 'i3.txt'")["cost"].min() >= 1000


@pytest.mark.parametrize("seed", range(5))
def test_identical_files_never_land_on_both_sides(tmp_path, seed):
    config = toy.write_study(tmp_path, files=12)
    for number in range(12):
        (tmp_path / f"data/i{number}.txt").write_text(str(number // 3))
    entries = draw_sample(replace(load(config), seed=seed)).entries
    explore, confirm = (
        {entry.path.read_text() for entry in entries[split]} for split in ("explore", "confirm")
    )
    assert len(explore) == len(confirm) == 2
    assert not explore & confirm
    assert len(entries["explore"] + entries["confirm"]) == 12


def test_a_features_table_as_a_spreadsheet_saves_it_gives_the_same_features(tmp_path):
    config = toy.write_study(tmp_path)
    rows = "".join(f"data\\I{number}.TXT;{10 + number},5\r\n" for number in range(8))
    (tmp_path / "features.csv").write_text("Instance;größe\r\n" + rows, encoding="utf-8-sig")
    for entry in draw_sample(load(config)).entries["explore"]:
        assert entry.features == {"größe": int(entry.path.read_text()) + 0.5}


def test_a_file_without_features_is_named(tmp_path):
    config = toy.write_study(tmp_path)
    (tmp_path / "data/extra.txt").write_text("1")
    with pytest.raises(InputError, match=r"no row is named 'extra\.txt'"):
        draw_sample(load(config))


def test_a_failure_stops_the_study_or_is_dropped_or_penalised_as_asked(tmp_path):
    with pytest.raises(RunFailed, match="AssertionError"):
        solve(toy.write_study(tmp_path, solver_source=FRAGILE))
    dropped, _ = solve(toy.write_config(tmp_path, failures="drop"))
    failed = dropped["x"] >= 0.8
    assert 0 < failed.sum() == dropped["cost"][failed].isna().sum() == (dropped["status"] == "crashed").sum()
    penalised, solved = solve(toy.write_config(tmp_path, failures="penalise"))
    assert solved == 0
    assert penalised["cost"][failed].equals(dropped.groupby("instance")["cost"].transform("max")[failed])
    assert set(solve(toy.write_config(tmp_path, failures="penalise", penalty=99))[0]["cost"][failed]) == {99}
    with pytest.raises(RunFailed):
        solve(toy.write_config(tmp_path))


@pytest.mark.parametrize(
    "spoil", [lambda good: Outcome(good.cost - 1, good.solution), lambda good: Outcome(0, [[], [], []])]
)
def test_a_wrong_solution_or_cost_is_never_recorded(tmp_path, spoil):
    study = load(toy.write_study(tmp_path, **BUILT_IN))
    task, honest = Solving(study).task(study.instances.entry("explore", 0)), study.solver
    lying = replace(honest, prepare=lambda task: lambda run: spoil(honest.prepare(task)(run)))
    run = Run(complete(honest, {}), 1, Budget(100))
    with pytest.raises(RunFailed, match="invalid solution"):
        checked(lying, task)(run)


def test_the_analyses_learn_of_bounds_that_hang_on_other_parameters(tmp_path):
    parameters = {"move": ["fast"], "x": "uniform(0, 1)", "y": "uniform(x, 2 * effort)"}
    space = draw_sample(load(toy.write_study(tmp_path, parameters=parameters))).space
    assert [space.allows({"x": 0.5, "y": y}) for y in (0.4, 0.5, 2, 2.1)] == [False, True, True, False]


def test_a_slip_among_a_features_numbers_is_named(tmp_path):
    config = toy.write_study(tmp_path)
    (tmp_path / "features.csv").write_text((tmp_path / "features.csv").read_text().replace(",13", ",1O"))
    with pytest.raises(InputError, match=r"features.csv: 'size' holds numbers, but '1O' for i3.txt"):
        solve(config)


def marking(mark):
    return toy.SOLVER.replace("    size =", f"    if seed % 4 == 0: return {mark}\n    size =")


@pytest.mark.parametrize("mark", [-1, 0, 9999, 1e9, -999])
def test_a_result_that_looks_like_a_failure_is_asked_about_and_the_answer_costs_no_run(tmp_path, mark):
    with pytest.raises(InputError, match=f'add `failed: "cost == {mark:.0f}"`'):
        solve(toy.write_study(tmp_path, solver_source=marking(mark)))
    table, solved = solve(toy.write_config(tmp_path, failed=f"cost == {mark}"))
    failed = table["seed"] % 4 == 0
    assert (solved, set(table["status"][failed]), set(table["status"][~failed])) == (0, {"failed"}, {"ok"})
    assert table["cost"][failed].equals(
        table["cost"].mask(failed).groupby(table["instance"]).transform("max")[failed]
    )
    assert solve(toy.write_config(tmp_path, failed=mark, failures="drop"))[0]["cost"].isna().equals(failed)
    assert set(solve(toy.write_config(tmp_path, failed=False))[0]["cost"][failed]) == {mark}
    with pytest.raises(InputError, match="marks a failure"):
        solve(toy.write_config(tmp_path, failed=f"cost == {mark}", failures="stop"))


def test_an_optimal_gap_is_not_taken_for_a_failure(tmp_path):
    source = (
        "import random\ndef solve(instance, setting, seed): return max(0, random.Random(seed).gauss(1, 1))"
    )
    assert (solve(toy.write_study(tmp_path, solver_source=source))[0]["cost"] == 0).any()


def test_a_budget_that_the_time_limit_would_cut_short_is_refused(tmp_path):
    with pytest.raises(InputError, match="to take 7200 s, but is ended after 3600 s"):
        solve(toy.write_study(tmp_path, seconds=7200))


def test_a_list_gives_each_instance_its_own_arguments(tmp_path):
    lines = (
        "# sizes\r\ndata/i0.txt 1\r\n  data/i0.txt 2 # again\r\n\r\ndata/i1.txt 'a b'\r\nsphere --dim 7\r\n"
    )
    study = {
        "solver": {"command": "./runner"},
        "instances": {"list": "list.txt"},
        "parameters": {"x": [1, 2]},
    }
    config = toy.write_study(tmp_path, **study)
    (tmp_path / "list.txt").write_text(lines)
    script(tmp_path / "runner", """shift 3; printf '%s|' "$@" > words; echo 5""")
    assert set(solve(config)[0]["instance"]) == {"i0.txt 1", "i0.txt 2", "i1.txt a b", "sphere --dim 7"}
    got = {path.read_text().partition("|--x")[0] for path in tmp_path.glob("results/files/*/*/words")}
    data = tmp_path / "data"
    assert got == {f"{data}/i0.txt|1", f"{data}/i0.txt|2", f"{data}/i1.txt|a b", "sphere|--dim|7"}
    (tmp_path / "list.txt").write_text(lines.replace("dim 7", "dim 8"))
    assert solve(config)[1] == 6


def test_two_studies_never_make_the_same_call(tmp_path):
    config = toy.write_study(tmp_path)
    config.write_text(config.read_text().replace("  toy:", "  toy: &toy") + "  other: *toy\n")
    studies = Project.load(config).studies.values()
    numbers = [Solving(s).task(each).number for s in studies for each in draw_sample(s).for_checks]
    assert len(set(numbers)) == 16
