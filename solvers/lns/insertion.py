"""Who could join a route, and where it costs least, for four customers at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined
from heurlens.solvers.lns.lanes import LANES, Lanes, lane_of, lanes, load, spread, store, where
from heurlens.solvers.lns.network import DEPOT, Network
from heurlens.solvers.lns.solution import Solution, depot_stop

Four = tuple[Any, Any, Any, Any]


@inlined
def mark_compatible(network: Network, solution: Solution, route: int, marks: NDArray[np.uint64]) -> None:
    """Sets the bit of each customer whose time window goes with both ends of one of the route's arcs."""
    before = solution.stops[depot_stop(solution, route)]
    while True:
        after = solution.stops[before.next]
        successors, predecessors = network.successors[before.place], network.predecessors[after.place]
        for block in range(len(marks) // LANES):
            store(marks, block, load(marks, block) | (load(successors, block) & load(predecessors, block)))
        if after.place == DEPOT:
            return
        before = after


@inlined
def cheapest_insertion(
    network: Network, solution: Solution, customers: Four, route: int
) -> tuple[Lanes, Lanes]:
    """The least added distance, infinite if no time fits, and the first stop after which it occurs."""
    places, (first, second, third, fourth) = network.places, customers
    a, b, c, d = places[first], places[second], places[third], places[fourth]
    ready, due = lanes((a.ready, b.ready, c.ready, d.ready)), lanes((a.due, b.due, c.due, d.due))
    service = lanes((a.service, b.service, c.service, d.service))
    stops, stop = solution.stops, depot_stop(solution, route)
    inward = distances(network, customers, np.uint16(DEPOT))
    least, chosen = spread(np.inf), spread(0.0)
    while True:
        before, after = stops[stop], stops[stops[stop].next]
        outward = distances(network, customers, after.place)
        start = max(before.departure + inward, ready)
        on_time = (start <= due) & (start + service + outward <= after.latest)
        added = where(on_time, inward + outward - before.leg, np.inf)
        chosen = where(added < least, float(stop), chosen)
        least = min(added, least)
        if after.place == DEPOT:
            return least, chosen
        inward, stop = outward, before.next


@inlined
def distances(network: Network, customers: Four, place: Any) -> Lanes:
    distance, (a, b, c, d) = network.distance, customers
    return lanes((distance[a, place], distance[b, place], distance[c, place], distance[d, place]))


@inlined
def best_stop(network: Network, solution: Solution, customer: Any, route: int) -> Any:
    _, stops = cheapest_insertion(network, solution, (customer, customer, customer, customer), route)
    return np.uint32(lane_of(stops, 0))
