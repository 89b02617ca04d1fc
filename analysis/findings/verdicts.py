"""A verdict on each question that a plan asks, and the sentences that sum them up."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from heurlens.analysis.findings.comparisons import Comparison
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.findings.sentence import Finding
from heurlens.analysis.plan.plan import Effect, Plan, times
from heurlens.analysis.wording import listed, number, rounded_up

CONFIRMED = "confirmed"
SLIGHT = "real but negligible"
NEGLIGIBLE = "negligible"
OPEN = "open"
UNTESTED = "not tested"

_MOST_GROWTH = 1000
_NO_BOUND = math.log(10)
_MOST_NAMED = 8


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    explored: bool
    verdict: str
    at_most: float = math.nan
    """The largest difference, or for two factors the largest change in one, that the intervals allow."""
    more: float = math.nan
    """The further instances that would settle an open question."""


def judge(
    plan: Plan, comparisons: list[Comparison], effects: list[Finding], scale: Scale, count: int
) -> Iterator[Verdict]:
    tested = {frozenset(c.effect): c for c in comparisons if np.isfinite(c.changes.value).any()}
    shown = {frozenset(finding.effect) for finding in effects if finding.kind != "local"}
    asked = [*plan.explored, *zip(plan.parameters + plan.screened), *(finding.effect for finding in effects)]
    for key, effect in {frozenset(effect): effect for effect in asked}.items():
        explored = key in map(frozenset, plan.explored)
        if key not in tested:
            yield Verdict(effect, explored, UNTESTED)
            continue
        comparison, changes = tested[key], tested[key].changes
        at_most = float(changes.most[np.isfinite(changes.value)].max())
        if key in shown or scale.stated(changes).any():
            yield Verdict(comparison.effect, explored, CONFIRMED, at_most)
        elif at_most <= scale.margin:
            yield Verdict(
                comparison.effect, explored, SLIGHT if changes.least.max() > 0 else NEGLIGIBLE, at_most
            )
        else:
            yield Verdict(
                comparison.effect, explored, OPEN, at_most, more_instances(comparison, scale.margin, count)
            )


def more_instances(comparison: Comparison, margin: float, count: int) -> float:
    """Until one interval leaves zero or all lie within the margin, if the estimates hold."""
    from scipy.special import stdtrit

    known = np.isfinite(comparison.changes.value)
    sizes, df = np.abs(comparison.changes.value[known]), comparison.df[known]
    errors = comparison.changes.half[known] / stdtrit(df, comparison.tail)

    def settled(more: int) -> bool:
        growth = 1 + more / count
        half = errors * stdtrit((df + 1) * growth - 1, comparison.tail) / math.sqrt(growth)
        return bool(((sizes > half) & (sizes + half > margin)).any() or (sizes + half <= margin).all())

    needed = bisect_left(range(_MOST_GROWTH * count), True, key=settled)
    return rounded_up(max(needed, 1)) if needed < _MOST_GROWTH * count else math.inf


def summary(
    verdicts: list[Verdict], effects: list[Finding], scale: Scale, count: int, unit: str
) -> Iterator[Finding]:
    # A parameter that matters in some context is not called negligible for cancelling out on average.
    involved = {(name,) for finding in effects for name in finding.effect}
    apart = [verdict for verdict in verdicts if verdict.effect not in involved]
    if not effects and (not verdicts or _having(verdicts, NEGLIGIBLE, SLIGHT) != verdicts):
        yield Finding("summary", (), "No parameter was shown to matter, which is no proof that none does.")
    if small := _having(apart, NEGLIGIBLE, SLIGHT):
        yield Finding("negligible", (), _negligible(small, scale))
    if unsettled := _having(apart, OPEN):
        yield Finding("open", (), _open(unsettled, scale, count, unit))
    if untested := [v for v in _having(verdicts, UNTESTED) if not v.explored]:
        yield Finding("open", (), f"These runs could not test {_names(untested)}.")
    explored = [verdict for verdict in verdicts if verdict.explored]
    outcomes = {
        "confirm {}": _having(explored, CONFIRMED),
        "find {} real but negligible": _having(explored, SLIGHT),
        "do not confirm {}": _having(explored, NEGLIGIBLE, OPEN),
        "could not test {}": _having(explored, UNTESTED),
    }
    if told := [phrase.format(_names(chosen)) for phrase, chosen in outcomes.items() if chosen]:
        yield Finding(
            "summary", (), f"Of the effects found in exploration, the confirming runs {'; they '.join(told)}."
        )


def _having(verdicts: list[Verdict], *kinds: str) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.verdict in kinds]


def _names(verdicts: list[Verdict]) -> str:
    return listed([times(verdict.effect) for verdict in verdicts], _MOST_NAMED)


def _negligible(small: list[Verdict], scale: Scale) -> str:
    subject = f"effect of {_names(small)} is" if len(small) == 1 else f"effects of {_names(small)} are"
    real = f", though real for {_names(slight)}" if (slight := _having(small, SLIGHT)) else ""
    bound, margin = scale.size(max(verdict.at_most for verdict in small)), scale.size(scale.margin)
    return (
        f"On average the {subject} negligible{real}: "
        f"at most {bound} between the values compared, within the margin of {margin}."
    )


def _open(unsettled: list[Verdict], scale: Scale, count: int, unit: str) -> str:
    """Growth is told as a factor, and roughly: it holds for either split, and the estimates will move."""

    def bounded(verdict: Verdict) -> str:
        useless = scale.log and verdict.at_most > _NO_BOUND
        bound = "a change of at most" if verdict.effect[1:] else "at most"
        return times(verdict.effect) + ("" if useless else f" ({bound} {scale.size(verdict.at_most)})")

    named, nearest = listed(list(map(bounded, unsettled)), _MOST_NAMED), min(unsettled, key=lambda v: v.more)
    subject = f"effects of {named} are" if unsettled[1:] else f"effect of {named} is"
    if nearest.more == math.inf:
        return f"The {subject} neither shown nor negligible, and would stay so with far more {unit}."
    growth = math.ceil(1 + nearest.more / count)
    many = "twice" if growth == 2 else f"{number(rounded_up(growth))} times"
    which = f"the nearest, {times(nearest.effect)}" if unsettled[1:] else "it"
    return (
        f"The {subject} neither shown nor negligible; "
        f"if the estimates hold, about {many} as many {unit} would settle {which}."
    )
