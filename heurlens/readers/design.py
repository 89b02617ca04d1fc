"""Infers the experimental design of a user's table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.analysis.codes import row_codes
from heurlens.analysis.labels import Declared, by_column, find_column, fold
from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.experiment_design import FEWEST_INSTANCES, Design
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.readers.roles.columns import MANY_VALUES, as_levels, evenly_spread, is_numeric

_CONVINCING = 3.1
"""The z-score of a correlation at a one-sided p of 0.001."""
_RECURRENCES = 3
"""Settings count as shared if they have at least this many runs on average."""
_PLANNED_VALUES = 5
"""A design made by hand gives a numeric parameter at most this many values."""


def with_design(
    runs: Runs, tuner: str | None = None, tuned: bool | None = None, seeds: pd.Series | None = None
) -> Runs:
    """`tuner` is set for a tuner's log. `tuned` is the user's answer, which overrides the inference."""
    if tuned is False:
        sign = None
    else:
        sign = f"{tuner or 'a tuner'} chose the settings" if tuner or tuned else _sign_of_tuning(runs)
    design = Design(
        blocked=runs.instance is not None and is_blocked(runs.instance_codes),
        shared_settings=_shared_settings(runs),
        crossed=_is_crossed(runs),
        shared_seed=seeds is not None and _has_shared_seed(runs, seeds),
        raced=is_raced(runs.instance_codes, runs.setting_codes),
        tuned=sign,
        exploratory=_why_exploratory(runs, sign),
    )
    return replace(runs, design=design)


def take_split(
    table: pd.DataFrame, instance: str | None, declared: Iterable[Declared], notes: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Removes a column `split` that holds explore and confirm, and lists the confirming instances."""
    named = [name for names in declared for name in by_column(table, names)]
    column = next((name for name in table if fold(name) == "split" and name not in named), None)
    if column is None or instance is None:
        return table, []
    sides = table[column].astype(str).str.strip().str.lower()
    if not {EXPLORE, CONFIRM} <= set(sides):
        return table, []
    for row in np.flatnonzero(~sides.isin([EXPLORE, CONFIRM])):
        mend = f"write {EXPLORE} or {CONFIRM}, or leave the run out"
        raise InputError(f"'{column}' holds '{table[column].iloc[row]}' in run {row + 1:,}; {mend}")
    names = as_levels(table[instance], declared=("NA",)).astype(str)
    for name in sorted(set(names[sides == EXPLORE]) & set(names[sides == CONFIRM])):
        raise InputError(f"the instance '{name}' is in both splits; mend the column '{column}', or ignore it")
    notes.append(f"The column '{column}' says which instances explore and which confirm.")
    return table.drop(columns=column), sorted(set(names[sides == CONFIRM]))


def take_families(
    table: pd.DataFrame, instance: str | None, family: str | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table without the column of families, and each instance's family."""
    if family is None:
        return table, {}
    if instance is None:
        raise InputError("families group instances; name the column that holds the instances")
    column = find_column(table, family)
    names, families = (as_levels(table[name], declared=("NA",)).astype(object) for name in (instance, column))
    known = families.groupby(names).first()
    for name in known.index[families.groupby(names).nunique() != 1]:
        raise InputError(f"the instance '{name}' needs exactly one '{column}'; mend that column")
    return table.drop(columns=[column] if column != instance else []), dict(known)


def is_blocked(instances: Ints) -> bool:
    return bool((np.bincount(instances) == 1).sum() <= len(instances) / 2)


def _why_exploratory(runs: Runs, tuned: str | None) -> str | None:
    if tuned:
        return f"the runs are not a random sample ({tuned})"
    if runs.instance is None:
        return "the runs have no instances, so none can be kept back"
    if (count := runs.distinct_instances) < 2 * FEWEST_INSTANCES:
        return f"it takes {2 * FEWEST_INSTANCES} instances to keep half back, and the runs have {count}"
    if runs.family_count < FEWEST_INSTANCES:
        return (
            f"it takes {FEWEST_INSTANCES} families to keep half back, and the runs have {runs.family_count}"
        )
    return None


def _shared_settings(runs: Runs) -> Literal["drawn", "chosen"] | None:
    """Whether shared settings were random or hand-picked.

    None if settings do not recur, or if they cover at least half of the full factorial design.
    """
    count = runs.setting_count
    if _RECURRENCES * count > len(runs):
        return None
    settings = runs.table[[factor.name for factor in runs.space.parameters]].drop_duplicates()
    branches = settings.groupby(row_codes(settings.isna()))  # by which parameters are active
    if 2 * count >= branches.nunique().clip(lower=1).astype(float).prod(axis=1).sum():
        return None
    # A design made by hand has at most one numeric parameter that differs in most settings.
    varied = settings.select_dtypes("number").nunique() > max(count / 2, _PLANNED_VALUES)
    return "drawn" if varied.sum() > 1 else "chosen"


def _is_crossed(runs: Runs) -> bool:
    """Whether a typical setting was run on nearly every instance, in every context."""
    met = pd.Series(runs.instance_codes).groupby(runs.setting_codes).nunique()
    return bool(
        runs.instance_count > 1 and met.quantile(0.5, interpolation="higher") >= 0.9 * runs.instance_count
    )


def _has_shared_seed(runs: Runs, seeds: pd.Series) -> bool:
    recur = _RECURRENCES * runs.setting_count <= len(runs)
    return recur and bool(seeds.groupby(runs.setting_codes).nunique().max() == 1)


def is_raced(instances: Ints, settings: Ints) -> bool:
    """Whether some instances got only the often-run settings: an F test of log run counts by instance."""
    counts, sizes = np.log(np.bincount(settings))[settings], np.bincount(instances)
    if not 1 < len(sizes) < len(counts) or np.ptp(counts) < np.log(3):
        return False
    means = (np.bincount(instances, counts) / sizes)[instances]
    between = np.sum((means - counts.mean()) ** 2) / (len(sizes) - 1)
    within = np.sum((counts - means) ** 2) / (len(counts) - len(sizes))
    return bool(between > within * (1 + 8 * np.sqrt(2 / (len(sizes) - 1))))


def _sign_of_tuning(runs: Runs) -> str | None:
    """Evidence that a tuner chose the settings, if any. The order of the rows is not used."""
    parameters = runs.table[[factor.name for factor in runs.space.parameters]]
    settings = runs.setting_codes
    by_instance = pd.Series(runs.cost).groupby(runs.instance_codes)
    standing = ((by_instance.rank() - 0.5) / by_instance.transform("size")).groupby(settings).mean()
    counts = pd.Series(settings).value_counts().sort_index()
    if counts.max() > 2 * counts.min() and _z_score(-counts, standing) > _CONVINCING:
        return "better settings were run more often"
    distinct = parameters.groupby(settings).first()
    ranges = [
        name for name in distinct if is_numeric(distinct[name]) and distinct[name].nunique() > MANY_VALUES
    ]
    crowded = [name for name in ranges if _crowds_where_good(distinct[name].dropna(), standing)]
    if crowded and len(crowded) >= len(ranges) / 3:
        return "settings crowd where the cost is best"
    return None


def _crowds_where_good(column: pd.Series, standing: pd.Series) -> bool:
    if evenly_spread(column):
        return False
    values = column.sort_values()
    reach = max(2, len(values) // 20)
    scales = [values, np.log(values)] if values.iloc[0] > 0 else [values]
    room = [scale.shift(-reach) - scale.shift(reach) for scale in scales]
    return min(_z_score(gaps.dropna(), standing) for gaps in room) > _CONVINCING


def _z_score(column: pd.Series, standing: pd.Series) -> float:
    """The z-score of Spearman's correlation."""
    first, second = column.rank(), standing[column.index].rank()
    if first.nunique() < 2 or second.nunique() < 2:
        return 0.0
    return float(first.corr(second) * np.sqrt(len(first) - 1))
