"""Simulated studies whose true effects are known. `benchmarks/findings.py` scores heurlens on them.

Each has five parameters, two features and noise of 2%. Every instance also has its own effect of `method`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.space import Factor, Space
from heurlens.readers.design import with_design

SPACE = Space(
    (
        Factor("method", Levels(("a", "b"))),
        Factor("order", Levels(("first", "best"))),
        Factor("tabu", Levels(("off", "short", "long"))),
        Factor("rate", Range(0.01, 1)),
        Factor("depth", Range(1, 100, integer=True)),
        Factor("nodes", Range(20, 400, integer=True), "feature"),
        Factor("density", Range(0, 1), "feature"),
    )
)
NOISE = 0.02
OWN_EFFECT = 0.005


def draw(space, random, instances, settings):
    """A table of factors as a study samples it."""
    table = pd.DataFrame({"instance": np.repeat(np.arange(instances), settings)})
    for factor in space:
        count, repeats = (instances, settings) if factor.role == "feature" else (len(table), 1)
        shares, domain = random.random(count), factor.domain
        if isinstance(domain, Range):
            values = domain.quantile(shares)
        else:
            values = np.array(domain.values, dtype=object)[(shares * len(domain.values)).astype(int)]
        table[factor.name] = np.repeat(values, repeats)
    return table


def normal(random, table):
    return NOISE * random.normal(size=len(table))


@dataclass(frozen=True)
class Truth:
    effect: Callable
    """The part of the log cost that a table's factors decide."""
    large: tuple[str, ...]
    """The planted effects, which must be found. An average that merely follows from one is not listed."""
    implied: tuple[str, ...] = ()
    """The other effects that are not zero. Every effect that is in neither list is idle."""
    crossing: float | None = None
    """The nodes at which the better method changes."""
    instances: int = 40
    settings: int = 20
    noise: Callable = normal
    bend: Callable | None = None
    """From the table and the effect with its noise, what is recorded. It must not shift with the instance."""
    response: str = "cost"
    family_size: int = 1
    shared: str = ""
    """`drawn` if all instances meet the same random settings; `seed` for a full factorial with one seed."""
    space: Space = SPACE

    def measured(self, table, random):
        """Each row's outcome on the scale of the findings, less the level of its instance."""
        spread = OWN_EFFECT if self.family_size == 1 else 0.04
        own = spread * random.normal(size=table["instance"].max() + 1)[table["instance"] // self.family_size]
        value = self.effect(table) + own * (table["method"] == "b") + self.noise(random, table)
        return np.asarray(self.bend(table, value) if self.bend else value, dtype=float)

    def runs(self, random):
        table = draw(self.space, random, self.instances, self.settings)
        parameters, luck = [factor.name for factor in self.space.parameters], 0
        if self.shared:
            drawn = table[parameters][: self.settings]
            if self.shared == "seed":
                drawn = pd.MultiIndex.from_product([self.space[n].domain.values for n in parameters])
                luck = np.tile(NOISE * random.normal(size=len(drawn)), self.instances)
            table[parameters] = pd.DataFrame(list(map(tuple, drawn.to_numpy())) * self.instances)
        if self.family_size > 1:
            first = table["instance"] // self.family_size * self.family_size * self.settings
            jitter = np.exp(0.03 * random.normal(size=self.instances))[table["instance"]]
            table["nodes"] = (table["nodes"].to_numpy()[first] * jitter).round().clip(20, 400)
            table["density"] = table["density"].to_numpy()[first]
        value = self.measured(table, random) + luck
        level = (
            50 * table["nodes"] ** 0.8 * np.exp(0.1 * random.normal(size=self.instances))[table["instance"]]
        )
        table[self.response] = level * np.exp(value) if self.response == "cost" else value
        runs = with_design(
            Runs.of(table, self.space, self.response),
            tuned=False,
            seeds=pd.Series(np.zeros(len(table))) if self.shared == "seed" else None,
        )
        families = {str(n): str(n // self.family_size) for n in range(self.instances)}
        return replace(runs, family_of=families if self.family_size > 1 else {})


def b(table):
    return table["method"] == "b"


def first(table):
    return 0.04 * (table["order"] == "first")


def linear(table):
    """b is 2% better on the smallest instances, and 8% worse on the largest."""
    return b(table) * (0.1 * (table["nodes"] - 20) / 380 - 0.02) + first(table)


def plain(table):
    return 0.06 * b(table) + first(table)


def lopsided(table):
    return 0.03 * np.log(table["rate"] / 0.12) ** 2 + first(table)


def jump(table):
    return b(table) * np.where(table["nodes"] > 280, 0.12, -0.04) + first(table)


def together(table):
    return 0.02 * b(table) - 0.12 * (b(table) & (table["order"] == "best") & (table["rate"] > 0.5))


def kinked(table):
    rate, share = table["rate"], table["depth"] / 100
    return 0.3 * np.abs(rate - 0.4) + 0.2 * share + 0.15 * np.maximum(rate, share)


def moving_optimum(table):
    return 0.15 * (table["depth"] / 100 - table["nodes"] / 400) ** 2


def dense_only(table):
    return (table["tabu"] == "short") * np.where(table["density"] > 0.6, -0.06, 0.02)


def skewed(random, table):
    """With mean 0, and three times as wide for one level."""
    return NOISE * np.where(table["tabu"] == "long", 3, 1) * (random.exponential(size=len(table)) - 1)


def beside_ruin(table):
    return 1.5 * (table["tabu"] == "long") + b(table) * np.where(table["order"] == "best", 0.04, -0.04)


def multiplied(table):
    """Each bad choice multiplies the distance from the optimum, as is usual in a local search."""
    factors = 1.5 * b(table) + 2 * (table["rate"] - 0.7) ** 2 + 1.2 * np.log(100 / table["depth"]) ** 0.5
    return 0.005 * np.exp(factors)


def in_proportion(random, table):
    return multiplied(table) * (random.gamma(4, 1 / 4, len(table)) - 1)


def ties(table, value):
    """On small instances, most runs reach the optimum."""
    return np.maximum(value + 0.2 * (table["nodes"] - 150) / 380, 0)


LINEAR = Truth(linear, ("order", "method:nodes"), ("method",), crossing=96)
BENT = replace(LINEAR, implied=("method", "method:order", "nodes:order"))
FACTORIAL = Space(
    (
        *SPACE.factors[:3],
        Factor("rate", Levels((0.1, 0.9))),
        Factor("depth", Levels((10, 90))),
        *SPACE.features,
    )
)
TRUTHS = {
    "Linear dependence on size": LINEAR,
    "The same, 16 instances": replace(LINEAR, instances=16),
    "The same, 30 instances × 5 settings": replace(LINEAR, instances=30, settings=5),
    "Heavy tails (t, 2 df)": replace(LINEAR, noise=lambda random, t: NOISE * random.standard_t(2, len(t))),
    "Ties at the optimum on small instances": replace(BENT, bend=ties),
    "A gap with a floor at 0": replace(BENT, bend=lambda _, v: 100 * np.maximum(v - 0.01, 0), response="gap"),
    "A lopsided U in one parameter": Truth(lopsided, ("rate", "order")),
    "A jump at one size": Truth(jump, ("order", "method:nodes"), ("method",), crossing=280.5),
    "Three parameters that act together": Truth(
        together, ("method:order", "method:rate", "order:rate"), ("method", "order", "rate")
    ),
    "8 families of 5 near-copies": Truth(first, ("order",), family_size=5),
    # The next three were written after the method was fixed.
    "A best value that moves with size": Truth(moving_optimum, ("depth:nodes",), ("depth",)),
    "Skewed, unequal noise, and a gain on dense instances": Truth(
        dense_only, ("density:tabu",), ("tabu",), noise=skewed
    ),
    "A reversal beside a ruinous level": Truth(beside_ruin, ("tabu", "method:order"), ("order",)),
    "Effects that multiply the distance from the optimum": Truth(
        multiplied,
        ("method", "depth"),
        ("rate", "depth:method", "method:rate", "depth:rate"),
        noise=in_proportion,
    ),
    "25 drawn settings on every instance": Truth(
        kinked, ("depth",), ("rate", "depth:rate"), instances=20, settings=25, shared="drawn"
    ),
    "A full factorial with a shared seed": Truth(
        plain, ("method", "order"), settings=48, shared="seed", space=FACTORIAL
    ),
}
