"""Small run tables for the tests."""

import numpy as np
import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.expression import Expression
from heurlens.design.space import Factor, Space
from heurlens.readers.design import with_design

UNIT = Range(0, 1)


def simulate(factors, cost, rows=400, instances=1, seed=0, noise=0.0, maximise=False, **space):
    """Draws each factor from its domain, a feature once an instance. `cost` takes the table."""
    rng, space = np.random.default_rng(seed), Space(tuple(factors), **space)
    instance = np.arange(rows) % instances
    shares = {
        f.name: rng.random(instances)[instance] if f.role == "feature" else rng.random(rows) for f in space
    }
    drawn = ({f.name: f.domain.draw(shares[f.name][row]) for f in space} for row in range(rows))
    table = pd.DataFrame([space.switch_off_inactive(setting) for setting in drawn]).assign(instance=instance)
    table["cost"] = cost(table) + noise * rng.normal(size=rows)
    return with_design(Runs.of(table, space, maximise=maximise), tuned=False)


def switch(name, when=None, default=None):
    return Factor(name, Levels(("off", "on")), when=when and Expression.parse(when), default=default)


def shares(importance):
    return importance.table.set_index("effect")["share"]
