import time
from pathlib import Path

from heurlens.design.parameters import Parameters
from heurlens.solvers.protocol import Budget, Run, Task

NO_PARAMETERS = Parameters(())


def script(path, body, interpreter="/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{interpreter}\n{body}\n")
    path.chmod(0o755)
    return path


def perform(solver, setting=None, budget=None, path=Path("/data/a.txt"), keep_in=None):
    return solver.prepare(Task(path.name, 4, 0, None, path, (str(path),), keep_in))(
        Run(setting or {}, 77, budget or Budget(), 3)
    )


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    """A zombie that nobody has reaped yet has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
