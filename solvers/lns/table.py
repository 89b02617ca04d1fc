"""c(i, r): the least distance that each unserved customer would add to each route.

Each customer who is unserved at the start of a repair has a *slot*, in rising order, and so a row of costs.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined
from heurlens.solvers.lns.lanes import LANES, blocks_for, least_two, load, spread, store
from heurlens.solvers.lns.network import WORD, Network, words_for
from heurlens.solvers.lns.solution import UNSERVED, Solution

SIZES = np.dtype(
    [
        ("slots", "i8"),
        ("stride", "i8"),  # the blocks of lanes in a row
        ("width", "i8"),  # those that hold the routes entered so far
        ("fits", "u8"),
        ("lightest", "f8"),  # the least demand
        ("stranded", "i8"),  # the customers who fit in no route
    ]
)
FIT = np.dtype([("customer", "u2"), ("route", "u2")])
SPAN = np.dtype([("start", "u8"), ("end", "u8")])


class Table(NamedTuple):
    customers: NDArray[np.uint32]
    """By slot."""
    slots: NDArray[np.uint32]
    demands: NDArray[np.float64]
    """Both by customer. The demand of one who has been inserted is infinite, so that it fits nowhere."""
    listed: NDArray[np.uint64]
    """A bit for each customer who has a slot."""
    costs: NDArray[np.float64]
    """By slot and route. Infinite where the customer does not fit."""
    best: NDArray[np.float64]
    second: NDArray[np.float64]
    """By slot, the least cost and the next."""
    fits: NDArray[Any]
    """A `FIT` for each finite cost. Under tight time windows these are few."""
    spans: NDArray[Any]
    """By route, the `SPAN` of its fits."""
    sizes: Any
    marks: NDArray[np.uint64]
    added: NDArray[np.float64]
    counts: NDArray[np.uint32]
    """Working space, as kernels do not allocate."""


def new_table(customers: int) -> Table:
    size = (customers // LANES + 1) * LANES
    return Table(
        customers=np.empty(size, "u4"),
        slots=np.empty(size, "u4"),
        demands=np.empty(size),
        listed=np.empty(words_for(customers + 1), "u8"),
        costs=np.empty(size * size),
        best=np.empty(size),
        second=np.empty(size),
        fits=np.zeros(size * size + LANES, FIT),
        spans=np.empty(size, SPAN),
        sizes=np.zeros(1, SIZES)[0],
        marks=np.zeros(words_for(customers + 1), "u8"),
        added=np.empty(size),
        counts=np.empty(size * size // LANES, "u4"),
    )


@inlined
def clear_table(network: Network, solution: Solution, table: Table) -> None:
    """Gives each unserved customer a slot. No route is entered yet."""
    count, sizes = 0, table.sizes
    for customer in range(1, solution.totals.customers + 1):
        table.customers[np.uint64(count)] = customer
        count += solution.stops[np.uint64(customer)].route == UNSERVED
    sizes.slots, sizes.stride, sizes.width, sizes.fits = count, blocks_for(solution.totals.fleet), 0, 0
    for word in range(len(table.listed)):
        table.listed[word] = 0
    sizes.lightest = np.inf
    for slot in range(count):
        number = table.customers[slot]
        table.slots[number], table.demands[number] = slot, network.places[number].demand
        sizes.lightest = min(table.demands[number], sizes.lightest)
        table.listed[number // WORD] |= np.uint64(1) << number % WORD
    for block in range(count * sizes.stride):
        store(table.costs, block, spread(np.inf))
    store(table.best, count // LANES, spread(np.inf))  # the lanes past the last slot
    store(table.second, count // LANES, spread(np.inf))


@inlined
def cell_of(slot: Any, route: Any, stride: int) -> np.uint64:
    """The index in `Table.costs`."""
    return np.uint64(slot * LANES * stride + route)


@inlined
def find_best_two(table: Table, slot: Any) -> None:
    bests = seconds = spread(np.inf)
    first = slot * table.sizes.stride
    for block in range(first, first + table.sizes.width):
        costs = load(table.costs, block)
        bests, seconds = min(costs, bests), min(max(costs, bests), seconds)
    best, second = least_two(bests, seconds)
    table.best[slot], table.second[slot] = best, second
    table.sizes.stranded += best == np.inf


@inlined
def withdraw(table: Table, slot: int) -> Any:
    """Takes a slot's customer out of the choice, and returns the customer."""
    index = np.uint64(slot)
    customer = table.customers[index]
    table.best[index] = table.second[index] = table.demands[customer] = np.inf
    return customer
