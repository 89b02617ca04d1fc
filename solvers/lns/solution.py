"""Routes as rings of stops, with the times that make an insertion test take constant time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.instances.vrptw.instance import Routes
from heurlens.solvers.jit import inlined, kernel
from heurlens.solvers.lns.network import DEPOT, Network

UNSERVED = -1
STOP = np.dtype(
    [
        ("next", "u2"),
        ("previous", "u2"),
        ("place", "u2"),
        ("route", "i2"),
        ("leg", "f8"),  # the distance to the next stop
        ("departure", "f8"),  # the earliest
        ("latest", "f8"),  # the latest start of service that keeps the rest of the route on time
    ],
    align=True,
)
TOTALS = np.dtype([("customers", "i8"), ("fleet", "i8"), ("unserved", "i8"), ("distance", "f8")])


class Solution(NamedTuple):
    stops: NDArray[Any]
    """A `STOP` for each customer, at its number, and after them each route's stop at the depot."""
    loads: NDArray[np.float64]
    """By route."""
    totals: Any


def blank_solution(customers: int) -> Solution:
    """No customer is served, and there is no vehicle yet."""
    stops = np.zeros(2 * customers + 1, STOP)
    stops["route"] = UNSERVED
    stops["place"][: customers + 1] = np.arange(customers + 1)
    return Solution(stops, np.zeros(customers), np.array([(customers, 0, customers, 0.0)], TOTALS)[0])


def routes_of(solution: Solution) -> Routes:
    customers, fleet, _, _ = solution.totals.item()
    following = solution.stops["next"][: customers + 1 + fleet].tolist()
    routes = []
    for stop in following[customers + 1 :]:
        route = []
        while stop <= customers:
            route.append(stop)
            stop = following[stop]
        routes.append(route)
    return [route for route in routes if route]


@inlined
def depot_stop(solution: Solution, route: int) -> Any:
    return np.uint32(solution.totals.customers + 1 + route)


@inlined
def is_empty(solution: Solution, route: int) -> Any:
    depot = depot_stop(solution, route)
    return solution.stops[depot].next == depot


@kernel
def copy_solution(source: Solution, target: Solution) -> None:
    for stop in range(depot_stop(source, source.totals.fleet)):
        target.stops[stop] = source.stops[stop]
    for route in range(source.totals.fleet):
        target.loads[route] = source.loads[route]
    target.totals.fleet = source.totals.fleet
    target.totals.unserved = source.totals.unserved
    target.totals.distance = source.totals.distance


@kernel
def measure(solution: Solution) -> None:
    """Sums the distance afresh, so that no rounding builds up over a run."""
    distance = 0.0
    for stop in range(depot_stop(solution, solution.totals.fleet)):
        distance += solution.stops[stop].leg
    solution.totals.distance = distance


@inlined
def link(network: Network, stops: NDArray[Any], first: int, second: int) -> None:
    stops[first].next, stops[second].previous = second, first
    stops[first].leg = network.distance[stops[first].place, stops[second].place]


@inlined
def update_departures(network: Network, stops: NDArray[Any], after: int) -> None:
    departure, leg, stop = stops[after].departure, stops[after].leg, stops[stops[after].next]
    while stop.place != DEPOT:
        place = network.places[stop.place]
        departure = max(departure + leg, place.ready) + place.service
        stop.departure = departure
        leg, stop = stop.leg, stops[stop.next]


@inlined
def update_latest(network: Network, stops: NDArray[Any], before: int) -> None:
    latest, stop = stops[before].latest, stops[stops[before].previous]
    while stop.place != DEPOT:
        place = network.places[stop.place]
        latest = min(latest - (stop.leg + place.service), place.due)
        stop.latest = latest
        stop = stops[stop.previous]


@inlined
def insert(network: Network, solution: Solution, customer: int, after: Any) -> None:
    stops = solution.stops
    before, route = stops[after].next, stops[after].route
    link(network, stops, after, customer)
    link(network, stops, customer, before)
    update_departures(network, stops, after)
    update_latest(network, stops, before)
    stops[customer].route = route
    solution.loads[np.uint32(route)] += network.places[customer].demand
    solution.totals.unserved -= 1


@inlined
def remove(network: Network, solution: Solution, customer: int) -> None:
    """Sets the route's load to NaN, which tells `reschedule` to recompute its load and times."""
    stop = solution.stops[customer]
    link(network, solution.stops, stop.previous, stop.next)
    solution.loads[np.uint32(stop.route)] = np.nan
    stop.route, stop.leg = UNSERVED, 0.0
    solution.totals.unserved += 1


@kernel
def reschedule(network: Network, solution: Solution) -> None:
    """Brings up to date each route that has lost customers."""
    stops = solution.stops
    for route in range(solution.totals.fleet):
        depot = depot_stop(solution, route)
        if np.isnan(solution.loads[route]):
            update_departures(network, stops, depot)
            update_latest(network, stops, depot)
            load, stop = 0.0, stops[depot].next
            while stop != depot:
                load += network.places[stop].demand
                stop = stops[stop].next
            solution.loads[route] = load
