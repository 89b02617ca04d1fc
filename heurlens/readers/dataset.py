"""Runs made elsewhere, ready for analysis, with an account of how they were read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heurlens.analysis.labels import Declared, by_column, find_column, fold, with_plain_labels
from heurlens.analysis.runs import Runs
from heurlens.analysis.tuning import Tuning, compare_best
from heurlens.design.errors import InputError, located
from heurlens.design.space import Space
from heurlens.readers.account import describe
from heurlens.readers.design import take_families, take_split, with_design
from heurlens.readers.failures import settle_failures
from heurlens.readers.features import features_of, instance_column, telling_features
from heurlens.readers.log import Log, as_table, covering, with_declarations
from heurlens.readers.roles.inference import Roles, infer_roles, is_own_run_table
from heurlens.readers.sources import read_source
from heurlens.readers.tables import read_table
from heurlens.readers.wide import lengthened, refuse_wide
from heurlens.readers.workbook import NOTES


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the user said about the runs. `heurlens.analyse` explains each."""

    response: str | Sequence[str] = "cost"
    instance: str | None = None
    maximise: bool = False
    parameters: Declared = None
    features: Declared = None
    ignore: Iterable[str] = ()
    feature_table: Any = None
    family: str | None = None
    sheet: str | Sequence[str] = ()
    penalise: bool | None = None
    literal_costs: bool = False
    tuned: bool | None = None


@dataclass(frozen=True)
class Dataset:
    runs: Runs
    """In an order that does not depend on the file's, unless it holds a study's own two splits."""
    failures: pd.DataFrame
    roles: pd.DataFrame
    """A row a column: its role, and how it was read."""
    notes: list[str]
    tuning: Tuning | None
    log: Log | None
    confirming: list[str]
    """The instances that the table itself keeps back for confirming."""
    set_aside: dict[str, str]
    """The columns that were left out unasked, each with the reason."""

    def require_a_varied_parameter(self) -> None:
        if all(factor.constant for factor in self.runs.space.parameters):
            why = "".join(f"; '{name}' is {reason}" for name, reason in self.set_aside.items())
            raise InputError(f"no parameter varies within an instance{why}; name the parameters")


def read_dataset(source: Any, options: ReadOptions) -> Dataset:
    declared = options.parameters.items() if isinstance(options.parameters, Mapping) else ()
    text = [options.instance or "instance", *(name for name, kind in declared if _declares_na(kind))]
    costs = _as_list(options.response) or ["cost"]
    read = read_source(source, costs[0], options.instance, text, _as_list(options.sheet))
    log = read if isinstance(read, Log) else None
    if log and costs[1:]:
        raise InputError("a tuner's log is analysed for one objective at a time; name one as the cost")
    table, options, notes = _from_log(log, options) if log else _from_table(read, options, costs)
    table, confirming = take_split(
        table, options.instance, (options.parameters, options.features, options.ignore), notes
    )
    table, options = _with_features(table, options, log, notes)
    table, family_of = take_families(table, options.instance, options.family)
    for name in sorted(
        {family_of[each] for each in confirming if family_of}
        & {v for k, v in family_of.items() if k not in confirming}
    ):
        raise InputError(
            f"the family '{name}' is in both splits; put it in one, or ignore the column of splits"
        )
    declarations = (options.maximise, options.parameters, options.features, options.ignore)
    roles = infer_roles(table, str(options.response), options.instance, *declarations)
    space = with_declarations(roles.runs, log.space) if log else roles.runs.space
    account, remarks = describe(
        roles, space, *(list(by_column(table, n)) for n in (options.ignore, options.parameters))
    )
    settled = settle_failures(roles, table[roles.runs.response], log, options.penalise, options.literal_costs)
    runs, rows = _usable_runs(
        roles, space, settled.cost, keep_order=bool(confirming) and is_own_run_table(table)
    )
    runs = replace(runs, failure_regions=settled.failure_regions, family_of=family_of)
    seeds = _seeds(table, roles, log, rows)
    runs, tuning = with_design(runs, log.tuner if log else None, options.tuned, seeds), None
    if runs.design.tuned:
        # How often a tuner tried a value says where it searched, so values are weighed evenly.
        evenly = [replace(f, as_observed=False) if f.role == "parameter" else f for f in space]
        runs = replace(runs, space=replace(space, factors=tuple(evenly)))
    if runs.design.tuned or log:
        elites = [] if log is None else log.settings.loc[list(log.elites)].to_dict("records")
        tuning = compare_best(runs, seeds, elites)
    notes += [*remarks, *settled.notes]
    return Dataset(runs, settled.failures, account, notes, tuning, log, confirming, roles.set_aside)


def _as_list(names: str | Sequence[str]) -> list[str]:
    return list(names) if isinstance(names, list | tuple | pd.Index) else [str(names)]


def _declares_na(distribution: Any) -> bool:
    """Then the column is read as text, since among numbers `NA` would mean inactive."""
    return "NA" in distribution if isinstance(distribution, list | tuple | str) else False


def _from_table(
    table: pd.DataFrame, options: ReadOptions, costs: list[str]
) -> tuple[pd.DataFrame, ReadOptions, list[str]]:
    notes, table = list(table.attrs.get(NOTES, ())), with_plain_labels(table)
    family = [name for name in table if fold(name) == fold(options.family or "")]
    named = (options.parameters, options.features, options.ignore, family)
    free = table.drop(columns=[name for names in named for name in by_column(table, names)])
    if options.instance is None:
        instance = instance_column(free[[name for name in free if fold(name) not in map(fold, costs)]])
        if instance and fold(instance) != "instance":
            notes.append(f"'{instance}' was taken to name the instances.")
    else:
        instance = find_column(table, options.instance)
    if costs[1:]:
        options = replace(options, response="cost", instance=instance or "instance")
        return lengthened(table, costs, instance), options, notes
    if not by_column(table, options.parameters) and instance in free:
        refuse_wide(free, costs[0], instance)
    if instance is None:
        notes.append("No column seems to name the instances. If one does, give it as the instance.")
    return table, replace(options, response=costs[0], instance=instance), notes


def _from_log(log: Log, options: ReadOptions) -> tuple[pd.DataFrame, ReadOptions, list[str]]:
    table, response, instance = as_table(log)
    domains = {f.name: covering(f, table[f.name]).domain for f in log.space if f.name in table}
    ignored = by_column(table, options.ignore)
    kept = [
        name for name in table if name not in (response, instance, *ignored) and table[name].notna().any()
    ]
    parameters = {name: domains.get(name) for name in kept} | by_column(table, options.parameters)
    maximise = options.maximise or log.maximise
    options = replace(options, response=response, instance=instance, parameters=parameters, maximise=maximise)
    seed = ["The parameter 'seed' is taken for the runs' seed, and left out."] * ("seed" in log.settings)
    return table, options, [*log.notes, *seed]


def _with_features(
    table: pd.DataFrame, options: ReadOptions, log: Log | None, notes: list[str]
) -> tuple[pd.DataFrame, ReadOptions]:
    given = options.feature_table if options.feature_table is not None or log is None else log.features
    if given is None:
        return table, options
    if options.instance is None:
        raise InputError("a table of features needs instances; name the column that holds them")
    path = isinstance(given, str | PathLike)
    features = read_table(Path(given), [options.instance]) if path else given
    instances = table[find_column(table, options.instance)]
    with located(given if path else "the features"):
        joined = features_of(instances, features, options.instance, log.instances if log else ())
        for name in joined.columns.intersection(table.columns):
            if not joined[name].equals(table[name]):
                raise InputError(f"the runs have another column '{name}'; rename one")
    joined = joined.drop(columns=table.columns, errors="ignore")
    kept = telling_features(joined[~instances.duplicated()])
    kept = [name for name in joined if name in kept or fold(name) == fold(options.family or "")]
    if left := len(joined.columns) - len(kept):
        few = f"{instances.nunique():,} instances cannot tell them from the other {len(kept)}"
        notes.append(f"{left} features of the table were left out: {few}.")
    return pd.concat([table, joined[kept]], axis=1), options


def _usable_runs(roles: Roles, space: Space, cost: pd.Series, keep_order: bool) -> tuple[Runs, np.ndarray]:
    """The runs that have a cost, and where each was in the table."""
    runs, table = roles.runs, roles.table.copy()
    table[runs.response] = cost
    keys = [*([runs.instance] if runs.instance else []), *sorted(space.names), runs.response]
    rows = table[cost.notna()].sort_values([] if keep_order else keys).index.to_numpy()
    usable = Runs.of(table.iloc[rows], space, runs.response, runs.instance, runs.maximise)
    return replace(usable, dropped=len(table) - len(rows)), rows


def _seeds(table: pd.DataFrame, roles: Roles, log: Log | None, rows: np.ndarray) -> pd.Series | None:
    """Each run's seed, if settings met common seeds."""
    columns = [name for name, reason in roles.set_aside.items() if reason == "a seed"]
    seeds = log.runs["seed"].iloc[rows] if log and "seed" in log.runs else None
    seeds = table[columns[0]].iloc[rows] if seeds is None and columns else seeds
    return None if seeds is None or seeds.nunique() > 0.9 * len(seeds) else seeds.reset_index(drop=True)
