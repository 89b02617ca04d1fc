"""The repair operators: insert unserved customers, one at a time, until nothing fits."""

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined, kernel
from heurlens.solvers.lns.insertion import best_stop
from heurlens.solvers.lns.lanes import (
    LANES,
    NUMBERS,
    Lanes,
    blocks_for,
    lanes,
    least_lane,
    load,
    spread,
    where,
)
from heurlens.solvers.lns.network import Network
from heurlens.solvers.lns.options import REGRET2
from heurlens.solvers.lns.pricing import enter_routes, update_route
from heurlens.solvers.lns.solution import Solution, insert, is_empty, measure
from heurlens.solvers.lns.table import Table, clear_table, withdraw
from heurlens.solvers.randomness import State

NOBODY = -1


@kernel
def repair(
    network: Network,
    solution: Solution,
    operator: int,
    textbook_regret: bool,
    noise: float,
    tolerated: float,
    table: Table,
    state: State,
) -> None:
    """`noise` is a distance. The repair gives up once more than `tolerated` customers fit nowhere.

    Textbook Regret2 counts every empty route. While two are empty, a customer who fits no used route has
    no regret, and waits. Otherwise only the first empty route counts, so such a customer goes first.
    """
    fleet, sizes, by_regret = solution.totals.fleet, table.sizes, operator == REGRET2
    last_empty = first_empty_route(solution, 0) if by_regret and not textbook_regret else fleet
    clear_table(network, solution, table)
    enter_routes(network, solution, table, (np.int64(0), fleet), last_empty, noise, state)
    blocks, watched = blocks_for(sizes.slots), table.second if by_regret else table.best
    while sizes.stranded <= tolerated:
        slot = regret_choice(table, blocks) if by_regret else first_least(table.best, 0, blocks)
        if slot == NOBODY:
            break
        customer, route = withdraw(table, slot), first_least(table.costs, slot * sizes.stride, sizes.width)
        insert(network, solution, customer, best_stop(network, solution, customer, route))
        update_route(network, solution, table, route, watched)
        if route == last_empty:
            last_empty = first_empty_route(solution, route)
            if last_empty < fleet:
                enter_routes(network, solution, table, (last_empty, last_empty + 1), last_empty, noise, state)
    measure(solution)


@inlined
def first_least(costs: NDArray[np.float64], first: int, blocks: int) -> int:
    """Where the least cost first occurs in these blocks, counted from their start."""
    least, chosen, indices = spread(np.inf), spread(np.inf), lanes(NUMBERS)
    for block in range(first, first + blocks):
        cost = load(costs, block)
        least, chosen = min(cost, least), where(cost < least, indices, chosen)
        indices = indices + float(LANES)
    return cheapest(least, chosen)


@inlined
def regret_choice(table: Table, blocks: int) -> int:
    """The largest regret, then the least cost, then the lowest customer.

    The regret is infinite for a customer with one route, and NaN, so never chosen, for one with none.
    """
    regrets = spread(0.0)
    for block in range(blocks):
        regrets = max(load(table.second, block) - load(table.best, block), regrets)
    largest = -least_lane(0.0 - regrets)
    least, chosen, slots = spread(np.inf), spread(np.inf), lanes(NUMBERS)
    for block in range(blocks):
        best = load(table.best, block)
        best = where(largest <= load(table.second, block) - best, best, np.inf)
        least, chosen = min(best, least), where(best < least, slots, chosen)
        slots = slots + float(LANES)
    return cheapest(least, chosen)


@inlined
def cheapest(costs: Lanes, indices: Lanes) -> int:
    """Given each lane's least cost and its index, the first index of the least of all."""
    index = least_lane(where(costs <= least_lane(costs), indices, np.inf))
    return int(index) if index < np.inf else NOBODY


@inlined
def first_empty_route(solution: Solution, route: int) -> int:
    """From `route` on; the size of the fleet if there is none."""
    while route < solution.totals.fleet and not is_empty(solution, route):
        route += 1
    return route
