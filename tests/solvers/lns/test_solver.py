import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from heurlens.design.errors import InputError
from heurlens.instances.vrptw import PROBLEM
from heurlens.instances.vrptw.instance import Instance
from heurlens.solvers.lns import SOLVER, meter, running
from heurlens.solvers.lns.options import controls_of
from heurlens.solvers.lns.search import MINIMISE_DISTANCE, MINIMISE_VEHICLES
from heurlens.solvers.protocol import Budget, Run, RunFailed
from tests.solvers.lns import naive
from tests.solvers.lns.rig import DEFAULTS, PAPER, prepared, random_instance

TEXTBOOK = PAPER | {"regret_rule": "textbook"}


def authors_instance(shared, number):
    return PROBLEM.read(shared / "vrptw" / "corstjens_set1" / f"Inst{number}_LNS_Random.txt")


def result(outcome):
    return outcome.cost, outcome.solution, outcome.iterations, outcome.extras


@pytest.mark.parametrize(
    ("number", "vehicles", "distance"),
    [
        (60, 12, 7235.6308),
        (136, 34, 20084.4307),
        (38, 17, 9926.2961),
        (167, 56, 35960.2127),
        (98, 119, 73414.8611),
    ],
)
def test_the_start_on_the_authors_instances(shared, number, vehicles, distance):
    outcome = prepared(authors_instance(shared, number))(0)
    assert (outcome.extras["vehicles"], outcome.cost) == (vehicles, pytest.approx(distance, abs=5e-5))


def test_the_textbook_start_is_that_of_the_authors_program_without_its_priority(shared):
    """That program did not enforce capacity."""
    outcome = prepared(replace(authors_instance(shared, 136), capacity=1e9))(0, setting=TEXTBOOK)
    assert (outcome.extras["vehicles"], outcome.cost) == (37, pytest.approx(24384.7766, abs=5e-5))


def test_runs_with_either_regret_rule_can_alternate_on_one_instance():
    instance = random_instance(4, 60)
    alone = [result(prepared(instance)(50, 1, setting)) for setting in (PAPER, TEXTBOOK)]
    run = prepared(instance)
    assert [result(run(50, 1, setting)) for setting in (PAPER, TEXTBOOK) * 2] == alone * 2
    assert alone[0] != alone[1]


def test_the_regret_rule_also_decides_the_repairs_after_the_start():
    instance, costs = random_instance(4, 60), set()
    for setting in (PAPER, TEXTBOOK):
        runner = running.Runner(instance)
        runner.go_to_start(PAPER)
        controls = controls_of(setting | {"removal_min": 1, "removal_max": 1}, 60, 20)
        running.advance(runner.network, controls, runner.search, MINIMISE_DISTANCE, True, 1, 20)
        costs.add(runner.search.current.totals["distance"])
    assert len(costs) == 2


@pytest.mark.parametrize(
    ("destroy", "repair", "mean", "error"),
    [("Random", "Greedy", 9920.9, 2.0), ("Related", "Regret2", 9883.4, 2.3)],
)
def test_mean_cost_is_that_of_the_authors_program(shared, destroy, repair, mean, error):
    run = prepared(authors_instance(shared, 38))
    costs = [run(60, seed, PAPER | {"destroy": destroy, "repair": repair}).cost for seed in range(500)]
    assert np.mean(costs) == pytest.approx(mean, abs=3 * error)


def test_every_public_instance_gets_a_valid_solution(shared):
    vehicles = {}
    for folder, pattern in [("solomon", "*.txt"), ("homberger", "*_1.txt"), ("vrplib", "*.vrp")]:
        for path in (shared / "vrptw" / folder).glob(pattern):
            instance = PROBLEM.read(path)
            outcome = prepared(instance)(300, setting=DEFAULTS)
            assert PROBLEM.check(instance, outcome.solution) == pytest.approx(outcome.cost, rel=1e-12)
            vehicles[path.stem] = outcome.extras["vehicles"]
    assert len(vehicles) == 56 + 12 + 3


@pytest.mark.parametrize("seed", range(8))
def test_small_instances_are_solved_to_the_optimum_fleet_first(seed):
    instance = random_instance(seed, 6)
    tours = {}
    for size in range(1, 7):
        for route in itertools.permutations(range(1, 7), size):
            if instance.demand[list(route)].sum() <= instance.capacity and naive.departures(instance, route):
                tours[frozenset(route)] = min(
                    naive.length(instance, route), tours.get(frozenset(route), np.inf)
                )

    def best(left):
        rests = [
            (best(left - tour), cost) for tour, cost in tours.items() if tour <= left and min(left) in tour
        ]
        return min(((fleet + 1, rest + cost) for (fleet, rest), cost in rests), default=(0, 0))

    outcome = prepared(instance)(3000, setting=DEFAULTS)
    assert (outcome.extras["vehicles"], outcome.cost) == pytest.approx(best(frozenset(range(1, 7))))


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_the_scale_of_the_map_changes_no_decision(scale):
    for seed in range(5):
        instance = random_instance(seed, 40)
        scaled = replace(instance, table=instance.table * [scale, scale, 1, scale, scale, scale])
        setting = PAPER | {"start_temperature": 5, "cooling_rate": 0.98}
        plain, large = (prepared(each)(300, seed, setting) for each in (instance, scaled))
        assert (large.solution, large.cost) == (plain.solution, plain.cost * scale)


@pytest.mark.parametrize(
    ("seed", "customers", "cost"),
    [
        (0, 30, 1040.5882536698757),
        (1, 70, 2083.004799583914),
        (2, 70, 831.5220961613549),
        (5, 300, 7435.94711640014),
    ],
)
def test_a_seed_gives_the_cost_that_it_gave_in_version_0_2_0(seed, customers, cost):
    """That version priced every insertion, finished every repair, and ranked anew for each removal."""
    assert prepared(random_instance(seed, customers))(300).cost == cost


def test_a_run_depends_on_its_seed_and_not_on_earlier_runs_or_pauses():
    instance = random_instance(4, 60)
    first, runner = prepared(instance)(200, 5, DEFAULTS), running.Runner(instance)
    assert runner(Run(DEFAULTS, 6, Budget(200))).cost != first.cost
    for runner.largest_batch in (1, 7, 1000):
        assert result(runner(Run(DEFAULTS, 5, Budget(200)))) == result(first)


@pytest.mark.parametrize("budget", [Budget(iterations=1000), Budget(seconds=1000 / 2**10)])
def test_stage_1_gets_a_fifth_of_either_budget(monkeypatch, budget):
    runner, stages, advance = running.Runner(random_instance(2, 40)), [], running.advance

    def counting(*arguments):
        stages.extend([arguments[3]] * arguments[-1])
        return advance(*arguments)

    monkeypatch.setattr(running, "advance", counting)
    monkeypatch.setattr(meter, "process_time", lambda: len(stages) / 2**10)
    assert runner(Run(PAPER, 1, budget)).iterations == len(stages) == 1000
    assert stages.count(MINIMISE_VEHICLES) == 200


def test_stage_1_goes_on_until_the_instances_vehicles_suffice(shared):
    instance, setting = authors_instance(shared, 167), PAPER | {"repair": "Regret2"}
    fewer = prepared(instance)(100, setting=setting).extras["vehicles"] - 1
    outcome = prepared(replace(instance, vehicles=fewer))(100, setting=setting)
    assert (outcome.extras["vehicles"], outcome.iterations) == (fewer, 100)


def test_too_few_vehicles_fail_the_run():
    opposite = np.array([[0, 0, 0, 0, 99, 0], [9, 0, 1, 0, 10, 0], [-9, 0, 1, 0, 10, 0]], float)
    with pytest.raises(RunFailed, match="needs 2 vehicles where the instance allows 1"):
        prepared(Instance(opposite, 5, 1))(100)


@pytest.mark.parametrize("share", [0, 1])
@pytest.mark.parametrize("customers", [1, 2, 5, 13])
@pytest.mark.parametrize("side", [1, 60])
def test_extreme_settings_on_degenerate_instances(share, customers, side):
    instance = random_instance(1, customers, side)
    for end in ("low", "high"):
        extreme = {name: getattr(option.allowed, end, PAPER[name]) for name, option in SOLVER.options.items()}
        outcome = prepared(instance)(200, 1, extreme | {"removal_min": share, "removal_max": share})
        assert PROBLEM.check(instance, outcome.solution) == pytest.approx(outcome.cost)


@pytest.mark.parametrize(
    ("low", "high", "customers", "bounds"),
    [
        (0.1, 0.5, 25, (2, 12)),
        (0.29, 0.57, 100, (29, 57)),
        (0, 0.1, 5, (1, 1)),
        (0.9, None, 100, (90, 90)),
        (None, 0.01, 100, (1, 1)),
    ],
)
def test_shares_become_numbers_of_customers(low, high, customers, bounds):
    controls = controls_of(PAPER | {"removal_min": low, "removal_max": high}, customers, 1)
    assert (controls.fewest, controls.most) == bounds


def test_crossed_shares_are_refused():
    with pytest.raises(InputError, match=r"removal_min \(0.6\) exceeds removal_max \(0.5\)"):
        SOLVER.check_setting(PAPER | {"removal_min": 0.6})


def test_importing_the_solver_does_not_load_numba():
    program = "import sys, heurlens.solvers.lns; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
