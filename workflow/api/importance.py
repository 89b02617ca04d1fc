"""`hl.fanova`, `hl.select` and `hl.ablate`: what matters in a table of runs.

Each takes a DataFrame with a row a run. `response` names its cost, and `instance` its instance, if it has
one; costs are then normalised on each instance. Every other column is a parameter or a feature, as the data
show, unless it is in `ignore`. `parameters` and `features` fix roles, and as mappings also distributions:
`parameters={"rate": "log_uniform(1e-4, 1)"}`. Further keywords are those of a study's `importance:` section.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from heurlens.analysis.importance import ablation, selection
from heurlens.analysis.importance.fanova import fanova as fanova_of
from heurlens.analysis.importance.result import Importance
from heurlens.analysis.labels import Declared, fold
from heurlens.analysis.roles.inference import Roles, infer_roles
from heurlens.design.expression import Expression
from heurlens.design.importance_options import FanovaOptions, ImportanceOptions
from heurlens.design.seeds import require_seed
from heurlens.design.values import Setting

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
    costs: str = "auto",
    group_features: bool = False,
    **options: Any,
) -> Importance:
    """Each effect's share of the variance of the response, for every effect of up to `order` factors.

    `resamples` (30 is enough) adds intervals and the noise floor. `features=False` leaves the features out;
    `group_features` makes one factor of those that depend on each other. Other keywords: `subset`,
    `weights`, `cap`, `trees` and `engine`.
    """
    declared = None if isinstance(features, bool) else features
    roles = infer_roles(runs, response, _instance(runs, instance), maximise, parameters, declared, ignore)
    options |= {"order": order, "resamples": resamples, "features": features is not False}
    options["costs"] = _costs(costs, instance)
    groups = roles.runs.space.dependent_features if group_features else ()
    return _noted(
        fanova_of(roles.runs, FanovaOptions.read(_plain(options)), require_seed(seed), groups), roles
    )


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
    costs: str = "auto",
) -> selection.Selection:
    """The order in which forward selection adds the factors, and backward elimination removes them."""
    roles = infer_roles(runs, response, _instance(runs, instance), maximise, parameters, features, ignore)
    options = ImportanceOptions.read(_plain({"repeats": repeats, "costs": _costs(costs, instance)}))
    return _noted(selection.select(roles.runs, options, require_seed(seed)), roles)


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
    costs: str = "auto",
    forbidden: Iterable[str] = (),
) -> ablation.Ablation:
    """Which of the changes from `source` to `target` bring the gain, one parameter at a time.

    An end may be a row of `runs`. Left out, the ends are a middling setting and the best one. No step passes
    through a setting for which one of the `forbidden` conditions holds.
    """
    roles = infer_roles(runs, response, _instance(runs, instance), maximise, parameters, features, ignore)
    rules = tuple(map(Expression.parse, [forbidden] if isinstance(forbidden, str) else forbidden))
    typed = replace(roles.runs, space=replace(roles.runs.space, forbidden=rules))
    others = set(map(str, runs)) - {factor.name for factor in typed.space.parameters}
    ends = {
        key: {str(name): value for name, value in dict(end).items() if str(name) not in others}
        for key, end in (("source", source), ("target", target))
        if end is not None
    }
    options = ImportanceOptions.read(_plain({"repeats": repeats, "costs": _costs(costs, instance), **ends}))
    options.model_copy(update={"order": 1}).check(typed.space)
    source, target = ablation.endpoints(typed, options, require_seed(seed))
    return _noted(ablation.ablate(typed, source, target, options, seed), roles)


def _instance(runs: pd.DataFrame, instance: str | None) -> str | None:
    """A column called `instance` is never a factor, even if it is not given as the instance."""
    if instance is None and isinstance(runs, pd.DataFrame):
        return next((str(name) for name in runs if fold(name) == "instance"), None)
    return instance


def _costs(costs: str, instance: str | None) -> str:
    return "raw" if costs == "auto" and instance is None else costs


def _plain(value: Any) -> Any:
    """NumPy's and pandas' scalars as Python's."""
    if isinstance(value, dict | pd.Series):
        return {key: _plain(item) for key, item in value.items()}
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def _noted(result: Result, roles: Roles) -> Result:
    notes = [f"'{name}' is left out: it is {reason}." for name, reason in roles.set_aside.items()]
    return replace(result, notes=notes + result.notes)
