"""The repair operators: insert unserved customers, one at a time, until nothing fits."""

import numpy as np

from heurlens.solvers.jit import inlined, kernel
from heurlens.solvers.lns.insertion import cheapest_insertion, put_in_slot
from heurlens.solvers.lns.lanes import LANES, NUMBERS, Lanes, lane_of, lanes, least_lane, load, spread, where
from heurlens.solvers.lns.network import DEPOT, Network
from heurlens.solvers.lns.options import REGRET2
from heurlens.solvers.lns.solution import Solution, insert, is_empty, measure
from heurlens.solvers.lns.table import Table, enter_route, fill, list_unserved, update_route, vacate
from heurlens.solvers.randomness import State

NOBODY = -1


@kernel
def repair(
    network: Network,
    solution: Solution,
    operator: int,
    textbook_regret: bool,
    noise: float,
    table: Table,
    state: State,
) -> None:
    """`noise` is a distance.

    Textbook Regret2 counts every empty route. While two are empty, a customer who fits no used route has
    no regret, and waits. Otherwise only the first empty route counts, so such a customer goes first.
    """
    fleet = solution.totals.fleet
    last_empty = first_empty_route(solution, 0) if operator == REGRET2 and not textbook_regret else fleet
    list_unserved(network, solution, table)
    table.shape.routes = fleet
    while table.shape.routes > last_empty + 1 and is_empty(solution, table.shape.routes - 1):
        table.shape.routes -= 1
    fill(network, solution, table, last_empty, noise, state)
    while (slot := regret_choice(table) if operator == REGRET2 else greedy_choice(table)) != NOBODY:
        route = insert_at_best(network, solution, table, slot)
        update_route(network, solution, table, route)
        if route == last_empty:
            last_empty = first_empty_route(solution, route)
            if last_empty < fleet:
                enter_route(network, solution, table, last_empty, noise, state)
    measure(solution)


@inlined
def greedy_choice(table: Table) -> int:
    """The least cost, then the lowest customer."""
    least, chosen = spread(np.inf), spread(np.inf)
    for block in range(table.shape.blocks):
        best = load(table.best, block)
        least, chosen = min(best, least), where(best < least, float(LANES * block), chosen)
    return cheapest_slot(least, chosen)


@inlined
def regret_choice(table: Table) -> int:
    """The largest regret, then the least cost, then the lowest customer.

    The regret is infinite for a customer with one route, and NaN, so never chosen, for one with none.
    """
    regrets = spread(0.0)
    for block in range(table.shape.blocks):
        regrets = max(load(table.second, block) - load(table.best, block), regrets)
    largest = -least_lane(0.0 - regrets)
    least, chosen = spread(np.inf), spread(np.inf)
    for block in range(table.shape.blocks):
        best = load(table.best, block)
        best = where(largest <= load(table.second, block) - best, best, np.inf)
        least, chosen = min(best, least), where(best < least, float(LANES * block), chosen)
    return cheapest_slot(least, chosen)


@inlined
def cheapest_slot(costs: Lanes, firsts: Lanes) -> int:
    """The cheapest slot overall, given each lane's least cost and the first slot of its block."""
    slots = firsts + lanes(NUMBERS)
    slot = least_lane(where(costs <= least_lane(costs), slots, np.inf))
    return int(slot) if slot < np.inf else NOBODY


@inlined
def insert_at_best(network: Network, solution: Solution, table: Table, slot: int) -> int:
    """Returns the route."""
    customer, route = table.waiting.customers[slot], vacate(table, slot)
    after = lane_of(
        cheapest_insertion(network, solution, table.waiting, slot // LANES, route)[1], slot % LANES
    )
    put_in_slot(network, table.waiting, slot, np.uint32(DEPOT))
    insert(network, solution, customer, np.uint32(after))
    return route


@inlined
def first_empty_route(solution: Solution, route: int) -> int:
    """From `route` on; the size of the fleet if there is none."""
    while route < solution.totals.fleet and not is_empty(solution, route):
        route += 1
    return route
