"""Fills the table of insertion costs, and keeps it up to date.

Lists grow by `end += condition`, because a CPU cannot predict these conditions. Indices are unsigned, which
saves Numba's test for a negative one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined, kernel
from heurlens.solvers.lns.insertion import cheapest_insertion, mark_compatible
from heurlens.solvers.lns.lanes import LANES, blocks_for, lowest_bit, store
from heurlens.solvers.lns.network import WORD, Network
from heurlens.solvers.lns.solution import Solution, is_empty
from heurlens.solvers.lns.table import Table, cell_of, find_best_two
from heurlens.solvers.randomness import State, skip, unit_ahead


@kernel
def enter_routes(
    network: Network,
    solution: Solution,
    table: Table,
    routes: tuple[Any, int],
    last_empty: int,
    noise: float,
    state: State,
) -> None:
    """Enters a range of routes, but no empty one after `last_empty`."""
    sizes, first_fit = table.sizes, table.sizes.fits
    for route in range(routes[0], routes[1]):
        if route <= last_empty or not is_empty(solution, route):
            enter_route(network, solution, table, route)
    if noise:
        add_noise(table, first_fit, routes, noise, state)
    sizes.stranded = 0
    for slot in range(sizes.slots):
        if table.demands[table.customers[slot]] < np.inf:
            find_best_two(table, slot)


@inlined
def enter_route(network: Network, solution: Solution, table: Table, route: int) -> None:
    """Prices only the customers whose time windows allow it."""
    sizes, span, carried = table.sizes, table.spans[np.uint64(route)], solution.loads[np.uint64(route)]
    start = end = kept = sizes.fits
    if carried + sizes.lightest <= network.capacity:
        mark_compatible(network, solution, route, table.marks)
        for word in range(np.uint64(solution.totals.customers // 64 + 1)):
            bits, table.marks[word] = table.marks[word] & table.listed[word], 0
            while bits:
                customer = table.fits[end].customer = WORD * word + lowest_bit(bits)
                bits &= bits - np.uint64(1)
                end += np.uint64(carried + table.demands[customer] <= network.capacity)
        price_fits(network, solution, table, route, start, end)
    stride = sizes.stride
    for index in range(end - start):
        customer, cost = table.fits[start + index].customer, table.added[index]
        table.costs[cell_of(table.slots[customer], route, stride)] = cost
        table.fits[kept].customer, table.fits[kept].route = customer, route
        kept += np.uint64(cost < np.inf)
    span.start, span.end = start, kept
    sizes.fits, sizes.width = kept, max(sizes.width, blocks_for(route + 1))


@inlined
def add_noise(table: Table, first_fit: int, routes: tuple[int, int], noise: float, state: State) -> None:
    """Adds noise to the costs of the routes just entered.

    The order of the draws fixes what a seed gives: for each group of four slots, and each route in which one
    of them fits, there are four. Only the draws of finite costs are computed.
    """
    (first, end), stride, starts = routes, table.sizes.stride, table.counts
    width = end - first
    groups = (table.sizes.slots + 3) // 4 * width
    for group in range(groups):
        starts[group] = 0
    for index in range(first_fit, table.sizes.fits):
        fit = table.fits[index]
        starts[np.uint64(table.slots[fit.customer] // 4 * width + fit.route - first)] = 4
    drawn = 0
    for group in range(groups):
        starts[group], drawn = drawn, drawn + starts[group]
    for index in range(first_fit, table.sizes.fits):
        fit = table.fits[index]
        slot = table.slots[fit.customer]
        draw = starts[np.uint64(slot // 4 * width + fit.route - first)] + slot % 4 + 1
        table.costs[cell_of(slot, fit.route, stride)] += noise * (2 * unit_ahead(state, draw) - 1)
    skip(state, drawn)


@inlined
def update_route(
    network: Network, solution: Solution, table: Table, route: int, watched: NDArray[np.float64]
) -> None:
    """Updates costs after an insertion into the route. A customer that did not fit still cannot.

    By slot, `watched` is the highest cost that the choice reads: `best` or `second`.
    """
    span, carried = table.spans[np.uint64(route)], solution.loads[np.uint64(route)]
    start = end = span.start
    for index in range(start, span.end):
        customer = table.fits[end].customer = table.fits[index].customer
        end += np.uint64(table.demands[customer] < np.inf)
    price_fits(network, solution, table, route, start, end)
    kept, stale, stride = start, np.uint64(0), table.sizes.stride
    for index in range(end - start):
        customer, new = table.fits[start + index].customer, table.added[index]
        new = new if carried + table.demands[customer] <= network.capacity else np.inf
        slot = table.slots[customer]
        cell = cell_of(slot, route, stride)
        old, table.costs[cell] = table.costs[cell], new
        table.fits[kept].customer, table.counts[stale] = customer, slot
        kept += np.uint64(new < np.inf)
        stale += np.uint64((new != old) & (min(old, new) <= watched[slot]))
    span.end = kept
    for index in range(stale):
        find_best_two(table, table.counts[index])


@inlined
def price_fits(network: Network, solution: Solution, table: Table, route: int, start: Any, end: Any) -> None:
    """Puts the cost of each of these fits in `Table.added`. Spare lanes price whoever is listed next."""
    fits, block = table.fits, 0
    while start < end:
        a, b, c, d = start, np.uint64(start + 1), np.uint64(start + 2), np.uint64(start + 3)
        customers = fits[a].customer, fits[b].customer, fits[c].customer, fits[d].customer
        store(table.added, block, cheapest_insertion(network, solution, customers, route)[0])
        start, block = np.uint64(start + LANES), block + 1
