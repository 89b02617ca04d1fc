"""Adds and deletes vehicles."""

from heurlens.solvers.jit import kernel
from heurlens.solvers.lns.network import DEPOT, Network
from heurlens.solvers.lns.solution import Solution, depot_stop, is_empty, measure, remove


@kernel
def add_vehicle(network: Network, solution: Solution) -> None:
    depot = depot_stop(solution, solution.totals.fleet)
    stop = solution.stops[depot]
    stop.next = stop.previous = depot
    stop.route, stop.leg, solution.loads[solution.totals.fleet] = solution.totals.fleet, 0.0, 0.0
    stop.departure, stop.latest = network.places[DEPOT].ready, network.places[DEPOT].due
    solution.totals.fleet += 1


@kernel
def delete_last_route(network: Network, solution: Solution) -> None:
    """Its customers become unserved."""
    last = solution.totals.fleet - 1
    while not is_empty(solution, last):
        remove(network, solution, solution.stops[depot_stop(solution, last)].next)
    solution.totals.fleet = last
    measure(solution)


@kernel
def delete_empty_routes(solution: Solution) -> None:
    """The others keep their order."""
    stops, kept = solution.stops, 0
    for route in range(solution.totals.fleet):
        if not is_empty(solution, route):
            depot = depot_stop(solution, kept)
            stops[depot] = stops[depot_stop(solution, route)]
            solution.loads[kept] = solution.loads[route]
            stops[stops[depot].next].previous = stops[stops[depot].previous].next = depot
            stop = stops[depot]
            while stop.route != kept:
                stop.route = kept
                stop = stops[stop.next]
            kept += 1
    solution.totals.fleet = kept
