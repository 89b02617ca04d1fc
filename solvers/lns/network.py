"""An instance as the kernels read it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.instances.vrptw.instance import Instance, Numbers
from heurlens.solvers.lns.lanes import LANES

DEPOT = 0
WORD = np.uint64(64)
PLACE = np.dtype([("demand", "f8"), ("ready", "f8"), ("due", "f8"), ("service", "f8")])

PENALTY_IN_SIDES = 200
"""An unserved customer costs 100,000 on the paper's map of side 500, and in proportion on any other."""


class Network(NamedTuple):
    places: NDArray[Any]
    """A `PLACE` for the depot and each customer."""
    distance: Numbers
    neighbours: NDArray[np.uint16]
    """For each place, the customers from nearest to farthest."""
    successors: NDArray[np.uint64]
    predecessors: NDArray[np.uint64]
    """For each place, a bit for each one that the time windows allow straight after it, and before it."""
    capacity: float
    longest: float
    penalty: float


def network_of(instance: Instance) -> Network:
    size = instance.customers + 1
    places = np.empty(size, PLACE)
    places["demand"], places["service"] = instance.demand, instance.service
    places["ready"], places["due"] = instance.ready, instance.due
    distance, neighbours = np.empty((size, size)), np.empty((size, size - 1), np.uint16)
    successors, predecessors = np.empty((2, size, words_for(size)), np.uint64)
    departure = instance.ready + instance.service
    for place in range(size):  # by rows, so that no temporary is as large as the matrix
        distance[place] = instance.distances_from(place)
        neighbours[place] = np.argsort(distance[place, 1:], kind="stable") + 1
        successors[place] = _as_words(departure[place] + distance[place] <= instance.due)
        predecessors[place] = _as_words(departure + distance[place] <= instance.due[place])
    side = float(np.ptp(instance.coordinates, axis=0).max()) or 1.0
    capacity, longest = float(instance.capacity), float(distance.max())
    return Network(
        places, distance, neighbours, successors, predecessors, capacity, longest, PENALTY_IN_SIDES * side
    )


def words_for(bits: int) -> int:
    """Whole blocks of lanes."""
    return LANES * math.ceil(bits / WORD / LANES)


def _as_words(truths: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(truths, bitorder="little").tobytes()
    return np.frombuffer(packed.ljust(8 * words_for(len(truths)), b"\0"), "<u8")
