"""How often the regression's intervals and bands hold the truth, when the plan has the true form.

python -m benchmarks.curves [STUDIES]
"""

import sys

import numpy as np

from benchmarks.truths import draw
from heurlens.analysis.model.fitting import fit_plan
from heurlens.analysis.plan.plan import Plan
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.space import Factor, Space

SPACE = Space(
    (
        Factor("method", Levels(("a", "b"))),
        Factor("order", Levels(("first", "best", "random"))),
        Factor("rate", Range(0, 1)),
        Factor("nodes", Range(20, 400, integer=True), "feature"),
        Factor("density", Range(0, 1), "feature"),
    )
)


def simulate(random, effect, instances=40, settings=12, own=0.01):
    """Costs that grow with `nodes`, as does all their noise. `effect(nodes)` is b's log cost less a's.

    Each instance has its `own` effect about that.
    """
    table = draw(SPACE, random, instances, settings)
    nodes, instance = table["nodes"].to_numpy(), table["instance"].to_numpy()
    loudness = 0.4 + 1.2 * nodes / 400
    level, slope = random.normal(size=(2, instances))[:, instance]
    noise = 0.1 * level + 0.02 * random.normal(size=len(table))
    change = (table["method"] == "b") * (effect(nodes) + own * slope * loudness)
    table["cost"] = 50 * nodes**0.8 * np.exp(noise * loudness + change)
    return Runs.of(table, SPACE)


def bands_cover(seed):
    """Whether the intervals hold the truth at each end, in per cent and in cost; then the whole band."""
    plan = Plan.read({
        "response": {"power": 0}, "effects": ["method"], "random": ["method"], "moderators": ["nodes"],
        "codings": {"method": {"form": "levels", "reference": "a"},
                    "nodes": {"form": "linear", "centre": 210}},
        "baseline": {"nodes": {"form": "log", "centre": 170}},
    })  # fmt: skip
    runs = simulate(np.random.default_rng(2000 + seed), lambda nodes: nodes / 2000, instances=80, own=0.03)
    model = fit_plan(plan, runs, 0.95)
    nodes = np.array(model.values("nodes"))
    table, ratio = model.compare({"method": "b"}, {"method": "a"}, {"nodes": nodes}), np.expm1(nodes / 2000)

    def inside(name, truth):
        return (table[f"{name}_low"] <= truth) & (truth <= table[f"{name}_high"])

    percent, cost = inside("percent", 100 * ratio), inside("difference", 50 * nodes**0.8 * ratio)
    return (*percent.iloc[[0, -1]], *cost.iloc[[0, -1]], inside("percent_band", 100 * ratio).all())


def main(studies):
    shares = np.mean([bands_cover(seed) for seed in range(studies)], axis=0)
    names = ("per cent, small end", "per cent, large end", "cost, small end", "cost, large end", "whole band")
    print("; ".join(f"{name} {share:.1%}" for name, share in zip(names, shares, strict=True)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
