"""The destroy operators of Ropke and Pisinger (2006). Each removes `count` served customers."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import inlined, kernel
from heurlens.solvers.lns.network import DEPOT, Network
from heurlens.solvers.lns.solution import UNSERVED, Solution, remove
from heurlens.solvers.randomness import State, random_below, random_unit

Customers = NDArray[np.uint32]


class Scratch(NamedTuple):
    """Working space, as kernels do not allocate."""

    customers: Customers
    ranking: Customers
    bucket_starts: NDArray[np.uint32]
    savings: NDArray[np.float64]
    ranked: NDArray[np.int64]
    """The length of `ranking`, or 0 if the solution has changed since. Most iterations change nothing."""


def new_scratch(customers: int) -> Scratch:
    size = customers + 2
    listed, ranking, bucket_starts = np.empty((3, size), "u4")
    return Scratch(listed, ranking, bucket_starts, np.empty(size), np.zeros(1, "i8"))


@inlined
def forget_ranking(scratch: Scratch) -> None:
    scratch.ranked[0] = 0


@inlined
def list_served(solution: Solution, served: Customers) -> int:
    count = 0
    for customer in range(1, solution.totals.customers + 1):
        served[count] = customer
        count += solution.stops[customer].route != UNSERVED
    return count


@kernel
def random_removal(network: Network, solution: Solution, count: int, served: Customers, state: State) -> None:
    left = list_served(solution, served)
    for _ in range(count):
        chosen = random_below(state, left)
        remove(network, solution, served[chosen])
        left -= 1
        served[chosen] = served[left]


@kernel
def worst_removal(
    network: Network, solution: Solution, count: int, determinism: float, scratch: Scratch, state: State
) -> None:
    """Removes the customer of rank ⌊yᵖN⌋ for a uniform y, and redraws if it is already removed.

    To save redraws, y is drawn only from values that reach the first remaining rank.
    """
    served = scratch.ranked[0] = scratch.ranked[0] or rank_by_saving(network, solution, scratch)
    first_free, least_y = 0, 0.0
    while count:
        y = least_y + (1 - least_y) * random_unit(state)
        rank = min(int(y**determinism * served), served - 1)
        if solution.stops[scratch.ranking[rank]].route != UNSERVED:
            remove(network, solution, scratch.ranking[rank])
            count -= 1
            if rank == first_free and count:
                while solution.stops[scratch.ranking[first_free]].route == UNSERVED:
                    first_free += 1
                least_y = (first_free / served) ** (1 / determinism)


@inlined
def rank_by_saving(network: Network, solution: Solution, scratch: Scratch) -> int:
    """Ranks the served customers by the distance that removal saves, and returns their number."""
    stops, served = solution.stops, list_served(solution, scratch.customers)
    largest = 0.0
    for index in range(served):
        customer = scratch.customers[index]
        before, after = stops[stops[customer].previous], stops[stops[customer].next]
        saving = before.leg + stops[customer].leg - network.distance[before.place, after.place]
        scratch.savings[customer] = saving
        largest = max(largest, saving)
    sort_by_saving(scratch, served, largest)
    return served


@kernel
def sort_by_saving(scratch: Scratch, served: int, largest: float) -> None:
    """A stable bucket sort, largest first: deals the customers nearly into order, then finishes by swaps."""
    customers, ranking, starts, savings, _ = scratch
    for bucket in range(served + 1):
        starts[bucket] = 0
    for index in range(served):
        starts[bucket_of(savings[customers[index]], largest, served) + 1] += 1
    for bucket in range(served):
        starts[bucket + 1] += starts[bucket]
    for index in range(served):
        bucket = bucket_of(savings[customers[index]], largest, served)
        ranking[starts[bucket]] = customers[index]
        starts[bucket] += 1
    for rank in range(1, served):
        while rank and savings[ranking[rank - 1]] < savings[ranking[rank]]:
            ranking[rank - 1], ranking[rank] = ranking[rank], ranking[rank - 1]
            rank -= 1


@inlined
def bucket_of(saving: float, largest: float, buckets: int) -> int:
    """Most savings are small, so the square root spreads them more evenly over the buckets."""
    share = math.sqrt(saving / largest) if saving > 0 else 0.0
    return int((1 - share) * (buckets - 1))


@kernel
def related_removal(
    network: Network, solution: Solution, count: int, determinism: float, removed: Customers, state: State
) -> None:
    """After a random customer, takes position ⌊yᵖN⌋ among those nearest to one already removed."""
    served = solution.totals.customers - solution.totals.unserved
    nearest_below = (served + 1) ** (-1 / determinism)  # most draws are, so they need no slow power
    for done in range(count):
        if done:
            origin = removed[random_below(state, done)]
            y = random_unit(state)
            position = 0 if y < nearest_below else int(y**determinism * (served - done))
        else:  # the first customer is uniformly random
            origin, position = np.uint32(DEPOT), random_below(state, served)
        removed[done] = served_neighbour(network, solution, origin, position)
        remove(network, solution, removed[done])


@inlined
def served_neighbour(network: Network, solution: Solution, origin: Any, position: int) -> Any:
    index = -1
    while position >= 0:
        index += 1
        position -= solution.stops[network.neighbours[origin, index]].route != UNSERVED
    return network.neighbours[origin, index]
