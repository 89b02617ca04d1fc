import numpy as np
import pandas as pd
import pytest

from heurlens.design.errors import InputError
from heurlens.readers.dataset import read_dataset
from heurlens.readers.options import ReadOptions
from tests.analysis.made_runs import race, random_design


def read(source, **request):
    return read_dataset(source, ReadOptions(**request))


@pytest.mark.parametrize("name", ["instance_name", "Instanz", "problem", "File", "InstanceID"])
def test_an_obvious_instance_column_is_recognised_and_reported(name):
    dataset = read(random_design().rename(columns={"instance": name}))
    assert dataset.runs.instance == name
    assert dataset.notes == [f"'{name}' was taken to name the instances."]


def test_instance_names_that_look_like_numbers_stay_apart(tmp_path):
    (tmp_path / "runs.csv").write_text("problem,k,cost\n1.1,1,5\n1.1,2,6\n1.10,1,7\n1.10,2,8\n")
    assert set(read(tmp_path / "runs.csv").runs.table["problem"]) == {"1.1", "1.10"}


def test_the_order_of_rows_does_not_matter():
    table = random_design()
    first, second = read(table), read(table.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(first.runs.table, second.runs.table)
    assert first.runs.space == second.runs.space


def test_the_account_says_how_empty_cells_were_read():
    table = random_design()
    reading = read(table).roles.set_index("column").loc["depth", "read as"]
    assert f"inactive (empty or NA) in {(table['move'] == 'swap').sum()} runs" in reading
    assert reading.endswith("active when move in ['insert', 'reverse']")


@pytest.mark.parametrize("seed", range(8))
def test_a_clean_design_needs_no_note(seed):
    assert read(random_design(12, 4 + seed, seed), instance="instance").notes == []


def test_a_declared_level_na_survives_a_file(tmp_path):
    (tmp_path / "runs.csv").write_text("k,cost\n1,5\nNA,6\n,7\n2,8\n")
    table = read(tmp_path / "runs.csv", parameters={"k": [1, 2, "NA"]}).runs.table
    assert table["k"].cat.codes.tolist() == [0, 1, 2, -1]


def failing(mark):
    table = random_design()
    failed = (table["move"] == "reverse") & (table.index % 2 == 0)
    return table, failed, table.assign(cost=table["cost"].astype(object).mask(failed, mark))


@pytest.mark.parametrize("maximise", [False, True])
@pytest.mark.parametrize("mark", ["timeout", np.inf, 1e9])
def test_failures_that_depend_on_a_parameter_count_against_it(mark, maximise):
    table, failed, given = failing(mark)
    dataset = read(given, maximise=maximise)
    worst = table[~failed].groupby("instance")["cost"].agg("min" if maximise else "max")
    expected = table["cost"].mask(failed, table["instance"].map(worst))
    assert np.array_equal(np.sort(dataset.runs.table["cost"]), np.sort(expected))
    assert (
        f"{failed.sum()} of the {(table['move'] == 'reverse').sum()} runs with move == 'reverse'"
        in dataset.notes[-1]
    )
    assert read(given, penalise=False).runs.dropped == len(dataset.failures) == failed.sum()


def test_empty_cells_and_stray_failures_are_left_out():
    table, failed, given = failing(np.nan)
    assert (read(given).runs.dropped, read(given, penalise=True).runs.dropped) == (failed.sum(), 0)
    assert read(table.assign(cost=table["cost"].mask(table.index % 17 == 0, np.inf))).runs.dropped == 22


@pytest.mark.parametrize("mark", [999_999_999, 2**31 - 1])
def test_a_number_that_marks_failure_is_no_cost(mark):
    table = random_design()
    table["cost"] = table["cost"] + 100_000
    table.loc[[3, 100], "cost"] = mark
    assert (read(table).runs.dropped, read(table, literal_costs=True).runs.dropped) == (2, 0)


@pytest.mark.parametrize(
    "costs",
    [
        lambda cost, best: 100 * (cost / best - 1),
        lambda cost, best: np.floor((cost - best) / 10),
        lambda cost, best: np.exp(40 * cost / best),
        lambda cost, best: -cost,
    ],
)
def test_gaps_counts_and_heavy_tails_are_costs(costs):
    table = random_design()
    table["cost"] = costs(table["cost"], table.groupby("instance")["cost"].transform("min"))
    assert read(table).runs.dropped == 0


def wide():
    rng = np.random.default_rng(0)
    best = rng.integers(1000, 9000, 14)
    costs = {name: (best * rng.uniform(1, 1.1, 14)).round() for name in ("GA", "ILS", "SA")}
    return pd.DataFrame({"instance": list("abcdefghijklmn"), "bks": best, **costs})


def test_a_column_an_algorithm_reads_as_the_long_table():
    long = wide().melt(["instance", "bks"], var_name="algorithm", value_name="cost")
    pd.testing.assert_frame_equal(
        read(wide(), response=["ga", "ILS", "SA"]).runs.table, read(long).runs.table
    )


def test_round_numbers_that_bear_on_the_cost_are_a_parameter_whatever_their_name():
    table = random_design()
    table["iterations"] = np.random.default_rng(0).choice([1000, 5000, 20000], len(table), p=[0.6, 0.3, 0.1])
    table["cost"] *= table["iterations"] ** -0.1
    assert "iterations" in read(table).runs.space.names


@pytest.mark.parametrize("form", ["{}", "{}.tsp", "C:\\data\\{}.TSP"])
def test_a_features_table_is_joined_by_name(tmp_path, form):
    table = random_design()
    features = table[["instance", "size"]].drop_duplicates()[::-1]
    features.assign(instance=features["instance"].map(form.format)).to_csv(tmp_path / "f.csv", sep=";")
    joined = read(table.drop(columns="size"), feature_table=tmp_path / "f.csv").runs
    pd.testing.assert_frame_equal(joined.table, read(table).runs.table, check_like=True)


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda f: f[1:], "no row is named 'i0'"),
        (lambda f: pd.concat([f, f[:1].assign(jobs=1)]), "two different rows describe 'i0'"),
        (lambda f: f[["jobs"]], "add one named 'instance'"),
        (lambda f: f.assign(rate=1), "another column 'rate'"),
    ],
)
def test_a_features_table_that_does_not_fit(change, message):
    table = random_design()
    features = table[["instance", "size"]].drop_duplicates().rename(columns={"size": "jobs"})
    with pytest.raises(InputError, match=message):
        read(table, feature_table=change(features))


def test_the_user_has_the_last_word_on_tuning():
    assert read(race()).runs.design.tuned and read(race()).tuning
    assert read(race(), tuned=False).runs.design.tuned is None
    assert read(random_design(), tuned=True).tuning


def test_a_huge_instance_is_no_mark():
    table = random_design()
    table["cost"] = (table["cost"] + 100_000).mask(table["instance"] == "i0", 18_660_188_123)
    assert read(table).runs.dropped == 0


def test_an_empty_cell_does_not_count_against_its_setting():
    assert [len(read(failing(mark)[2]).runs.failure_regions) for mark in (np.nan, "crash")] == [0, 1]


def test_a_size_that_is_near_the_cost_makes_no_wide_table():
    table = random_design(30, 1).rename(columns={"cost": "length"})
    table["length"] /= 10
    for named in ({}, {"parameters": table.columns[2:4]}):
        assert len(read(table, response="length", **named).runs) == 30
