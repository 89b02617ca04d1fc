"""What a solver provides. Each folder here exposes one `SOLVER`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from heurlens.design.domains import Domain
from heurlens.design.values import Setting, Value
from heurlens.instances.problem import Problem


class Option(NamedTuple):
    """A parameter that a solver has."""

    allowed: Domain
    default: Value | None
    """None if the solver fits it to the instance and the budget."""


class Budget(NamedTuple):
    """Iterations, so that a run repeats exactly, or CPU seconds. Neither: the solver decides."""

    iterations: int | None = None
    seconds: float | None = None


class Task(NamedTuple):
    """One instance, as a solver meets it."""

    name: str
    number: int
    """From 1, and unique among the config's studies."""
    seed: int
    """The same for every run on this instance."""
    data: Any
    """The problem's instance; None for a solver that has no problem."""
    path: Path | None
    """The instance's file, if it has one."""
    words: tuple[str, ...] = ()
    """The instance on a command line: its file's full path, or its line in a list of instances."""
    keep_in: Path | None = None
    """The folder for the files that its runs leave. None: they are not kept."""


class Run(NamedTuple):
    setting: Setting
    seed: int
    budget: Budget
    number: int = 1
    """The setting's number on its instance, from 1."""


@dataclass(frozen=True)
class Outcome:
    cost: float | None
    """None if the solver gave only other outcomes."""
    solution: Any = None
    """Plain lists, for the problem's checker."""
    iterations: int | None = None
    cpu_seconds: float | None = None
    """The CPU time of the search alone."""
    extras: Mapping[str, Value] = field(default_factory=dict)
    """Further outcomes, which become columns of the run table."""


class RunFailed(Exception):
    """A crash, a time-out or unreadable output. The message shows what was called and what came back."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Solver:
    name: str
    prepare: Callable[[Task], Callable[[Run], Outcome]]
    """Does what an instance's runs share, and returns the function that performs one."""
    sources: tuple[Path, ...]
    """The files and folders whose content decides its results, besides a user's config folder."""
    problem: Problem[Any] | None = None
    """If given, the solver gets instances as data, and each solution is checked."""
    options: Mapping[str, Option] | None = None
    """If given, a study may name only these parameters, and each setting arrives complete."""
    check_setting: Callable[[Setting], None] | None = None
    """Raises InputError for values that do not go together."""
    default_budget: Callable[[Mapping[str, float]], int] | None = None
    """Iterations that solve an instance with these features well."""
    iteration_seconds: Callable[[Mapping[str, float]], float] | None = None
    """A rough time for one iteration, used only to deal runs evenly to jobs."""
    compile: Callable[[], None] | None = None
    """Fills Numba's cache, so that jobs started together do not each compile."""
    imported: Callable[[], Mapping[str, str]] | None = None
    """The file of each module from outside the config's folder that it has imported so far."""
    show_call: Callable[[Task, Run], str] | None = None
    """A run as its user could repeat it by hand."""
