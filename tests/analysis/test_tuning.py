from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from heurlens.analysis.runs import Runs
from heurlens.analysis.tuning import compare_best
from heurlens.design.domains import Range
from heurlens.design.space import Factor, Space
from heurlens.readers.design import with_design
from tests.analysis.made_runs import infer_runs, race, random_design
from tests.needs import need_module


def small_race(sign=1):
    """1 is the default. 2 beats it on each of six instances; 3 was lucky on one."""
    base = np.arange(1.0, 9.0) * 100
    costs = {1: base[:6], 2: base - np.arange(1, 9), 3: base[:1] - 50}
    rows = [(f"i{at}", k, sign * cost) for k, column in costs.items() for at, cost in enumerate(column)]
    space = Space((Factor("k", Range(1, 9, integer=True), default=1),))
    return Runs.of(pd.DataFrame(rows, columns=["instance", "k", "cost"]), space, maximise=sign < 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_test_uses_shared_instances_only(sign):
    tuning = compare_best(small_race(sign))
    assert tuning.best == [{"k": 2}, {"k": 1}, {"k": 3}]
    # Six wins of six: two of the 2**6 equally likely sign patterns are as extreme.
    assert tuning.tests.loc["best 1"].tolist() == [8, 6, sign * 346.5, sign * 350, 6, 2 / 2**6]
    assert tuning.table["setting"].tolist() == ["best 1", "best 2", "best 3", "default"]


def test_the_tuners_own_choice_comes_first():
    assert compare_best(small_race(), elites=[{"k": 3}]).best[0] == {"k": 3}


def test_a_default_that_never_ran_is_listed_without_a_test():
    runs = small_race()
    tuning = compare_best(replace(runs, space=Space((replace(runs.space["k"], default=9),))))
    assert tuning.tests.loc["default", "runs"] == 0
    assert tuning.tests["p_value"].isna().all()


@pytest.mark.parametrize("seed", range(3))
def test_a_race_is_recognised_in_any_row_order(seed):
    runs = infer_runs(race(seed).sample(frac=1, random_state=0), "cost", "instance")
    assert with_design(runs).design.tuned == "better settings were run more often"
    assert compare_best(runs).best[0]["move"] == "reverse"


def test_a_model_based_search_is_recognised():
    need_module("optuna")
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(lambda trial: sum((trial.suggest_float(name, 0, 1) - 0.3) ** 2 for name in "xy"), 100)
    trials = pd.DataFrame([trial.params | {"cost": trial.value} for trial in study.trials])
    table = pd.concat(trials.assign(instance=number) for number in range(3))
    assert (
        with_design(infer_runs(table, "cost", "instance")).design.tuned
        == "settings crowd where the cost is best"
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_planned_design_is_not_taken_for_tuning(seed):
    table = random_design(seed=seed, settings=30, crossed=seed % 2).sort_values("cost")
    assert (
        with_design(infer_runs(table.sample(frac=0.9, random_state=0), "cost", "instance")).design.tuned
        is None
    )
