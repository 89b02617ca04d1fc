"""Large neighbourhood search for vehicle routing with time windows, after Corstjens et al."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from heurlens.instances.vrptw import PROBLEM
from heurlens.instances.vrptw.instance import Instance
from heurlens.solvers.lns.options import DEFAULT_ITERATIONS, OPTIONS, check_setting
from heurlens.solvers.protocol import Budget, Outcome, Run, Solver, Task

_FOLDER = Path(__file__).parent


def _prepare(task: Task) -> Callable[[Run], Outcome]:
    from heurlens.solvers.lns.running import Runner  # loads Numba

    return Runner(task.data)


def _compile() -> None:
    one_customer = Instance(np.zeros((2, 6)), capacity=1, vehicles=1)
    defaults = {name: option.default for name, option in OPTIONS.items()}
    _prepare(Task("", 1, 0, one_customer, None))(Run(defaults, 0, Budget(0)))


def _iteration_seconds(features: Mapping[str, float]) -> float:
    return 6e-8 * features["customers"] + 5e-10 * features["customers"] ** 2


SOLVER = Solver(
    name="lns",
    prepare=_prepare,
    sources=(_FOLDER, _FOLDER.with_name("randomness.py"), Path(inspect.getfile(Instance))),
    problem=PROBLEM,
    options=OPTIONS,
    check_setting=check_setting,
    default_budget=lambda features: DEFAULT_ITERATIONS,
    iteration_seconds=_iteration_seconds,
    compile=_compile,
)
