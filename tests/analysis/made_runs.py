"""Run tables with a known answer."""

import numpy as np
import pandas as pd

from heurlens.readers.roles.inference import infer_roles


def infer_runs(*given, **named):
    return infer_roles(*given, **named).runs


def random_design(instances=24, settings=15, seed=0, crossed=False):
    """`move` matters most, and more on large instances; `rate` a little; `idle` and `depth` not at all."""
    rng = np.random.default_rng(seed)
    count = settings if crossed else instances * settings
    drawn = pd.DataFrame(
        {
            "move": rng.choice(["swap", "insert", "reverse"], count),
            "rate": rng.random(count).round(4),
            "idle": rng.integers(1, 101, count),
            "depth": rng.integers(1, 200, count),
        }
    )
    drawn["depth"] = drawn["depth"].where(drawn["move"] != "swap")
    table = pd.concat([drawn] * instances, ignore_index=True) if crossed else drawn
    table.insert(0, "instance", np.repeat([f"i{number}" for number in range(instances)], settings))
    table.insert(1, "size", np.repeat(rng.integers(20, 400, instances), settings))
    loss = table["move"].map({"swap": 1, "insert": 0.5, "reverse": 0}) * (0.1 + table["size"] / 2000)
    noise = rng.normal(0, 0.01, len(table))
    return table.assign(cost=(10 * table["size"] * (1 + loss + 0.05 * table["rate"] + noise)).round(2))


def race(seed=0, settings=120, instances=20):
    """After each instance from the third, the worse fifth of the settings drops out."""
    rng = np.random.default_rng(seed)
    alive = pd.DataFrame({"rate": rng.random(settings), "move": rng.choice(["swap", "reverse"], settings)})
    rounds = []
    for number in range(instances):
        truth = 100 + 10 * alive["rate"] + 20 * (alive["move"] == "swap")
        rounds.append(alive.assign(instance=f"i{number}", cost=truth + rng.normal(0, 1, len(alive))))
        means = pd.concat(rounds).groupby(level=0)["cost"].mean()[alive.index]
        alive = alive.loc[means.nsmallest(max(5, int(0.8 * len(alive)))).index] if number > 1 else alive
    return pd.concat(rounds, ignore_index=True)
