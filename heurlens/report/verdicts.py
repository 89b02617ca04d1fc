"""The rule that compares one of our results with a published one."""

import math
from enum import StrEnum
from typing import NamedTuple

from heurlens.report.formats import figure, span

TOLERANCE = 0.25


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    SAME_DIRECTION = "same direction"
    NOT_REPRODUCED = "not reproduced"
    TOO_FEW_RUNS = "too few runs to tell"
    INCOMPARABLE = "no longer applies"


class Estimate(NamedTuple):
    """A value with its 95% interval, if it has one."""

    value: float
    low: float = math.nan
    high: float = math.nan


class Target(NamedTuple):
    """The range of values that count as reproducing the paper's."""

    low: float
    high: float
    neutral: float | None = None
    """For a number, the value that means "no effect". A statement has none."""


def number_target(
    value: float, neutral: float, interval: tuple[float, float] | None = None, whole: float = math.inf
) -> Target:
    """The published value ±25%, or its published interval where that is wider.

    For a share of a `whole`, the margin is also at most 25% of the rest, or 75% would pass for 97%.
    """
    margin = TOLERANCE * min(abs(value), whole - value)
    low, high = interval or (value, value)
    return Target(min(low, value - margin), max(high, value + margin), neutral)


def judge(ours: Estimate, target: Target, as_many_runs: bool) -> Verdict:
    if not math.isnan(ours.low):
        return _judge_interval(ours, target)
    verdict = _judge_interval(Estimate(ours.value, ours.value, ours.value), target)
    # With no interval, only the size of the study says whether a miss may be chance.
    return Verdict.TOO_FEW_RUNS if verdict is Verdict.NOT_REPRODUCED and not as_many_runs else verdict


def _judge_interval(ours: Estimate, target: Target) -> Verdict:
    if target.neutral is None:
        if target.low <= ours.low and ours.high <= target.high:
            return Verdict.REPRODUCED
    else:
        upwards = (target.low + target.high) / 2 > target.neutral
        if ours.low > target.neutral if upwards else ours.high < target.neutral:
            return Verdict.REPRODUCED if target.low <= ours.value <= target.high else Verdict.SAME_DIRECTION
    within_reach = ours.low <= target.high and target.low <= ours.high
    return Verdict.TOO_FEW_RUNS if within_reach else Verdict.NOT_REPRODUCED


def explain(verdict: Verdict, ours: Estimate, target: Target) -> str:
    """Why a claim does not count as reproduced."""
    if math.isinf(target.low) or math.isinf(target.high):
        accepted = (
            f"at most {figure(target.high)}" if math.isinf(target.low) else f"at least {figure(target.low)}"
        )
    else:
        accepted = span(target.low, target.high)
    side = "below" if ours.value < target.low else "above"
    if verdict is Verdict.SAME_DIRECTION:
        size = "smaller" if abs(ours.value) < min(abs(target.low), abs(target.high)) else "larger"
        return f"Ours points the same way, but is {size}; {accepted} would count as reproduced."
    if verdict is Verdict.TOO_FEW_RUNS and not math.isnan(ours.low):
        other = "values that do not" if target.neutral is None else f"no effect ({figure(target.neutral)})"
        return f"Our interval holds both values that bear it out ({accepted}) and {other}."
    subject = "Ours" if math.isnan(ours.low) else "Our whole interval"
    return f"{subject} is {side} the values that would bear it out, {accepted}."
