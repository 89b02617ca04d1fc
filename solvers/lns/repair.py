"""The repair operators: insert unserved customers, one at a time, until nothing fits."""

import numpy as np

from heurlens.solvers.jit import inlined, kernel
from heurlens.solvers.lns.insertion import cheapest_insertion, gather_block
from heurlens.solvers.lns.lanes import LANES, lane_of
from heurlens.solvers.lns.network import Network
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
    list_unserved(solution, table)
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
    chosen, least = NOBODY, np.inf
    for slot in range(LANES * table.shape.blocks):
        if table.best[slot] < least:
            chosen, least = slot, table.best[slot]
    return chosen


@inlined
def regret_choice(table: Table) -> int:
    """The largest regret, then the least cost, then the lowest customer.

    The regret is infinite for a customer with one route, and NaN, so never chosen, for one with none.
    """
    chosen, largest, least = NOBODY, 0.0, np.inf
    for slot in range(LANES * table.shape.blocks):
        regret = table.second[slot] - table.best[slot]
        if regret >= largest and (regret > largest or table.best[slot] < least):
            chosen, largest, least = slot, regret, table.best[slot]
    return chosen


@inlined
def insert_at_best(network: Network, solution: Solution, table: Table, slot: int) -> int:
    """Returns the route."""
    customer, block = table.customers[slot], gather_block(network, table.customers, slot // LANES)
    route = vacate(table, slot)
    after = lane_of(cheapest_insertion(network, solution, block, route)[1], slot % LANES)
    insert(network, solution, customer, np.uint32(after))
    return route


@inlined
def first_empty_route(solution: Solution, route: int) -> int:
    """From `route` on; the size of the fleet if there is none."""
    while route < solution.totals.fleet and not is_empty(solution, route):
        route += 1
    return route
