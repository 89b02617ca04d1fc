"""One run of a solver, with its solution checked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from heurlens.design.distributions import read_value
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.values import Setting, Value
from heurlens.experiment.catalogue import built_in_solvers, problem_of
from heurlens.instances.problem import InvalidSolution
from heurlens.solvers.protocol import Budget, Outcome, Run, RunFailed, Solver, Task


def complete(solver: Solver, setting: Setting) -> Setting:
    """The setting in the solver's terms, with its default for each parameter left out or inactive."""
    if solver.options is None:
        return setting
    given = {name: _read_option(solver, name, value) for name, value in setting.items() if value is not None}
    whole = {name: option.default for name, option in solver.options.items()} | given
    if solver.check_setting:
        solver.check_setting(whole)
    return whole


def checked(solver: Solver, task: Task) -> Callable[[Run], Outcome]:
    """Performs runs on the task. Where there is a checker, the cost is the checker's."""
    perform = solver.prepare(task)

    def perform_and_check(run: Run) -> Outcome:
        outcome = perform(run)
        if solver.problem is None:
            return outcome
        try:
            cost = solver.problem.check(task.data, outcome.solution)
            if outcome.cost is None or not math.isclose(cost, outcome.cost, rel_tol=1e-7, abs_tol=1e-9):
                raise InvalidSolution(f"it costs {cost}, not the reported {outcome.cost}")
        except InvalidSolution as error:
            where = f"{task.name} with seed {run.seed} and {dict(run.setting)}"
            raise RunFailed(
                "invalid", f"{solver.name} gave an invalid solution on {where}: {error}"
            ) from None
        return replace(outcome, cost=cost)

    return perform_and_check


def solve_file(
    path: Path,
    given: Mapping[str, str],
    seed: int,
    iterations: int | None = None,
    seconds: float | None = None,
) -> Outcome:
    """One run of the built-in solver for the file's problem."""
    if not path.is_file():
        raise InputError(f"{path}: no such file; give the path of an instance")
    if iterations is not None and seconds is not None:
        raise InputError("a run has one budget; give iterations or seconds, not both")
    if any(limit is not None and not 0 <= limit < 2**62 for limit in (iterations, seconds)):
        raise InputError("the budget is out of range; give a finite number, 0 or more")
    problem = problem_of(path)
    if problem is None:
        raise InputError(f"{path}: not an instance; give a Solomon, VRPLIB or Vallada-Ruiz file")
    solver = next(solver for solver in built_in_solvers().values() if solver.problem is problem)
    setting = complete(solver, given)
    instance = problem.read(path)
    if iterations is None and seconds is None and solver.default_budget:
        iterations = solver.default_budget(problem.features(instance))
    task = Task(path.name, 1, seed, instance, path)
    return checked(solver, task)(Run(setting, seed, Budget(iterations, seconds)))


def _read_option(solver: Solver, name: str, value: Value) -> Value:
    options = solver.options or {}
    if name not in options:
        raise InputError(f"{solver.name} has no parameter '{name}'; {suggest(name, options)}")
    with located(name):
        return read_value(value, options[name].allowed)
