"""How often the intervals for censored times are wrong, on simulated studies whose truth is known.

python -m benchmarks.censoring [STUDIES]

Each study has 40 instances and 20 settings on each, and a third of its runs are censored.
"""

import sys

import numpy as np
import pandas as pd

from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.contrasts.censoring_check import check_censoring
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels, Range
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import Factor, Space

SPACE = Space(
    (
        Factor("move", Levels(("a", "b", "c"))),
        Factor("restart", Levels(("off", "on"))),
        Factor("rate", Range(0, 1)),
        Factor("idle", Range(0, 1)),
        Factor("size", Range(0, 1), "feature"),
    )
)
EFFECTS = {
    "move": lambda column: column.map({"a": 0, "b": 0.7, "c": 0.2}).astype(float),
    "restart": lambda column: -0.36 * (column == "on"),
    "rate": lambda column: 0.8 * column,
    "idle": lambda column: 0 * column,
}
"""On the log time."""


def _by_instance(random, table):
    return np.exp(random.normal(0, 0.5, table["instance"].nunique()))[table["instance"]]


# Each has the mean 0, so the true ratios stay the same.
NOISES = {
    "log-normal": lambda random, table: random.normal(0, 0.6, len(table)),
    "the spread differs by instance": lambda r, table: r.normal(0, 0.6, len(table)) * _by_instance(r, table),
    "the spread differs by setting": lambda r, table: r.normal(
        0, np.where(table["restart"] == "on", 1.1, 0.6)
    ),
    "exponential times": lambda random, table: np.log(random.exponential(size=len(table))) + np.euler_gamma,
    "Pareto times": lambda random, table: 0.6 * (random.exponential(size=len(table)) - 1),
    "heavy tails (t, 3 df)": lambda random, table: 0.4 * random.standard_t(3, len(table)),
    "one setting stalls in 15% of its runs": lambda random, table: (
        random.normal(0, 0.6, len(table))
        + 6 * (table["restart"] == "on") * ((random.random(len(table)) < 0.15) - 0.15)
    ),
}


def simulate(seed, noise, instances=40):
    """The table has the true `time`."""
    random, codes = np.random.default_rng(seed), np.repeat(np.arange(instances), 20)
    table = pd.DataFrame({"instance": codes, "size": random.random(instances)[codes]})
    for factor in SPACE.parameters:
        levels = isinstance(factor.domain, Levels)
        table[factor.name] = (
            random.choice(factor.domain.values, len(codes)) if levels else random.random(len(codes))
        )
    hardness = 3 * table["size"] + random.normal(0, 0.7, instances)[codes]
    logs = hardness + sum(effect(table[name]) for name, effect in EFFECTS.items()) + noise(random, table)
    return table.assign(time=np.exp(logs))


def has_a_wrong_interval(contrasts):
    """Of all that contrasts.csv would hold."""
    for answer in (*contrasts.answers, *contrasts.converses, *contrasts.ends):
        axis, context = answer.axis, answer.context
        effect = pd.Series(EFFECTS[axis.name](contrasts.runs.table[axis.name]).to_numpy())
        places = context.codes if context else np.zeros(len(effect), dtype=int)
        means = effect.groupby([axis.codes, places]).mean().unstack().loc[range(len(axis))].to_numpy()
        truth = means[answer.pairs[:, 0]] - means[answer.pairs[:, 1]]
        if (np.abs(answer.differences.value - truth) > answer.differences.half).any():
            return True
    return False


def rates(noise, studies):
    """Per cent of the studies: wrong; failing the check; wrong but passing it; and wrong with capped
    times."""
    rows = []
    for seed in range(studies):
        table = simulate(seed, noise)
        runs = Runs.of(table, SPACE, "time").censored_at(table["time"].quantile(2 / 3))
        contrasts = contrast(runs, RegressionOptions())
        wrong, passed = has_a_wrong_interval(contrasts), check_censoring(contrasts)[0]
        capped = contrast(Runs.of(runs.table, SPACE, "time"), RegressionOptions())
        rows.append((wrong, not passed, wrong and passed, has_a_wrong_interval(capped)))
    return 100 * np.mean(rows, axis=0)


if __name__ == "__main__":
    print(
        "| Times | A wrong interval | The check fails | Wrong, and the check passes | Wrong with capped "
        "times |"
    )
    print("|---|--:|--:|--:|--:|")
    for name, noise in NOISES.items():
        found = rates(noise, int(sys.argv[1]) if sys.argv[1:] else 200)
        print(f"| {name} | {' | '.join(f'{rate:.1f}' for rate in found)} |", flush=True)
