"""Status columns, which tell how each run ended. They are recognised by their values or their name."""

from collections.abc import Container, Iterable

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.analysis.wording import quoted
from heurlens.design.syntax import written_membership
from heurlens.design.values import Value, spell
from heurlens.readers.questions import Doubt
from heurlens.readers.roles.columns import MANY_VALUES, as_levels, as_numbers, constant_within, is_crossed
from heurlens.readers.roles.names import NO, SUCCESS, YES, Kind

TIMED_OUT = Kind(
    r"timed? ?outs?|(max )?time ?(limit|lim)( \w+)?|tle?|t ?o|cut ?off|capped|out of time|zeitlimit"
)
FAILED = Kind(
    r"(\w+ )*(crash\w*|fail\w*|error|exception|abort\w*|killed|segfault|infeasible|invalid|unsolved|"
    r"unknown|rejected|unreadable|mem ?out|mem(ory)? ?limit|out of memory|oom|mle|not applicable|not solved|"
    r"no solution|other|fehler)"
)
_FINISHED = Kind(
    r"ok|okay|(un)?sat(isfiable)?|success\w*|succeeded|solved|done|finished|completed?|opt(imal)?|"
    r"feasible|converged|normal|valid"
)
_STATUS = Kind(r"(\w+ )*(\w*status|state|termination( \w+)?|stop reason|outcome|(exit|return) ?code|exit|rc)")
_EXIT_CODE = Kind(r"(\w+ )*((exit|return) ?(code|status)?|rc)")
_EXIT_CODES = {"0": "ok", "10": "ok", "20": "ok", "124": "timeout"}
"""SAT solvers exit with 10 and 20, and GNU timeout with 124."""


def statuses(
    free: pd.DataFrame, cost: pd.Series, instances: Ints, declared: Container[str]
) -> dict[str, pd.Series]:
    """For each such column, why each run failed; NaN for one that finished.

    `declared` holds the columns in the user's `failed` condition. No question is asked about those.
    """
    found: dict[str, pd.Series] = {}
    for name, written in free.rename(columns=str).items():
        if (written.astype(str) if written.dtype == object else written).nunique() > MANY_VALUES:
            continue
        column = as_levels(written)
        meanings = {level: meaning_of(str(name), level) for level in column.cat.categories}
        unknown = [level for level, meaning in meanings.items() if meaning is None]
        bad = [level for level, meaning in meanings.items() if meaning not in (None, "ok")]
        varies, designed = not constant_within(column, instances), is_crossed(column, instances)
        by_words = (
            bool(bad) and (not unknown or "ok" in meanings.values()) and (varies or len(bad) == len(meanings))
        )
        by_name = (name in _STATUS and (not designed or "status" in name.lower())) or (
            bool(meanings) and not unknown and all(x in YES or x in NO for x in meanings)
        )
        stuck = (
            []
            if designed or not varies or as_numbers(written).notna().any()
            else _stuck_levels(column, cost, instances)
        )
        if name in declared and not by_words:  # it may be a parameter that the condition mentions
            found |= {str(name): column.astype(object).map({})} if by_name or not designed else {}
        if not (by_words or ((by_name or stuck) and name not in declared)):
            continue
        if unknown and column.nunique(dropna=False) > 1 and name not in declared:
            raise _doubt(column, bad, stuck or unknown, sure=by_words or by_name)
        found[str(name)] = column.astype(object).map({level: meanings[level] for level in bad})
    return found


def one_of(name: str, levels: Iterable[Value]) -> str:
    """The condition that a column holds one of these."""
    return written_membership(name, map(spell, levels))


def meaning_of(name: str, level: str) -> str | None:
    """`ok`, or why a run failed. None for a word that we do not know."""
    if name in _EXIT_CODE and level.lstrip("-").isdigit():
        return _EXIT_CODES.get(level, f"exit code {level}")
    if (level in YES or level in NO) and level[0] != "-":
        if name in SUCCESS:
            return "ok" if level in YES else f"not {name}"
        if name in TIMED_OUT or (name in FAILED and name.lower() not in ("other", "error")):
            return name if level in YES else "ok"
    return level if level in TIMED_OUT or level in FAILED else "ok" if level in _FINISHED else None


def _stuck_levels(column: pd.Series, cost: pd.Series, instances: Ints) -> list[str]:
    """The levels whose runs, on several instances, all have the worst cost or none, as at a cut-off."""
    cost = cost.where(np.isfinite(cost))
    at_the_end = cost.isna() | (cost >= cost.max() - 0.02 * abs(cost.max()))
    runs = pd.DataFrame({"end": at_the_end, "instance": instances}).groupby(column, observed=True)
    stuck = runs["end"].all() & (runs["instance"].nunique() > 2)
    return list(stuck.index[stuck]) if at_the_end[~column.isin(stuck.index[stuck])].mean() < 0.05 else []


def _doubt(column: pd.Series, bad: list[str], unknown: list[str], sure: bool) -> Doubt:
    name, counts = str(column.name), column.value_counts()
    usual = [] if len(bad) + len(unknown) < column.nunique(dropna=False) else [counts[unknown].idxmax()]
    choices = [
        [*bad, *(level for level in unknown if level not in usual)],
        bad,
        *([usual] if len(counts) == 2 else []),
    ]
    readings: dict[str, dict[str, object]] = {}
    for levels in filter(None, choices):
        readings[f"Runs with {quoted(levels)} failed"] = {"failed": one_of(name, levels)}
    if not bad:
        readings |= (
            {"No run failed": {"ignore": [name]}} if sure else {"It is a parameter": {"parameters": [name]}}
        )
    return Doubt(
        f"'{name}' seems to tell how a run ended: it holds {quoted(list(counts.index))}. Which runs failed?",
        readings,
    )
