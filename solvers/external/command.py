"""Any program as the solver, called as irace calls a target runner."""

import errno
import json
import os
import re
import resource
import shlex
import shutil
import time
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path

from heurlens.design.errors import InputError
from heurlens.design.parameters import Parameters
from heurlens.design.values import Setting, Value, spell
from heurlens.solvers.external.clock import Limits
from heurlens.solvers.external.processes import Output, ending, started
from heurlens.solvers.external.results import Call, bound, place_for_files
from heurlens.solvers.external.working_folder import Instances, WorkingFolder
from heurlens.solvers.protocol import Outcome, Run, Solver, Task

_START_MENDS = {
    errno.ENOEXEC: "begin a script with a line such as #!/bin/sh, or build the program for this machine",
    errno.ENOENT: "check that its #! line names an installed program, and does not end in Windows' CRLF",
}


_NUMBER = rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)"
_RESULT = re.compile(rb"\s*(%s)(?:[ \t]+(%s))?\s*" % (_NUMBER, _NUMBER), re.IGNORECASE)
_TIME_ALLOWANCE = 60.0
"""Seconds by which a reported time may exceed what the run can have used, as when a runner rounds it up."""


def command_solver(
    command: list[str], parameters: Parameters, folder: Path, limits: Limits, instances: Instances = tuple
) -> Solver:
    folder = folder.resolve()
    program = _find_program(command[0], folder)
    working = cache(partial(WorkingFolder, folder, closing := ExitStack(), instances))
    weakref.finalize(working, closing.close)

    def perform(task: Task, run: Run) -> Outcome:
        words, here = [*command[1:], *arguments(parameters, task, run)], working().path
        # Started from the working folder, a runner that goes to `dirname $0` stays there.
        own = here / program.relative_to(folder) if program.is_relative_to(folder) else program
        shown = f"cd {shlex.quote(str(folder))} && {shlex.join([str(program), *words])}"
        try:
            return _call([str(own), *words], here, limits, shown)
        except OSError as error:
            mend = _START_MENDS.get(error.errno or 0, "check that it runs by hand")
            raise InputError(f"cannot start {program} ({error.strerror}); {mend}") from None
        finally:
            working().clear(place_for_files(task, run))

    def prepare(task: Task) -> Callable[[Run], Outcome]:
        working()  # so that making the folder does not count as a run's time
        return partial(perform, task)

    def show_call(task: Task, run: Run) -> str:
        return shlex.join([*command, *arguments(parameters, task, run)])

    # In `python ../run.py` or `java -jar ../x.jar`, the program is an argument.
    named = [folder / word for word in command[1:] if os.path.isfile(folder / word)]  # noqa: PTH113 (any word)
    return Solver(shlex.join(command), prepare, (program, *named), show_call=show_call)


def arguments(parameters: Parameters, task: Task, run: Run) -> list[str]:
    """`configID instanceID seed instance [bound] switches...`"""
    limit = bound(run.budget)
    head = [str(run.number), str(task.number), str(run.seed), *task.words]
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


def _find_program(name: str, folder: Path) -> Path:
    beside = folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    if beside.is_file():
        if not os.access(beside, os.X_OK):
            raise InputError(f"{beside} is not executable; run chmod +x {shlex.quote(str(beside))}")
        return beside
    if "/" in name or (found := shutil.which(name)) is None:
        raise InputError(
            f"there is no program '{name}' in {folder} or on the PATH; build it, or mend the name"
        )
    return Path(found).absolute()


def _call(command: list[str], folder: Path, limits: Limits, shown: str) -> Outcome:
    start, cpu_before = time.monotonic(), _cpu_of_children()
    try:
        with started(command, folder) as process:
            output = Output(process, limits)
            call = Call(shown, {"output": output.stdout, "error output": output.stderr})
            output.read()
    except TimeoutError as limit:
        raise call.timeout(limit) from None
    if process.returncode:
        raise call.failure("crashed", ending(process.returncode))
    if not (result := _RESULT.fullmatch(output.stdout)):
        with suppress(ValueError, RecursionError):
            if isinstance(named := json.loads(output.stdout), dict):
                return call.outcome(named, _cpu_of_children() - cpu_before)
        raise call.failure(
            "unreadable",
            "must print one line (`cost`, `cost time` or a JSON object), and send all else to standard error",
        )
    cost, took = float(result[1]), time.monotonic() - start
    seconds = float(result[2]) if result[2] else _cpu_of_children() - cpu_before
    # irace's runners print the time twice when it is the cost.
    if not (0 <= seconds <= took * (os.cpu_count() or 1) + _TIME_ALLOWANCE or seconds == cost):
        raise call.failure(
            "unreadable",
            f"ran for {took:.2g} s, so {seconds:g} is not its time; print only the cost, or `cost time` in "
            "seconds",
        )
    return call.outcome(cost, seconds)


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
