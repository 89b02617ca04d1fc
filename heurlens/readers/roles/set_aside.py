"""Columns that are neither parameter nor feature: run numbers, seeds, ids and further outcomes."""

import re

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.analysis.codes import row_codes
from heurlens.analysis.labels import words
from heurlens.readers.roles.columns import MANY_VALUES, is_numeric, stray_word
from heurlens.readers.roles.outcomes import named_like_outcome, outcome_reason, outcomes_of_a_factorial
from heurlens.readers.roles.patterns import constant_within, evenly_spread

MAX_LEVELS = 1024
_FEWEST_IDS = 8

_SEED = re.compile(r"(\w+ )*(seed|random state|rng)( (id|value|number|no|nr))?")
_ID = re.compile(
    r"(\w+ )*(id|uuid)|unnamed \d+|index|(index )?level 0|number|no|nr|"
    r"(run|lauf|rep|repeat|replicate|replication|repetition|trial|row|experiment)"
    r"( (number|num|no|nr|index|idx))?"
)
_RECORD = re.compile(
    r"status|state|message|comments?|notes?|remarks?|host(name)?|date(time)?( \w+)?|timestamp"
)

_BOUND = re.compile(r"bks|bkv|best( known)?( \w+)?|opt|optimum|optimal( \w+)?|[lu]b|(lower |upper )?bound")


def columns_to_set_aside(
    columns: pd.DataFrame, features: list[str], cost: pd.Series, instances: Ints
) -> dict[str, str]:
    """The tidy columns to set aside, each with the reason."""
    reasons = {name: why for name in columns if (why := _plain_reason(columns[name]))}
    for name in features:
        if name not in reasons and _names_instances(columns[name], instances):
            reasons[name] = "another name for the instance"
        elif _bounds_the_cost(columns[name], cost, instances):
            reasons[name] = "the instance's best known cost, or a bound on it"
    varying = [name for name in columns if name not in (*reasons, *features) and columns[name].nunique() > 1]
    for name in outcomes_of_a_factorial(columns[varying], cost, instances):
        reasons[name] = "another outcome: it rises or falls with the cost on every instance"
        varying.remove(name)
    # The likeliest outcomes first, so that each is gone before its causes are judged.
    varying.sort(key=lambda name: (not named_like_outcome(name), -columns[name].nunique(), name))
    for judge in (outcome_reason, _id_reason):
        for name in list(varying):
            others = [other for other in varying if other != name]
            if others and (why := judge(columns[name], columns[others], cost, instances)):
                reasons[name] = why
                varying = others
    return reasons


def named_like_bound(name: str) -> bool:
    return bool(_BOUND.fullmatch(words(name)))


def _bounds_the_cost(column: pd.Series, cost: pd.Series, instances: Ints) -> bool:
    """Such a column goes with the instance's size, and as a feature would blur every effect of that."""
    if not (named_like_bound(str(column.name)) and is_numeric(column)):
        return False
    usual = cost.groupby(instances).transform("median")
    near = bool((column / usual).dropna().between(0.5, 2).all())
    return near or words(column.name).startswith(("bk", "best known"))


def _plain_reason(column: pd.Series) -> str | None:
    name = words(column.name)
    if column.isna().all():
        return "empty"
    if _SEED.fullmatch(name):
        return "a seed"
    if _ID.fullmatch(name):
        return "a run number or an id"
    if _RECORD.fullmatch(name):
        return "a record of the run"
    distinct = column.nunique()
    if not is_numeric(column) and distinct > MANY_VALUES and distinct > min(MAX_LEVELS, 0.9 * len(column)):
        return None if stray_word(column) else "text that differs from run to run"
    return None


def _names_instances(column: pd.Series, instances: Ints) -> bool:
    if column.nunique() <= instances.max():
        return False
    if is_numeric(column):
        return _counts(column) and column.min() in (0, 1)
    return not stray_word(column)


def _counts(column: pd.Series) -> bool:
    """Whole numbers with hardly a gap, as a counter gives them."""
    distinct = column.nunique()
    return bool((column % 1 == 0).all() and distinct >= max(_FEWEST_IDS, 0.8 * (np.ptp(column) + 1)))


def _id_reason(column: pd.Series, others: pd.DataFrame, cost: pd.Series, instances: Ints) -> str | None:
    if column.nunique() < _FEWEST_IDS or column.isna().any():
        return None
    if not is_numeric(column) and stray_word(column):
        return None
    if is_numeric(column) and not _counts(column):
        like_seeds = (column % 1 == 0).all() and column.max() > 1e9 and column.nunique() > MANY_VALUES
        return "huge whole numbers, like a seed" if like_seeds and evenly_spread(column) else None
    settings, codes = row_codes(others), pd.factorize(column)[0]
    if constant_within(settings, codes):
        return "a run number or a setting's id: it fixes every parameter"
    in_instance = pd.factorize(instances * (codes.max() + 1) + codes)[0]
    fills_instances = in_instance.max() + 1 >= 0.8 * (instances.max() + 1) * (codes.max() + 1)
    if fills_instances and constant_within(settings, in_instance):
        return "a run number: it counts each instance's settings"
    return None
