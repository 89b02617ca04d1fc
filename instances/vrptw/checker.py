"""Drives every route of a solution. It shares nothing with the solver, not even the distances."""

import math
from itertools import chain

from heurlens.instances.problem import InvalidSolution
from heurlens.instances.vrptw.instance import Instance, Rounded, Routes

ROUNDING = 1e-12
"""The relative tolerance on times and loads, since the order of a sum changes its rounding."""


def check(instance: Instance, routes: Routes) -> float:
    """The total distance."""
    _require_each_customer_once(instance, routes)
    if sum(map(bool, routes)) > instance.vehicles:
        raise InvalidSolution(f"it uses more than the {instance.vehicles} vehicles that there are")
    rows = instance.table.tolist()
    return math.fsum(_drive(rows, instance, route) for route in routes)


def _require_each_customer_once(instance: Instance, routes: Routes) -> None:
    if not isinstance(routes, list) or not all(isinstance(route, list) for route in routes):
        raise InvalidSolution("it is not a list of routes")
    visits = list(chain.from_iterable(routes))
    if not set(map(type, visits)) <= {int}:
        raise InvalidSolution("a route holds something other than customer numbers")
    if sorted(visits) != list(range(1, instance.customers + 1)):
        raise InvalidSolution(f"it does not visit each of the customers 1 to {instance.customers} once")


def _drive(rows: list[list[float]], instance: Instance, route: list[int]) -> float:
    capacity = instance.capacity
    here_x, here_y, _, opening, _, _ = rows[0]
    clock, load, length = opening, 0.0, 0.0
    for node in [*route, 0]:
        x, y, demand, ready, due, service = rows[node]
        leg = math.hypot(x - here_x, y - here_y)
        if isinstance(instance, Rounded):  # LKH-3's own arithmetic, since the last bit can decide a rounding
            exact = math.sqrt((x - here_x) * (x - here_x) + (y - here_y) * (y - here_y))
            leg = math.floor(instance.scale * exact + instance.shift) / instance.scale
        clock += leg
        if clock > due and clock - due > ROUNDING * (abs(due) + abs(opening)):
            place = f"customer {node}" if node else "the depot"
            raise InvalidSolution(f"a vehicle reaches {place} at {clock}, after {due}")
        clock = max(clock, ready) + service
        here_x, here_y, load, length = x, y, load + demand, length + leg
    if load > capacity * (1 + ROUNDING):
        raise InvalidSolution(f"the route from customer {route[0]} carries {load}, over {capacity}")
    return length
