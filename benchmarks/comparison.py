"""Ranks and tests of algorithms that met the same instances, beside autorank."""

import io
from contextlib import redirect_stdout
from functools import partial

import numpy as np
import pandas as pd
from autorank import autorank
from scikit_posthocs import posthoc_wilcoxon

from benchmarks.harness import Row, cpu_seconds
from heurlens.analysis.comparison.comparing import compare_algorithms
from heurlens.design.regression_options import RegressionOptions
from heurlens.readers.dataset import read_dataset
from heurlens.readers.options import ReadOptions

CASES = [
    (False, "ranks and Friedman's test", "autorank"),
    (True, "with all pairs", "autorank and scikit-posthocs"),
]


def ours(runs, pairwise):
    comparison = compare_algorithms(runs, RegressionOptions())
    return comparison.ranks, comparison.friedman, pairwise and comparison.pairs


def theirs(table, pairwise):
    """autorank starts from each algorithm's mean on each instance, and has no pairwise Wilcoxon tests."""
    means = table.pivot_table(index="instance", columns="algorithm", values="cost")
    with redirect_stdout(io.StringIO()):
        ranks = autorank(means.reset_index(drop=True), order="ascending")
    return ranks, pairwise and posthoc_wilcoxon(means.to_numpy().T, p_adjust="holm")


def measure(peers):
    random = np.random.default_rng(0)
    for instances, algorithms in ((50, 6), (500, 12), (3000, 12)):
        names = [[f"i{n}" for n in range(instances)], [f"a{n}" for n in range(algorithms)], range(3)]
        table = pd.MultiIndex.from_product(names, names=["instance", "algorithm", "seed"]).to_frame(
            index=False
        )
        table["cost"] = random.lognormal(0.05 * pd.factorize(table["algorithm"])[0], 1)
        runs = read_dataset(table, ReadOptions()).runs
        for pairwise, case, peer in CASES:
            times = [
                cpu_seconds(work, 5)
                for work in (partial(ours, runs, pairwise), partial(theirs, table, pairwise))
            ]
            yield Row(
                "comparison",
                f"{case}, {algorithms} algorithms on {instances:,} instances",
                times[0],
                peer,
                times[1],
                2,
            )
