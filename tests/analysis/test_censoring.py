"""Ratios of censored times, against the times before they were cut off."""

import numpy as np
import pandas as pd
import pytest

import heurlens as hl
from benchmarks import censoring
from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.contrasts.censoring_check import check_censoring
from heurlens.analysis.runs import Runs
from heurlens.design.regression_options import RegressionOptions
from heurlens.readers.dataset import read_dataset
from heurlens.readers.options import ReadOptions

SMALL = {"trees": 2, "repeats": 1, "resamples": 2}
CUTOFF = 20


def read(table, response="time", **options):
    return read_dataset(table, ReadOptions(response=response, **options)).runs


@pytest.fixture(scope="module")
def true():
    return censoring.simulate(1, censoring.NOISES["log-normal"])


@pytest.mark.parametrize("noise", ["log-normal", "the spread differs by setting"])
def test_intervals_hold_the_true_ratios_where_capped_times_miss_them(noise):
    wrong, _, _, capped = censoring.rates(censoring.NOISES[noise], 20)
    assert wrong <= 10
    assert capped >= 70


def test_the_check_notices_a_setting_that_sometimes_stalls(true):
    stalling = censoring.simulate(1, censoring.NOISES["one setting stalls in 15% of its runs"])
    checks = [
        check_censoring(
            contrast(Runs.of(each, censoring.SPACE, "time").censored_at(CUTOFF), RegressionOptions())
        )
        for each in (true, stalling)
    ]
    assert [passed for passed, _ in checks] == [True, False]


def test_minisats_intervals_hold_the_uncensored_ratios(real):
    """The uncensored ratio is a plain regression's, with a fixed effect for each instance."""
    contrasts = contrast(read(real / "minisat-capped.csv"), RegressionOptions())
    whole = pd.read_csv(real / "minisat-uncensored.csv")
    axes = {each.axis.name: each for each in contrasts.averages}
    groups = pd.DataFrame(
        {name: whole[name].map(each.axis.group_of) for name, each in axes.items()}
        | {"instance": whole["instance"]}
    )
    x = pd.get_dummies(groups.astype(str), dtype=float)
    effects = pd.Series(np.linalg.lstsq(x, np.log(whole["true"]))[0], x.columns)
    for name in ("rnd_freq", "var_decay"):
        found = axes[name].against([4], 0)[0, 0]
        assert found.least > 0
        assert found.low < effects[f"{name}_4"] - effects[f"{name}_0"] < found.high


WAYS = {
    "a status": lambda t, out: t.assign(
        time=t["time"].mask(out, CUTOFF), status=np.where(out, "timeout", "ok")
    ),
    "PAR10": lambda t, out: t.assign(time=t["time"].mask(out, 10 * CUTOFF), status=np.where(out, "TO", "ok")),
    "PAR10 alone": lambda t, out: t.assign(time=t["time"].mask(out, 10 * CUTOFF)),
    "the cap alone": lambda t, out: t.assign(time=t["time"].mask(out, CUTOFF)),
    "just under": lambda t, out: t.assign(time=t["time"].mask(out, CUTOFF - t["idle"] / 10)),
    "a word": lambda t, out: t.assign(time=t["time"].astype(object).mask(out, "timeout")),
    "a bound": lambda t, out: t.assign(time=t["time"].astype(object).mask(out, f">{CUTOFF}")),
    "solved": lambda t, out: t.assign(time=t["time"].mask(out, CUTOFF + t["idle"] / 10), solved=~out),
}


@pytest.mark.parametrize("way", WAYS)
def test_time_outs_are_censored_however_a_table_marks_them(true, way):
    out = true["time"] >= 0.98 * CUTOFF
    runs = read(WAYS[way](true, out))
    assert (len(runs), runs.censored.sum(), runs.label) == (len(true), out.sum(), "capped time")
    assert runs.table["time"][runs.censored].to_numpy() == pytest.approx(CUTOFF, rel=0.05)


@pytest.mark.parametrize("cutoff", [CUTOFF, 3600])
def test_runs_that_stop_themselves_are_censored_and_tie(true, cutoff):
    out = true["time"] >= 0.98 * CUTOFF
    runs = read(WAYS["just under"](true, out), cutoff=cutoff)
    assert (runs.censored.sum(), runs.table["time"][runs.censored].nunique()) == (out.sum(), 1)


def test_a_column_of_limits_gives_each_run_its_cut_off(true):
    limits = np.where(true["size"] < 0.5, 5, 50)
    runs = read(true.assign(time_limit=limits, time=np.minimum(true["time"], limits + true["idle"] / 50)))
    assert runs.censored.sum() == (true["time"] >= 0.98 * limits).sum()


def test_runs_that_use_up_their_budgets_are_not_censored(true):
    times = true["move"].map({"a": 1, "b": 10, "c": 60}) + true["idle"] / 50
    assert read(true.assign(time=times), parameters=["move"]).label == "time"


def test_a_cut_off_in_the_wrong_unit_is_refused(true):
    with pytest.raises(hl.InputError, match="every run reached the cut-off"):
        read(true, cutoff=1e-3)


def test_one_run_of_each_algorithm_on_each_instance_gives_the_true_ratio():
    rng, count = np.random.default_rng(0), 4000
    table = pd.DataFrame({"instance": np.repeat(range(count), 2), "algorithm": ["A", "B"] * count})
    logs = (
        np.repeat(rng.normal(0, 1.5, count), 2)
        + 1.4 * (table["algorithm"] == "B")
        + rng.normal(size=2 * count)
    )
    contrasts = contrast(read(table.assign(time=np.exp(logs)), cutoff=2), RegressionOptions())
    assert contrasts.averages[0].differences.value[0, 0] == pytest.approx(1.4, abs=0.07)
    assert check_censoring(contrasts)[0]


def test_a_given_cut_off_censors_every_run_that_reaches_it(true):
    runs = read(true.rename(columns={"time": "cost"}), "cost", cutoff=CUTOFF)
    assert (runs.censored.sum(), runs.table["cost"].max()) == ((true["time"] >= CUTOFF).sum(), CUTOFF)


@pytest.mark.parametrize("name", ["cost", "total_flow_time"])
def test_the_best_cost_found_before_a_time_out_is_not_censored(true, name):
    table = true.assign(status=np.where(true["time"] >= CUTOFF, "timeout", "ok")).rename(
        columns={"time": name}
    )
    assert read(table, name).label == name


def test_a_setting_that_never_finishes_gets_no_ratio_but_a_share(true):
    table = true.assign(time=true["time"].mask(true["move"] == "c", CUTOFF))
    result = hl.analyse(table, "time", cutoff=CUTOFF, importance=SMALL)
    assert set(result.contrasts.query("parameter == 'move'")["a"]) == {"b"}
    share = result.outcomes["solved"].contrasts.query("effect == 'move' and a == 'c' and b == 'a'").iloc[0]
    assert share["low"] < -100 * (true.query("move == 'a'")["time"] < CUTOFF).mean() < share["high"]
    assert result.findings.sentences[0].startswith("With move = c, none of the")
    assert "move = a" in result.advice.sentences[0]


def test_every_table_confirms_a_parameter_whose_only_other_level_never_finishes(true):
    table = true.query("move != 'b'")
    table = table.assign(time=table["time"].mask(table["move"] == "c", CUTOFF))
    result = hl.analyse(table, "time", cutoff=CUTOFF, importance=SMALL)
    assert result.findings.verdicts.set_index("effect")["verdict"]["move"] == "confirmed"
    assert result.parameters.set_index("parameter")["verdict"]["move"] == "confirmed"
    assert "move = a" in result.advice.sentences[0]


def test_capped_and_penalised_numbers_are_called_that(true):
    capped = hl.analyse(true, "time", cutoff=CUTOFF, importance=SMALL, regression={"absolute_margin": 0.1})
    failing = (true["move"] == "b") & (true["idle"] < 0.4)
    costs = true.assign(cost=true["time"].mask(failing, 1e9)).drop(columns="time")
    for result, name in ((capped, "capped time"), (hl.analyse(costs, importance=SMALL), "penalised cost")):
        sentences = result.findings.table.query("kind in ['difference', 'dependence']")["sentence"]
        assert len(sentences)
        assert all(name in each for each in (*sentences, result.advice.sentences[0], result.importance.unit))
