"""A Python function as the solver. It runs in a process of its own, so that a time limit can end it."""

import json
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from heurlens.design.errors import InputError
from heurlens.solvers.external.data_files import data_files
from heurlens.solvers.external.dependencies import SYSTEM, module_files
from heurlens.solvers.external.processes import Output, ending, started
from heurlens.solvers.external.results import Call, bound
from heurlens.solvers.protocol import Outcome, Run, Solver, Task


def function_solver(reference: str, folder: Path, time_limit: float, files: tuple[Path, ...]) -> Solver:
    module, _, name = reference.partition(":")
    if module.endswith(".py") or not all(part.isidentifier() for part in f"{module}.{name}".split(".")):
        raise InputError(f"cannot read '{reference}'; for solve() in heuristic.py, write heuristic:solve")
    folder = folder.absolute()
    if not (sources := module_files(module, folder)):
        raise InputError(f"there is no module '{module}' in {folder} or installed; mend the name")
    # An installed package's own data change with its code.
    data = partial(
        data_files, [file for file in (*sources, *files) if not SYSTEM.match(str(file))], "", folder
    )
    return Solver(
        reference, _Worker(reference, folder, time_limit).prepare, (*sources, *files), data_files=data
    )


class _Worker:
    """Starts at the first run and stays, so that the module is imported once; starts anew after a failure."""

    def __init__(self, reference: str, folder: Path, time_limit: float) -> None:
        self.reference, self.folder, self.time_limit = reference, folder, time_limit
        self.process: subprocess.Popen[bytes] | None = None
        self.running = ExitStack()
        weakref.finalize(self, self.running.close)

    def prepare(self, task: Task) -> Callable[[Run], Outcome]:
        return partial(self.perform, task)

    def perform(self, task: Task, run: Run) -> Outcome:
        if self.process is None:
            command = [sys.executable, "-BPu", str(Path(__file__).with_name("worker.py")), self.reference]
            self.process = self.running.enter_context(started(command, self.folder, subprocess.PIPE))
        try:
            return self.call(self.process, task, run)
        except BaseException:
            self.running.close()
            self.process = None
            raise

    def call(self, process: subprocess.Popen[bytes], task: Task, run: Run) -> Outcome:
        assert task.path is not None and process.stdin is not None
        instance = str(task.path.absolute())
        setting = {name: value for name, value in run.setting.items() if value is not None}
        extras = {} if (limit := bound(run.budget)) is None else {"budget": limit}
        shown = f"Path({instance!r}), {setting!r}, {run.seed}" + (f", budget={limit}" if extras else "")
        output = Output(process, self.time_limit)
        call = Call(f"{self.reference}({shown})", {"output": output.stderr})
        with suppress(BrokenPipeError):  # a dead worker is reported below
            process.stdin.write(json.dumps([instance, setting, run.seed, extras]).encode() + b"\n")
        try:
            output.read(one_line=True)
        except TimeoutError:
            raise call.timeout(self.time_limit) from None
        if process.returncode is not None:
            raise call.failure("crashed", ending(process.returncode))
        status, answer = json.loads(output.stdout)
        if status == "unloadable":
            raise InputError(f"cannot import {self.reference} ({answer}); mend the module or the name")
        if status != "cost":
            raise call.failure(status, answer)
        return call.outcome(answer)
