"""PyVRP as a function that heurlens can call."""

from time import process_time

import pyvrp
from pyvrp import search, stop


def solve(instance, setting, seed, budget):
    params = pyvrp.SolveParams(
        operators=[move for move in search.OPERATORS if setting.get(move.__name__) != "off"],
        neighbourhood=search.NeighbourhoodParams(num_neighbours=setting["neighbours"]),
        perturbation=search.PerturbationParams(max_perturbations=setting["perturbations"]),
        ils=pyvrp.IteratedLocalSearchParams(history_length=setting["history"]),
    )
    data = pyvrp.read(instance, round_func="exact")  # in thousandths
    start = process_time()
    result = pyvrp.solve(data, stop.MaxIterations(budget), seed, collect_stats=False, params=params)
    return {"cost": result.cost() / 1000, "time": process_time() - start}
