"""Sampling, the store and the run table together, without Snakemake."""

from dataclasses import replace

import pytest

from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import to_csv
from heurlens.experiment.batch import cut, perform, task_of
from heurlens.experiment.loading import Project
from heurlens.experiment.run_table import run_table
from heurlens.experiment.sample import draw_sample
from heurlens.experiment.solving import checked, complete
from heurlens.solvers.protocol import Budget, Outcome, Run, RunFailed
from tests import toy

FRAGILE = toy.SOLVER.replace("    size =", "    assert setting['x'] < 0.8\n    size =")
BUILT_IN = {
    "solver": "ils",
    "budget": 500,
    "instances": {"generator": "upmsp", "count": 4, "jobs": "integer(6, 12)", "machines": 3},
    "parameters": {"policy": ["regular", "intensification"], "p0": "integer(1, 9)"},
}


def load(config):
    return Project.load(config).studies["toy"]


def solve(config, batches=1):
    study = load(config)
    sample = draw_sample(study)
    finished = [
        run
        for split in ("explore", "confirm")
        for batch in range(batches)
        for run in perform(
            study,
            cut(study, sample.entries[split], study.config.settings, batch, batches),
            config.parent / "store",
        )
    ]
    return run_table(study, sample, finished), sum(not run.reused for run in finished)


@pytest.mark.parametrize("batches", [2, 7, 24, 50])
def test_the_table_is_the_same_however_the_runs_are_cut(tmp_path, batches):
    study = BUILT_IN | {"budget": "10 * jobs ** 2"}
    one, _ = solve(toy.write_study(tmp_path / "one", **study))
    many, solved = solve(toy.write_study(tmp_path / "many", **study), batches)
    assert (to_csv(many), solved) == (to_csv(one), 48)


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


def test_a_run_made_while_the_solver_was_edited_is_not_stored(tmp_path):
    editing = toy.SOLVER.replace("    size =", "    open(__file__, 'a').write('#')\n    size =")
    with pytest.raises(InputError, match="changed while the study ran"):
        solve(toy.write_study(tmp_path, solver_source=editing))
    assert not list(tmp_path.rglob("*.runs"))


@pytest.mark.parametrize(
    "spoil", [lambda good: Outcome(good.cost - 1, good.solution), lambda good: Outcome(0, [[], [], []])]
)
def test_a_wrong_solution_or_cost_is_never_recorded(tmp_path, spoil):
    study = load(toy.write_study(tmp_path, **BUILT_IN))
    task, honest = task_of(study, study.instances.entry("explore", 0)), study.solver
    lying = replace(honest, prepare=lambda task: lambda run: spoil(honest.prepare(task)(run)))
    run = Run(complete(honest, {}), 1, Budget(100))
    with pytest.raises(RunFailed, match="invalid solution"):
        checked(lying, task)(run)


def test_the_analyses_learn_of_bounds_that_hang_on_other_parameters(tmp_path):
    parameters = {"move": ["fast"], "x": "uniform(0, 1)", "y": "uniform(x, 2 * effort)"}
    space = draw_sample(load(toy.write_study(tmp_path, parameters=parameters))).space
    assert [space.allows({"x": 0.5, "y": y}) for y in (0.4, 0.5, 2, 2.1)] == [False, True, True, False]


def test_an_edited_data_file_is_never_answered_from_the_store_and_an_output_costs_no_run(tmp_path):
    source = toy.SOLVER.replace("calls.log", "calls.txt").replace(
        "    size =", "    size = int(open('scale.txt').read()) *"
    )
    (tmp_path / "calls.txt").write_text("")
    config, outcomes = toy.write_study(tmp_path, solver_source=source), []
    for scale in (1, 1, 10, 1):
        (tmp_path / "scale.txt").write_text(str(scale))
        table, solved = solve(config)
        outcomes.append((table["cost"].min() > 100, solved))
    assert outcomes == [(False, 48), (False, 0), (True, 48), (False, 0)]


def test_a_slip_among_a_features_numbers_is_named(tmp_path):
    config = toy.write_study(tmp_path)
    (tmp_path / "features.csv").write_text((tmp_path / "features.csv").read_text().replace(",13", ",1O"))
    with pytest.raises(InputError, match=r"features.csv: 'size' holds numbers, but '1O' for i3.txt"):
        solve(config)


def test_a_file_that_the_solver_writes_now_and_then_costs_no_run(tmp_path):
    writes = "    f = 'progress.txt'\n    if seed % 5 == 0: open(f, 'ab', 0).write(b'.')\n    size ="
    (tmp_path / "progress.txt").write_text("")
    config = toy.write_study(tmp_path, solver_source=toy.SOLVER.replace("    size =", writes))
    assert [solve(config)[1] for _ in range(2)] == [48, 0]
