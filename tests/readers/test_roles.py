import numpy as np
import pandas as pd
import pytest

from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.readers.roles.inference import infer_roles
from tests.analysis.made_runs import infer_runs, race, random_design

PARAMETERS = ["move", "rate", "idle", "depth"]


def names(factors):
    return [factor.name for factor in factors]


def test_a_feature_is_what_an_instance_fixes():
    space = infer_runs(random_design().assign(fixed=3), "cost", "instance").space
    assert names(space.features) == ["size"]
    assert names(space.parameters) == [*PARAMETERS, "fixed"]
    assert space["fixed"].constant


@pytest.mark.parametrize("crossed", [False, True])
@pytest.mark.parametrize(
    "name, make",
    [
        ("seed", lambda t, rng: rng.integers(0, 5, len(t))),
        ("Run No.", lambda t, rng: rng.integers(0, 5, len(t))),
        ("zeile", lambda t, rng: rng.permutation(len(t)) + 1),
        ("lauf", lambda t, rng: t.groupby("instance").cumcount()),
        ("zufall", lambda t, rng: rng.integers(0, 2**31, len(t))),
        ("logdatei", lambda t, rng: [f"{row}.log" for row in t.index]),
        ("time (s)", lambda t, rng: rng.random(len(t))),
        ("runtime", lambda t, rng: rng.lognormal(size=len(t))),
        ("seconds", lambda t, rng: t["rate"] + rng.normal(0, 0.02, len(t))),
        ("pfad", lambda t, rng: "data/" + t["instance"]),
        ("nummer", lambda t, rng: pd.factorize(t["instance"])[0] + 1),
    ],
)
def test_bystanders_are_set_aside_by_name_or_by_data(name, make, crossed):
    table = random_design(crossed=crossed)
    table[name] = make(table, np.random.default_rng(1))
    roles = infer_roles(table, "cost", "instance")
    assert list(roles.set_aside) == [name]
    assert names(roles.runs.space.parameters) == PARAMETERS


@pytest.mark.parametrize("label", [int, "c{}".format])
def test_a_tuners_setting_id_is_set_aside(label):
    table = race()
    table["kandidat"] = table.groupby("rate").ngroup().map(label)
    assert list(infer_roles(table, "cost", "instance").set_aside) == ["kandidat"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("crossed", [False, True])
def test_parameters_are_kept_however_they_were_drawn(seed, crossed):
    table, rng = random_design(seed=seed, settings=30, crossed=crossed), np.random.default_rng(seed + 50)
    count = 30 if crossed else len(table)
    drawn = {
        "normal": rng.normal(size=count),
        "lognormal": rng.lognormal(size=count),
        "triangular": rng.triangular(0, 0.2, 1, count),
        "tenure": rng.integers(1, 11, count),
        "moves": rng.integers(1e5, 1e7, count),
        "time (s)": rng.permutation(np.resize([10, 30, 60], count)),
        "iterations": rng.integers(100, 10_000, count),
        "time_limit": rng.lognormal(size=count),
    }
    table = table.assign(**{name: np.resize(values, len(table)) for name, values in drawn.items()})
    table["cost"] *= 1 - table["iterations"] / 1e5
    assert infer_roles(table, "cost", "instance").set_aside == {}


def test_named_roles_overrule_the_data():
    table = random_design().assign(rep=np.arange(360) % 3)
    runs = infer_runs(table, "COST", "Instance", parameters=["rep", "size"], ignore="idle")
    assert names(runs.space.parameters) == ["size", "move", "rate", "depth", "rep"]


def test_our_own_run_table_stands_as_it_is():
    table = random_design().rename(columns={"size": "runtime"})
    table.insert(6, "seed", np.arange(360) * 7)
    table = table.assign(status="ok", iterations=table["runtime"] * 2, vehicles=np.arange(360) % 3)
    space = infer_runs(table, "cost", "instance").space
    assert (names(space.features), names(space.parameters)) == (["runtime"], PARAMETERS)


def test_text_and_categoricals_stay_levels():
    columns = {
        "text": ["2", "10", "1", "2"],
        "category": pd.Categorical([4096, 1, 1, 64], [4096, 64, 1], ordered=True),
        "odd": ["None", "on", "1", "NA"],
        "flag": [True, False, True, True],
        "sets": ["Worst", "Random", "RandomWorst", "Worst"],
        "cost": [1, 2, 3, 4],
    }
    runs = infer_runs(pd.DataFrame(columns), "cost", None)
    assert [factor.domain for factor in runs.space] == [
        Levels(("1", "2", "10")),
        Levels(("4096", "64", "1"), ordered=True),
        Levels(("1", "None", "on")),
        Levels(("false", "true")),
        Levels.subsets(["Random", "Worst"]),
    ]
    assert runs.table["odd"].isna().tolist() == [False, False, False, True]


def test_declared_types_are_kept():
    table = pd.DataFrame(
        {"a": ["NA", "x", "", "<NA>"], "b": [1, 2, 2, 1], "c": [1, 9, 4, 2], "cost": range(4)}
    )
    declared = {"a": ["NA", "x"], "b": ["1", "2"], "c": "log_integer(1, 100)"}
    runs = infer_runs(table, "cost", None, parameters=declared)
    assert runs.table["a"].isna().tolist() == [False, False, True, True]
    assert runs.table["b"].tolist() == ["1", "2", "2", "1"]
    assert runs.space["c"].domain == Range(1, 100, integer=True, log=True)
    assert not runs.space["c"].as_observed


def test_a_condition_is_inferred_only_where_it_is_exact():
    table = random_design().rename(columns={"move": "a:`b"})
    when = infer_runs(table, "cost", "instance").space["depth"].when
    assert [when.holds({"a:`b": move}) for move in ("swap", "insert", "reverse")] == [False, True, True]
    table.loc[table["depth"].idxmax(), "depth"] = np.nan
    assert infer_runs(table, "cost", "instance").space["depth"].when is None


def test_features_that_vary_together_are_grouped():
    table, rng = random_design(instances=60, settings=4), np.random.default_rng(0)
    table["machines"] = table["size"] // 20 + np.repeat(rng.integers(0, 4, 60), 4)
    table["spread"] = np.repeat(rng.random(60), 4)
    assert infer_runs(table, "cost", "instance").space.dependent_features == (("size", "machines"),)


def test_failed_runs_are_counted():
    table = random_design().astype({"cost": object})
    table.loc[:4, "cost"] = [np.nan, np.inf, "timeout", ">3600", None]
    runs = infer_runs(table, "cost", "instance")
    assert (len(runs), runs.dropped) == (355, 5)


@pytest.mark.parametrize(
    "column, cell, options, message",
    [
        ("cost", "12,5", {}, "'cost' holds '12,5'"),
        ("cost", "(12.5)", {}, r"'cost' holds '\(12.5\)'"),
        ("rate", "about 1", {}, "'rate': it holds numbers and also 'about 1'"),
        ("instance", None, {}, "run 3 has no 'instance'"),
        ("rate", 7, {"parameters": {"rate": "uniform(0, 1)"}}, "'rate': 7 is not allowed"),
        ("move", "swop", {"parameters": {"move": ["swap", "insert", "reverse"]}}, "did you mean 'swap'"),
        ("rate", 0.5, {"features": ["rate"]}, "varies within an instance"),
        ("rate", 0.5, {"ignore": ["rat"]}, "did you mean 'rate'"),
        ("rate", 0.5, {"ignore": ["rate"], "parameters": ["rate"]}, "two roles"),
    ],
)
def test_doubtful_tables_are_refused(column, cell, options, message):
    table = random_design().astype({column: object})
    table.loc[2, column] = cell
    with pytest.raises(InputError, match=message):
        infer_runs(table, "cost", "instance", **options)
