"""The whole analysis of runs made elsewhere."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from heurlens.analysis.importance.ablation import ablate, endpoints
from heurlens.analysis.importance.exploration import explore
from heurlens.analysis.importance.selection import select
from heurlens.analysis.labels import Declared
from heurlens.analysis.regression.confirmation import confirm
from heurlens.analysis.regression.planning import make_plans
from heurlens.analysis.runs import Runs
from heurlens.api.analysed import Analysis
from heurlens.design.errors import InputError
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.seeds import bits_at, require_seed
from heurlens.readers.dataset import Dataset, Request, read_dataset

FEWEST_INSTANCES = 12
"""With fewer, half of them say too little about how effects vary between instances."""


def analyse(
    runs: Any,
    response: str | Sequence[str] = "cost",
    instance: str | None = None,
    *,
    maximise: bool = False,
    parameters: Declared = None,
    features: Declared = None,
    ignore: Iterable[str] = (),
    feature_table: Any = None,
    sheet: str | Sequence[str] = (),
    penalise: bool | None = None,
    literal_costs: bool = False,
    tuned: bool | None = None,
    seed: int = 0,
) -> Analysis:
    """Which parameters matter, by how much and on which instances.

    Half of the instances choose a plan and the other half test it. Where that cannot be done, all the runs
    are explored, and the result says why.

    Args:
        runs: a DataFrame with a row a run; an Optuna study; or the path of a table, an irace log or a
            SMAC run history.
        response: the column of costs; or several, if each algorithm has its own.
        instance: the column that names the instances, if its name does not say so.
        maximise: whether a higher response is better.
        parameters: columns that are parameters whatever they look like, or a mapping from them to
            distributions written as in a study.
        features: the same for features.
        ignore: columns to leave out.
        feature_table: a DataFrame or a file with a row of features for each instance.
        sheet: a workbook's sheet; or several, whose names then make the column `sheet`.
        penalise: whether a failed run gets the worst cost on its instance, or is left out. By default it
            does where a table's failures depend on a parameter.
        literal_costs: take no cost, such as 1e9 among thousands, for the mark of a failed run.
        tuned: whether a tuner chose the settings, if the runs are not to decide.
        seed: decides the split and every other draw.
    """
    request = Request(
        response=response,
        instance=instance,
        maximise=maximise,
        parameters=parameters,
        features=features,
        ignore=ignore,
        feature_table=feature_table,
        sheet=sheet,
        penalise=penalise,
        literal_costs=literal_costs,
        tuned=tuned,
    )
    inputs = [Path(given) for given in (runs, feature_table) if isinstance(given, str | PathLike)]
    return analyse_dataset(read_dataset(runs, request), inputs, seed)


def analyse_dataset(dataset: Dataset, inputs: list[Path], seed: int) -> Analysis:
    require_seed(seed)
    ImportanceOptions().check(dataset.runs.space)
    if (obstacle := _obstacle(dataset)) is None:
        first, second = split(dataset.runs, dataset.failures["instance"], seed)
        analysis = _explore(dataset, first, inputs, seed)
        try:
            plans = make_plans(first, analysis.importance, RegressionOptions())
            confirmation = confirm(plans, second, RegressionOptions(), seed)
            return replace(analysis, confirm=second, plans=plans, confirmation=confirmation)
        except InputError as error:
            obstacle = f"no model could be fitted to half of the instances ({error})"
    return replace(_explore(dataset, dataset.runs, inputs, seed), obstacle=obstacle)


def split(runs: Runs, failed: pd.Series, seed: int) -> tuple[Runs, Runs]:
    """Explore and confirm. An instance's side hangs on the seed and the names alone.

    `failed` has the instance of each failed run, so that each half counts its own.
    """
    names = runs.table[runs.instance]
    shuffled = sorted(names.unique(), key=lambda name: bits_at((seed, "split", str(name))))
    kept_back = shuffled[len(shuffled) // 2 :]
    second, dropped = names.isin(kept_back), int(failed.isin(kept_back).sum()) if runs.dropped else 0
    return replace(runs.rows(~second), dropped=runs.dropped - dropped), replace(
        runs.rows(second), dropped=dropped
    )


def _obstacle(dataset: Dataset) -> str | None:
    """Why these runs cannot confirm anything."""
    count = dataset.runs.instance_count
    if dataset.adaptive:
        return f"the runs are not a random sample ({dataset.adaptive})"
    if dataset.runs.instance is None:
        return "the runs have no instances, so none can be kept back"
    if count < FEWEST_INSTANCES:
        return f"it takes {FEWEST_INSTANCES} instances to keep half back, and the runs have {count}"
    return None


def _explore(dataset: Dataset, runs: Runs, inputs: list[Path], seed: int) -> Analysis:
    options = ImportanceOptions()
    source, target = endpoints(runs, options, seed)
    target = dataset.tuning.best[0] if dataset.tuning else target
    return Analysis(
        dataset=dataset,
        inputs=inputs,
        seed=seed,
        explore=runs,
        exploration=explore(runs, options, seed),
        selection=select(runs, options, seed),
        ablation=ablate(runs, source, target, options, seed),
    )
