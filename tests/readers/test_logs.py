import json
import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest
import yaml

import heurlens as hl
from heurlens.api.next_study import confirming_study
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.readers.configspace import from_json, from_pcs
from heurlens.readers.dataset import read_dataset
from heurlens.readers.options import ReadOptions
from tests.needs import need_module, need_program, need_r_package

IRACE_LOGS = [
    "dang_acotsp/irace.Rdata",
    "dang_template_design/irace.Rdata",
    "irace_acotsp_v4/irace-acotsp.Rdata",
    "irace_acotsp_v4/log-ablation.Rdata",
    "iraceplot/dummy-reject.Rdata",
    "iraceplot/guide-example.Rdata",
    pytest.param("iraceplot/automopso-dtlz.Rdata", marks=pytest.mark.slow),
]
SMALL_LOG = """
iraceResults <- list(
  experiments = matrix(c(1, 2, 3, NA, Inf, 6), 2, dimnames = list(NULL, 1:3)),
  allConfigurations = data.frame(.ID. = 1:3, cost = c("", 'a "b"\\\\', "\\u00e9"), k = c(NA, 4, 50), n = 5:7),
  allElites = list(2L),
  scenario = list(instances = c("x", "y"), configurationsFile = "default.txt"),
  parameters = list(
    names = c("cost", "k", "n"), types = c("c", "i", "i"), switches = c("", "-k ", "-n "),
    domain = list(cost = c("", 'a "b"\\\\', "\\u00e9"), k = c(1, 100), n = expression(1, k)),
    transform = list(cost = "", k = "log", n = ""),
    conditions = list(cost = TRUE, k = expression(file.create(MARK)), n = TRUE)),
  state = new.env())
iraceResults$state$instances_log <- data.frame(instanceID = 2:1, seed = 7:8)
"""


def run_r(script, *arguments):
    command = [need_program("Rscript"), "--vanilla", "-", *map(str, arguments)]
    return subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout


def read(source, **request):
    return read_dataset(source, ReadOptions(**request))


@pytest.mark.parametrize("name", IRACE_LOGS)
def test_irace_runs_are_those_that_r_counts(shared, name):
    path = shared / "runs" / name
    script = "x <- get(load(commandArgs(TRUE)))$experiments; cat(sum(!is.na(x)), sum(x[is.finite(x)]))"
    count, total = map(float, run_r(script, path).split())
    runs = read(path).runs
    assert len(runs) + runs.dropped == count
    assert runs.cost.sum() == pytest.approx(total, rel=1e-6)


def test_irace_declarations_are_kept(shared):
    dataset = read(shared / "runs/irace_acotsp_v4/irace-acotsp.Rdata")
    space = dataset.runs.space
    assert space["localsearch"].domain == Levels(("0", "1", "2", "3"))
    assert [space["nnls"].when.holds({"localsearch": level}) for level in "01"] == [False, True]
    assert not space.allows({"alpha": 0, "beta": 0})
    given = pd.read_csv(shared / "runs/irace_acotsp_v4/default.txt", sep=r"\s+", comment="#", dtype=str).iloc[
        0
    ]
    assert {
        n: str(v).removesuffix(".0") for n, v in space.default.items() if v is not None and n != "time"
    } == {name: value.removesuffix(".0") for name, value in given.dropna().items()}


def test_features_in_the_order_of_iraces_instances(shared):
    folder = shared / "runs/dang_acotsp"
    table = read(folder, feature_table=folder / "features.csv").runs.table
    assert (table["instance"].str.extract(r"(\d+)-\d+\.tsp")[0].astype(float) == table["nCities"]).all()


def test_a_small_irace_log_is_read_exactly_and_none_of_its_code_runs(tmp_path):
    mark, path = tmp_path / "ran", tmp_path / "it's a $log.Rdata"
    code = """
    delayedAssign(".irace", file.create(MARK), assign.env = iraceResults$state)
    delayedAssign("ablog", file.create(MARK))
    save(iraceResults, ablog, file = "log", eval.promises = FALSE)
    """
    run_r(f"setwd(commandArgs(TRUE))\n{SMALL_LOG}{code}".replace("MARK", f"'{mark}'"), tmp_path)
    dataset = read((tmp_path / "log").rename(path))
    assert not mark.exists()
    table, space = dataset.runs.table, dataset.runs.space
    rows = set(zip(table["instance"], table["cost"], table["run's cost"], strict=True))
    assert rows == {("y", "", 1), ("x", "", 2), ("y", 'a "b"\\', 3), ("x", "é", 6)}
    assert dataset.failures["status"].tolist() == ["inf"]
    assert space["k"].domain == Range(1, 100, integer=True, log=True)
    assert space["n"].domain == Range(5, 7, integer=True)
    assert space.default == {"cost": "", "k": None, "n": 5}
    assert dataset.tuning.best[0] == {"cost": 'a "b"\\', "k": 4, "n": 6}


def test_a_file_that_is_no_irace_log(tmp_path):
    run_r("x <- 1; save(x, file = commandArgs(TRUE))", tmp_path / "other.Rdata")
    with pytest.raises(InputError, match=r"other.Rdata: .*holds no irace results"):
        read(tmp_path / "other.Rdata")


def test_without_r_the_message_says_how_to_get_it(tmp_path, monkeypatch):
    (tmp_path / "irace.Rdata").touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install r-base-core"):
        read(tmp_path / "irace.Rdata")


@pytest.mark.parametrize("name, parameters, conditional", [("smac2_mlp", 7, 3), ("smac_spear_qcp", 26, 9)])
def test_smac_runs_are_those_in_its_file(shared, name, parameters, conditional):
    path = shared / "runs" / name / "runhistory.json"
    runs = read(path).runs
    assert len(runs) == len(json.loads(path.read_text())["data"])
    assert len(runs.space.parameters) == parameters
    children = [factor for factor in runs.space if factor.when]
    assert len(children) == conditional
    for setting in runs.table.to_dict("records"):
        assert all(child.when.holds(setting) == pd.notna(setting[child.name]) for child in children)


@pytest.mark.parametrize(
    "entry",
    [
        lambda key, cost, ok: [
            key,
            [cost, 0.1, {"__enum__": f"StatusType.{'SUCCESS' if ok else 'CRASHED'}"}, {}],
        ],
        lambda key, cost, ok: [*key, cost, 0.1, 2 - ok, 5.0, 6.0, {}],
        lambda key, cost, ok: [*key, cost, 0.1, 0.1, 2 - ok, 5.0, 6.0, {}],
        lambda key, cost, ok: dict(
            zip(("config_id", "instance", "seed", "budget"), key, strict=True), cost=cost, status=2 - ok
        ),
    ],
)
def test_each_smac_layout_with_budgets_and_a_crash(tmp_path, entry):
    data = [entry([k, "a", 0, budget], k * budget, k < 3) for k in (1, 2, 3) for budget in (1.0, 9.0)]
    configs = {k: {"k": k, "mode": None} for k in (1, 2, 3)}
    (tmp_path / "runhistory.json").write_text(json.dumps({"data": data, "configs": configs}))
    dataset = read(tmp_path)
    assert dataset.runs.table[["budget", "cost"]].to_numpy().tolist() == [[1, 1], [1, 2], [9, 9], [9, 18]]
    assert dataset.runs.space["mode"].domain == Levels(("None",))
    assert dataset.failures["status"].tolist() == ["crashed"] * 2


def test_other_json_is_refused(tmp_path):
    (tmp_path / "runs.json").write_text("[1, 2]")
    with pytest.raises(InputError, match="not SMAC's output"):
        read(tmp_path / "runs.json")


def test_both_pcs_syntaxes_and_json_agree():
    old = from_pcs("a-b {x, y} [x]\nk [1, 64] [4]il # note\nConditionals:\nk | a-b in {y}\n{a-b=y, k=2}")
    new = from_pcs(
        "a-b categorical {x, y} [x]\nk integer [1, 64] [4] log\nk | a-b == y || a-b == z\n{a-b=y, k=2}"
    )
    clauses = [{"type": "EQUALS", "name": "a-b", "value": "y"}, {"type": "IN", "name": "k", "values": [2]}]
    listed = {
        "hyperparameters": [
            {"type": "categorical", "name": "a-b", "choices": ["x", "y"], "default": "x"},
            {"type": "uniform_int", "name": "k", "lower": 1, "upper": 64, "log": True, "default_value": 4},
        ],
        "conditions": [{"type": "NEQ", "child": "k", "parent": "a-b", "value": "x"}],
        "forbiddens": [{"type": "AND", "clauses": clauses}],
    }
    for space in (old, new, from_json(listed)):
        assert [factor.domain for factor in space] == [Levels(("x", "y")), Range(1, 64, True, True)]
        assert space.default == {"a-b": "x", "k": None}
        assert [space.allows({"a-b": "y", "k": k}) for k in (2, 3)] == [False, True]


@pytest.fixture(scope="module")
def study():
    need_module("optuna")
    import optuna

    def objective(trial):
        if trial.number == 5:
            trial.report(99, 0)
            raise optuna.TrialPruned
        mode = trial.suggest_categorical("mode", [None, "on", 1])
        return trial.suggest_float("rate", 1e-4, 1, log=True) + (
            trial.suggest_int("k", 1, 9) if mode == "on" else 0
        )

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(seed=0))
    study.enqueue_trial({"mode": None, "rate": 0.01})
    study.optimize(objective, 40)
    return study


def test_an_optuna_study_keeps_its_declarations(study):
    dataset = read(study, instance="instance")
    runs = dataset.runs
    assert (len(runs), runs.dropped, runs.maximise, runs.instance) == (39, 1, True, None)
    assert runs.space["rate"].domain == Range(1e-4, 1, log=True)
    assert runs.space["mode"].domain.names == ("None", "on", "1")
    assert runs.space["k"].when.text == "mode == 'on'"
    assert dataset.tuning.default == {"mode": "None", "rate": 0.01, "k": None}
    assert dataset.tuning.best[0] == study.best_params


def test_an_optuna_study_is_ablated_from_its_default_to_its_best(study):
    analysis = hl.analyse(study)
    assert analysis.ablation.source["mode"] == "None"
    assert analysis.ablation.target == study.best_params
    assert analysis.importance.effects[0] == ("mode",)


def test_optunas_trials_table_from_a_file(study, tmp_path):
    study.trials_dataframe().to_csv(tmp_path / "trials.csv")
    dataset = read(tmp_path / "trials.csv", response="value", maximise=True)
    assert dataset.runs.space.names == ["k", "mode", "rate"]
    assert np.sort(dataset.runs.table["cost"]).tolist() == sorted(
        t.value for t in study.trials if t.number != 5
    )
    assert dataset.tuning.best[0] == study.best_params


def test_a_trials_table_has_no_direction_so_it_is_asked_for(study):
    with pytest.raises(InputError, match="Is a higher 'value' better"):
        read(study.trials_dataframe())


def test_the_users_direction_overrules_the_logs(study):
    assert (read(study).runs.maximise, read(study, maximise=False).runs.maximise) == (True, False)


def test_ordinals_compare_by_place_and_an_inactive_parent_differs_from_all():
    listed = {
        "hyperparameters": [
            {"type": "ordinal", "name": "o", "sequence": ["low", "mid", "high"], "default_value": "low"},
            {"type": "categorical", "name": "u", "choices": ["s", "t"], "default_value": "s"},
            {"type": "categorical", "name": "z", "choices": [0, 1], "default_value": 0},
        ],
        "conditions": [
            {"type": "GT", "child": "u", "parent": "o", "value": "low"},
            {"type": "NEQ", "child": "z", "parent": "u", "value": "s"},
        ],
    }
    pcs = from_pcs("u | o > low\no ordinal {low, mid, high} [low]\nu categorical {s, t} [s]")
    for space in (from_json(listed), pcs):
        assert [space["u"].when.holds({"o": o}) for o in ("low", "mid", "high")] == [False, True, True]
    assert [from_json(listed)["z"].when.holds({"u": u}) for u in (None, "s", "t")] == [True, False, True]


def test_smacs_best_is_that_of_the_highest_budget_and_its_crash_cost_is_a_failure(tmp_path):
    costs = {(1, 1): 1, (1, 3): 1, (1, 9): 5, (2, 9): 2, (3, 1): 1e6, (4, 1): 3, (4, 9): 4}
    data = [[k, None, 0, budget, cost, 0.1, 1, 5.0, 6.0, {}] for (k, budget), cost in costs.items()]
    (tmp_path / "runhistory.json").write_text(
        json.dumps({"data": data, "configs": {k: {"k": k} for k in range(1, 5)}})
    )
    (tmp_path / "scenario.json").write_text(json.dumps({"crash_cost": 1e6}))
    dataset = read(tmp_path)
    assert ([best["k"] for best in dataset.tuning.best], dataset.runs.dropped) == ([2, 4, 1], 1)
    (tmp_path / "intensifier.json").write_text(json.dumps({"incumbent_ids": [4]}))
    assert read(tmp_path).tuning.best[0] == {"k": 4}


def test_optunas_constraints_steps_and_unfinished_trials(tmp_path):
    need_module("optuna")
    import optuna

    def objective(trial):
        width = trial.suggest_int("width", 32, 256, step=32)
        trial.suggest_int("depth", 1, 10) if trial.number % 2 else trial.suggest_int("depth", 5, 100)
        return trial.suggest_float("x", 0, 1) + width / 1e4

    with warnings.catch_warnings(action="ignore"):
        sampler = optuna.samplers.TPESampler(seed=0, constraints_func=lambda trial: [0.5 - trial.params["x"]])
    study = optuna.create_study(sampler=sampler)
    study.optimize(objective, 25)
    study.ask()
    study.trials_dataframe().to_csv(tmp_path / "trials.csv")
    for source in (study, tmp_path / "trials.csv", study.trials_dataframe(multi_index=True)):
        dataset = read(source, maximise=False)
        assert dataset.tuning.best[0] == study.best_params
        assert set(dataset.failures["status"]) == {"infeasible"}
    parameters = yaml.safe_load(confirming_study(read(study), 0))["studies"]["confirming"]["parameters"]
    assert (parameters["width"], parameters["depth"]) == (list(range(32, 257, 32)), "integer(1, 100)")


@pytest.mark.parametrize("journal", [False, True])
def test_optunas_own_files_are_read_and_left_as_they_are(tmp_path, journal):
    need_module("optuna")
    import optuna
    from optuna.storages.journal import JournalFileBackend

    path = tmp_path / "my study.log"
    storage = (
        optuna.storages.JournalStorage(JournalFileBackend(str(path))) if journal else f"sqlite:///{path}"
    )
    study = optuna.create_study(storage=storage, study_name="first", direction="maximize")
    study.optimize(lambda trial: trial.suggest_float("a", 0.1, 9, log=True), n_trials=8)
    before, runs = path.read_bytes(), read(path).runs
    assert sorted(runs.table["cost"]) == sorted(trial.value for trial in study.trials)
    assert (runs.maximise, runs.space["a"].domain, path.read_bytes()) == (
        True,
        Range(0.1, 9, log=True),
        before,
    )
    optuna.create_study(storage=storage, study_name="second")
    with pytest.raises(InputError, match="'first' and 'second'; name one"):
        read(path)
    assert len(read(path, sheet="first").runs) == 8


def test_an_ablation_log_of_irace_3_and_instances_with_arguments(tmp_path):
    need_r_package("irace")
    code = """
    library(irace); setwd(commandArgs(TRUE))
    space <- readParameters(text = 'x "-x " r (0, 1)\\nkind "-k " c (a, b)\\nn "-n " i (1, 99)')
    cost <- function(experiment, scenario) list(cost = 9 * experiment$configuration$x + runif(1))
    scenario <- list(targetRunner = cost, instances = paste0("d/", 1:6, ".tsp 7"), maxExperiments = 200)
    scenario <- c(scenario, list(seed = 1, logFile = "irace.Rdata"))
    if (packageVersion("irace") < "4") irace(scenario, space) else irace(c(scenario, parameters = space))
    ablation("irace.Rdata", ablationLogFile = "ablation.Rdata")
    """
    run_r(code, tmp_path)
    script = "cat(sum(!is.na(get(load(commandArgs(TRUE)))$experiments)))"
    dataset = read(tmp_path / "ablation.Rdata")
    assert len(dataset.runs) == int(run_r(script, tmp_path / "ablation.Rdata"))
    assert dataset.runs.space.names == ["x", "kind", "n"]
    assert "instances/*.tsp}" in confirming_study(dataset, 0)


def test_an_aslib_scenario_has_its_features_and_counts_its_time_outs(shared):
    folder = shared / "runs/aslib_cpmp_2015"
    dataset, text = read(folder), (folder / "algorithm_runs.arff").read_text()
    assert dataset.failures["status"].value_counts().to_dict() == {
        each: text.count(f",{each}") for each in ("memout", "timeout")
    }
    space = dataset.runs.space
    assert ([each.name for each in space.parameters], len(space.features), len(dataset.runs)) == (
        ["algorithm"],
        22,
        2108,
    )


@pytest.mark.parametrize(
    ("kind", "maximise", "costs"), [("runtime", False, [1, 2, 9, 9]), ("solution_quality", True, [1, 2, 90])]
)
def test_an_aslib_scenario_gives_the_cut_off_and_the_direction(tmp_path, kind, maximise, costs):
    described = {
        "performance_measures": ["m"],
        "performance_type": [kind],
        "maximize": [maximise],
        "algorithm_cutoff_time": 9,
    }
    (tmp_path / "description.txt").write_text(json.dumps(described))
    header = "".join(f"@ATTRIBUTE {name} STRING\n" for name in ("instance_id", "algorithm", "m", "runstatus"))
    (tmp_path / "algorithm_runs.arff").write_text(
        f"{header}@DATA\np,a,1,ok\np,b,90,timeout\nq,a,?,crash\nq,b,2,ok\n"
    )
    runs = read(tmp_path).runs
    assert (sorted(runs.table["m"]), runs.maximise) == (costs, maximise)
