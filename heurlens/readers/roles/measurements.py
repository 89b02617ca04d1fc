"""Which columns are not parameters. A few reliable rules decide; the user is asked about the rest."""

from dataclasses import dataclass, field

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
"""A column may be a measurement if the other columns explain more than this share of its variance."""
_IDLE = 0.02
"""A column that explains less than this share of the cost's within-instance variance is not a budget."""


def columns_to_set_aside(
    columns: pd.DataFrame, features: list[str], cost: pd.Series, instances: Ints
) -> dict[str, str]:
    """The columns to leave out, each with the reason. `columns` must have been through `tidy`."""
    aside = {
        name: why for name in columns if (why := _record(columns[name], name in features, cost, instances))
    }
    left = [name for name in columns if name not in (*aside, *features) and columns[name].nunique() > 1]
    # If a few columns, crossed with the instances, already tell every run apart, the design is complete.
    design = [name for name in columns if is_crossed(columns[name], instances)]
    varied = any(name in left for name in design)
    complete = varied and not columns[design].assign(**{" ": instances}).duplicated().any()
    doubts, ranks = [], _RankRegression(instances)
    # Likely measurements first, so that they are removed before the parameters behind them are tested.
    for name in sorted(
        left, key=lambda n: (not names.is_measured(n), _looks_chosen(columns[n]), -columns[n].nunique())
    ):
        column, others = columns[name], columns[[other for other in left if other != name]]
        if not others.empty and _labels_settings(column, others):
            aside[name] = "an id: it fixes every parameter"
        elif _was_set(column, others, ranks, complete):
            continue
        elif names.is_measured(name) and not _might_be_a_budget(column, others, cost, ranks):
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
    if not distinct:
        return "empty"
    digits = numeric or column.cat.categories.str.contains(r"\d").all()  # `seed: farthest` is a parameter
    huge = _is_whole(column) and column.max() > 1e9 and distinct > MANY_VALUES and not is_feature
    if (name in names.SEED and digits) or (huge and evenly_spread(column)):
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
    if (
        is_feature
        and distinct > instances.max()
        and (not numeric or (_counts(column) and column.min() in (0, 1) and distinct >= _FEWEST_IDS))
    ):
        return "another name for the instance"
    if not numeric and distinct > max(MANY_VALUES, min(MAX_LEVELS, 0.9 * len(column))):
        return "text that differs from run to run"
    return None


def _is_whole(column: pd.Series) -> bool:
    return is_numeric(column) and bool((column.dropna() % 1 == 0).all())


def _counts(column: pd.Series) -> bool:
    """Whether it looks like a counter: integers with few gaps."""
    return _is_whole(column) and bool(column.nunique() >= 0.8 * (column.max() - column.min() + 1))


def _labels_settings(column: pd.Series, others: pd.DataFrame) -> bool:
    """Whether the column is just an ID, of the row or of the other columns' setting."""
    many = column.nunique() >= _FEWEST_IDS or words(column.name).split()[-1:] == ["id"]
    if not many or column.hasnans or (is_numeric(column) and not _counts(column)):
        return False
    codes, settings = pd.factorize(column)[0], row_codes(others)
    return column.is_unique or (constant_within(settings, codes) and constant_within(codes, settings))


def _was_set(column: pd.Series, others: pd.DataFrame, ranks: _RankRegression, complete: bool) -> bool:
    """Whether the experimenter set it: it is part of a design, or independent of the other columns."""
    measured, instances = names.is_measured(column.name), ranks.instances
    if not is_numeric(column):  # `objective: makespan` is a parameter, and `best: 3/20` is not
        return not (measured and column.cat.categories.str.contains(r"\d").any())
    if is_crossed(column, instances):
        return True
    if measured:
        return _few_round_numbers(column) and not _is_dependent(column, others, ranks)
    if np.isinf(column).any() and column.nunique() > MANY_VALUES:
        return False
    without, settings = row_codes(others), row_codes(others.join(column))
    needless = is_crossed(pd.Series(without), instances)  # the design is complete without it
    recur = 2 * settings.max() < len(column)
    if recur and (settings.max() <= 1.1 * without.max() or (is_raced(instances, settings) and not needless)):
        return True
    plausible = _looks_chosen(column) or not (needless or column.name in names.COUNT)
    return plausible and not complete and not _is_dependent(column, others, ranks)


def _might_be_a_budget(
    column: pd.Series, others: pd.DataFrame, cost: pd.Series, ranks: _RankRegression
) -> bool:
    """Whether it predicts the cost, and is either drawn freely or one of a few multiples of a size."""
    least = max(_IDLE, 15 / len(column))  # about five standard deviations of the adjusted R² of six steps
    if not is_numeric(column) or ranks.explained(cost, column.to_frame(), within=True) < least:
        return False
    multiples = (column / column.groupby(ranks.instances).transform("max")).round(2)
    return multiples.nunique() <= MANY_VALUES / 2 or ranks.explained(column, others) < _DEPENDENT


def _few_round_numbers(column: pd.Series) -> bool:
    """Whether it has a few round values, such as 10, 30 and 60, which a person would choose."""
    values = column.dropna().unique()
    return (
        len(values) <= MANY_VALUES / 2
        and values.max() >= 10
        and all(float(f"{x:.2g}") == x > 0 for x in values)
    )


def _looks_chosen(column: pd.Series) -> bool:
    return not is_numeric(column) or column.nunique() <= MANY_VALUES or evenly_spread(column)


def _is_dependent(column: pd.Series, others: pd.DataFrame, ranks: _RankRegression) -> bool:
    # Leave out conditional parameters: their missing values would predict their parent perfectly.
    whole = others.loc[:, others.notna().to_numpy()[column.notna()].all(axis=0)]
    # With few runs, much is explained by chance.
    return ranks.explained(column, whole) > max(_DEPENDENT, 4 / np.sqrt(column.count()))


@dataclass(frozen=True)
class _RankRegression:
    """Regresses a column's ranks on the instance and the other columns, each cut into at most six bins."""

    instances: Ints
    _bins: dict[str, Ints] = field(default_factory=dict)
    """Each column's bins over all rows. They are kept, since each column helps to explain every other."""

    def explained(self, column: pd.Series, others: pd.DataFrame, within: bool = False) -> float:
        """The adjusted R². With `within`, as a share of the variance within instances."""
        known = column.notna().to_numpy()
        ranks, groups = column[known].rank().to_numpy(), pd.factorize(self.instances[known])[0]
        bins = self._bins if known.all() else {}
        bins |= {name: _binned(others[name][known]) for name in others if name not in bins}
        factors = [*(bins[name] for name in others), groups]
        if (free := len(ranks) - 1 - sum(codes.max(initial=0) for codes in factors)) < MANY_VALUES:
            return 0.0
        residuals = ranks - (np.bincount(groups, ranks) / np.bincount(groups))[groups]
        total = (residuals if within else ranks).var() / (len(ranks) - 1 - within * groups.max())
        for codes in factors * 2:  # backfitting
            residuals = residuals - (np.bincount(codes, residuals) / np.bincount(codes))[codes]
        return float(1 - residuals.var() / free / total) if total else 0.0


def _binned(column: pd.Series) -> Ints:
    steps = np.ceil(6 * column.rank(pct=True)) if is_numeric(column) and column.nunique() > 6 else column
    return np.asarray(pd.factorize(steps, use_na_sentinel=False)[0])
