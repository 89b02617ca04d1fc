"""Algorithm 1 of Corstjens et al. All state lies in `Search`, so a stage can pause after any iteration."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.jit import entry, inlined, kernel
from heurlens.solvers.lns.destroy import (
    Scratch,
    forget_ranking,
    new_scratch,
    random_removal,
    related_removal,
    worst_removal,
)
from heurlens.solvers.lns.fleet import add_vehicle, delete_empty_routes, delete_last_route
from heurlens.solvers.lns.network import Network
from heurlens.solvers.lns.options import RANDOM, REGRET2, WORST, Controls
from heurlens.solvers.lns.repair import repair
from heurlens.solvers.lns.solution import Solution, blank_solution, copy_solution, reschedule
from heurlens.solvers.lns.table import Table, new_table
from heurlens.solvers.randomness import State, new_state, random_below, random_unit

CONSTRUCT, MINIMISE_VEHICLES, MINIMISE_DISTANCE = range(3)
HOPELESS = 53 * math.log(2)
"""A rise of this many temperatures passes with probability 2 ** -53, the step between two random numbers."""


class Search(NamedTuple):
    current: Solution
    candidate: Solution
    best: Solution
    """Always serves every customer. In stage 1, the latest solution that did."""
    temperature: NDArray[np.float64]
    state: State
    table: Table
    scratch: Scratch


def new_search(customers: int) -> Search:
    current, candidate, best = (blank_solution(customers) for _ in range(3))
    return Search(
        current, candidate, best, np.zeros(1), new_state(0), new_table(customers), new_scratch(customers)
    )


@entry
def advance(
    network: Network,
    controls: Controls,
    search: Search,
    stage: int,
    fresh: bool,
    enough: int,
    iterations: int,
) -> int:
    """Performs iterations of a stage, from its beginning if `fresh`, and returns how many.

    That is fewer than asked only when stage 1 has brought the fleet down to `enough`.
    """
    current, best = search.current, search.best
    if stage == CONSTRUCT:
        construct(network, controls, best, search.table, search.state)
    for done in range(iterations):
        if stage == MINIMISE_VEHICLES and best.totals.fleet <= enough:
            return done
        if (fresh and not done) or (stage == MINIMISE_VEHICLES and not current.totals.unserved):
            restart(network, controls, search, stage)
        iterate(network, controls, search)
        if current.totals.unserved:
            continue
        if stage == MINIMISE_VEHICLES:
            delete_empty_routes(current)
        if stage == MINIMISE_VEHICLES or current.totals.distance < best.totals.distance:
            copy_solution(current, best)
    return iterations


@inlined
def construct(network: Network, controls: Controls, solution: Solution, table: Table, state: State) -> None:
    for _ in range(solution.totals.customers):
        add_vehicle(network, solution)
    operator: Any = np.int64(REGRET2)  # Numba would compile `repair` again for a bare constant
    repair(network, solution, operator, controls.textbook_regret, 0.0, np.inf, table, state)
    delete_empty_routes(solution)


@inlined
def restart(network: Network, controls: Controls, search: Search, stage: int) -> None:
    """Goes on from the best solution, in stage 1 with a vehicle fewer, and resets the temperature."""
    copy_solution(search.best, search.current)
    if stage == MINIMISE_VEHICLES:
        delete_last_route(network, search.current)
    copy_solution(search.current, search.candidate)
    forget_ranking(search.scratch)
    search.temperature[0] = controls.start_temperature * search.current.totals.distance / math.log(2)


@inlined
def iterate(network: Network, controls: Controls, search: Search) -> None:
    """Lines 6 to 8. The candidate equals the current solution before and after."""
    current, candidate, state = search.current, search.candidate, search.state
    destroy(network, controls, candidate, search.scratch, state)
    operator = controls.repair[random_below(state, len(controls.repair))]
    noise = controls.noise * network.longest if random_unit(state) < 0.5 else 0.0
    hopeless_rise = HOPELESS * search.temperature[0]
    tolerated = current.totals.unserved + (current.totals.distance + hopeless_rise) / network.penalty
    repair(network, candidate, operator, controls.textbook_regret, noise, tolerated, search.table, state)
    rise = candidate.totals.distance - current.totals.distance
    rise += network.penalty * (candidate.totals.unserved - current.totals.unserved)
    if accepts(rise, search.temperature[0], state):
        copy_solution(candidate, current)
        forget_ranking(search.scratch)
    else:
        copy_solution(current, candidate)
    search.temperature[0] *= controls.cooling_rate


@inlined
def destroy(network: Network, controls: Controls, solution: Solution, scratch: Scratch, state: State) -> None:
    operator = controls.destroy[random_below(state, len(controls.destroy))]
    count = controls.fewest + random_below(state, controls.most - controls.fewest + 1)
    count = min(count, solution.totals.customers - solution.totals.unserved)
    if operator == RANDOM:
        random_removal(network, solution, count, scratch.customers, state)
    elif operator == WORST:
        worst_removal(network, solution, count, controls.determinism, scratch, state)
    else:
        related_removal(network, solution, count, controls.determinism, scratch.customers, state)
    reschedule(network, solution)


@kernel
def accepts(rise: float, temperature: float, state: State) -> bool:
    """Simulated annealing. At a temperature of 0 the quotient is infinite, so nothing worse passes."""
    return rise <= 0 or random_unit(state) < math.exp(-rise / temperature)
