"""A program as the solver."""

import json
import os
import signal
import subprocess
import sys

import pytest

from heurlens.design.domains import Levels
from heurlens.design.errors import InputError
from heurlens.design.parameters import Parameter, Parameters
from heurlens.solvers.external import Limits, command_solver
from heurlens.solvers.external.results import SHOWN_OUTPUT
from heurlens.solvers.protocol import Budget, RunFailed
from tests import toy
from tests.solvers.external.helpers import NO_PARAMETERS, eventually, is_running, perform, script

# GNU timeout starts a process group of its own.
CHILD_THAT_HANGS = "timeout 600 sleep 600 & echo $! > child.tmp; mv child.tmp child; wait"


def solver_of(folder, body, switches=None, time_limit=60, cpu_limit=None):
    script(folder / "runner", body)
    declared = [Parameter(name, Levels((0,)), switch=switch) for name, switch in (switches or {}).items()]
    return command_solver(["./runner"], Parameters(tuple(declared)), folder, Limits(time_limit, cpu_limit))


def words(folder, switches, setting, **how):
    perform(
        solver_of(folder, "printf '%s\\n' \"$@\" > words; echo 1", switches), setting, keep_in=folder, **how
    )
    return (folder / "3-77/words").read_text().splitlines()


def test_the_call_follows_iraces_protocol(tmp_path):
    switches = {"a": "--", "b": "--beta  ", "off": "--off ", "c": "-c=", "d": "", "e": None, "f": None}
    setting = {"f": True, "e": 1e21, "d": "-x 1 'y z'", "c": -0.0, "off": None, "b": 1e-7, "a": "acs"}
    head = ["3", "4", "77", "/data/a.txt"]
    tail = ["--acs", "--beta", "0.0000001", "-c=0", "-x", "1", "y z", "--e", "1" + "0" * 21, "--f", "true"]
    assert words(tmp_path, switches, setting) == head + tail
    assert words(tmp_path, {}, {}, budget=Budget(100_000)) == [*head, "100000"]
    assert words(tmp_path, {}, {}, budget=Budget(seconds=0.5)) == [*head, "0.5"]


def test_no_shell_reads_paths_or_levels(tmp_path):
    folder, level = tmp_path / 'it\'s my "folder"', "$(touch made); it's *"
    found = words(
        folder, {"time (s)": None, "b": "-b"}, {"time (s)": level, "b": "$HOME;"}, path=folder / "a b"
    )
    assert found[3:] == [str(folder / "a b"), "--time (s)", level, "-b$HOME;"]
    assert not list(folder.rglob("made"))


@pytest.mark.parametrize(
    ("body", "cost", "seconds"),
    [
        ("echo -1.5e2 0", -150, 0),
        ("printf ' 0\\t2.5\\r\\n'", 0, 2.5),
        ("echo note >&2; echo 700 700", 700, 700),
    ],
)
def test_reads_a_cost_and_a_time(tmp_path, body, cost, seconds):
    outcome = perform(solver_of(tmp_path, body))
    assert (outcome.cost, outcome.cpu_seconds) == (cost, seconds)


@pytest.mark.parametrize("body", ["sleep 600 & echo 512", "(sleep 0.5; echo 512) &", "yes >&2 & echo 512"])
def test_a_child_in_the_background_neither_hides_the_result_nor_delays_it(tmp_path, body):
    assert perform(solver_of(tmp_path, body)).cost == 512


@pytest.mark.parametrize(
    ("body", "status", "shown"),
    [
        ("echo 5; echo no licence >&2; exit 3", "crashed", "no licence"),
        ("kill -SEGV $$", "crashed", "signal 11"),
        ("echo 5; kill 0", "crashed", "signal 15"),
        ("echo Inf", "rejected", "Inf"),
        ("echo -inf 2", "rejected", "-inf 2"),
        ("echo NaN", "unreadable", "NaN"),
        ("true", "unreadable", "printed nothing"),
        ("echo cost: 5", "unreadable", "cost: 5"),
        ("echo 1,5", "unreadable", "1,5"),
        ("echo 1 2 3", "unreadable", "1 2 3"),
        ("echo 900; echo 5", "unreadable", "one line"),
        ("echo 12 82894.5", "unreadable", "82894.5 is not its time"),
        ("echo 1_000", "unreadable", "1_000"),
        ("echo 1 -2", "unreadable", "1 -2"),
        ("printf '\\377'", "unreadable", "\N{REPLACEMENT CHARACTER}"),
        ("echo 3; yes '' | head -n 99999; echo 4", "unreadable", "[...]"),
        ("yes | head -n 999999 >&2; echo last words >&2; exit 1", "crashed", "last words"),
    ],
)
def test_a_failure_shows_the_output(tmp_path, body, status, shown):
    with pytest.raises(RunFailed) as failure:
        perform(solver_of(tmp_path, body))
    assert failure.value.status == status
    assert shown in str(failure.value)
    assert len(str(failure.value)) < SHOWN_OUTPUT + 500


def test_the_call_that_a_failure_shows_can_be_pasted_into_a_shell(tmp_path):
    folder = tmp_path / "it's here"
    with pytest.raises(RunFailed) as failure:
        perform(solver_of(folder, 'echo "$6" >> seen; exit 9', {"x": None}), {"x": "a 'b'"}, keep_in=folder)
    assert subprocess.run(["sh", "-c", str(failure.value).splitlines()[1]], check=False).returncode == 9
    assert (folder / "seen").read_text() == (folder / "3-77/seen").read_text() == "a 'b'\n"


@pytest.mark.parametrize("start", ["", "trap '' TERM;", "exec >/dev/null 2>&1;"])
def test_the_time_limit_ends_the_runners_children_too(tmp_path, start):
    with pytest.raises(RunFailed) as failure:
        perform(solver_of(tmp_path, start + CHILD_THAT_HANGS, time_limit=1), keep_in=tmp_path)
    assert failure.value.status == "timeout"
    eventually(lambda: not is_running(int((tmp_path / "3-77/child").read_text())))


def test_the_cpu_limit_ends_a_run_that_computes_and_not_one_that_sleeps(tmp_path):
    assert perform(solver_of(tmp_path, "sleep 0.6; echo 1", cpu_limit=0.3)).cost == 1
    with pytest.raises(RunFailed, match="raise cpu_limit"):
        perform(solver_of(tmp_path, "while :; do /bin/true; done", cpu_limit=0.3))
    with pytest.raises(RunFailed, match="raise time_limit"):
        perform(solver_of(tmp_path, "while :; do :; done", time_limit=0.3))


def test_waiting_for_a_core_is_no_time_out(tmp_path):
    """Six processes share one core, so that the run takes three times its limit."""
    core = min(os.sched_getaffinity(0))
    body = (
        f"import os, time\nos.sched_setaffinity(0, [{core}])\nwhile time.process_time() < 0.3: pass\nprint(7)"
    )
    script(tmp_path / "runner", body, sys.executable)
    # The scheduler shares a core among sessions.
    busy = ["taskset", "-c", str(core), "sh", "-c", "while :; do :; done"]
    others = [subprocess.Popen(busy, start_new_session=True) for _ in range(5)]
    try:
        assert perform(command_solver(["./runner"], NO_PARAMETERS, tmp_path, Limits(0.6))).cost == 7
    finally:
        for other in others:
            other.kill()
            other.wait()


@pytest.mark.parametrize("stopped", ["$PPID", "$PPID $$"])
def test_being_suspended_is_no_time_out(tmp_path, stopped):
    """Ctrl-Z stops only heurlens; a scheduler stops the runner too."""
    script(tmp_path / "runner", f"(sleep 2; kill -CONT {stopped}) & kill -STOP {stopped}; sleep 0.1; echo 7")
    code = (
        "import pathlib; from heurlens.solvers.external import *; from tests.solvers.external.helpers "
        f"import *\nprint(perform(command_solver(['./runner'], NO_PARAMETERS, pathlib.Path('{tmp_path}'), "
        "Limits(1))).cost)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=toy.REPOSITORY) == b"7.0\n"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_runner_does_not_outlive_us(tmp_path, ending):
    script(tmp_path / "runner", CHILD_THAT_HANGS)
    code = (
        "import pathlib, signal; from heurlens.solvers.external.processes import started\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with started(['./runner'], pathlib.Path()) as runner:\n"
        "    open('entered', 'w'); runner.stdout.read()"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, stderr=subprocess.DEVNULL) as caller:
        eventually(lambda: (tmp_path / "child").exists() and (tmp_path / "entered").exists())
        child = int((tmp_path / "child").read_text())
        assert is_running(child)
        caller.send_signal(ending)
    eventually(lambda: not is_running(child))


def test_runs_leave_no_file_open(tmp_path):
    perform(solver := solver_of(tmp_path, "echo 1"))
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    assert [perform(solver).cost for _ in range(20)] == [1] * 20
    assert len(os.listdir("/dev/fd")) <= before  # noqa: PTH208


@pytest.mark.parametrize(
    ("content", "mode", "mend"),
    [
        (None, 0, "there is no program"),
        (b"#!/bin/sh\necho 1\n", 0o644, r"chmod \+x"),
        (b"#!/bin/sh\r\necho 1\r\n", 0o755, "CRLF"),
        (b"echo 1\n", 0o755, "#!/bin/sh"),
    ],
)
def test_a_runner_that_cannot_start_gets_its_mend(tmp_path, content, mode, mend):
    if content:
        (tmp_path / "runner").write_bytes(content)
        (tmp_path / "runner").chmod(mode)
    with pytest.raises(InputError, match=mend):
        perform(command_solver(["./runner"], NO_PARAMETERS, tmp_path, Limits(60)))


def test_an_open_quote_in_a_switch_is_named(tmp_path):
    with pytest.raises(InputError, match="quote open"):
        words(tmp_path, {"a": "-a "}, {"a": "it's"})


def test_a_result_with_many_outcomes_is_read_whole(tmp_path):
    outcomes = {f"the number of calls to operator {number}": number for number in range(200)}
    assert perform(solver_of(tmp_path, f"echo '{json.dumps(outcomes)}'")).extras == outcomes
