"""The LNS with its defaults, and PyVRP, on Solomon's 56 instances: fewest vehicles first, then distance.

    python -m benchmarks.lns_quality [--seconds 10] [--solvers lns pyvrp]

Both get the same CPU time, and one checker judges both. The gap is taken only where the fleet equals the
best known, since a larger fleet often drives less.
"""

import argparse
import csv
from statistics import fmean
from time import process_time

import numpy as np

from benchmarks.harness import SHARED
from heurlens.experiment.solving import complete
from heurlens.instances.vrptw import PROBLEM
from heurlens.solvers.lns import SOLVER
from heurlens.solvers.lns.running import STAGE_1_SHARE
from heurlens.solvers.protocol import Budget, Run, Task

SCALE = 10_000
"""PyVRP counts in whole numbers. Travel times are rounded up, so that its routes are on time."""


def solve_lns(instance, seconds):
    perform = SOLVER.prepare(Task("", 1, 1, instance, None))
    return perform(Run(complete(SOLVER, {}), 1, Budget(seconds=seconds))).solution


def solve_pyvrp(instance, seconds):
    """Its own fleet minimisation for the share of the time that ours gets, then its search on that fleet."""
    import pyvrp

    data, began = pyvrp_data(instance), process_time()
    fleet = pyvrp.minimise_fleet(data, lambda _: process_time() - began > STAGE_1_SHARE * seconds, seed=1)
    data = data.replace(vehicle_types=[fleet])
    best = pyvrp.solve(data, lambda _: process_time() - began > seconds, seed=1, collect_stats=False).best
    return [[visit.idx + 1 for visit in route.schedule() if visit.is_client()] for route in best.routes()]


def pyvrp_data(instance):
    import pyvrp

    depot, *customers = np.round(SCALE * instance.table).astype(int).tolist()
    clients = [
        pyvrp.Client(place, delivery=[demand], service_duration=service, tw_early=max(ready, 0), tw_late=due)
        for place, (_, _, demand, ready, due, service) in enumerate(customers, 1)
    ]
    capacity = [round(SCALE * instance.capacity)]
    fleet = pyvrp.VehicleType(instance.vehicles, capacity, tw_early=depot[3], tw_late=depot[4])
    distance = SCALE * np.array([instance.distances_from(node) for node in range(instance.customers + 1)])
    locations = [pyvrp.Location(x, y) for x, y in instance.coordinates]
    matrices = [np.round(distance).astype(int)], [np.ceil(distance).astype(int)]
    return pyvrp.ProblemData(locations, clients, [pyvrp.Depot(0)], [fleet], *matrices)


SOLVERS = {"lns": solve_lns, "pyvrp": solve_pyvrp}


def judge(name, seconds):
    with (SHARED / "vrptw" / "best_known.csv").open() as file:
        known = {
            row["instance"]: (int(row["vehicles"]), float(row["distance"])) for row in csv.DictReader(file)
        }
    paths, total, gaps = sorted((SHARED / "vrptw" / "solomon").glob("*.txt")), 0, []
    for path in paths:
        instance, (best_fleet, best_distance) = PROBLEM.read(path), known[path.stem]
        routes = SOLVERS[name](instance, seconds)
        gap = 100 * (PROBLEM.check(instance, routes) / best_distance - 1)
        print(
            f"{name} {path.stem}: {len(routes)} vehicles (best known {best_fleet}), {gap:+.2f}%", flush=True
        )
        total += len(routes)
        if len(routes) == best_fleet:
            gaps.append(gap)
    best_total = sum(known[path.stem][0] for path in paths)
    return (
        f"{name}: {total} vehicles (best known {best_total}); "
        f"mean gap {fmean(gaps):.2f}% on the {len(gaps)} of {len(paths)} instances with the best known fleet"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS))
    arguments = parser.parse_args()
    print(*[judge(name, arguments.seconds) for name in arguments.solvers], sep="\n")
