from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import heurlens as hl
from heurlens.analysis.importance.ablation import ablate, endpoints
from heurlens.analysis.importance.selection import select
from heurlens.design.importance_options import ImportanceOptions
from heurlens.readers.roles.inference import infer_roles
from heurlens.saving import contents
from tests.exploring import explore

DECLARED = {"size": "ordinal(16, 4096, 512)", "count": "log_integer(1, 1000)", "level": ["1", "2"]}


@pytest.fixture
def runs():
    rng, rows = np.random.default_rng(0), 200
    table = pd.DataFrame(
        {
            "size": rng.choice([16, 512, 4096], rows),
            "count": np.round(10 ** rng.uniform(0, 3, rows)),
            "level": rng.choice(["1", "2"], rows),
            "a:b <i>": rng.random(rows),
            "instance": np.arange(rows) % 10,
        }
    )
    return table.assign(cost=2.0 * (table["level"] == "2") + table["a:b <i>"] + 10 * table["instance"])


def test_columns_are_matched_by_name(runs):
    first, second = (
        hl.fanova(table, "cost", "instance", resamples=2) for table in (runs, runs.iloc[:, ::-1])
    )
    pd.testing.assert_frame_equal(first.table, second.table)
    assert first.effects[:2] == [("level",), ("a:b <i>",)]
    assert "<i>" not in first._repr_html_()


def test_declared_types_are_kept_and_any_pair_has_a_marginal(runs):
    result = hl.fanova(runs, instance="instance", parameters=DECLARED)
    assert list(result.marginal("size").index) == ["16", "4096", "512"]
    assert list(result.marginal("level").index) == ["1", "2"]
    assert np.median(result.marginal("count").index) < 100
    for pair in combinations(runs.columns[:4], 2):
        marginal = result.marginal(*pair)
        assert len(marginal) >= 6
        assert marginal["mean"].between(0, 1).all()


def test_costs_are_normalised_whether_or_not_the_instance_is_named(runs):
    unnamed = hl.fanova(runs)
    assert unnamed.table.equals(hl.fanova(runs, instance="instance").table)
    assert (unnamed.costs, hl.fanova(runs, costs="raw").costs) == ("min-max", "raw")
    assert ("instance",) not in unnamed.effects


def test_a_constant_has_no_share_and_a_single_parameter_all(runs):
    table = hl.fanova(runs[["level", "cost"]].assign(fixed=3)).table
    assert table.set_index("effect")["share"].to_dict() == pytest.approx(
        {"level": 1, "fixed": 0, "fixed:level": 0}
    )
    assert list(hl.fanova(runs[["level", "cost"]]).table["share"]) == pytest.approx([1])


def test_costs_that_are_not_finite_are_counted_and_left_out(runs):
    spoilt = pd.concat([runs, runs[:3].assign(cost=[np.nan, np.inf, -np.inf])])
    result = hl.fanova(spoilt, instance="instance")
    pd.testing.assert_frame_equal(result.table, hl.fanova(runs, instance="instance").table)
    assert "3 runs without a finite cost" in result._repr_html_()


@pytest.mark.parametrize("inactive", ["", "NA", "<NA>"])
def test_each_spelling_of_inactive_is_read_and_shown(runs, inactive):
    child = runs["a:b <i>"].where(runs["level"] == "2")
    clean = hl.fanova(runs.assign(**{"a:b <i>": child}), instance="instance").table
    spelt = runs.assign(**{"a:b <i>": child.astype(object).fillna(inactive)})
    pd.testing.assert_frame_equal(hl.fanova(spelt, instance="instance").table, clean)
    assert clean.set_index("effect")["active"]["a:b <i>"] == child.notna().mean()


def test_na_is_a_level_if_declared(runs):
    runs["level"] = runs["level"].replace("2", "NA")
    best = hl.fanova(runs, instance="instance", parameters={"level": ["1", "NA"]}).table.iloc[0]
    assert (best["effect"], best["active"]) == ("level", 1)


def test_selection_and_ablation_take_a_table(runs):
    assert hl.select(runs, instance="instance", repeats=2).table["factor"][0] == "level"
    worst, best = (runs.loc[row] for row in runs["cost"][::10].agg(["idxmax", "idxmin"]))
    assert hl.ablate(runs, worst, best, instance="instance").table["parameter"][1] == "level"
    with pytest.raises(hl.InputError, match="target: this setting is forbidden"):
        hl.ablate(runs, worst, best, forbidden=["level == 1"])


@pytest.mark.parametrize(
    ("change", "instance"),
    [
        (lambda t: t[:20], "instance"),
        (lambda t: t[:2], "instance"),
        (lambda t: t.assign(instance=1), "instance"),
        (lambda t: t.assign(instance=t["instance"] % 2), "instance"),
        (lambda t: t.assign(instance=t.index), "instance"),
        (lambda t: t.drop(columns="instance"), None),
        (lambda t: t.assign(cost=0.1), "instance"),
        (lambda t: t.drop(columns="instance").assign(cost=t["cost"] * -1e300), None),
        (lambda t: t[["instance", "cost"]].assign(feature=t["instance"] ** 2), "instance"),
    ],
)
def test_awkward_tables_get_an_answer(runs, change, instance):
    typed, options = (
        infer_roles(change(runs), "cost", instance).runs,
        ImportanceOptions(resamples=2, repeats=2),
    )
    exploration = explore(typed, options, 0)
    numbers = exploration.main.table[["share", "low", "high", "floor"]]
    assert ((numbers >= 0) & (numbers <= 1)).all(axis=None)
    for result in (
        exploration,
        select(typed, options, 0),
        ablate(typed, *endpoints(typed, options, 0), options, 0),
    ):
        assert all("inf" not in text for text in contents(result).values())


@pytest.mark.parametrize("given", [{"order": 0}, {"wieghts": "uniform"}, {"seed": -1}, {"subset": ["z"]}])
def test_a_bad_argument_is_named(runs, given):
    with pytest.raises(hl.InputError, match=next(iter(given))):
        hl.fanova(runs, **given)
