"""Any program as the solver, called as irace calls a target runner."""

import errno
import math
import os
import shlex
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from heurlens.design.errors import InputError
from heurlens.design.parameters import Parameters
from heurlens.design.values import Setting, Value, spell
from heurlens.solvers.external.data_files import data_files
from heurlens.solvers.external.dependencies import command_files
from heurlens.solvers.external.processes import Output, ending, started
from heurlens.solvers.external.results import Call, bound
from heurlens.solvers.protocol import Outcome, Run, Solver, Task

_START_MENDS = {
    errno.ENOEXEC: "begin a script with a line such as #!/bin/sh, or build the program for this machine",
    errno.ENOENT: "check that its #! line names an installed program, and does not end in Windows' CRLF",
}


def command_solver(
    command: list[str], parameters: Parameters, folder: Path, time_limit: float, files: tuple[Path, ...]
) -> Solver:
    folder = folder.absolute()
    program = [_find_program(command[0], folder), *command[1:]]

    def perform(task: Task, run: Run) -> Outcome:
        return _call([*program, *arguments(parameters, task, run)], folder, time_limit)

    def prepare(task: Task) -> Callable[[Run], Outcome]:
        return partial(perform, task)

    def show_call(task: Task, run: Run) -> str:
        return shlex.join([*command, *arguments(parameters, task, run)])

    sources = (*command_files(program, folder), *files)
    data = partial(data_files, sources, shlex.join(command[1:]), folder)
    return Solver(shlex.join(command), prepare, sources, data_files=data, show_call=show_call)


def arguments(parameters: Parameters, task: Task, run: Run) -> list[str]:
    """`configID instanceID seed instance [bound] switches...`"""
    assert task.path is not None
    limit = bound(run.budget)
    head = [str(run.number), str(task.number), str(run.seed), str(task.path.absolute())]
    return [*head, *([] if limit is None else [_format(limit)]), *_switches(parameters, run.setting)]


def _switches(parameters: Parameters, setting: Setting) -> list[str]:
    """irace joins each switch to its value and lets a shell split them; we split by the same rules."""
    parts = []
    for parameter in parameters.declared:
        if (value := setting.get(parameter.name)) is None:
            continue
        if parameter.switch is None:
            parts.append(shlex.join([f"--{parameter.name}", _format(value)]))
        else:
            parts.append(parameter.switch + _format(value))
    line = " ".join(parts)
    try:
        return shlex.split(line)
    except ValueError:
        raise InputError(f"the switches {line!r} leave a quote open; mend that switch or level") from None


def _format(value: Value) -> str:
    """As irace writes a number: 15 significant digits at most, no exponent, and no sign on zero."""
    return spell(float(f"{value:.15g}") + 0.0 if isinstance(value, float) else value)


def _find_program(name: str, folder: Path) -> str:
    beside = folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    if beside.is_file():
        if not os.access(beside, os.X_OK):
            raise InputError(f"{beside} is not executable; run chmod +x {shlex.quote(str(beside))}")
        return str(beside)
    if "/" in name or (found := shutil.which(name)) is None:
        raise InputError(
            f"there is no program '{name}' in {folder} or on the PATH; build it, or mend the name"
        )
    return str(Path(found).absolute())


def _call(command: list[str], folder: Path, time_limit: float) -> Outcome:
    try:
        with started(command, folder) as process:
            output = Output(process, time_limit)
            text = f"cd {shlex.quote(str(folder))} && {shlex.join(command)}"
            call = Call(text, {"output": output.stdout, "error output": output.stderr})
            output.read()
    except TimeoutError:
        raise call.timeout(time_limit) from None
    except OSError as error:
        mend = _START_MENDS.get(error.errno or 0, "check that it runs by hand")
        raise InputError(f"cannot start {command[0]} ({error.strerror}); {mend}") from None
    if process.returncode:
        raise call.failure("crashed", ending(process.returncode))
    try:
        cost, *times = map(float, bytes(output.stdout).split())
        if len(times) <= 1 and all(0 <= seconds < math.inf for seconds in times):
            return call.outcome(cost, *times)
    except ValueError:
        pass
    raise call.failure("unreadable", "must print `cost` or `cost time` and send all else to standard error")
