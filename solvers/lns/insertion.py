"""The cheapest place in a route, for a block of eight customers at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined
from heurlens.solvers.lns.lanes import LANES, Lanes, any_lane, gather, load, spread, where
from heurlens.solvers.lns.network import DEPOT, Network
from heurlens.solvers.lns.solution import Solution, depot_stop

_TRAITS = 5


class Waiting(NamedTuple):
    """The unserved customers, each in a slot."""

    customers: NDArray[np.uint32]
    """In rising order. A vacant slot holds the depot, which fits nowhere."""
    traits: NDArray[np.float64]
    """For each block of slots, in lanes: the demand, ready time, due time, service time and distance to
    the depot."""


def new_waiting(slots: int) -> Waiting:
    return Waiting(np.empty(slots, "u4"), np.empty(_TRAITS * slots))


@inlined
def put_in_slot(network: Network, waiting: Waiting, slot: int, customer: Any) -> None:
    place, first = network.places[customer], slot + slot // LANES * LANES * (_TRAITS - 1)
    waiting.customers[slot] = customer
    traits = place.demand, place.ready, place.due, place.service, network.distance[customer, DEPOT]
    for trait in range(_TRAITS):
        waiting.traits[np.uint64(first + LANES * trait)] = traits[trait]


@inlined
def cheapest_insertion(
    network: Network, solution: Solution, waiting: Waiting, block: int, route: int
) -> tuple[Lanes, Lanes]:
    """The least added distance, infinite if nothing fits, and the first stop after which it occurs."""
    traits, first = waiting.traits, _TRAITS * block
    demand, ready, due = load(traits, first), load(traits, first + 1), load(traits, first + 2)
    service, inward = load(traits, first + 3), load(traits, first + 4)
    stops, stop = solution.stops, depot_stop(solution, route)
    has_room = stops[stop].load + demand <= network.capacity
    least, best_stop = spread(np.inf), spread(0.0)
    more = any_lane(has_room)
    while more:
        before, after = stops[stop], stops[stops[stop].next]
        outward = gather(network.distance, waiting.customers, block, after.place)
        start = max(before.departure + inward, ready)
        on_time = (start <= due) & (start + service + outward <= after.latest)
        added = where(on_time, inward + outward - before.leg, np.inf)
        best_stop = where(added < least, float(stop), best_stop)
        least = min(added, least)
        inward, stop, more = outward, before.next, after.place != DEPOT
    return where(has_room, least, np.inf), best_stop
