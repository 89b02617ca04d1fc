"""Ranks and tests against SciPy and autorank, and the cases in which there is no comparison."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from heurlens.analysis.comparison.comparing import compare_algorithms
from heurlens.design.regression_options import RegressionOptions
from heurlens.readers.dataset import read_dataset
from heurlens.readers.options import ReadOptions
from tests.analysis.made_runs import random_design
from tests.needs import need_module


def compared(table, **options):
    return compare_algorithms(read_dataset(table, ReadOptions(**options)).runs, RegressionOptions())


def holm(p):
    return multipletests(p, method="holm")[1]


def crossed(seed=0, instances=20, algorithms="ABC", seeds=3):
    """Each algorithm is 2% worse than the one before; but on the class `odd`, the last is the best."""
    rng = np.random.default_rng(seed)
    table = pd.MultiIndex.from_product(
        [range(instances), list(algorithms), range(seeds)], names=["instance", "algorithm", "seed"]
    ).to_frame(index=False)
    table["kind"] = np.where(table["instance"] % 4 == 1, "odd", "usual")
    loss = 0.02 * table["algorithm"].map(algorithms.index)
    loss = loss.mask((table["kind"] == "odd") & (table["algorithm"] == algorithms[-1]), -0.05)
    cost = (100 + 7 * table["instance"]) * (1 + loss + rng.normal(0, 0.004, len(table)))
    return table.assign(cost=cost, instance="i" + table["instance"].astype(str))


def assert_equal_to_scipy(comparison, means):
    assert dict(comparison.ranks[["algorithm", "mean_rank"]].to_numpy()) == pytest.approx(
        dict(means.round(9).rank(axis=1).mean())
    )
    assert comparison.friedman["p"][0] == pytest.approx(
        stats.friedmanchisquare(*means.round(9).T.to_numpy()).pvalue
    )
    pairs = comparison.pairs
    # SciPy's documentation asks for rounded differences.
    differences = [(means[b] - means[a]).round(9) for a, b in zip(pairs["a"], pairs["b"], strict=True)]
    p = [stats.wilcoxon(each).pvalue for each in differences]
    np.testing.assert_allclose(pairs["p_holm"], holm(p), rtol=1e-9)
    for row, signs in zip(pairs.itertuples(), np.sign(differences), strict=True):
        assert (row.wins, row.ties, row.losses) == tuple((signs == sign).sum() for sign in (1, 0, -1))


def test_pyvrps_variants_give_scipys_and_autoranks_results(real):
    table = pd.read_csv(real / "pyvrp-variants.csv")
    comparison = compared(table, response="gap")
    means = table.pivot_table(index="instance", columns="algorithm", values="gap")
    assert_equal_to_scipy(comparison, means)
    need_module("autorank")
    from autorank import autorank

    peer = autorank(means.reset_index(drop=True), order="ascending")
    assert peer.omnibus == "friedman"
    assert comparison.friedman["p"][0] == pytest.approx(peer.pvalue)
    assert dict(comparison.ranks[["algorithm", "mean_rank"]].to_numpy()) == pytest.approx(
        dict(peer.rankdf["meanrank"])
    )
    (losses,) = [each for each in comparison.sentences if "Granular10 wins" in each]
    assert "class R2 (11 of 11" in losses
    assert "class RC2 (8 of 8" in losses


@pytest.mark.parametrize("seed", range(4))
def test_any_crossed_table_gives_scipys_results(seed):
    table, maximise = crossed(seed, 14 + 9 * seed, "ABCDEF"[: 3 + seed], 1 + seed % 2), seed > 1
    table["cost"] = table["cost"].round(-(seed % 2))  # which makes ties
    means = table.pivot_table(index="instance", columns="algorithm", values="cost")
    assert_equal_to_scipy(compared(table, maximise=maximise), -means if maximise else means)


def test_it_says_who_wins_where():
    comparison = compared(crossed())
    assert any("A on kind usual" in each and "C on kind odd" in each for each in comparison.sentences)
    assert any("mostly wins on kind odd (5 of 5" in each for each in comparison.sentences)
    winners = comparison.instances.query("wins and algorithm == 'C'")
    assert set(winners["instance"]) == {"i1", "i5", "i9", "i13", "i17"}


def test_the_table_by_class_has_the_means_of_each_instances_best_and_mean():
    table = crossed()
    own = table.query("kind == 'odd' and algorithm == 'B'").groupby("instance")["cost"]
    row = compared(table).by_class.set_index(["class", "algorithm"]).loc["odd", "B"]
    assert (row["instances"], row["best"], row["mean"]) == pytest.approx(
        (5, own.min().mean(), own.mean().mean())
    )


def test_sums_in_another_order_are_ties():
    costs = {"A": [0.1, 0.2, 0.3 + 1e-16], "B": [0.3, 0.2, 0.1]}
    rows = [
        (f"i{at}", name, seed, x + at)
        for at in range(5)
        for name in costs
        for seed, x in enumerate(costs[name])
    ]
    pairs = compared(pd.DataFrame(rows, columns=["instance", "algorithm", "seed", "cost"])).pairs
    assert (pairs["ties"][0], pairs["p_holm"][0]) == (5, 1)


def test_a_family_counts_once_in_the_tests():
    table = crossed(instances=6, algorithms="AB")
    copies = pd.concat(
        [table.assign(family=table["instance"], instance=table["instance"] + each) for each in "xyz"]
    )
    assert compared(copies, family="family").pairs["p"][0] == compared(table).pairs["p"][0]


def test_each_context_has_its_own_comparison():
    table = crossed(algorithms="AB").drop(columns="kind")
    swapped = table.assign(algorithm=table["algorithm"].map({"A": "B", "B": "A"}))
    both = pd.concat([table.assign(threads=1), swapped.assign(threads=8)])
    leaders = compared(both, contexts=["threads"]).ranks.groupby("where")["algorithm"].first()
    assert dict(leaders) == {"threads=1": "A", "threads=8": "B"}


def test_an_instance_without_every_result_is_left_out_with_a_note():
    comparison = compared(crossed().query("not (instance == 'i3' and algorithm == 'B')"))
    assert comparison.friedman["instances"][0] == 19
    assert "leaves out 1 instance" in comparison.sentences[-1]


def test_random_settings_have_no_comparison():
    assert compared(random_design()) is None
