"""Runs made elsewhere, ready for analysis, with an account of how they were read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heurlens.analysis.codes import row_codes
from heurlens.analysis.labels import by_column, fold
from heurlens.analysis.runs import Runs
from heurlens.analysis.tuning import Tuning, compare_best
from heurlens.design.errors import InputError, located
from heurlens.design.expression import failure_rule
from heurlens.design.outcome_options import COST, GAP, OutcomeOptions
from heurlens.design.space import Space
from heurlens.readers.account import describe
from heurlens.readers.aslib import is_scenario, read_scenario
from heurlens.readers.design import take_families, take_split, with_design
from heurlens.readers.failures import Told, settle_failures
from heurlens.readers.features import features_of, telling_features
from heurlens.readers.further import Further, with_few_context_values
from heurlens.readers.log import Log, with_declarations
from heurlens.readers.marks import marked
from heurlens.readers.options import ReadOptions, as_list
from heurlens.readers.outcomes import require_a_finished_run
from heurlens.readers.questions import Doubt, read_or_ask
from heurlens.readers.roles.columns import as_numbers
from heurlens.readers.roles.inference import Roles, infer_roles, is_own_run_table
from heurlens.readers.roles.measurements import A_SEED
from heurlens.readers.shaping import shape_log, shape_table
from heurlens.readers.sources import read_source
from heurlens.readers.status import statuses
from heurlens.readers.tables import read_table
from heurlens.readers.wide import Long


@dataclass(frozen=True)
class Dataset:
    runs: Runs
    """Sorted, so that the file's row order has no effect, unless it holds a study's own two splits."""
    failures: pd.DataFrame
    roles: pd.DataFrame
    """One row per column: its role, and how it was read."""
    notes: list[str]
    tuning: Tuning | None
    log: Log | None
    confirming: list[str]
    """The instances that the table's `split` column holds out for confirmation."""
    set_aside: dict[str, str]
    """The columns that were left out automatically, each with the reason."""
    others: dict[str, Runs]
    """The same runs with each further outcome as their response."""

    def require_a_varied_parameter(self) -> None:
        if all(factor.constant for factor in self.runs.space.parameters):
            why = "".join(f"; '{name}' is {reason}" for name, reason in self.set_aside.items())
            raise InputError(f"no parameter varies within an instance{why}; name the parameters")


def read_dataset(source: Any, options: ReadOptions) -> Dataset:
    """Raises `Questions` if the runs can be read in several ways."""
    if isinstance(source, str | PathLike) and is_scenario(folder := Path(source).expanduser()):
        source, completed = read_scenario(folder, options.given())
        options = ReadOptions(**completed)
    declared = options.parameters.items() if isinstance(options.parameters, Mapping) else ()
    instance, cost = as_list(options.instance), (as_list(options.response) or ["cost"])[0]
    text = [*(instance[-1:] or ["instance"]), *(name for name, kind in declared if _declares_na(kind))]
    read = read_source(source, cost, next(iter(instance), None), text, as_list(options.sheet))
    return read_or_ask(lambda given: _with_the_gap_first(read, ReadOptions(**given)), options.given())


def _with_the_gap_first(read: pd.DataFrame | Log, options: ReadOptions) -> Dataset:
    """Makes the gap the main response, if the user names it as the cost.

    The gap needs the costs after failures are handled, so it is first read as a further outcome.
    """
    costs = [name for name in as_list(options.response) if fold(name) != GAP]
    if not options.best_known or costs == as_list(options.response):
        return _dataset(read, options)
    try:
        dataset = _dataset(read, replace(options, response=costs or COST))
    except Doubt as doubt:
        for reading in (each for each in doubt.readings.values() if "response" in each):
            reading["response"] = [GAP, *as_list(reading["response"])]
        raise
    cost, others = dataset.runs, dict(dataset.others)
    kept = {cost.response: cost} if fold(cost.response) in map(fold, as_list(options.outcomes)) else {}
    return replace(dataset, runs=others.pop(GAP), others=kept | others)


def _dataset(read: pd.DataFrame | Log, options: ReadOptions) -> Dataset:
    log = read if isinstance(read, Log) else None
    shaped, options, notes = shape_log(log, options) if log else shape_table(read, options)
    instance, response = next(iter(as_list(options.instance)), None), shaped.cost
    table, confirming = take_split(
        shaped.table, instance, (options.parameters, options.features, options.ignore), notes
    )
    declared, mentioned = marked(table, options.failed, response)
    found = _statuses(table, shaped, instance, options, log, mentioned)
    aside = {**shaped.aside, **dict.fromkeys(() if log else found, "a status: it tells which runs failed")}
    table = _with_features(table, instance, options, log, notes)
    table, family_of = take_families(table, instance, options.family)
    for name in sorted(
        {family_of[each] for each in confirming if family_of}
        & {v for k, v in family_of.items() if k not in confirming}
    ):
        raise InputError(
            f"the family '{name}' is in both splits; put it in one, or ignore the column of splits"
        )
    further, contexts = Further.of(table, response, options), list(by_column(table, options.contexts))
    table, ignored = with_few_context_values(table, contexts, notes), list(by_column(table, options.ignore))
    declarations = (options.parameters, options.features, [*ignored, *further.aside], aside, contexts)
    roles = infer_roles(table, response, instance, bool(options.maximise), *declarations)
    space = with_declarations(roles.runs, log.space) if log else roles.runs.space
    account, remarks = describe(roles, space, ignored, further.aside)
    literal = (
        bool(log)
        or options.literal_costs
        or (options.failed is not None and not failure_rule(options.failed, ""))
    )
    told = Told(
        table, found, declared, literal, options.penalise, bool(log), further.cutoff, further.unsolved
    )
    settled, runs = settle_failures(roles, told), roles.runs
    order = _order(roles, space, settled.cost.values, keep=bool(confirming) and is_own_run_table(table))
    runs = replace(runs, space=space, failure_regions=settled.failure_regions, family_of=family_of)
    ordered, main = roles.table.iloc[order], OutcomeOptions(maximise=runs.maximise)
    runs = settled.cost.rows(order).as_runs(ordered, runs, runs.response, main)
    rows = order[settled.cost.values.iloc[order].notna()]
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
    require_a_finished_run(runs)
    others = {
        name: each.rows(order).as_runs(ordered, runs, name, further.options[name])
        for name, each in further.measured(settled, _instances(table, instance), runs.maximise).items()
    }
    return Dataset(runs, settled.failures, account, notes, tuning, log, confirming, roles.set_aside, others)


def _statuses(
    table: pd.DataFrame,
    shaped: Long,
    instance: str | None,
    options: ReadOptions,
    log: Log | None,
    mentioned: list[str],
) -> dict[str, pd.Series]:
    cost = as_numbers(table[shaped.cost])
    if log:  # the tuner has already decided which runs have a cost
        return {"status": log.runs["status"].mask(np.isfinite(cost))} if "status" in log.runs else {}
    own = [name for name in table if name != "status"] if is_own_run_table(table) else []
    free = options.free(table, shaped.cost, instance, *shaped.shared, *own)
    return statuses(
        table[free], cost, row_codes(_instances(table, instance).astype(str).to_frame()), mentioned
    )


def _instances(table: pd.DataFrame, instance: str | None) -> pd.Series:
    return table[instance] if instance else pd.Series("the one instance", table.index)


def _declares_na(distribution: Any) -> bool:
    """Whether `NA` is a declared level. If so, the column is read as text, or `NA` would mean inactive."""
    return "NA" in distribution if isinstance(distribution, list | tuple | str) else False


def _with_features(
    table: pd.DataFrame, instance: str | None, options: ReadOptions, log: Log | None, notes: list[str]
) -> pd.DataFrame:
    given = options.feature_table if options.feature_table is not None or log is None else log.features
    if given is None:
        return table
    if instance is None:
        raise InputError("a table of features needs instances; name the column that holds them")
    path = isinstance(given, str | PathLike)
    features, instances = read_table(Path(given), [instance]) if path else given, table[instance]
    with located(given if path else "the features"):
        added = features_of(instances, features, instance, log.instances if log else ())
        for name in added.columns.intersection(table.columns):
            if not added[name].equals(table[name]):
                raise InputError(f"the runs have another column '{name}'; rename one")
    added = added.drop(columns=table.columns, errors="ignore")
    kept = telling_features(added[~instances.duplicated()])
    kept = [
        name
        for name in added
        if name in kept or fold(name) in (fold(options.family or ""), fold(options.best_known or ""))
    ]
    if left := len(added.columns) - len(kept):
        few = f"{instances.nunique():,} instances cannot tell them from the other {len(kept)}"
        notes.append(f"{left} features of the table were left out: {few}.")
    return pd.concat([table, added[kept]], axis=1)


def _order(roles: Roles, space: Space, cost: pd.Series, keep: bool) -> np.ndarray:
    """The order in which to put the table's rows."""
    runs, table = roles.runs, roles.table.copy()
    table[runs.response] = cost
    keys = [*([runs.instance] if runs.instance else []), *sorted(space.names), runs.response]
    return np.asarray(table.sort_values([] if keep else keys).index)


def _seeds(table: pd.DataFrame, roles: Roles, log: Log | None, rows: np.ndarray) -> pd.Series | None:
    """Each run's seed, if runs share seeds."""
    columns = [name for name, reason in roles.set_aside.items() if reason == A_SEED]
    seeds = log.runs["seed"].iloc[rows] if log and "seed" in log.runs else None
    seeds = table[columns[0]].iloc[rows] if seeds is None and columns else seeds
    return None if seeds is None or seeds.nunique() > 0.9 * len(seeds) else seeds.reset_index(drop=True)
