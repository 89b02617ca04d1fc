import math

import numpy as np
import pytest

from heurlens.solvers.lns.options import controls_of
from heurlens.solvers.lns.running import Runner
from heurlens.solvers.lns.search import MINIMISE_DISTANCE, MINIMISE_VEHICLES, advance
from tests.solvers.lns import naive
from tests.solvers.lns.rig import PAPER, all_routes, random_instance


def at_start(instance):
    runner = Runner(instance)
    runner.go_to_start(PAPER)
    return runner


def steps(instance, stage, count, **changes):
    """The search after each of its iterations."""
    runner, controls = at_start(instance), controls_of(PAPER | changes, instance.customers, count)
    for step in range(count):
        if advance(runner.network, controls, runner.search, stage, step == 0, 1, 1):
            yield runner.search


def assert_equals_recomputation(instance, solution):
    routes, stops = all_routes(solution), solution.stops
    assert solution.totals["unserved"] == len(naive.unserved(instance, routes))
    assert solution.totals["distance"] == pytest.approx(sum(naive.length(instance, r) for r in routes))
    for index, route in enumerate(routes):
        ring = [instance.customers + 1 + index, *route]
        assert stops["previous"][ring].tolist() == np.roll(ring, 1).tolist()
        assert set(stops["route"][ring]) == {index}
        assert solution.loads[index] == instance.demand[route].sum() <= instance.capacity
        assert stops["departure"][route].tolist() == naive.departures(instance, route)[:-1]
        latest = instance.due[0]
        for customer, after in reversed(list(zip(route, [*route[1:], 0], strict=False))):
            slack = latest - naive.distance(instance, customer, after) - instance.service[customer]
            latest = min(instance.due[customer], slack)
            assert math.isclose(stops["latest"][customer], latest)


@pytest.mark.parametrize("stage", [MINIMISE_VEHICLES, MINIMISE_DISTANCE])
def test_what_is_kept_incrementally_equals_a_recomputation(stage):
    for seed in range(25):
        instance = random_instance(seed, 3 + seed)
        for search in steps(instance, stage, 20, cooling_rate=0.9):
            assert_equals_recomputation(instance, search.current)
            assert_equals_recomputation(instance, search.best)
            assert search.best.totals["unserved"] == 0


def test_stage_1_works_with_one_vehicle_fewer_than_the_last_complete_solution():
    fleets = set()
    for seed in range(10):
        for search in steps(random_instance(seed, 60), MINIMISE_VEHICLES, 60):
            current, best = search.current.totals, search.best.totals
            assert all(all_routes(search.best))
            assert current["fleet"] == best["fleet"] - (current["unserved"] > 0)
            fleets.add((seed, best["fleet"]))
    assert len(fleets) > 10


def test_stage_2_keeps_the_fleet_and_the_best_complete_solution():
    instance = random_instance(2, 40)
    start = at_start(instance).search.best.totals
    seen = [start["distance"]]
    for search in steps(instance, MINIMISE_DISTANCE, 300, cooling_rate=0.99, start_temperature=0.02):
        if not search.current.totals["unserved"]:
            seen.append(search.current.totals["distance"])
        assert search.best.totals["distance"] == min(seen)
        assert search.current.totals["fleet"] == start["fleet"]
    assert min(seen) < seen[0] < max(seen)


def test_the_temperature_starts_from_the_distance_and_cools_each_iteration():
    instance = random_instance(2, 20)
    first = 0.3 * at_start(instance).search.best.totals["distance"] / math.log(2)
    run = steps(instance, MINIMISE_DISTANCE, 3, cooling_rate=0.8, start_temperature=0.3)
    assert [search.temperature[0] for search in run] == pytest.approx(first * 0.8 ** np.arange(1, 4))
