"""An instance of vehicle routing with time windows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurlens.instances.problem import InstanceError

MAX_CUSTOMERS = 5_000
MAX_MAGNITUDE = 1e100
"""So that no square or sum overflows."""
NEVER = MAX_MAGNITUDE
"""The end of every window in an instance that has none."""

COLUMNS = ("x", "y", "demand", "window start", "window end", "service time")

Numbers = NDArray[np.float64]
Routes = list[list[int]]


@dataclass(frozen=True, eq=False)
class Nodes:
    """One row per node, with the `COLUMNS`. Row 0 is the depot, and a customer's number is its row."""

    table: Numbers

    @property
    def coordinates(self) -> Numbers:
        return self.table[:, :2]

    @property
    def demand(self) -> Numbers:
        return self.table[:, 2]

    @property
    def ready(self) -> Numbers:
        return self.table[:, 3]

    @property
    def due(self) -> Numbers:
        return self.table[:, 4]

    @property
    def service(self) -> Numbers:
        return self.table[:, 5]

    def distances_from(self, node: int) -> Numbers:
        x, y = (self.coordinates - self.coordinates[node]).T
        return np.asarray(np.sqrt(x * x + y * y))

    def obstacles(self, capacity: float) -> dict[str, NDArray[np.bool_]]:
        """For each reason why a node cannot be served even by a vehicle of its own, the nodes affected."""
        distance = self.distances_from(0)
        start = np.maximum(self.ready[0] + distance, self.ready)
        return {
            "its demand exceeds the capacity": self.demand > capacity,
            "its window ends before a vehicle can arrive": start > self.due,
            "no vehicle can return from it before the depot closes": (
                start + self.service + distance > self.due[0]
            ),
        }


@dataclass(frozen=True, eq=False)
class Instance(Nodes):
    """Valid by construction: every customer can be served."""

    capacity: float
    vehicles: int
    """The most routes that a solution may have."""
    runtime: float | None = None
    """The seconds that Corstjens et al. would allow for it."""

    def __post_init__(self) -> None:
        require_size(self.customers)
        for name, value in (("capacity", self.capacity), ("runtime", self.runtime)):
            if value is not None and not 0 < value <= MAX_MAGNITUDE:
                raise InstanceError(f"the {name} is {value:g}; give a finite number above 0")
        self._require_sound_numbers()
        for cause, nodes in self.obstacles(self.capacity).items():
            if nodes.any():
                raise InstanceError(f"{_name(nodes.argmax())} cannot be served: {cause}; mend or remove it")
        if self.demand.sum() > self.vehicles * self.capacity * (1 + 1e-9):
            fleet = f"{self.vehicles} vehicles of capacity {self.capacity:g}"
            raise InstanceError(f"{fleet} cannot carry the demand of {self.demand.sum():g}; allow more")

    @property
    def customers(self) -> int:
        return len(self.table) - 1

    def _require_sound_numbers(self) -> None:
        for node, column in np.argwhere(~(np.abs(self.table) <= MAX_MAGNITUDE)):
            found = f"{_name(node)} has the {COLUMNS[column]} {self.table[node, column]:g}"
            raise InstanceError(f"{found}; give a finite number of at most {MAX_MAGNITUDE:g}")
        for name, values in (("demand", self.demand), ("service time", self.service)):
            if values.min() < 0:
                raise InstanceError(f"{_name(values.argmin())} has a negative {name}; give 0 or more")
            if values[0]:
                raise InstanceError(f"the depot has a {name} of {values[0]:g}; set it to 0")
        for node in np.flatnonzero(self.ready > self.due):
            raise InstanceError(f"the window of {_name(node)} ends before it starts; swap its ends")


@dataclass(frozen=True, eq=False)
class Rounded(Instance):
    """Distances and travel times are whole multiples of 1 / `scale`, as in LKH-3 and TSPLIB."""

    scale: float = 1
    shift: float = 0.5
    """What is added before rounding down: 0.5 for the nearest multiple, and 0 for the next lower."""

    def distances_from(self, node: int) -> Numbers:
        return np.floor(self.scale * super().distances_from(node) + self.shift) / self.scale


def require_size(customers: float) -> None:
    if not 1 <= customers <= MAX_CUSTOMERS:
        raise InstanceError(f"there are {customers:,.0f} customers; give from 1 to {MAX_CUSTOMERS:,}")


def features(instance: Instance) -> dict[str, float]:
    times = {
        "mean_service_time": float(instance.service[1:].mean()),
        "mean_window_width": float((instance.due - instance.ready)[1:].mean()),
    }
    return {
        "customers": instance.customers,
        **({} if instance.runtime is None else {"runtime": instance.runtime}),
        "mean_demand": float(instance.demand[1:].mean()),
        **({} if (instance.due == NEVER).all() else times),
    }


def picture(instance: Instance, routes: Routes) -> dict[str, Any]:
    paths = [instance.coordinates[[0, *route, 0]].tolist() for route in routes]
    return {"kind": "paths", "paths": paths, "origin": instance.coordinates[0].tolist()}


def _name(node: np.intp) -> str:
    return f"customer {node}" if node else "the depot"
