"""An Optuna study, or the table of its trials. Optuna itself is needed only to open its files."""

import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from heurlens.analysis.labels import find_column, fold
from heurlens.analysis.wording import quoted
from heurlens.design.domains import Domain, Levels, Range
from heurlens.design.errors import InputError, suggest
from heurlens.design.space import Factor, Space
from heurlens.design.values import Value
from heurlens.readers.configspace import level
from heurlens.readers.log import Log
from heurlens.readers.roles.columns import as_numbers

_MOST_STEPS = 1000
_SQLITE = b"SQLite format 3"


def is_trials_table(table: pd.DataFrame) -> bool:
    names = list(map(fold, table))
    return all(any(name.startswith(start) for name in names) for start in ("params_", "value"))


def read_trials(table: pd.DataFrame, response: str, instance: str | None) -> Log:
    """From `study.trials_dataframe()`, which has neither the distributions nor the direction."""
    table = table.reset_index(drop=True)
    names = {fold(name): name for name in table}
    status = table[names["state"]].str.lower() if "state" in names else pd.Series("complete", table.index)
    for key, name in names.items():
        if key.startswith("system_attrs_constraints"):
            status = status.mask((status == "complete") & table[name].map(_violated), "infeasible")
    # A pruned trial has the value of its last step, which cannot be compared with a final one.
    cost = as_numbers(table[_response(table, response)]).where(status == "complete")
    runs = pd.DataFrame({"setting": table.index, "cost": cost, "status": status})
    wanted = fold(instance or "instance")
    if column := names.get(wanted) or names.get(f"user_attrs_{wanted}"):
        runs["instance"] = table[column]
    elif wanted != "instance":
        find_column(table, instance)
    parameters = {name: name[len("params_") :] for name in table if fold(name).startswith("params_")}
    runs = runs[~status.isin(["running", "waiting"])].reset_index(drop=True)
    settings = table[list(parameters)].rename(columns=parameters)
    return Log(tuner="Optuna", runs=runs, settings=settings, maximise=None)


def _violated(constraints: object) -> bool:
    """Whether any constraint is above 0. A saved table holds a trial's values as text."""
    return any(
        float(value) > 0 for value in re.findall(r"-?(?:[0-9.]+(?:e[-+]?[0-9]+)?|inf)", str(constraints))
    )


def is_optuna_file(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_SQLITE)).startswith((_SQLITE, b'{"op_code"'))
    return False


def read_stored_study(path: Path, wanted: list[str], response: str, instance: str | None) -> Log:
    """From Optuna's SQLite or journal file. A copy is opened, since Optuna writes to what it opens."""
    try:
        import optuna
        from optuna.storages.journal import JournalFileBackend
    except ImportError:
        raise InputError("reading this file needs Optuna; run pip install optuna") from None
    with TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder, "study")))
        try:
            with copy.open("rb") as file:
                storage: optuna.storages.BaseStorage = (
                    optuna.storages.RDBStorage(f"sqlite:///{copy}", skip_table_creation=True)
                    if file.read(len(_SQLITE)) == _SQLITE
                    else optuna.storages.JournalStorage(JournalFileBackend(str(copy)))
                )
            names = optuna.get_all_study_names(storage)
        except Exception as error:  # Optuna passes on whatever its database raises
            raise InputError(
                f"Optuna cannot open it ({str(error)[:100]}); give the file that a study's `storage` names"
            ) from None
        if len(chosen := [name for name in names if name in wanted or not wanted]) != 1:
            raise InputError(
                f"it holds the studies {quoted(names)}; name one with --sheet, or sheet="
                if names
                else "it holds no study"
            )
        return read_study(optuna.load_study(study_name=chosen[0], storage=storage), response, instance)


def read_study(study: Any, response: str, instance: str | None) -> Log:
    trials = study.get_trials(deepcopy=False)
    if not any(trial.params for trial in trials):
        raise InputError("the study has no trials; optimise it first")
    table = study.trials_dataframe()
    log = read_trials(table, response, instance)
    given = trials[0].system_attrs.get("fixed_params", {})  # a first trial that was enqueued is the default
    domains: dict[str, Domain] = {}
    stepped: dict[str, str | list[Value]] = {}
    for name, distribution in dict.fromkeys(pair for trial in trials for pair in trial.distributions.items()):
        domain, earlier = _domain(distribution), domains.get(name)
        if isinstance(domain, Range) and isinstance(earlier, Range):  # its bounds depend on other values
            domain = replace(domain, low=min(domain.low, earlier.low), high=max(domain.high, earlier.high))
            stepped.pop(name, None)
        elif steps := _steps(distribution):
            stepped[name] = steps
        domains[name] = domain
    factors = [Factor(n, d, default=level(given[n]) if n in given else None) for n, d in domains.items()]
    settings = pd.DataFrame(
        [{n: level(v) for n, v in trial.params.items()} for trial in trials], dtype=object
    )
    # The table sorts named objectives, so their order comes from the study.
    objectives = [f"values_{name}" for name in study.metric_names or range(len(study.directions))]
    column = _response(table, response)
    direction = study.directions[objectives.index(column) if column in objectives else 0]
    maximise = direction.name == "MAXIMIZE" and column.startswith("value")
    return replace(
        log, settings=settings, space=Space(tuple(factors)), maximise=maximise, distributions=stepped
    )


def _response(table: pd.DataFrame, response: str) -> str:
    names = {fold(name): str(name) for name in table}
    values = [name for key, name in names.items() if key.startswith("value")]
    for start in ("", "values_", "value_", "user_attrs_"):
        if start + fold(response) in names and (response != "cost" or start != "user_attrs_"):
            return names[start + fold(response)]
    if response != "cost" or len(values) > 1:
        raise InputError(f"the trials have no objective '{response}'; {suggest(response, values)}")
    return values[0]


def _domain(distribution: Any) -> Domain:
    if hasattr(distribution, "choices"):
        return Levels(tuple(map(level, distribution.choices)))
    integer = type(distribution).__name__.startswith("Int")
    return Range(distribution.low, distribution.high, integer, distribution.log)


def _steps(distribution: Any) -> list[Value]:
    step = getattr(distribution, "step", None)
    if (
        not step
        or (step == 1 and isinstance(step, int))
        or distribution.high - distribution.low > _MOST_STEPS * step
    ):
        return []
    count = round((distribution.high - distribution.low) / step) + 1
    return [round(distribution.low + index * step, 12) for index in range(count)]
