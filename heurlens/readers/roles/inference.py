"""Any table of runs as `Runs`: which columns are parameters, which are features, and which are neither."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from heurlens.analysis.labels import Declared, by_column, find_column, fold, with_plain_labels
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import counted
from heurlens.design.distributions import domain_of, read_distribution, read_value
from heurlens.design.domains import Domain, Levels, Range
from heurlens.design.errors import InputError, located
from heurlens.design.experiment_design import Design
from heurlens.design.space import Factor, Space
from heurlens.design.values import spell
from heurlens.readers.design import is_blocked
from heurlens.readers.questions import Doubt
from heurlens.readers.roles.columns import (
    NO_NUMBER,
    as_levels,
    as_numbers,
    constant_within,
    is_numeric,
    observed_domain,
    tidy,
)
from heurlens.readers.roles.dependence import condition_of, dependent_groups
from heurlens.readers.roles.measurements import A_SEED, columns_to_set_aside


@dataclass(frozen=True)
class Roles:
    runs: Runs
    set_aside: dict[str, str]
    """The columns that were left out automatically, each with the reason."""
    table: pd.DataFrame
    """The columns of `runs`, with the failed runs still in their places."""


def infer_roles(
    table: pd.DataFrame,
    response: str,
    instance: str | None,
    maximise: bool = False,
    parameters: Declared = None,
    features: Declared = None,
    ignore: Iterable[str] = (),
    aside: Mapping[str, str] | None = None,
    contexts: Sequence[str] = (),
) -> Roles:
    """Infers the roles that the user did not give. `aside` maps columns with no role to the reason."""
    table = with_plain_labels(table)
    response = find_column(table, response)
    instance = None if instance is None else find_column(table, instance)
    parameters, features, ignored = (by_column(table, names) for names in (parameters, features, ignore))
    taken = [response, *([instance] if instance else []), *parameters, *features, *ignored, *contexts]
    for name in {name for name in taken if taken.count(name) > 1}:
        raise InputError(f"'{name}' is given two roles; name it once")
    cost, names = read_results(table[response]), _instance_names(table, instance)
    instances = pd.factorize(names)[0]

    set_aside = dict.fromkeys(_own_outcomes(table), "an outcome of the run") | dict(aside or {})
    set_aside = {name: reason for name, reason in set_aside.items() if name not in taken}
    free = pd.DataFrame({name: tidy(table[name]) for name in table if name not in (*taken, *set_aside)})
    # With about one run per instance, every column is constant within an instance.
    repeated = instance is not None and is_blocked(instances)
    found = [n for n in free if repeated and free[n].nunique() > 1 and constant_within(free[n], instances)]
    if is_own_run_table(table):
        set_aside |= {"seed": A_SEED} if "seed" in free else {}
    else:
        set_aside |= columns_to_set_aside(free, found, cost.where(np.isfinite(cost)), instances * repeated)
    _ask_about_spellings(free.drop(columns=list(set_aside), errors="ignore"))

    columns, factors = {}, []
    for name in table:
        if name in (*parameters, *features, *contexts) or name not in (*taken, *set_aside):
            with located(f"column '{name}'"):
                written = (parameters | features).get(name)
                columns[name], factor = _factor(free[name] if name in free else table[name], written)
                if instance and name in features and not constant_within(columns[name], instances):
                    raise InputError(
                        "it varies within an instance, so it is no feature; make it a parameter, a context, "
                        "or a part of the instance's name"
                    )
            is_feature = name in (*features, *found, *contexts)
            factors.append(
                replace(factor, role="feature", context=name in contexts) if is_feature else factor
            )
    if not factors:
        why = "".join(f"; '{name}' is {reason}" for name, reason in set_aside.items())
        raise InputError(f"no column is left as a parameter{why}; name the parameters")
    typed = pd.DataFrame(columns | {response: cost} | ({instance: names} if instance else {}))
    space = _space(factors, typed, instance)
    return Roles(
        Runs.of(typed, space, response, instance, maximise, Design(blocked=repeated)), set_aside, typed
    )


def _ask_about_spellings(columns: pd.DataFrame) -> None:
    """A rare `ACS` among many `acs` is probably a typo. Spellings in regular use are different levels."""
    for name in (name for name in columns if not is_numeric(columns[name])):
        counts = columns[name].value_counts()
        spellings = counts.groupby([fold(level).rstrip(".") for level in counts.index])
        usual = dict(zip(counts.index, spellings.transform("idxmax"), strict=True))
        if slips := [level for level in counts.index if 3 * counts[level] <= counts[usual[level]]]:
            levels = list(columns[name].cat.categories)
            readings = {"One level": [each for each in levels if each not in slips], "Two levels": levels}
            raise Doubt(
                f"'{name}' holds '{usual[slips[0]]}', and also '{slips[0]}' in "
                f"{counted(counts[slips[0]], 'run')}. If that is a slip, mend it.",
                {reading: {"parameters": {name: each}} for reading, each in readings.items()},
            )


def read_results(column: pd.Series) -> pd.Series:
    """NaN for a word such as `timeout`. A malformed number is an error, and not a failed run."""
    costs = as_numbers(column)
    for row, cell in column[costs.isna()].dropna().astype(str).drop_duplicates().items():
        if re.match(r"[^\w<>]*\d", cell):
            mend = "write a plain number, or a word for a failure"
            mend += "; for decimal commas, pass the file's path" * ("," in cell)
            raise InputError(f"'{column.name}' holds '{cell}' in run {row + 1:,}; {mend}")
    return costs


def _instance_names(table: pd.DataFrame, instance: str | None) -> pd.Series:
    if instance is None:
        return pd.Series("", index=table.index)
    names = as_levels(table[instance], declared=("NA",))
    if names.isna().any():
        raise InputError(f"run {names.isna().argmax() + 1} has no '{instance}'; fill it in on every row")
    return names


def is_own_run_table(table: pd.DataFrame) -> bool:
    """Whether a study wrote it, as `runs.csv`."""
    names = list(table)
    return "seed" in names and names[names.index("seed") :][:3] == ["seed", "cost", "status"]


def _own_outcomes(table: pd.DataFrame) -> list[str]:
    """In a study's run table, all columns after the seed are outcomes, even if an instance fixes them."""
    return list(table)[list(table).index("seed") + 1 :] if is_own_run_table(table) else []


def _factor(column: pd.Series, written: Any) -> tuple[pd.Series, Factor]:
    name = str(column.name)
    if written is None:
        column = tidy(column)
        if column.isna().all():
            raise InputError("it is empty; leave it out")
        return column, Factor(name, observed_domain(column), as_observed=True)
    if not isinstance(written, Range | Levels):
        written = list(written) if isinstance(written, tuple | range) else written
        written = domain_of(read_distribution(written, {}, frozenset()), {})
    return _within(column, written), Factor(name, written)


def _within(column: pd.Series, domain: Domain) -> pd.Series:
    """A column in the terms of its declared domain."""
    if isinstance(domain, Levels):
        levels = as_levels(column, domain.names)
        return levels.map({name: spell(read_value(name, domain)) for name in levels.cat.categories})
    numbers = as_numbers(column)
    outside = ~numbers.between(domain.low, domain.high) | (domain.integer & (numbers % 1 != 0))
    for value in column[outside].dropna().unique():
        if str(value).strip().lower() not in NO_NUMBER:
            read_value(value, domain)
    return numbers


def _space(factors: list[Factor], typed: pd.DataFrame, instance: str | None) -> Space:
    plain = Space(tuple(factors))
    settings = typed[[factor.name for factor in plain.parameters]]
    instances = typed.drop_duplicates(instance) if instance else typed
    return Space(
        tuple(replace(f, when=condition_of(f.name, settings)) if f.name in settings else f for f in factors),
        dependent_features=dependent_groups(
            instances[[factor.name for factor in plain.features if not factor.context]]
        ),
    )
