"""c(i, r): the least distance that each unserved customer would add to each route."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined
from heurlens.solvers.lns.insertion import Waiting, cheapest_insertion, new_waiting, put_in_slot
from heurlens.solvers.lns.lanes import LANES, NUMBERS, any_lane, lanes, load, spread, store, where
from heurlens.solvers.lns.network import DEPOT, Network
from heurlens.solvers.lns.solution import UNSERVED, Solution, is_empty
from heurlens.solvers.randomness import State, random_unit

SHAPE = np.dtype([("blocks", "i8"), ("stride", "i8"), ("routes", "i8")])


class Table(NamedTuple):
    waiting: Waiting
    costs: NDArray[np.float64]
    """Laid out as (block of slots, route, lane). Infinite where the customer does not fit."""
    best: NDArray[np.float64]
    second: NDArray[np.float64]
    """By slot, the least cost and the next."""
    shape: Any
    """The blocks in use, the room for routes in each, and the routes entered so far."""


def new_table(customers: int) -> Table:
    slots = (customers // LANES + 1) * LANES
    return Table(
        new_waiting(slots),
        np.empty(slots * customers),
        np.empty(slots),
        np.empty(slots),
        np.zeros(1, SHAPE)[0],
    )


@inlined
def list_unserved(network: Network, solution: Solution, table: Table) -> None:
    count, customers = 0, table.waiting.customers
    for customer in range(1, solution.totals.customers + 1):
        customers[count] = customer
        count += solution.stops[customer].route == UNSERVED
    table.shape.blocks, table.shape.stride = (count + LANES - 1) // LANES, solution.totals.fleet
    for slot in range(LANES * table.shape.blocks):
        put_in_slot(network, table.waiting, slot, customers[slot] if slot < count else np.uint32(DEPOT))


@inlined
def fill(
    network: Network, solution: Solution, table: Table, last_empty: int, noise: float, state: State
) -> None:
    """Enters the first `shape.routes` routes, but no empty one after `last_empty`."""
    for block in range(table.shape.blocks):
        first = block * table.shape.stride
        for route in range(table.shape.routes):
            costs = spread(np.inf)
            if route <= last_empty or not is_empty(solution, route):
                costs = cheapest_insertion(network, solution, table.waiting, block, route)[0]
            store(table.costs, first + route, costs)
        add_noise(table, first, table.shape.routes, noise, state)
        find_best_two(table, block)


@inlined
def enter_route(
    network: Network, solution: Solution, table: Table, route: int, noise: float, state: State
) -> None:
    """Enters an empty route that `fill` left out."""
    table.shape.routes = max(table.shape.routes, route + 1)
    for block in range(table.shape.blocks):
        cell = block * table.shape.stride + route
        store(table.costs, cell, cheapest_insertion(network, solution, table.waiting, block, route)[0])
        add_noise(table, cell, 1, noise, state)
        find_best_two(table, block)


@inlined
def update_route(network: Network, solution: Solution, table: Table, route: int) -> None:
    """Updates costs after an insertion into the route. A customer that did not fit still cannot."""
    for block in range(table.shape.blocks):
        cell = block * table.shape.stride + route
        old = load(table.costs, cell)
        if any_lane(old < np.inf):
            new, _ = cheapest_insertion(network, solution, table.waiting, block, route)
            store(table.costs, cell, new)
            if any_lane((new != old) & (min(old, new) <= load(table.second, block))):
                find_best_two(table, block)


@inlined
def add_noise(table: Table, first: int, count: int, noise: float, state: State) -> None:
    """Adds noise to some cells of one block, for four customers at a time if any of them fits."""
    for four in range(0, LANES if noise else 0, 4):
        own = (float(four) <= lanes(NUMBERS)) & (lanes(NUMBERS) < four + 4.0)
        for cell in range(first, first + count):
            costs = load(table.costs, cell)
            if any_lane(own & (costs < np.inf)):
                drawn = jitter(noise, state), jitter(noise, state), jitter(noise, state), jitter(noise, state)
                store(table.costs, cell, where(own, costs + lanes(drawn), costs))


@inlined
def jitter(noise: float, state: State) -> float:
    return noise * (2 * random_unit(state) - 1)


@inlined
def find_best_two(table: Table, block: int) -> None:
    best = second = spread(np.inf)
    first = block * table.shape.stride
    for cell in range(first, first + table.shape.routes):
        costs = load(table.costs, cell)
        best, second = min(costs, best), min(max(costs, best), second)
    store(table.best, block, best)
    store(table.second, block, second)


@inlined
def vacate(table: Table, slot: int) -> int:
    """Takes a customer's costs out of the table, and returns the first of its best routes."""
    best, chosen = table.best[slot], 0
    first = slot // LANES * table.shape.stride * LANES + slot % LANES
    for route in range(table.shape.routes - 1, -1, -1):
        cell = np.uint64(first + LANES * route)
        chosen = route if table.costs[cell] == best else chosen
        table.costs[cell] = np.inf
    table.best[slot] = table.second[slot] = np.inf
    return chosen
