"""How classes and families are split, in a study and in a table."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import heurlens as hl
from heurlens.design.errors import InputError
from heurlens.experiment.sample import draw_sample
from tests import toy
from tests.experiment.test_studies import load, solve

FILES = {"files": "data", "features": "features.csv"}


def write(folder, **instances):
    config = toy.write_study(folder, files=24, instances=FILES | instances)
    rows = [(f"i{n}.txt", 10 + n, "rare" if n < 6 else "usual", f"f{n // 3}") for n in range(24)]
    table = pd.DataFrame(rows, columns=["instance", "size", "kind", "origin"])
    table.drop(columns=[] if "family" in instances else "origin").to_csv(folder / "features.csv", index=False)
    return config


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("instances", [{}, {"family": "origin"}])
def test_each_split_gets_half_of_each_class_and_whole_families(tmp_path, seed, instances):
    config = write(tmp_path, **instances)
    config.write_text(config.read_text().replace("seed: 5", f"seed: {seed}"))
    sample = draw_sample(load(config))
    halves = [sample.entries[split] for split in ("explore", "confirm")]
    assert [Counter(entry.features["kind"] for entry in half) for half in halves] == [
        {"rare": 3, "usual": 9}
    ] * 2
    first, second = ({entry.family for entry in half} - {None} for half in halves)
    assert (len(first), len(first | second)) == ((4, 8) if instances else (0, 0))
    assert [factor.name for factor in sample.space.features] == ["size", "kind"]


def test_naming_classes_and_families_keeps_the_stored_runs(tmp_path):
    assert solve(toy.write_study(tmp_path, files=24))[1] == 24 * 6
    table, solved = solve(write(tmp_path, family="origin"))
    assert (solved, table["origin"].nunique()) == (0, 8)


def test_a_misspelt_family_column_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no column 'orign'.*origin"):
        draw_sample(load(write(tmp_path, family="orign")))


def copies(seed):
    """Eight families of five. Each has its own effect of `method`, and those average to nothing."""
    random = np.random.default_rng(seed)
    instance = np.repeat(np.arange(40), 12)
    family, b = instance // 5, random.random(len(instance)) < 0.5
    cost = np.exp(b * 0.04 * random.normal(size=8)[family] + 0.02 * random.normal(size=len(b)))
    kind = np.array(["C", "R", "RC", "RC"])[family // 2]
    columns = {
        "instance": instance,
        "origin": family,
        "kind": kind,
        "method": np.where(b, "b", "a"),
        "cost": cost,
    }
    return pd.DataFrame(columns)


def test_a_tables_families_stay_together_and_widen_every_error():
    plan = {"plan": {"effects": ["method"]}}
    blind = hl.analyse(copies(0), ignore=["origin"], regression=plan)
    told = hl.analyse(copies(0), family="Origin", regression=plan)
    first, second = (set(half.table["instance"].astype(int) // 5) for half in (told.explore, told.confirm))
    assert len(first) == len(second) == 4 and not first & second
    assert set(told.explore.table["kind"]) == set(told.confirm.table["kind"]) == {"C", "R", "RC"}
    assert not told.explore.space["kind"].domain.members

    def widths(result):
        return [
            (table["high"] - table["low"]).iloc[row]
            for table, row in ((result.contrasts, 0), (result.fit.table, 1))
        ]

    assert np.all(np.array(widths(told)) > 1.8 * np.array(widths(blind)))


def test_an_instance_in_two_families_is_refused():
    table = copies(0)
    table.loc[0, "origin"] = 7
    with pytest.raises(InputError, match="the instance '0' needs exactly one 'origin'"):
        hl.analyse(table, family="origin")


@pytest.mark.slow
def test_each_region_of_the_advice_is_checked_on_enough_instances(tmp_path):
    crossing = toy.SOLVER.replace(
        '0.3 * (setting["move"] == "slow")', '(0.2 if size < 24 else -0.2) * (setting["move"] == "slow")'
    )
    toy.write_study(tmp_path, files=44, solver_source=crossing, settings=8, instances=FILES | {"count": 20})
    toy.call(toy.heurlens_command("results/toy/findings.md"), tmp_path)
    advice = pd.read_csv(tmp_path / "results/toy/advice.csv")
    assert list(advice["setting"].str[:11]) == ["move = fast", "move = slow"]
    assert list(advice["fresh_instances"]) == [12, 12]
