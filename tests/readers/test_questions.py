"""Tables as researchers keep them give the right reading, or one message whose every reading works."""

import io
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from heurlens.readers.dataset import read_dataset
from heurlens.readers.options import ReadOptions
from heurlens.readers.questions import Questions
from tests import toy
from tests.analysis.made_runs import race, random_design
from tests.analysis.test_comparison import crossed
from tests.needs import need_module

PARAMETERS = ["move", "rate", "idle", "depth"]
RNG = np.random.default_rng


def read(source, **options):
    return read_dataset(source, ReadOptions(**options))


def readings(source, **options):
    """Of the first question."""
    with pytest.raises(Questions) as asked:
        read(source, **options)
    return [read(source, **each) for each in asked.value.questions[0].readings.values()]


def parameters(dataset):
    return [factor.name for factor in dataset.runs.space.parameters]


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.runs.table, second.runs.table, check_like=True)
    assert sorted(parameters(first)) == sorted(parameters(second))


def saved(folder, text):
    (folder / "runs.csv").write_text(text)
    return folder / "runs.csv"


@pytest.mark.parametrize("crossed", [False, True])
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("dauer", lambda t: t["size"] ** 2 * RNG(1).lognormal(0, 0.3, len(t))),
        ("abstand", lambda t: t["cost"] / t.groupby("instance")["cost"].transform("min") - 1),
        ("fahrzeuge", lambda t: t["size"] // 40 + RNG(1).poisson(0.5, len(t))),
        ("removed", lambda t: (t["size"] * RNG(1).uniform(0.1, 0.4, len(t))).round()),
        ("iterations", lambda t: t["size"] * RNG(1).choice([20, 50, 100], len(t))),
    ],
)
def test_a_column_that_follows_from_others_is_asked_about(name, make, crossed):
    table = random_design(crossed=crossed)
    table[name] = make(table)
    assert list(map(parameters, readings(table))) == [PARAMETERS, [*PARAMETERS, name]]


@pytest.mark.parametrize("name", ["time_to_best", "extra_vehicles", "time"])
def test_a_column_named_like_a_result_that_bears_on_the_cost_is_asked_about(name):
    table = random_design().assign(**{name: RNG(1).integers(0, 3, 360)})
    table["cost"] *= 1 + table[name] / 10
    assert list(map(parameters, readings(table))) == [PARAMETERS, [*PARAMETERS, name]]


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("algorithm_id", ["SA", "GA"]),
        ("seed", ["near", "far"]),
        ("variant_id", [1, 2, 3]),
        ("tabu_length", [3, 7, 11]),
    ],
)
def test_a_name_alone_sets_no_parameter_aside(name, levels):
    table = random_design().assign(**{name: RNG(1).choice(levels, 360)})
    table["cost"] *= 1 + (table[name] == levels[0]) / 5
    assert parameters(read(table)) == [*PARAMETERS, name]


@pytest.mark.parametrize("seed", range(30))
def test_a_clean_table_is_never_asked_anything(seed):
    rng = RNG(seed)
    table = random_design(rng.integers(3, 40), rng.integers(2, 30), seed, crossed=seed % 2)
    table = table.sample(frac=rng.choice([1, 0.8]), random_state=seed)
    table = table.assign(
        seed=rng.integers(0, 999, len(table)), time=table["size"] * rng.lognormal(0, 0.2, len(table))
    )
    assert {"move", "rate"} <= set(parameters(read(table))) <= {"size", *PARAMETERS}
    assert parameters(read(race(seed))) == ["rate", "move"]


@pytest.mark.parametrize("mark", [-1, 0, 99_999])
def test_a_number_that_may_mark_a_failure_is_asked_about(mark):
    table = random_design()
    failed = (table["move"] == "swap") & (table.index % 3 == 0)
    as_failures, as_results = readings(table.assign(cost=table["cost"].mask(failed, mark)))
    assert (len(as_failures.failures), (as_results.runs.cost == mark).sum()) == (failed.sum(), failed.sum())
    assert set(as_failures.runs.cost) <= set(table["cost"])


@pytest.mark.parametrize("name", ["jobs", "aufträge"])
def test_instances_that_are_numbered_within_their_size(name):
    table = random_design().assign(
        **{name: np.repeat([20, 50, 100], 120), "instance": np.arange(360) // 15 % 8}
    )
    table = table.assign(cost=table["cost"] / table.pop("size") * table[name])
    first = readings(table)[0].runs
    assert (first.instance_count, [each.name for each in first.space.features]) == (24, [name])


def test_instances_under_an_unknown_name():
    assert (
        readings(random_design().rename(columns={"instance": "map"}).drop(columns="size"))[0].runs.instance
        == "map"
    )


def test_a_gain_is_not_minimised_unasked():
    assert [
        each.runs.maximise
        for each in readings(random_design().rename(columns={"cost": "profit"}), response="profit")
    ] == [True, False]


def test_a_rare_spelling_is_asked_about():
    table = random_design()
    slipped = table.assign(move=table["move"].mask(table.index == 0, table["move"].str.upper()))
    one, two = readings(slipped)
    assert sorted(one.runs.table["move"].astype(str)) == sorted(table["move"])
    assert len(two.runs.space["move"].domain.names) == 4


def test_all_questions_come_in_one_message_and_each_command_needs_no_more(tmp_path):
    table = random_design(12).assign(dauer=lambda t: t["size"] * RNG(1).lognormal(0, 0.1, len(t)))
    table.assign(cost=table["cost"].mask(table.index % 9 == 0, -1)).to_csv(
        tmp_path / "my runs.csv", index=False
    )
    said = toy.call(
        [*toy.HEURLENS, "analyse", "my runs.csv", "--out", "out", "--seed", "3"], tmp_path, succeeds=False
    )
    start = "heurlens analyse 'my runs.csv'"
    assert [
        " ".join(shlex.split(rest)) for rest in re.findall(f"{start} (.*) --seed 3 --out out\n", said)
    ] == [
        "--ignore dauer --failed cost == -1",
        "--parameter dauer --failed cost == -1",
        "--ignore dauer --failed cost == -1",
        "--ignore dauer --literal-costs",
    ]
    assert not (tmp_path / "out").exists()


def with_rows(table, *labels):
    """After every third instance, and at the end."""
    parts = [part for _, part in table.groupby(np.arange(len(table)) // 45)]
    return pd.concat([pd.concat([part, pd.DataFrame({"instance": labels, "cost": 5.0})]) for part in parts])


def with_means(table):
    means = table.groupby(["instance", "size"], as_index=False)["cost"].mean().round(2).assign(move="Average")
    return pd.concat([table, means]).sort_values("instance", kind="stable")


UNTIDY = {
    "summaries between": lambda t: with_rows(t, "Average", "Std."),
    "a mean for each instance": with_means,
    "a phrase at the foot": lambda t: pd.concat(
        [t, pd.DataFrame({"instance": ["times worse"], "cost": [3.0]})]
    ),
    "a blank feature": lambda t: t.assign(size=t["size"].mask(t.index == 7)),
    "a merged feature": lambda t: t.assign(size=t["size"].mask(t["instance"].duplicated())),
    "merged names": lambda t: t.assign(
        **{name: t[name].mask(t["instance"].duplicated()) for name in ("instance", "size")}
    ),
    "best, worst and time": lambda t: t.assign(
        best=t["cost"] - 9, worst=t["cost"] + RNG(1).random(360), time=t["size"] * t["rate"]
    ),
}


@pytest.mark.parametrize("way", UNTIDY)
def test_an_untidy_table_gives_the_clean_result(tmp_path, way):
    table = UNTIDY[way](random_design())
    assert_same(read(table), read(random_design()))
    assert_same(read(saved(tmp_path, table.to_csv(index=False))), read(random_design()))


def test_a_level_named_like_a_summary_and_a_parameter_with_one_value_for_each_instance_stay():
    table = random_design().replace({"move": {"swap": "mean", "insert": "max"}})
    table["depth"] = table["size"].where(table["move"] == "max")
    runs = readings(table)[1].runs
    assert (len(runs), runs.space["depth"].when.text) == (360, "move == 'max'")


LONG = pd.DataFrame(
    [
        (f"p{at:02}", 10 * at + 20, name, round((100 + 37 * at) * factor, 1))
        for at in range(14)
        for name, factor in (("GA", 1.1), ("ILS", 1), ("SA", 1.05))
    ],
    columns=["Instance", "n", "algorithm", "Mean"],
)
WIDE = LONG.assign(Best=LONG["Mean"] - 3, Time=RNG(1).random(42).round(2)).pivot(
    index=["Instance", "n"], columns="algorithm"
)
BY_ALGORITHM = WIDE.swaplevel(axis=1).sort_index(axis=1)
BODY = BY_ALGORITHM.to_csv(header=False)
TWO_ROWS = {
    "groups once": f",,GA,,,ILS,,,SA,,\nInstance,n{',Best,Mean,Time' * 3}\n{BODY}",
    "names above": f"Table 3\nInstance,n,GA,,,ILS,,,SA,,\n,{',Best,Mean,Time' * 3}\n{BODY}Avg.,{',1' * 9}\n",
    "pandas": BY_ALGORITHM.to_csv(),
    "algorithms below": WIDE.to_csv(),
}


@pytest.mark.parametrize("way", TWO_ROWS)
def test_a_header_of_two_rows(tmp_path, way):
    assert_same(read(saved(tmp_path, TWO_ROWS[way]), response="mean"), read(LONG, response="Mean"))
    assert {each.runs.response for each in readings(tmp_path / "runs.csv")} == {"Best", "Mean", "Time"}


def test_a_header_of_two_rows_in_a_workbook_and_in_a_dataframe(tmp_path):
    need_module("openpyxl")
    BY_ALGORITHM.to_excel(tmp_path / "runs.xlsx")  # which merges each algorithm's cells
    for source in (
        tmp_path / "runs.xlsx",
        BY_ALGORITHM,
        pd.read_csv(io.StringIO(WIDE.to_csv()), header=[0, 1], index_col=[0, 1]),
    ):
        assert_same(read(source, response="Mean"), read(LONG, response="Mean"))


def test_pandas_summaries_of_a_cost(tmp_path):
    grouped = random_design().groupby(["instance", "size", "move"]).agg({"cost": ["mean", "min"]})
    dataset = read(saved(tmp_path, grouped.to_csv()))
    assert (parameters(dataset), sorted(dataset.runs.cost)) == (["move"], sorted(grouped["cost", "mean"]))


@pytest.mark.parametrize("response", ["cost", "SA"])
def test_rivals_costs_never_pass_for_parameters_or_features(response):
    table = WIDE["Mean"].reset_index()
    assert_same(readings(table, response=response)[0], read(LONG.rename(columns={"Mean": "cost"})))
    both = table.assign(time_GA=RNG(1).random(14), GA_moves=RNG(2).random(14))
    assert read(both, response=["GA", "ILS"]).runs.space.names == ["n", "algorithm"]


def test_algorithms_and_measures_in_one_row_of_names():
    flat = WIDE.set_axis([f"{algorithm}_{measure}" for measure, algorithm in WIDE], axis=1).reset_index()
    repeated = [each.runs for each in readings(pd.concat([flat] * 3))[:3]]
    assert [runs.space.names for runs in repeated] == [["n", "algorithm"]] * 3
    assert sorted(LONG["Mean"].tolist() * 3) in [sorted(runs.cost) for runs in repeated]


STATUSES = {
    "runstatus": ("ok", "memout"),
    "Ergebnis": ("OPTIMAL", "Crashed"),
    "remark": (None, "failed"),
    "exit_code": (0, 139),
    "solved": (True, False),
    "timed_out": ("no", "yes"),
}


@pytest.mark.parametrize("name", STATUSES)
def test_a_status_is_no_parameter_and_no_failed_run_looks_good(name):
    table, (good, bad) = random_design().rename(columns={"cost": "runtime"}), STATUSES[name]
    failed = (table["move"] == "reverse") & (table.index % 2 == 0)
    given = table.assign(**{name: [bad if each else good for each in failed]})
    given["runtime"] = table["runtime"].mask(failed, 9000 if name == "timed_out" else table["runtime"] / 2)
    dataset = read(given, response="runtime")
    assert (parameters(dataset), len(dataset.failures)) == (PARAMETERS, failed.sum())
    assert dataset.runs.cost.sum() > table["runtime"].sum()


@pytest.mark.parametrize(("name", "words"), [("status", (2, 9)), ("wie", ("fertig", "abgebrochen"))])
def test_a_status_in_unknown_words_is_asked_about(name, words):
    table = random_design()
    failed = RNG(1).random(360) < 0.2
    table = table.assign(
        **{name: np.where(failed, words[1], words[0]), "cost": table["cost"].mask(failed, 7200)}
    )
    first = readings(table)[0]
    assert (parameters(first), len(first.failures)) == (PARAMETERS, failed.sum())


def test_a_time_out_with_a_good_result_is_asked_about_and_a_stopping_rule_is_a_parameter():
    table = random_design()
    kept, replaced = readings(table.assign(status=np.where(table["move"] == "reverse", "time limit", "ok")))
    assert (
        kept.runs.cost.sum() == pytest.approx(table["cost"].sum())
        and replaced.runs.cost.sum() > table["cost"].sum()
    )
    assert "termination" in parameters(
        read(table.assign(termination=np.resize(["time limit", "stall", "target"], 360)))
    )


def test_a_column_beside_a_complete_design_is_asked_about():
    table = pd.DataFrame({"instance": np.repeat(list("abcdefghijklmnopqr"), 2), "approach": ["x", "y"] * 18})
    table = table.assign(arcs=RNG(0).random(36), cost=RNG(1).random(36))
    assert [parameters(each) for each in readings(table)] == [["approach"], ["approach", "arcs"]]


def test_one_column_for_each_run_or_each_instance_gives_the_long_tables_runs():
    long = crossed().drop(columns="kind")
    by_run = long.assign(seed="Run " + long["seed"].astype(str)).pivot(
        index=["instance", "algorithm"], columns="seed", values="cost"
    )
    assert_same(readings(by_run.reset_index())[0], read(long))
    once = long.query("seed == 0").drop(columns="seed")
    assert_same(
        read(once.pivot(index="algorithm", columns="instance", values="cost").reset_index()), read(once)
    )


@pytest.mark.parametrize("name", ["score", "Best fitness", "profit"])
def test_a_result_that_people_maximise_or_minimise_is_asked_about(name):
    table = random_design().rename(columns={"cost": name})
    assert [each.runs.maximise for each in readings(table, response=name)] == [True, False]


@pytest.mark.parametrize("name", ["violations", "optimal"])
def test_an_outcome_of_0_and_1_with_an_unknown_name_is_asked_about(name):
    table = random_design()
    table[name], table["memory"] = RNG(0).integers(2, size=len(table)), RNG(1).random(len(table))
    found = readings(table, outcomes=[name, "memory"])
    assert [(each.others[name].maximise, each.others["memory"].maximise) for each in found] == [
        (True, False),
        (False, False),
    ]


@pytest.mark.parametrize("maximise", [False, True])
def test_the_gap_to_the_best_found_is_the_gap_to_a_column_of_those(maximise):
    table = random_design()
    table["bks"] = table.groupby("instance")["cost"].transform("max" if maximise else "min")
    found = read(table.drop(columns="bks"), best_known="found", maximise=maximise).others["gap"]
    assert found.table.equals(read(table, best_known="bks", maximise=maximise).others["gap"].table)
