"""Small instances, and a way to call single kernels from Python."""

from collections import Counter

import numba
import numpy as np
from scipy.stats import chi2_contingency

from benchmarks.lns import SETTING as PAPER
from heurlens.instances.vrptw.instance import Instance
from heurlens.solvers.lns import SOLVER, fleet, repair, search, solution
from heurlens.solvers.lns.network import network_of
from heurlens.solvers.lns.options import REPAIR, controls_of
from heurlens.solvers.protocol import Budget, Run, Task

DEFAULTS = {name: option.default for name, option in SOLVER.options.items()}
RULES = SOLVER.options["regret_rule"].allowed.values


def random_instance(seed, customers, side=60):
    """Routes are short or long by seed. Whole coordinates give ties, and the depot opens after 0."""
    rng = np.random.default_rng(seed)
    size, span = customers + 1, rng.choice([100, 600])
    ready = rng.integers(0, span, size)
    due = np.maximum(ready, 100) + rng.integers(0, rng.choice([20, 400]), size)
    table = np.column_stack(
        [rng.integers(0, side, (size, 2)), rng.integers(0, 20, size), ready, due, rng.integers(0, 15, size)]
    ).astype(float)
    table[0, 2:] = 0, 7, max(span, 100) + 110, 0
    return Instance(table, float(rng.choice([30, 60, 400])), customers)


def prepared(instance):
    perform = SOLVER.prepare(Task("test", 1, 1, instance, None))
    return lambda iterations, seed=1, setting=PAPER: perform(Run(setting, seed, Budget(iterations)))


def alike(first, second):
    """Whether two samples may come from one distribution. Rare outcomes are pooled."""
    both = Counter(first) + Counter(second)
    counts = [Counter(item if both[item] >= 20 else None for item in sample) for sample in (first, second)]
    outcomes = counts[0].keys() | counts[1].keys()
    assert len(outcomes) > 3
    return chi2_contingency([[count[item] for item in outcomes] for count in counts]).pvalue > 1e-3


@numba.njit
def _lay_out(network, target, tour):
    after = 0
    for customer in tour:
        if customer:
            solution.insert(network, target, np.uint32(customer), np.uint32(after))
            after = customer
        else:
            fleet.add_vehicle(network, target)
            after = solution.depot_stop(target, target.totals.fleet - 1)


@numba.njit
def _repair(network, target, operator, textbook, noise, tolerated, table, state):
    repair.repair(network, target, operator, textbook, noise, tolerated, table, state)


@numba.njit
def _destroy(network, controls, target, scratch, state):
    search.forget_ranking(scratch)
    search.destroy(network, controls, target, scratch, state)


class Rig:
    """Applies one operator at a time to given routes."""

    def __init__(self, instance):
        self.instance, self.network = instance, network_of(instance)
        self.search = search.new_search(instance.customers)

    def lay_out(self, routes):
        self.solution = solution.blank_solution(self.instance.customers)
        _lay_out(self.network, self.solution, np.array([stop for route in routes for stop in [0, *route]]))

    def repair(self, routes, operator, rule, noise=0.0, tolerated=np.inf):
        self.lay_out(routes)
        code, textbook = REPAIR.members.index(operator), rule == "textbook"
        table, state = self.search.table, self.search.state
        _repair(self.network, self.solution, code, textbook, noise, float(tolerated), table, state)
        return all_routes(self.solution)

    def destroy(self, routes, operator, count, determinism=1):
        """The customers removed."""
        self.lay_out(routes)
        controls = controls_of(PAPER | {"destroy": operator, "determinism": determinism}, 1, 1)
        controls = controls._replace(fewest=np.min(count).item(), most=np.max(count).item())
        _destroy(self.network, controls, self.solution, self.search.scratch, self.search.state)
        return set().union(*routes).difference(*all_routes(self.solution))


def all_routes(state):
    """With the empty ones."""
    customers, vehicles, _, _ = state.totals.item()
    following, routes = state.stops["next"].tolist(), []
    for depot in range(customers + 1, customers + 1 + vehicles):
        routes.append([following[depot]])
        while routes[-1][-1] != depot:
            routes[-1].append(following[routes[-1][-1]])
    return [route[:-1] for route in routes]
