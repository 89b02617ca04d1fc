"""Whether a column was measured, like run time, rather than set, like a parameter.

Whoever sets a parameter deals its values out evenly, without regard to the instance or the other parameters,
and keeps them when a setting is run again. An outcome breaks at least one of these.
"""

import re

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.analysis.codes import combination_codes, row_codes
from heurlens.analysis.labels import words
from heurlens.readers.roles.columns import MANY_VALUES, is_numeric
from heurlens.readers.roles.patterns import constant_within, evenly_spread, steps

_FEWEST_SETTINGS = 8
_PREDICTABLE = 0.5
"""The share of a column's variance that the others must explain before it counts as their outcome."""
_RELATED = 0.1
"""The same share, for a column whose name already suggests an outcome."""

_IDLE = 0.02

_OUTCOME = re.compile(
    r"\b(\w*time|seconds|secs?|ms|cpu|wall\w*|elapsed|took|duration|memory|iterations|iters|evaluations|evals|"
    r"nodes|cost|gap|rpd|objective|obj|fitness|score|loss|error|accuracy|quality|result|makespan|best|"
    r"feasible|solved|success|timed out|mem|(lauf|rechen)?zeit|tiempo|(reken)?tijd)\b"
)
_SETTING = re.compile(r"\b(max|min|limit|budget|cutoff|weight|penalty|factor|rate|threshold|per)\b")


def named_like_outcome(name: str) -> bool:
    return bool(_OUTCOME.search(words(name))) and not _SETTING.search(words(name))


def may_be_outcome(name: str, parameters: pd.DataFrame, instances: Ints) -> bool:
    """Doubt about a column that was kept as a parameter: too little to set it aside, enough to mention."""
    column, others = parameters[name], parameters.drop(columns=name)
    if named_like_outcome(name):
        return True
    if others.empty or not is_numeric(column) or (_few(column) and _balanced(column)):
        return False
    # With few runs, the share that is explained varies much by chance.
    related = _explained(column, others, instances) > max(_RELATED, 3 / np.sqrt(column.count()))
    return related and _varies_within_settings(column, others)


def outcome_reason(column: pd.Series, others: pd.DataFrame, cost: pd.Series, instances: Ints) -> str | None:
    few = _few(column)
    planned = _balanced(column) or _few_round_numbers(column) if few else evenly_spread(column)
    named = named_like_outcome(str(column.name))
    if (planned and (not named or (few and _balanced(column)))) or not _varies_within_settings(
        column, others
    ):
        return None
    if named and not planned:
        return "named like an outcome, and its values were not dealt out evenly"
    if named and _explained(column, others, instances) > _RELATED:
        return "named like an outcome, and it follows from the instance and the parameters"
    if named:  # Drawn at random, as far as the data can tell. If it bears on the cost, it is needed.
        idle = _explained(cost, column.to_frame(), instances, within=True) < _IDLE
        return "named like an outcome, and it has no bearing on the cost" if idle else None
    if not is_numeric(column):
        return None
    if few:  # Its own children would give a parent away, so the instance alone is asked.
        follows = _explained(column, others[[]], instances) > _PREDICTABLE
        return "another outcome: it follows from the instance" if follows else None
    if _follows_cost(column, cost, instances):
        return "another outcome: it orders the runs exactly as the cost does"
    if _varies_in_a_design(column, others, instances):
        return "another outcome: it varies between runs of one setting"
    if _explained(column, others, instances) > _PREDICTABLE:
        return "another outcome: it follows from the instance and the parameters"
    return None


def outcomes_of_a_factorial(columns: pd.DataFrame, cost: pd.Series, instances: Ints) -> list[str]:
    """Where some columns are fully crossed on every instance: other numbers that are steps of the cost.

    A parameter that dominates the cost also orders the runs, but owes nothing to the instance or the design.
    """
    cells, crossed = instances, list[str]()
    for name in sorted(columns, key=lambda name: (columns[name].nunique(), name)):
        if _few(columns[name]) and _crosses(columns[name], cells):
            cells = combination_codes([cells, pd.factorize(columns[name])[0]], len(cells))
            crossed.append(name)
    return [
        name
        for name, column in columns.drop(columns=crossed).items()
        if crossed
        and is_numeric(column)
        and not constant_within(column, row_codes(columns[crossed]))
        and not _crosses(column.groupby(instances).rank(method="dense"), cells)
        and _steps_with(column, cost, instances)
        and _explained(column, columns[crossed], instances) > max(_RELATED, 3 / np.sqrt(column.count()))
    ]


def _crosses(column: pd.Series, cells: Ints) -> bool:
    """Whether every cell has each of its values equally often."""
    sizes = np.bincount(combination_codes([cells, pd.factorize(column)[0] + 1], len(cells)))
    return bool(len(sizes) == (cells.max() + 1) * column.nunique() and sizes.min() == sizes.max())


def _steps_with(column: pd.Series, cost: pd.Series, instances: Ints) -> bool:
    """Whether on every instance it only rises with the cost, or only falls."""
    runs = pd.DataFrame({"column": column, "cost": cost, "instance": instances}).dropna()
    return any(
        not (
            runs.sort_values(["cost", "column"], ascending=[True, sign > 0])
            .groupby("instance")["column"]
            .diff()
            * sign
            < 0
        ).any()
        for sign in (1, -1)
    )


def _few(column: pd.Series) -> bool:
    return not is_numeric(column) or column.nunique() <= MANY_VALUES


def _balanced(column: pd.Series) -> bool:
    counts = column.value_counts()
    return bool(counts.min() >= counts.max() / 3)


def _few_round_numbers(column: pd.Series) -> bool:
    """Such as 1,000, 5,000 and 20,000, which somebody chose, however unevenly."""
    values = column.dropna().unique()
    return is_numeric(column) and all(
        x > MANY_VALUES and float(f"{x:.2g}") == x and x % 10 == 0 for x in values
    )


def _varies_within_settings(column: pd.Series, others: pd.DataFrame) -> bool:
    """False only if settings recur, and the column keeps its value when they do.

    It may change now and then, since a tuner tries settings that differ in one parameter.
    """
    settings = row_codes(others)
    repeats = len(column) - settings.max() - 1
    commonest = column.groupby([settings, pd.factorize(column)[0]]).size().groupby(level=0).max()
    changes, possible = len(column) - commonest.sum(), 1 - column.value_counts(normalize=True).max()
    return bool(repeats < 0.1 * len(column) or changes > 0.25 * possible * repeats)


def _varies_in_a_design(column: pd.Series, others: pd.DataFrame, instances: Ints) -> bool:
    """Whether the other columns alone make many settings that recur, mostly with a new value of this one."""
    settings = row_codes(others)
    count = settings.max() + 1
    sparse = count < 0.5 * np.prod(others.nunique().to_numpy(dtype=float))
    crossed = instances.max() > 0 and len(np.unique(instances * count + settings)) == len(settings)
    fresh = row_codes(others.join(column)).max() + 1 > (count + len(settings)) / 2
    return bool(_FEWEST_SETTINGS <= count <= len(settings) / 2 and fresh and (sparse or crossed))


def _follows_cost(column: pd.Series, cost: pd.Series, instances: Ints) -> bool:
    ranks = pd.DataFrame({"column": column, "cost": cost}).dropna().assign(group=pd.Series(instances))
    ranks = ranks.groupby("group").rank() - ranks.groupby("group").transform("size").to_numpy()[:, None] / 2
    return bool(instances.max() > 0 and abs(ranks["column"].corr(ranks["cost"])) > 0.9999)


def _explained(column: pd.Series, others: pd.DataFrame, instances: Ints, within: bool = False) -> float:
    """Adjusted R² of a column's ranks on the instance and the other columns, each cut into a few steps.

    With `within`, as a share of what the instance leaves.
    """
    known = column.notna().to_numpy()
    ranks = column[known].rank().to_numpy()
    coarse = [steps(others.loc[known, name]) for name in others]
    groups = pd.factorize(instances[known])[0]
    residuals = ranks - (np.bincount(groups, ranks) / np.bincount(groups))[groups]
    total = residuals.var() if within else ranks.var()
    for codes in [*coarse, groups] * 2:  # backfitting
        residuals = residuals - (np.bincount(codes, residuals) / np.bincount(codes))[codes]
    free = len(ranks) - 1 - sum(codes.max() for codes in [*coarse, groups])
    if free < MANY_VALUES or total == 0:
        return float(within)
    return float(1 - residuals.var() / free / (total / (len(ranks) - 1 - within * groups.max())))
