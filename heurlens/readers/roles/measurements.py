"""Which columns are no parameters.

The few rules here are almost always right; about the rest, the user is asked.
"""

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.analysis.codes import row_codes
from heurlens.analysis.labels import words
from heurlens.analysis.wording import quoted
from heurlens.readers.design import is_raced
from heurlens.readers.questions import Doubt
from heurlens.readers.roles import names
from heurlens.readers.roles.columns import (
    MANY_VALUES,
    constant_within,
    evenly_spread,
    is_crossed,
    is_numeric,
    stray_word,
)

MAX_LEVELS = 1024
A_SEED = "a seed"
_FEWEST_IDS = 8
_DEPENDENT = 0.25
"""The share of a column's variance that must follow from the rest of the table to put it in doubt."""
_IDLE = 0.02
"""The share of the cost's variance within instances under which a column's role changes no finding."""


def columns_to_set_aside(
    columns: pd.DataFrame, features: list[str], cost: pd.Series, instances: Ints
) -> dict[str, str]:
    """Each with the reason. The columns are tidy."""
    aside = {
        name: why for name in columns if (why := _record(columns[name], name in features, cost, instances))
    }
    left = [name for name in columns if name not in (*aside, *features) and columns[name].nunique() > 1]
    doubts = []
    # The likeliest measurements first, so that each is gone before its causes are judged.
    for name in sorted(
        left, key=lambda n: (not names.is_measured(n), _looks_chosen(columns[n]), -columns[n].nunique())
    ):
        column, others = columns[name], columns[[other for other in left if other != name]]
        if not others.empty and _labels_settings(column, others):
            aside[name] = "an id: it fixes every parameter"
        elif _was_set(column, others, instances):
            continue
        elif names.is_measured(name) and not _might_be_a_budget(column, others, cost, instances):
            aside[name] = "measured, as its name says"
        else:
            doubts.append(name)
        left.remove(name)
    if doubts := [name for name in columns if name in doubts]:
        raise Doubt(
            f"Did you set {quoted(doubts)}, or did the runs give {'them' if doubts[1:] else 'it'}? "
            "The name or the values hint at a result, which must not be advised as a setting.",
            {"Measured": {"ignore": doubts}, "Set": {"parameters": doubts}},
        )
    return aside


def _record(column: pd.Series, is_feature: bool, cost: pd.Series, instances: Ints) -> str | None:
    name, distinct, numeric = column.name, column.nunique(), is_numeric(column)
    whole = numeric and (column.dropna() % 1 == 0).all()
    counts = whole and distinct >= max(_FEWEST_IDS, np.ptp(column.dropna()) + 1) if distinct else False
    if not distinct:
        return "empty"
    digits = numeric or column.cat.categories.str.contains(r"\d").all()  # `seed: farthest` is a parameter
    if (name in names.SEED and digits) or (
        whole
        and distinct > MANY_VALUES
        and column.median() > 1e8
        and not is_feature
        and evenly_spread(column)
        and column.max() > 1e9
    ):
        return A_SEED
    if name in names.RUN_NUMBER and digits:
        return "a run number or an id"
    if name in names.RECORD:
        return "a record of the run"
    if numeric and (name in names.BOUND or (is_feature and words(name).startswith("best"))):
        near = (column / cost.groupby(instances).transform("median")).dropna().between(0.5, 2).all()
        if near or words(name).startswith(("bk", "best known", "bestknown")):
            return "the instance's best known cost, or a bound on it"
    if not numeric and stray_word(column):
        return None
    if is_feature and distinct > instances.max() and (not numeric or (counts and column.min() in (0, 1))):
        return "another name for the instance"
    if not numeric and distinct > max(MANY_VALUES, min(MAX_LEVELS, 0.9 * len(column))):
        return "text that differs from run to run"
    return None


def _labels_settings(column: pd.Series, others: pd.DataFrame) -> bool:
    """Whether it is a counter or a label that says no more than the other columns together, or than the
    row."""
    codes, distinct = pd.factorize(column)[0], column.nunique()
    counts = not is_numeric(column) or ((column % 1 == 0).all() and distinct >= 0.8 * (np.ptp(column) + 1))
    if (
        not counts
        or codes.min() < 0
        or (distinct < _FEWEST_IDS and words(column.name).split()[-1:] != ["id"])
    ):
        return False
    settings = row_codes(others)
    return constant_within(settings, codes) and (distinct == len(column) or constant_within(codes, settings))


def _was_set(column: pd.Series, others: pd.DataFrame, instances: Ints) -> bool:
    """Whether the table shows it: it is part of a design, or was drawn without regard to the other
    columns."""
    if names.is_measured(column.name) and is_numeric(column):
        return _few_round_numbers(column) and (
            is_crossed(column, instances) or not _is_dependent(column, others, instances)
        )
    if not is_numeric(column):
        return not names.is_measured(column.name) or (
            column.nunique() <= MANY_VALUES and not column.cat.categories.str.contains(r"\d").any()
        )
    if np.isinf(column).any() and column.nunique() > MANY_VALUES:
        return False
    settings, whole = row_codes(others), row_codes(others.join(column))
    recur = 2 * whole.max() < len(column)
    if is_crossed(column, instances) or (recur and whole.max() <= 1.1 * settings.max()):
        return True
    if is_crossed(pd.Series(settings), instances):  # the design is complete without it
        return _looks_chosen(column) and not _is_dependent(column, others, instances)
    if recur and is_raced(instances, whole):
        return True
    return not _is_dependent(column, others, instances) and (
        column.name not in names.COUNT or _looks_chosen(column)
    )


def _might_be_a_budget(column: pd.Series, others: pd.DataFrame, cost: pd.Series, instances: Ints) -> bool:
    """A `time` may be one if it bears on the cost, and is drawn freely or is one of a few multiples of a
    size."""
    by_chance = 15 / len(column)  # about five standard deviations of the adjusted R² of six steps
    if not is_numeric(column) or _explained(cost, column.to_frame(), instances, within=True) < max(
        _IDLE, by_chance
    ):
        return False
    multiples = (column / column.groupby(instances).transform("max")).round(2)
    return multiples.nunique() <= MANY_VALUES / 2 or _explained(column, others, instances) < _DEPENDENT


def _few_round_numbers(column: pd.Series) -> bool:
    """Such as 10, 30 and 60, which somebody chose."""
    values = column.dropna().unique()
    return (
        len(values) <= MANY_VALUES / 2
        and values.max() >= 10
        and all(float(f"{x:.2g}") == x > 0 for x in values)
    )


def _looks_chosen(column: pd.Series) -> bool:
    return not is_numeric(column) or column.nunique() <= MANY_VALUES or evenly_spread(column)


def _is_dependent(column: pd.Series, others: pd.DataFrame, instances: Ints) -> bool:
    # A conditional parameter's gaps would predict its parent perfectly. With few runs, much is explained by
    # chance.
    whole = others.loc[:, others[column.notna()].notna().all()]
    return _explained(column, whole, instances) > max(_DEPENDENT, 4 / np.sqrt(column.count()))


def _explained(column: pd.Series, others: pd.DataFrame, instances: Ints, within: bool = False) -> float:
    """Adjusted R² of a column's ranks on the instance and the other columns, each cut into at most six steps.

    With `within`, as a share of what the instance leaves.
    """
    known = column.notna().to_numpy()
    ranks, groups = column[known].rank().to_numpy(), pd.factorize(instances[known])[0]
    cut = (
        np.ceil(6 * x.rank(pct=True)) if is_numeric(x) and x.nunique() > 6 else x
        for _, x in others[known].items()
    )
    factors = [*(pd.factorize(steps, use_na_sentinel=False)[0] for steps in cut), groups]
    if (free := len(ranks) - 1 - sum(codes.max(initial=0) for codes in factors)) < MANY_VALUES:
        return 0.0
    residuals = ranks - (np.bincount(groups, ranks) / np.bincount(groups))[groups]
    total = (residuals if within else ranks).var() / (len(ranks) - 1 - within * groups.max())
    for codes in factors * 2:  # backfitting
        residuals = residuals - (np.bincount(codes, residuals) / np.bincount(codes))[codes]
    return float(1 - residuals.var() / free / total) if total else 0.0
