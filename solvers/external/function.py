"""A Python function as the solver. It runs in a process of its own, so that a time limit can end it."""

import json
import shlex
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil

from heurlens.design.errors import InputError
from heurlens.solvers.external.clock import Limits
from heurlens.solvers.external.processes import Output, ending, started
from heurlens.solvers.external.results import Call, bound, place_for_files
from heurlens.solvers.external.working_folder import Instances, WorkingFolder
from heurlens.solvers.protocol import Outcome, Run, Solver, Task

_SHORTEST_IMPORT_LIMIT = 60.0


def function_solver(reference: str, folder: Path, limits: Limits, instances: Instances = tuple) -> Solver:
    module, _, name = reference.partition(":")
    if module.endswith(".py") or not all(part.isidentifier() for part in f"{module}.{name}".split(".")):
        raise InputError(f"cannot read '{reference}'; for solve() in heuristic.py, write heuristic:solve")
    folder, package = folder.resolve(), module.partition(".")[0]
    local = PathFinder.find_spec(package, [str(folder)])
    # As in Python, an installed package comes before a plain folder of its name.
    installed = None if (local and local.origin) or package == "__main__" else find_spec(package)
    if not (local or installed):
        raise InputError(f"there is no module '{module}' in {folder} or installed; mend the name")
    sources = (installed.submodule_search_locations or [installed.origin or ""]) if installed else []
    worker = _Worker(reference, folder, limits, instances)
    return Solver(reference, worker.prepare, tuple(map(Path, sources)), imported=worker.imported)


class _Worker:
    """Stays between runs, so that the module is imported once; starts anew after a failure."""

    def __init__(self, reference: str, folder: Path, limits: Limits, instances: Instances) -> None:
        self.reference, self.folder, self.limits, self.instances = reference, folder, limits, instances
        self.process: subprocess.Popen[bytes] | None = None
        self.modules: dict[str, str] = {}
        self.running = ExitStack()
        weakref.finalize(self, self.running.close)

    def prepare(self, task: Task) -> Callable[[Run], Outcome]:
        if not self.process:  # so that the import does not count as a run's time
            with self.serving(task.keep_in and task.keep_in / "loading"):
                pass
        return partial(self.perform, task)

    def imported(self) -> dict[str, str]:
        if not (self.modules or self.process):
            with self.serving(None):
                pass
        return self.modules

    def perform(self, task: Task, run: Run) -> Outcome:
        is_file = task.path is not None and len(task.words) == 1
        instance = task.words[0] if len(task.words) == 1 else shlex.join(task.words)
        setting = {name: value for name, value in run.setting.items() if value is not None}
        extras = {} if (limit := bound(run.budget)) is None else {"budget": limit}
        shown = [f"Path({instance!r})" if is_file else repr(instance), repr(setting), str(run.seed)]
        shown += [f"budget={limit}"] if extras else []
        with self.serving(place_for_files(task, run)):
            request = [instance, is_file, setting, run.seed, extras]
            call, answer = self.ask(request, f"{self.reference}({', '.join(shown)})", self.limits)
            return call.outcome(*answer)

    @contextmanager
    def serving(self, keep_in: Path | None) -> Iterator[None]:
        try:
            process = self.process or self.start(keep_in and keep_in.with_name("loading"))
            yield
        except BaseException:
            if self.process:
                self.process.kill()
                self.working.clear(keep_in)
            self.running.close()
            self.process = None
            raise
        # Later runs may need what the import wrote, and a log that the function keeps open.
        if self.working.has_changed():
            held = {Path(file.path) for file in psutil.Process(process.pid).open_files()}
            self.working.clear(keep_in, self.of_the_import | held)

    def start(self, keep_in: Path | None) -> subprocess.Popen[bytes]:
        self.working = WorkingFolder(self.folder, self.running, self.instances)
        self.running.callback(self.working.clear, keep_in)
        command = [sys.executable, "-BPu", str(Path(__file__).with_name("worker.py")), self.reference]
        self.process = self.running.enter_context(started(command, self.working.path, subprocess.PIPE))
        self.ask([], f"import {self.reference}", Limits(max(self.limits.seconds, _SHORTEST_IMPORT_LIMIT)))
        self.of_the_import = set(self.working.written())
        return self.process

    def ask(self, request: list[Any], shown: str, limits: Limits) -> tuple[Call, Any]:
        assert self.process is not None and self.process.stdin is not None
        output = Output(self.process, limits)
        call = Call(shown, {"output": output.stderr})
        with suppress(BrokenPipeError):  # a dead worker is reported below
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
        try:
            output.read(one_line=True)
        except TimeoutError as limit:
            raise call.timeout(limit) from None
        if not output.stdout.endswith(b"\n"):
            raise call.failure("crashed", ending(self.process.returncode))
        status, answer, modules = json.loads(output.stdout)
        self.modules |= modules
        if status == "unloadable":
            raise InputError(f"cannot import {self.reference} ({answer}); mend the module or the name")
        if status != "ok":
            raise call.failure(status, answer)
        return call, answer
