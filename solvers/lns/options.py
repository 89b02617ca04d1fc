"""The parameters, and their values as resolved for one instance."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.values import Setting
from heurlens.solvers.protocol import Option

RANDOM, WORST, RELATED = range(3)
GREEDY, REGRET2 = range(2)
DESTROY = Levels.subsets(["Random", "Worst", "Related"])
REPAIR = Levels.subsets(["Greedy", "Regret2"])

# The defaults come from config/tuning/lns.yaml. Those that are None are in `fitted_defaults`.
OPTIONS = {
    "destroy": Option(DESTROY, "RandomWorstRelated"),
    "repair": Option(REPAIR, "GreedyRegret2"),
    "regret_rule": Option(Levels(("isolated_first", "textbook")), "isolated_first"),
    "determinism": Option(Range(1, 10_000), 10),
    "noise": Option(Range(0, 100), 0.1),
    "cooling_rate": Option(Range(0, 1), None),
    "start_temperature": Option(Range(0, 1e6), None),
    "removal_min": Option(Range(0, 1), None),
    "removal_max": Option(Range(0, 1), None),
}
DEFAULT_ITERATIONS = 100_000


class Controls(NamedTuple):
    """A setting as the kernels read it."""

    destroy: NDArray[np.int64]
    repair: NDArray[np.int64]
    textbook_regret: bool
    fewest: int
    most: int
    """The bounds on the number of customers removed."""
    determinism: float
    noise: float
    start_temperature: float
    cooling_rate: float


def check_setting(setting: Setting) -> None:
    low, high = setting["removal_min"], setting["removal_max"]
    if low is not None and high is not None and float(low) > float(high):
        raise InputError(
            f"removal_min ({low}) exceeds removal_max ({high}); lower the one or raise the other"
        )


def fitted_defaults(customers: int, iterations: float) -> dict[str, float]:
    """Defaults that depend on the instance's size and the stage's iterations."""
    return {
        "cooling_rate": 0.03 ** (1 / max(iterations, 1)),
        "start_temperature": 5 / customers,
        "removal_min": min(0.1, 8 / customers),
        "removal_max": min(0.6, 40 / customers),
    }


def controls_of(setting: Setting, customers: int, iterations: float) -> Controls:
    given = {name: value for name, value in setting.items() if value is not None}
    values: dict[str, Any] = fitted_defaults(customers, iterations) | given
    low, high = values["removal_min"], values["removal_max"]
    if low > high:  # a default gives way to what the user chose
        low = high = low if "removal_min" in given else high
    return Controls(
        destroy=_operators(DESTROY, values["destroy"]),
        repair=_operators(REPAIR, values["repair"]),
        textbook_regret=values["regret_rule"] == "textbook",
        fewest=_removals(low, customers),
        most=_removals(high, customers),
        determinism=float(values["determinism"]),
        noise=float(values["noise"]),
        start_temperature=float(values["start_temperature"]),
        cooling_rate=float(values["cooling_rate"]),
    )


def _operators(levels: Levels, level: str) -> NDArray[np.int64]:
    return np.array([levels.members.index(member) for member in levels.members_of(level)], np.int64)


def _removals(share: float, customers: int) -> int:
    return max(1, math.floor(round(share * customers, 6)))  # 0.29 * 100 is just under 29
