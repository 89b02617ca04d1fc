import random
from collections import Counter
from itertools import product

import numba
import numpy as np
import pytest

from heurlens.solvers.lns.search import accepts
from heurlens.solvers.randomness import new_state
from tests.solvers.lns import naive
from tests.solvers.lns.rig import PAPER, RULES, Rig, alike, prepared, random_instance

DESTROYS = ["Random", "Worst", "Related"]
REPAIRS_AND_RULES = list(product(["Greedy", "Regret2"], RULES))


def damaged(instance, seed):
    """The start with about half its customers unserved, a vehicle too few or some empty ones."""
    rng = random.Random(seed)
    routes = [[c for c in route if rng.random() < 0.5] for route in prepared(instance)(0).solution]
    routes = routes[:-1] or routes if seed % 2 else [*routes, [], []][: instance.customers]
    rng.shuffle(routes)
    return routes


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("rule", RULES)
def test_the_start_is_regret_2_from_empty_vehicles(seed, rule):
    instance = random_instance(seed, 1 + seed)
    expected = naive.repair(instance, [[]] * instance.customers, "Regret2", rule)
    start = prepared(instance)(0, setting=PAPER | {"regret_rule": rule})
    assert start.solution == [route for route in expected if route]


@pytest.mark.parametrize(("operator", "rule"), REPAIRS_AND_RULES)
def test_repair_equals_the_naive_one_ties_included(operator, rule):
    for seed in range(60):
        instance = random_instance(seed, 2 + seed % 30, side=[60, 4][seed % 3 == 0])
        routes = damaged(instance, seed)
        expected = naive.repair(instance, routes, operator, rule)
        assert Rig(instance).repair(routes, operator, rule) == expected, seed


@pytest.mark.parametrize("customers", [63, 64, 255, 256, 300])
def test_repair_equals_the_naive_one_where_the_customers_bits_fill_words_and_blocks(customers):
    instance = random_instance(0, customers)
    removed = {*range(1, customers, 23), customers - 1, customers}
    routes = [[c for c in route if c not in removed] for route in prepared(instance)(0).solution]
    expected = naive.repair(instance, routes, "Regret2", "textbook")
    assert Rig(instance).repair(routes, "Regret2", "textbook") == expected


@pytest.mark.parametrize(("operator", "rule"), REPAIRS_AND_RULES)
def test_repair_gives_up_only_if_it_would_leave_more_customers_than_are_tolerated(operator, rule):
    gave_up = 0
    for seed in range(60):
        instance = random_instance(seed, 10 + seed % 30)
        routes, rig = damaged(instance, seed), Rig(instance)
        whole = rig.repair(routes, operator, rule)
        left = len(naive.unserved(instance, whole))
        assert rig.repair(routes, operator, rule, tolerated=left) == whole
        gave_up += left > 0 and rig.repair(routes, operator, rule, tolerated=0) != whole
    assert gave_up > 5


@pytest.mark.parametrize(("operator", "rule"), REPAIRS_AND_RULES)
def test_noisy_repair_has_the_naive_distribution(operator, rule):
    instance, rng = random_instance(11, 6), random.Random(1)
    routes, rig = [[], [1], [], [2], []], Rig(instance)
    naive_ones = [str(naive.repair(instance, routes, operator, rule, 40, rng)) for _ in range(1200)]
    assert alike([str(rig.repair(routes, operator, rule, 40.0)) for _ in range(2000)], naive_ones)
    assert not alike([str(rig.repair(routes, operator, rule, 20.0)) for _ in range(2000)], naive_ones)


@pytest.mark.parametrize(
    ("operator", "determinism"), [("Random", 1), ("Worst", 2), ("Worst", 40), ("Related", 1), ("Related", 4)]
)
def test_removal_has_the_naive_distribution(operator, determinism):
    instance, rng = random_instance(3, 9), random.Random(1)
    routes, rig = [[4, 1, 7], [], [2, 9], [8, 5]], Rig(instance)
    ours = [frozenset(rig.destroy(routes, operator, 3, determinism)) for _ in range(3000)]
    theirs = [frozenset(naive.removed(instance, routes, operator, 3, determinism, rng)) for _ in range(3000)]
    assert alike(ours, theirs)


def test_worst_removal_ranks_by_saving_then_by_number():
    for seed in range(30):
        instance = random_instance(seed, 5 + 3 * seed, side=[60, 3, 1][seed % 3])
        routes, rig = damaged(instance, seed), Rig(instance)
        rig.destroy(routes, "Worst", 1)
        expected = naive.ranking(instance, routes)
        assert rig.search.scratch.ranking[: len(expected)].tolist() == expected


@pytest.mark.parametrize("operator", DESTROYS)
def test_the_number_removed_is_uniform_and_at_most_those_served(operator):
    rig = Rig(random_instance(1, 9))
    counts = Counter(len(rig.destroy([[1, 2], [5, 7, 3]], operator, (2, 6), 100)) for _ in range(1500))
    assert {count: times / 1500 for count, times in counts.items()} == pytest.approx(
        {2: 0.2, 3: 0.2, 4: 0.2, 5: 0.4}, abs=0.04
    )


def test_a_rise_is_accepted_with_the_annealing_probability():
    @numba.njit
    def share(rise, temperature, state):
        return np.mean(np.array([accepts(rise, temperature, state) for _ in range(20_000)]))

    assert share(3.0, 2.0, new_state(1)) == pytest.approx(np.exp(-1.5), abs=0.01)
    assert share(0.0, 0.0, new_state(1)) == share(-1.0, 5.0, new_state(1)) == 1
    assert share(1e-300, 0.0, new_state(1)) == 0
