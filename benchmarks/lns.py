"""Iterations of the LNS beside those of its authors' Python program, on four of their instances.

The peer `lns` is a command. Called as `COMMAND FILE SECONDS`, it searches for that many CPU seconds with the
`SETTING` below, not counting the start solution, and ends its output with `ITERATIONS CPU_SECONDS`.
"""

import shlex
import subprocess
import sys
import tracemalloc
from itertools import product
from typing import NamedTuple

from benchmarks.harness import SHARED, Row, cpu_clock
from heurlens.solvers.lns import SOLVER
from heurlens.solvers.protocol import Budget, Run, Task

SETTING = {
    "destroy": "RandomWorstRelated",
    "repair": "GreedyRegret2",
    "regret_rule": "isolated_first",
    "determinism": 20,
    "noise": 0.3,
    "cooling_rate": 0.5,
    "start_temperature": 0.5,
    "removal_min": 0.1,
    "removal_max": 0.5,
}
PAIRS = list(product(["Random", "Worst", "Related"], ["Greedy", "Regret2"]))


class Case(NamedTuple):
    instance: int
    recorded_seconds: float
    """For an iteration of the authors' program under PyPy 5.10, which is how they ran it."""
    peer_seconds: int


CASES = [Case(60, 0.0024, 3), Case(136, 0.043, 10), Case(167, 0.25, 25), Case(98, 1.25, 90)]


def measure(peers):
    SOLVER.compile()
    for case in CASES:
        yield against_authors(case, peers.get("lns"))
    yield large_instance()


def against_authors(case, command):
    path = SHARED / "vrptw" / "corstjens_set1" / f"Inst{case.instance}_LNS_Random.txt"
    instance = SOLVER.problem.read(path)
    perform = SOLVER.prepare(Task(path.name, 1, 1, instance, path))
    ours = iteration_seconds(perform, SETTING, 1)
    theirs = peer_iteration_seconds(command, path, case.peer_seconds) if command else case.recorded_seconds
    pairs = {
        (d, r): iteration_seconds(perform, SETTING | {"destroy": d, "repair": r}, 0.25) for d, r in PAIRS
    }
    slowest = max(pairs, key=pairs.get)
    note = f"slowest pair, {' with '.join(slowest)}: {pairs[slowest] / ours:.2f} times ours"
    peer = "authors' program" if command else "authors' program under PyPy (recorded)"
    name = f"1,000 iterations, {instance.customers} customers"
    return Row("LNS", name, 1000 * ours, peer, 1000 * theirs, 2, note)


def large_instance():
    path = SHARED / "vrptw" / "vrplib" / "RC1_10_1.vrp"
    task = Task(path.name, 1, 1, SOLVER.problem.read(path), path)
    began = cpu_clock()
    perform = SOLVER.prepare(task)
    perform(Run(SETTING, 1, Budget(0)))  # the first run builds the start
    start = cpu_clock() - began
    tracemalloc.start()
    SOLVER.prepare(task)(Run(SETTING, 1, Budget(10)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    note = f"the start takes {start:.2f} s; the solver holds {peak / 1e6:.0f} MB"
    return Row(
        "LNS", "1,000 iterations, 1,000 customers", 1000 * iteration_seconds(perform, SETTING, 1), note=note
    )


def iteration_seconds(perform, setting, seconds):
    outcome = perform(Run(setting, 1, Budget(seconds=seconds)))
    return outcome.cpu_seconds / outcome.iterations


def peer_iteration_seconds(command, path, seconds):
    call = [*shlex.split(command), str(path), str(seconds)]
    iterations, spent = subprocess.run(call, stdout=subprocess.PIPE, text=True, check=True).stdout.split()[
        -2:
    ]
    return float(spent) / int(iterations)


if __name__ == "__main__":
    for row in measure({"lns": sys.argv[1]} if sys.argv[1:] else {}):
        ratio = f"{row.theirs / row.ours:,.0f}× the {row.peer} ({row.theirs:,.1f} s); " if row.theirs else ""
        print(f"{row.case}: {row.ours:.4f} s; {ratio}{row.note}", flush=True)
