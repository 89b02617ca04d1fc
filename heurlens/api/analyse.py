"""The whole analysis of runs made elsewhere."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from heurlens.analysis.labels import Declared
from heurlens.analysis.parallel import using_cores
from heurlens.analysis.threads import one_thread
from heurlens.api.result import Analysis
from heurlens.api.starting import plain, start
from heurlens.design.analysis_options import AnalysisOptions
from heurlens.design.errors import InputError
from heurlens.readers.dataset import Dataset, read_dataset
from heurlens.readers.options import ReadOptions
from heurlens.stages import analysing
from heurlens.stages.declaring import Results
from heurlens.stages.outcomes import outcomes as further_outcomes
from heurlens.stages.verifying import conclude, unverified


def analyse(
    runs: Any,
    response: str | Sequence[str] = "cost",
    instance: str | Sequence[str] | None = None,
    *,
    maximise: bool | None = None,
    parameters: Declared = None,
    features: Declared = None,
    ignore: Iterable[str] = (),
    outcomes: Declared = None,
    cutoff: float | None = None,
    contexts: Iterable[str] = (),
    best_known: str | None = None,
    feature_table: Any = None,
    family: str | None = None,
    sheet: str | Sequence[str] = (),
    failed: str | float | bool | None = None,
    penalise: bool | None = None,
    literal_costs: bool = False,
    tuned: bool | None = None,
    importance: Mapping[str, Any] | None = None,
    regression: Mapping[str, Any] | None = None,
    report: Mapping[str, Any] | None = None,
    seed: int = 0,
    cores: int | None = None,
) -> Analysis:
    """Which parameters matter, by how much and on which instances.

    Half of the instances choose a regression model and the other half test it. Failing that, all the runs
    are explored, and the result says why.

    Args:
        runs: a DataFrame with one row per run; an Optuna study; or the path of a table, a tuner's log or an
            ASlib scenario.
        response: the column of costs; or several, if each algorithm has its own.
        instance: the column that names the instances, if its name does not say so; or several that do so
            together.
        maximise: whether a higher response is better. By default a lower one is.
        parameters: columns that are parameters whatever they look like, or a mapping from them to
            distributions written as in a study.
        features: the same for features.
        ignore: columns to leave out.
        outcomes: further columns of results, which each get the whole analysis; or a mapping from them to
            their options as in a study, such as `{"time": {"cutoff": 60}}`.
        cutoff: the time at which runs were stopped. It is the response's, unless only an outcome is a time.
        contexts: columns that the experimenter set but wants no advice on, such as a budget.
        best_known: the column of best known costs, or "found" for the best run's on each instance. It adds
            the outcome `gap`, which may be the response.
        feature_table: a DataFrame or a file with a row of features for each instance.
        family: the column that groups near-copies of an instance. A family counts as one in every error.
        sheet: a workbook's sheet; or several, whose names then make the column `sheet`. Or a study in
            Optuna's file.
        failed: the condition that marks a failed run, such as `cost < 0` or `status != 'ok'`.
        penalise: whether a failed run gets the worst cost on its instance, or is left out. By default it
            does where a table's failures depend on a parameter.
        literal_costs: treat every cost as a result, even one that looks like a failure code or a cut-off.
        tuned: whether a tuner chose the settings. By default this is inferred from the runs.
        importance: the keys of a study's `importance:` section.
        regression: the keys of a study's `regression:` section, such as `margin`, `confidence` and `plan`.
        report: the keys of a study's `report:` section, `about` and `exhibits`.
        seed: the seed of the split and of every other random draw.
        cores: how many to use, on Linux. By default, all. The results are the same on any number.
    """
    sections = {"importance": importance or {}, "regression": regression or {}, "report": report or {}}
    options = AnalysisOptions.read(plain(sections))
    reading = ReadOptions(
        response=response,
        instance=instance,
        maximise=maximise,
        parameters=parameters,
        features=features,
        ignore=ignore,
        feature_table=feature_table,
        family=family,
        sheet=sheet,
        failed=failed,
        penalise=penalise,
        literal_costs=literal_costs,
        tuned=tuned,
        outcomes=plain(outcomes) if isinstance(outcomes, Mapping) else outcomes,
        cutoff=plain(cutoff),
        contexts=contexts,
        best_known=best_known,
    )
    inputs = [Path(given) for given in (runs, feature_table) if isinstance(given, str | PathLike)]
    return analyse_dataset(read_dataset(runs, reading), inputs, options, seed, cores)


def analyse_dataset(
    dataset: Dataset, inputs: list[Path], options: AnalysisOptions, seed: int, cores: int | None = None
) -> Analysis:
    if cores is not None and (not isinstance(cores, int) or cores < 1):
        raise InputError(f"cores: give a whole number from 1, not {cores!r}")
    with using_cores(cores):
        dataset, results = _analysed(dataset, options, seed)
    return Analysis(dataset, inputs, results, cores)


@one_thread
def _analysed(dataset: Dataset, options: AnalysisOptions, seed: int) -> tuple[Dataset, Results]:
    dataset.require_a_varied_parameter()
    options.check(dataset.runs.space)
    if dataset.tuning and options.importance.target is None:
        towards_best = options.importance.model_copy(update={"target": dataset.tuning.best[0]})
        options = options.model_copy(update={"importance": towards_best})
    results = start(dataset, options, seed, keep_back=dataset.runs.design.exploratory is None)
    analysing.kernels.function()  # or each core would compile them
    results[analysing.importance]  # raises a fANOVA error here, so that it is not taken for a failed fit
    # In each round, the stages that use a single core come first. The others take any core that falls idle.
    # The plan is made in this process, because the fit needs the libraries that it loads.
    results.work_ahead(analysing.plan, analysing.contrasts, analysing.ablation, analysing.exploration)
    results.work_ahead(analysing.fit, analysing.comparison, further_outcomes, analysing.selection)
    try:
        results[analysing.fit]
    except InputError as error:
        if options.regression.plan or options.regression.method == "bayes":
            raise InputError(f"regression: {error}") from None
        reason = f"no model could be fitted to half of the instances ({error})"
        design = replace(dataset.runs.design, exploratory=reason)
        others = {name: replace(each, design=design) for name, each in dataset.others.items()}
        return _analysed(
            replace(dataset, runs=replace(dataset.runs, design=design), others=others), options, seed
        )
    results[conclude] = unverified(results)
    results.run_all()
    return dataset, results
