"""Simulated runs whose true effects are known."""

import numpy as np
import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.space import Factor, Space
from heurlens.readers.design import with_design

UNIT = Range(0, 1)
NOISY_SHARES = {"method": 0.15, "rate": 0.05, "method:size": 0.05}


def standard(values):
    """A uniform draw from 0 to 1, with mean 0 and variance 1."""
    return (values - 0.5) * np.sqrt(12)


def noisy_study(seed, instances, suiting=0.0, settings=20):
    """60% of the variance is the instances' own noise, 15% the runs', and the rest is `NOISY_SHARES`.

    Of that, `suiting` is in which method suits an instance, which no normalising removes. Factors whose
    names start with `idle` do nothing.
    """
    rng, rows = np.random.default_rng(seed), instances * settings
    instance = np.repeat(np.arange(instances), settings)
    features = {name: rng.random(instances)[instance] for name in ("size", "idle_feature", "idle_feature_2")}
    numbers = {name: rng.random(rows) for name in ("rate", "idle_rate")}
    method, switch = rng.integers(3, size=rows), rng.integers(2, size=rows)
    quality = (method - 1) * np.sqrt(1.5)
    cost = (
        np.sqrt(0.60 - suiting) * rng.normal(size=instances)[instance]
        + np.sqrt(suiting) * quality * rng.normal(size=instances)[instance]
        + np.sqrt(0.15) * (quality + rng.normal(size=rows))
        + np.sqrt(0.05) * (standard(numbers["rate"]) + quality * standard(features["size"]))
    )
    table = features | numbers | {"method": method, "idle_switch": switch, "instance": instance, "cost": cost}
    factors = (
        *(Factor(name, UNIT, "feature") for name in features),
        *(Factor(name, UNIT) for name in numbers),
        Factor("method", Levels((0, 1, 2))),
        Factor("idle_switch", Levels((0, 1))),
    )
    return Runs.of(pd.DataFrame(table), Space(factors))


RACE_SHARES = {"a": 0.6, "b": 0.3, "c": 0.1, "idle": 0.0}


def race(seed, rounds=6, newcomers=60):
    """An iterated race. Each round draws settings about the elites, and drops the worse half every few
    instances. Instances differ in size a hundredfold, and the late ones meet only good settings."""
    rng, weights = np.random.default_rng(seed), np.sqrt(list(RACE_SHARES.values()))
    sizes = 10 ** rng.uniform(2, 4, size=20 + 8 * rounds)
    settings, results, elites = np.empty((0, len(weights))), {}, []
    for number in range(rounds):
        fresh = rng.random((newcomers, len(weights)))
        if elites:
            drawn = settings[rng.choice(elites, newcomers)] + 0.7**number * (fresh - 0.5)
            fresh = 1 - np.abs(1 - np.abs(drawn))
        alive = np.array([*elites, *range(len(settings), len(settings) + newcomers)])
        settings = np.vstack([settings, fresh])
        for instance in range(20 + 8 * number):
            for setting in alive:
                quality = standard(settings[setting]) @ weights + 0.1 * rng.normal()
                results.setdefault((setting, instance), sizes[instance] * (10 + quality))
            if instance % 3 == 1:
                means = [np.mean([results[s, i] / sizes[i] for i in range(instance + 1)]) for s in alive]
                alive = alive[np.argsort(means)[: max(len(alive) // 2, 4)]]
        elites = list(alive)
    setting, instance = np.array(list(results)).T
    table = pd.DataFrame(settings[setting], columns=list(RACE_SHARES))
    table = table.assign(instance=instance, cost=list(results.values()))
    return with_design(Runs.of(table, Space(tuple(Factor(name, UNIT) for name in RACE_SHARES))), tuned=False)


def study_table(instances, numbers, seed=0):
    """Like a real study: 20 runs an instance, 5 features, 2 parameters with levels, and some with numbers."""
    rng, instance = np.random.default_rng(seed), np.repeat(np.arange(instances), 20)
    table = pd.DataFrame({f"feature_{index}": rng.random(instances)[instance] for index in range(5)})
    for index in range(numbers):
        table[f"number_{index}"] = rng.random(len(table))
    table["first"], table["second"] = (rng.choice(list(names), len(table)) for names in ("abc", "abcdefg"))
    signal = (table["first"] == "a") * (0.5 + 2 * table["feature_0"]) + 0.6 * (table["second"] < "c")
    return table.assign(instance=instance, cost=signal + 0.4 * rng.normal(size=len(table)))


def ishigami(seed, rows=1_000):
    """The table, and the true shares that are not 0. The constants are a = 7 and b = 0.1."""
    x = np.random.default_rng(seed).uniform(-np.pi, np.pi, (rows, 3))
    cost = np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2
    parts = pd.Series({"x1": (1 + np.pi**4 / 50) ** 2 / 2, "x2": 49 / 8, "x1:x3": 0.08 * np.pi**8 / 225})
    return pd.DataFrame(x, columns=["x1", "x2", "x3"]).assign(cost=cost), parts / parts.sum()


KNOWN = ("levels", "log", "integer", "conditional", "three-way", "offset")


def known_function(name, seed, rows=4_000):
    """A table, its parameters' distributions, and the true shares."""
    rng = np.random.default_rng(seed)
    x, y = rng.random((2, rows))
    seven, three, sign = (
        rng.integers(7, size=rows),
        rng.integers(3, size=rows),
        rng.choice([-1, 1], (3, rows)),
    )
    of_seven, of_three, unit = (
        np.array([1, -3, 2, 0, 3, -1, -2])[seven] / 2,
        (three - 1) * 1.5**0.5,
        "uniform(0, 1)",
    )
    a, b, c, d = np.sqrt([0.5, 0.3, 0.2, 0.8])
    columns, cost, truth = {
        "levels": (
            {
                "a": (np.array(list("abcdefg"))[seven], list("abcdefg")),
                "b": (np.array(list("yxz"))[three], list("xyz")),
            },
            a * of_seven + b * of_three + c * of_seven * of_three,
            {"a": 0.5, "b": 0.3, "a:b": 0.2},
        ),
        "log": (
            {"x": (10 ** (-4 * x), "log_uniform(1e-4, 1)"), "y": (y, unit)},
            x + y,
            {"x": 0.5, "y": 0.5},
        ),
        "integer": (
            {"n": (three + 1, "integer(1, 3)"), "y": (y, unit)},
            of_three + standard(y),
            {"n": 0.5, "y": 0.5},
        ),
        "conditional": (
            {
                "on": (np.where(sign[0] > 0, "yes", "no"), ["yes", "no"]),
                "x": (np.where(sign[0] > 0, x, np.nan), unit),
            },
            sign[0] + (sign[0] > 0) * standard(x) * 2**0.5,
            {"on": 0.5, "x": 0.25, "on:x": 0.25},
        ),
        "three-way": (
            {name: (values, [-1, 1]) for name, values in zip("abc", sign, strict=True)},
            a * sign[0] + b * sign[1] + c * sign.prod(axis=0),
            {"a": 0.5, "b": 0.3, "a:b:c": 0.2},
        ),
        "offset": ({"x": (x, unit), "y": (y, unit)}, 1e9 + d * x + c * y, {"x": 0.8, "y": 0.2}),
    }[name]
    table = pd.DataFrame({column: values for column, (values, _) in columns.items()}).assign(cost=cost)
    return table, {column: written for column, (_, written) in columns.items()}, truth
