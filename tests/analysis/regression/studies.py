"""Small simulated studies with a known truth."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd

from benchmarks.truths import draw
from heurlens.analysis.confirmation import confirm
from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.plan.choosing import make_plans
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space
from heurlens.readers.design import with_design

METHOD = Factor("method", Levels(("a", "b", "c")), default="a")
ORDER = Factor("order", Levels(("first", "best")), default="first")
RATE = Factor("rate", Range(0, 1), default=0.5)
NODES = Factor("nodes", Range(20, 400, integer=True), "feature")
SPACE = Space((METHOD, ORDER, RATE, NODES))


def importance(*effects, shares=None, clears=None):
    """What exploration would hand over, had it found these."""
    effects = [tuple(sorted((effect,) if isinstance(effect, str) else effect)) for effect in effects]
    table = {"share": shares or [0.1] * len(effects), "clears_floor": clears or [True] * len(effects)}
    return SimpleNamespace(effects=effects, table=pd.DataFrame(table))


def settings(space, seed, instances, runs):
    """Sampled factors that obey the space's conditions and forbidden combinations."""
    table = draw(space, np.random.default_rng(seed), instances, runs)
    if space.forbidden or any(factor.when for factor in space):
        rows = [space.switch_off_inactive(row) for row in table.to_dict("records")]
        table = pd.DataFrame([row for row in rows if space.allows(row)], dtype=object)
    return table


def simulate(space, effect, seed, instances=40, runs=12, noise=0.01, cost=None, alter=None, **meaning):
    """The cost is 100 e^x, or `cost(x)`, where x = effect + noise + the instance's own level."""
    table = settings(space, seed, instances, runs)
    table = alter(table) if alter else table
    random = np.random.default_rng([seed, 1])
    own = random.normal(size=instances)[table["instance"].to_numpy(dtype=int)]
    exponent = np.asarray(effect(table), dtype=float) + noise * (random.normal(size=len(table)) + 3 * own)
    table[meaning.get("response", "cost")] = cost(exponent) if cost else 100 * np.exp(exponent)
    return with_design(Runs.of(table, space, **meaning), tuned=False)


def plan(space, effect, found, options=None, **sizes):
    explore = simulate(space, effect, 1, **sizes)
    return make_plans(explore, importance(*found), RegressionOptions.read(options or {}))


def confirmed(plans, explore, fresh, options=None):
    options = options or RegressionOptions()
    if fresh.instance and fresh.instance_count > 1:  # the simulated splits number their instances alike
        fresh = replace(fresh, table=fresh.table.assign(instance="c" + fresh.table["instance"]))
    return confirm(plans, fresh, contrast(explore.joined(fresh), options), options, 0)


def study(space, effect, found, options=None, **sizes):
    explore, fresh = (simulate(space, effect, seed, **sizes) for seed in (1, 2))
    options = RegressionOptions.read(options or {})
    return confirmed(make_plans(explore, importance(*found), options), explore, fresh, options)


def of_kind(confirmation, kind, effect=None):
    table = confirmation.findings.table
    return table[(table["kind"] == kind) & ((table["effect"] == effect) | (effect is None))]


def verdicts(confirmation):
    return dict(confirmation.findings.verdicts[["effect", "verdict"]].to_numpy())
