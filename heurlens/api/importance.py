"""`hl.fanova`, `hl.select` and `hl.ablate`: what matters in a table of runs.

Each reads its runs as `hl.analyse` does, which explains the arguments that they share, and runs one stage.
Costs are normalised on each instance if `instance` is given. All the runs are used, unless a column `split`
keeps some back. Further keywords are those of a study's `importance:` section.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from heurlens.analysis.importance import ablation, selection
from heurlens.analysis.importance.result import Importance
from heurlens.analysis.labels import Declared
from heurlens.api.starting import plain, start
from heurlens.design.analysis_options import AnalysisOptions
from heurlens.design.expression import Expression
from heurlens.design.importance_options import FanovaOptions, ImportanceOptions
from heurlens.design.values import Setting
from heurlens.readers.dataset import Dataset, ReadOptions, read_dataset
from heurlens.stages import analysing
from heurlens.stages.declaring import Results
from heurlens.stages.given import IMPORTANCE

Result = TypeVar("Result", Importance, selection.Selection, ablation.Ablation)


def fanova(
    runs: pd.DataFrame,
    response: str = "cost",
    instance: str | None = None,
    order: int = 2,
    seed: int = 0,
    resamples: int = 0,
    *,
    maximise: bool = False,
    parameters: Declared = None,
    features: Declared | bool = None,
    ignore: Iterable[str] = (),
    penalise: bool | None = None,
    literal_costs: bool = False,
    tuned: bool | None = None,
    costs: str = "auto",
    group_features: bool = False,
    **options: Any,
) -> Importance:
    """Each effect's share of the variance of the response, for every effect of up to `order` factors.

    `resamples` (30 is enough) adds intervals and the noise floor. `features=False` leaves the features out;
    `group_features` makes one factor of those that depend on each other. Other keywords: `subset`,
    `weights`, `cap`, `trees` and `engine`.
    """
    dataset = read_dataset(
        runs,
        ReadOptions(
            response=response,
            instance=instance,
            maximise=maximise,
            parameters=parameters,
            features=None if isinstance(features, bool) else features,
            ignore=ignore,
            penalise=penalise,
            literal_costs=literal_costs,
            tuned=tuned,
        ),
    )
    options |= {"order": order, "resamples": resamples, "features": features is not False}
    FanovaOptions.read(plain(options))  # refuses the keys of other stages
    results = _start(dataset, instance, costs, options, seed)
    grouped = results[analysing.exploration].grouped if group_features else None
    return _noted(grouped or results[analysing.importance], dataset)


def select(
    runs: pd.DataFrame,
    response: str = "cost",
    instance: str | None = None,
    repeats: int = 10,
    seed: int = 0,
    *,
    maximise: bool = False,
    parameters: Declared = None,
    features: Declared = None,
    ignore: Iterable[str] = (),
    penalise: bool | None = None,
    literal_costs: bool = False,
    tuned: bool | None = None,
    costs: str = "auto",
) -> selection.Selection:
    """The order in which forward selection adds the factors, and backward elimination removes them."""
    dataset = read_dataset(
        runs,
        ReadOptions(
            response=response,
            instance=instance,
            maximise=maximise,
            parameters=parameters,
            features=features,
            ignore=ignore,
            penalise=penalise,
            literal_costs=literal_costs,
            tuned=tuned,
        ),
    )
    return _noted(_start(dataset, instance, costs, {"repeats": repeats}, seed)[analysing.selection], dataset)


def ablate(
    runs: pd.DataFrame,
    source: Setting | None = None,
    target: Setting | None = None,
    response: str = "cost",
    instance: str | None = None,
    repeats: int = 10,
    seed: int = 0,
    *,
    maximise: bool = False,
    parameters: Declared = None,
    features: Declared = None,
    ignore: Iterable[str] = (),
    penalise: bool | None = None,
    literal_costs: bool = False,
    tuned: bool | None = None,
    costs: str = "auto",
    forbidden: Iterable[str] = (),
) -> ablation.Ablation:
    """Which of the changes from `source` to `target` bring the gain, one parameter at a time.

    An end may be a row of `runs`. Left out, the ends are a middling setting and the best one. No step passes
    through a setting for which one of the `forbidden` conditions holds.
    """
    dataset = read_dataset(
        runs,
        ReadOptions(
            response=response,
            instance=instance,
            maximise=maximise,
            parameters=parameters,
            features=features,
            ignore=ignore,
            penalise=penalise,
            literal_costs=literal_costs,
            tuned=tuned,
        ),
    )
    rules = tuple(map(Expression.parse, [forbidden] if isinstance(forbidden, str) else forbidden))
    space = replace(dataset.runs.space, forbidden=dataset.runs.space.forbidden + rules)
    dataset = replace(dataset, runs=replace(dataset.runs, space=space))
    columns = runs.columns if isinstance(runs, pd.DataFrame) else dataset.roles["column"]
    others = set(map(str, columns)) - {factor.name for factor in space.parameters}
    ends = {
        key: {str(name): value for name, value in dict(end).items() if str(name) not in others}
        for key, end in (("source", source), ("target", target))
        if end is not None
    }
    results = _start(dataset, instance, costs, {"repeats": repeats, "order": 1, **ends}, seed)
    results[IMPORTANCE].check(space)
    return _noted(results[analysing.ablation], dataset)


def _start(dataset: Dataset, instance: str | None, costs: str, options: dict[str, Any], seed: int) -> Results:
    costs = "raw" if costs == "auto" and instance is None else costs
    importance = ImportanceOptions.read(plain(options | {"costs": costs}))
    return start(dataset, AnalysisOptions(importance=importance), seed, keep_back=bool(dataset.confirming))


def _noted(result: Result, dataset: Dataset) -> Result:
    return replace(result, notes=dataset.notes + result.notes)
