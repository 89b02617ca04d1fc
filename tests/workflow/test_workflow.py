"""The workflow as users call it."""

import os
import random
import re
import resource
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pandas as pd
import pytest

from tests import toy
from tests.solvers.external.helpers import eventually, is_running, script

pytestmark = pytest.mark.slow
REPLAYED = 5
"""The most runs that it takes to cover the toy's levels."""


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start(command, folder, seconds):
    environment = os.environ | {"TOY_SECONDS": str(seconds)}
    return subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        start_new_session=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_a_study_ends_in_a_report_and_later_calls_do_only_what_is_needed(tmp_path):
    folder = tmp_path / "it's {a} größe"
    toy.write_study(folder, files=30, instances={"files": "data", "features": "features.csv", "count": 12})
    study = folder / "results/toy"
    assert f"Report: {folder}/results/report.html" in toy.call(toy.snakemake_command(), folder)
    assert pd.read_csv(study / "importance.csv")["effect"][0] == "move"
    assert "fast" in (study / "findings.md").read_text()
    assert pd.read_csv(study / "importance/ablation.csv")["observed"].notna().any()
    before, called = times(study), toy.calls(folder)

    assert "Nothing to be done" in toy.call(toy.snakemake_command(), folder)
    assert times(study) == before

    config = folder / "study.yaml"
    config.write_text(config.read_text() + "    regression: {margin: 0.05}\n")
    shutil.rmtree(folder / ".snakemake")
    toy.call(toy.heurlens_command(), folder)
    changed = {path.name for path, moment in times(study).items() if moment != before.get(path)}
    assert "findings.md" in changed
    assert not changed & {"importance.csv", "timings.csv"}
    assert set(toy.calls(folder)) == set(called)  # a few were repeated


def test_an_edit_is_never_answered_with_old_results_and_going_back_solves_nothing(tmp_path):
    toy.write_study(tmp_path)
    toy.run_to_tables(tmp_path, "--cores", "1")
    first = toy.tables(tmp_path)

    toy.write_config(tmp_path, parameters={"move": ["fast", "slow"], "x": "uniform(5, 6)"})
    shutil.rmtree(tmp_path / ".snakemake")
    toy.run_to_tables(tmp_path)
    assert pd.read_csv(toy.table_paths(tmp_path)[0])["x"].min() >= 5

    toy.write_study(tmp_path, solver_source=toy.SOLVER.replace("return size", "return -size"))
    toy.run_to_tables(tmp_path)
    assert pd.read_csv(toy.table_paths(tmp_path)[0])["cost"].max() < 0

    toy.write_study(tmp_path)
    assert "0 runs solved, 48 taken from the store" in toy.run_to_tables(tmp_path, "--cores", "32")
    assert toy.tables(tmp_path) == first
    assert 3 * 48 < len(toy.calls(tmp_path)) <= 3 * 48 + 4 * REPLAYED


def test_editing_one_study_leaves_the_other_alone(tmp_path):
    config = toy.write_study(tmp_path)
    text = config.read_text().replace("  toy:", "  toy: &toy") + "  other: {<<: *toy, settings: 2}\n"
    config.write_text(text)
    toy.run_to_tables(tmp_path, *toy.targets("other"))
    before = times(tmp_path / "results/toy")
    config.write_text(text.replace("settings: 2", "settings: 3"))
    toy.run_to_tables(tmp_path, *toy.targets("other"))
    assert times(tmp_path / "results/toy") == before
    assert len(pd.read_csv(toy.table_paths(tmp_path, "other")[0])) == 4 * 3


def test_plain_snakemake_notices_the_environment_asks_after_an_edit_and_keeps_what_the_user_edited(tmp_path):
    toy.write_study(tmp_path, solver_source=toy.SOLVER.replace("size *", "size * int(os.environ['K']) *"))
    table, command = toy.table_paths(tmp_path)[0], toy.snakemake_command(*toy.targets())
    toy.call(command, tmp_path, env=os.environ | {"K": "1"})
    table.write_text(mine := table.read_text() + "my own line\n")
    environment = os.environ | {"K": "100"}
    assert "no longer gives its stored results" in toy.call(command, tmp_path, env=environment)
    assert pd.read_csv(table)["cost"].min() >= 1000
    assert table.with_stem("runs.edited").read_text() == mine

    toy.pretend_runs_took(tmp_path, 50)
    (tmp_path / "notes.txt").write_text("an idea")
    said = toy.call(command, tmp_path, succeeds=False, env=environment)
    assert "notes.txt changed" in said and "--config solver=same" in said and table.exists()
    answered = shlex.join([*command[:-3], "--config", "solver=same", *command[-3:]])
    assert "Nothing to be done" in toy.call(
        ["sh", "-c", f"{answered} 2>&1 | tee run.log"], tmp_path, env=environment
    )
    assert "48 runs solved" in toy.call(
        toy.heurlens_command(*toy.targets(), "--new-solver"), tmp_path, env=environment
    )


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_killing_the_main_process_alone_ends_all_solving(tmp_path, ending):
    toy.write_study(tmp_path, solver_source=toy.SOLVER.replace("instance.name, seed", "os.getpid()"))
    process = start(toy.heurlens_command("--cores", "2"), tmp_path, 600)
    wait_until(lambda: len(toy.calls(tmp_path)) == 2, process)
    process.send_signal(ending)
    assert process.wait(60)
    eventually(lambda: not any(is_running(int(pid)) for pid in toy.calls(tmp_path)))


def test_twenty_kills_lose_only_the_runs_in_flight(tmp_path):
    calm, stormy = tmp_path / "calm", tmp_path / "stormy"
    for folder in (calm, stormy):
        toy.write_study(folder, settings=100)
    toy.run_to_tables(calm)
    chance, targets = random.Random(1), toy.targets()
    commands = [toy.snakemake_command(*targets), toy.heurlens_command(*targets, "--cores", "2")]
    for kill in range(20):
        process, made = start(commands[kill // 2 % 2], stormy, 0.2), len(toy.calls(stormy))
        if kill % 5 < 2:  # while it starts up, samples or schedules
            time.sleep(chance.uniform(0.2, 2.5))
        else:
            wait_until(lambda made=made: len(toy.calls(stormy)) > made, process)
            time.sleep(chance.uniform(0, 0.3))
        assert process.poll() is None
        os.killpg(process.pid, (signal.SIGKILL, signal.SIGINT)[kill % 2])
        if (
            kill % 5 < 2
        ):  # a library that is being imported can swallow Ctrl-C, which a user would press again
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.send_signal(signal.SIGINT)
        process.wait(60)
    toy.call(commands[0], stormy)
    assert toy.tables(stormy) == toy.tables(calm)
    assert 800 < len(toy.calls(stormy)) <= 800 + 21 * (2 + REPLAYED)


def test_a_second_workflow_on_one_folder_is_turned_away(tmp_path):
    toy.write_study(tmp_path)
    hold = "    while os.path.exists(instance.parents[1] / 'hold'): time.sleep(0.05)\n    size ="
    (tmp_path / "toy_solver.py").write_text(toy.SOLVER.replace("    size =", hold))
    (tmp_path / "hold").touch()
    first = start(toy.heurlens_command(*toy.targets()), tmp_path, 0)
    try:
        wait_until(lambda: toy.calls(tmp_path), first)
        assert "another workflow is using" in toy.run_to_tables(
            tmp_path, "--config", "seed=6", succeeds=False
        )
        assert "another workflow is using" in toy.run_to_tables(tmp_path, succeeds=False)
    finally:
        (tmp_path / "hold").unlink()
    assert first.wait(120) == 0
    assert len(set(toy.calls(tmp_path))) == 48


def test_a_write_that_fails_costs_only_the_damaged_runs(tmp_path):
    """A limit on file size fails a write half-way through a line, as a full disk does."""
    calm, full = tmp_path / "calm", tmp_path / "full"
    for folder in (calm, full):
        toy.write_study(folder, files=4, settings=200)
    toy.run_to_tables(calm)
    command = toy.heurlens_command(*toy.targets(), "--cores", "1")
    said = toy.call(
        command,
        full,
        succeeds=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    assert "File too large" in said
    assert len(toy.calls(full)) > 50
    toy.call(command, full)
    assert toy.tables(full) == toy.tables(calm)
    assert len(toy.calls(full)) <= 800 + 2 + 2 * REPLAYED


def test_runs_that_share_a_file_elsewhere_are_found_out_and_leave_no_table(tmp_path):
    study, shared = tmp_path / "study", tmp_path / "result.txt"
    toy.write_study(study, files=4, solver={"command": "./runner"}, parameters={"x": "integer(1, 9999)"})
    script(study / "runner", f"sleep 0.0$(($6 % 9)); echo $6 > {shared}; sleep 0.3; cat {shared}")
    assert "disturb each other" in toy.call([*toy.HEURLENS, "check"], study, succeeds=False)
    assert "disturb each other" in toy.run_to_tables(study, "--cores", "2", succeeds=False)
    assert not any(path.exists() for path in toy.table_paths(study))


def test_a_question_about_the_costs_reaches_the_user(tmp_path):
    toy.write_study(
        tmp_path, solver_source=toy.SOLVER.replace("return size", "return -1 if seed % 4 == 0 else size")
    )
    assert 'add `failed: "cost == -1"`' in toy.run_to_tables(tmp_path, succeeds=False)


def test_a_crash_stops_the_study_and_shows_why(tmp_path):
    toy.write_study(tmp_path, solver_source=toy.SOLVER.replace("    size =", "    os._exit(7)\n    size ="))
    said = toy.run_to_tables(tmp_path, succeeds=False)
    assert "failures: drop" in said
    assert "Finished runs are kept" in said


def test_the_report_names_the_setting_that_fails(tmp_path):
    source = toy.SOLVER.replace("    size =", "    assert setting['maxFailures'] == 'few'\n    size =")
    parameters = {"move": ["fast", "slow"], "x": "uniform(0, 1)", "maxFailures": ["few", "many"]}
    toy.write_study(tmp_path, solver_source=source, parameters=parameters, settings=20, failures="drop")
    toy.call(toy.heurlens_command(), tmp_path)
    page = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert re.search(r"Among the confirming runs, failures depend on [^<]* runs with maxFailures ==", page)


def test_a_bad_config_gets_one_line_before_any_run(tmp_path):
    toy.write_study(tmp_path, setings=3)
    said = toy.call(toy.snakemake_command(), tmp_path, succeeds=False)
    assert said.splitlines()[1:] == [
        f"Error: {tmp_path}/study.yaml: studies.toy: unknown key 'setings'; did you mean 'settings'?"
    ]
    assert not (tmp_path / "results").exists()


def test_the_only_lint_is_that_rules_name_no_conda_environment(tmp_path):
    """Every job runs in the environment that heurlens is installed in, which uv.lock pins."""
    toy.write_study(tmp_path)
    said = toy.call([*toy.snakemake_command(), "--lint"], tmp_path, succeeds=False)
    lints = {line.strip() for line in said.splitlines() if line.strip().startswith("* ")}
    assert lints == {"* Specify a conda environment or container for each rule.:"}


def test_the_runs_that_check_the_advice_keep_the_studys_best_found_costs(tmp_path):
    toy.write_study(tmp_path, 14, instances={"files": "data/*.txt", "best_known": "found"}, outcomes=["gap"])
    toy.call(toy.heurlens_command("results/toy/findings.md"), tmp_path)
    best = pd.concat(map(pd.read_csv, toy.table_paths(tmp_path))).groupby("instance")["cost"].min()
    checks = pd.read_csv(tmp_path / "results/toy/verify/runs.csv")
    assert list(checks["gap"]) == pytest.approx(
        list(100 * (checks["cost"] / checks["instance"].map(best) - 1))
    )
