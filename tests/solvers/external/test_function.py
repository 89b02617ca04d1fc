"""A Python function as the solver."""

import gc
import json
from types import SimpleNamespace

import pytest

from heurlens.design.errors import InputError
from heurlens.solvers.external import Limits, clock, function_solver
from heurlens.solvers.protocol import Budget, RunFailed, Task
from tests.solvers.external.helpers import eventually, is_running, perform


def solver_of(folder, source, time_limit=60, reference="mine:solve"):
    (folder / "mine.py").write_text(source)
    return function_solver(reference, folder, Limits(time_limit))


def test_it_gets_the_file_the_active_parameters_the_seed_and_a_budget(tmp_path):
    source = """
import json, sys
def solve(instance, setting, seed, **more):
    print("chatter", sys.stdin.read())
    json.dump([instance.name, setting, seed, more], open("seen", "w"))
    return -2
"""
    solver, setting = solver_of(tmp_path, source), {"größe": "1", "n": 1, "x": 0.1, "on": True}
    assert perform(solver, setting | {"inactive": None}, keep_in=tmp_path).cost == -2
    assert json.loads((tmp_path / "3-77/seen").read_text()) == ["a.txt", setting, 77, {}]
    perform(solver, budget=Budget(500), keep_in=tmp_path)
    assert json.loads((tmp_path / "3-77/seen").read_text())[3] == {"budget": 500}


def test_the_module_is_imported_before_the_first_run_so_that_the_runs_time_is_its_own(tmp_path):
    solver = solver_of(tmp_path, f"open({str(tmp_path / 'imported')!r}, 'w')\ndef solve(*_): return 1")
    solver.prepare(Task("a.txt", 1, 1, None, None))
    assert (tmp_path / "imported").exists()


def test_each_kind_of_failure_is_shown_and_the_next_run_is_unharmed(tmp_path):
    source = """
import os, sys
ENDS = {
    "well": lambda: 1, "raises": lambda: 1 / 0, "exits": lambda: sys.exit("giving up"), "dies": os.abort,
    "none": lambda: None, "text": lambda: "5", "pair": lambda: (1, 2), "nan": lambda: float("nan"),
    "inf": lambda: float("inf"),
}
def solve(instance, setting, seed):
    return ENDS[setting["end"]]()
"""
    expected = {
        "raises": ("crashed", "division by zero"),
        "exits": ("crashed", "giving up"),
        "dies": ("crashed", "signal 6"),
        "none": ("unreadable", "returned None"),
        "text": ("unreadable", "returned '5'"),
        "pair": ("unreadable", "returned (1, 2)"),
        "nan": ("unreadable", "not a number"),
        "inf": ("rejected", "infinite"),
    }
    solver = solver_of(tmp_path, source)
    for end, (status, shown) in expected.items():
        with pytest.raises(RunFailed) as failure:
            perform(solver, {"end": end})
        assert failure.value.status == status
        assert shown in str(failure.value)
        assert f"mine:solve(Path('/data/a.txt'), {{'end': '{end}'}}, 77)" in str(failure.value)
        assert perform(solver, {"end": "well"}).cost == 1


def test_the_time_limit_ends_a_function_that_never_returns(tmp_path):
    solver = solver_of(tmp_path, "import time\ndef solve(*_): time.sleep(600)", time_limit=0.3)
    with pytest.raises(RunFailed) as failure:
        perform(solver)
    assert failure.value.status == "timeout"


def test_one_process_serves_all_runs_and_ends_with_the_solver(tmp_path):
    solver = solver_of(tmp_path, "import os\ndef solve(*_): return os.getpid()")
    [pid] = {int(perform(solver).cost) for _ in range(3)}
    assert is_running(pid)
    del solver
    gc.collect()
    eventually(lambda: not is_running(pid))


def test_the_users_files_may_bear_the_names_of_ours(tmp_path):
    for name in ("results", "worker", "json"):
        (tmp_path / f"{name}.py").write_text("VALUE = 4")
    assert perform(solver_of(tmp_path, "import results\ndef solve(*_): return results.VALUE")).cost == 4


@pytest.mark.parametrize(
    ("source", "reference", "mend"),
    [
        ("", "mine.py:solve", "write heuristic:solve"),
        ("", "mine", "write heuristic:solve"),
        ("", "absent:solve", "no module 'absent'"),
        ("", "mine:solve", "no attribute 'solve'"),
        ("import absent", "mine:solve", "No module named 'absent'"),
        ("def solve(:", "mine:solve", "SyntaxError.*line 1"),
    ],
)
def test_a_function_that_cannot_be_loaded_gets_its_mend(tmp_path, source, reference, mend):
    with pytest.raises(InputError, match=mend):
        perform(solver_of(tmp_path, source, reference=reference))


def test_what_the_import_wrote_and_an_open_log_stay_for_later_runs(tmp_path):
    source = """
import functools, os
os.mkdir("out")
print(5, file=open("table", "w"))
log = functools.cache(lambda: open("log", "w", buffering=1))
def solve(instance, setting, seed):
    print("run", file=log())
    open("out/result", "x").close()
    return int(open("table").read())
"""
    solver, kept = solver_of(tmp_path, source), tmp_path / "kept"
    assert [perform(solver, keep_in=kept).cost for _ in range(3)] == [5] * 3
    del solver
    gc.collect()
    assert len(list(kept.glob("3-77*/out/result"))) == 3
    assert (kept / "loading/log").read_text() == "run\n" * 3


def test_a_suspended_run_is_not_charged_for_the_cpu_time_of_earlier_runs(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(clock.Clock, "_usage", lambda self: (500.0, True))
    running = clock.Clock(0, clock.Limits(10))
    now[0] = 600
    assert running.until_next_look() == 0.5
