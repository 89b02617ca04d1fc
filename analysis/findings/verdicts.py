"""A verdict on each question, and the sentences that sum them up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.findings.scale import USELESS, Scale
from heurlens.analysis.findings.sentence import Finding
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.plan.plan import Effect, times
from heurlens.analysis.wording import listed, rounded_up

CONFIRMED = "confirmed"
SLIGHT = "real but negligible"
NEGLIGIBLE = "negligible"
OPEN = "open"
UNTESTED = "not tested"

_MOST_NAMED = 8


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    verdict: str
    at_most: float = math.nan
    """The largest difference, or for two factors the largest change in one, that the intervals allow."""
    more: float = math.nan
    """For an open question, how many more instances would narrow its intervals to the margin."""


def judge(contrasts: Contrasts) -> list[Verdict]:
    scale, runs = contrasts.scale, contrasts.runs
    tested: dict[Effect, list[Intervals]] = {(f.name,): [] for f in runs.space.parameters if not f.constant}
    for answer in contrasts.answers:
        tested.setdefault(answer.effect, []).append(answer.changes)
    # A steep end of a range, or a level that never finishes, confirms an effect but does not bound its size.
    unbounded = {end.effect for end in contrasts.ends if scale.stated(end.changes).any()}
    unbounded |= {finding.effect for finding in never_finished(contrasts)}
    verdicts, units = [], runs.distinct_instances if runs.space.contexts else runs.unit_count
    for effect, parts in tested.items():
        value, half = (
            np.concatenate([[], *(getattr(p, name).ravel() for p in parts)]) for name in ("value", "half")
        )
        found = Intervals(value, half)[np.isfinite(value)]
        at_most = float(found.most.max(initial=0))
        if effect in unbounded or scale.stated(found).any():
            verdicts.append(Verdict(effect, CONFIRMED, at_most))
        elif not len(found.value):
            verdicts.append(Verdict(effect, UNTESTED))
        elif at_most <= scale.margin:
            verdicts.append(Verdict(effect, SLIGHT if found.least.max() > 0 else NEGLIGIBLE, at_most))
        else:
            growth = (float(found.half.max()) / scale.margin) ** 2 if scale.margin else math.inf
            verdicts.append(Verdict(effect, OPEN, at_most, rounded_up(units * max(growth - 1, 0))))
    return verdicts


def never_finished(contrasts: Contrasts) -> Iterator[Finding]:
    """Reports a group that almost never finished, if the others' time-out rate cannot explain that."""
    censored = contrasts.runs.censored
    for axis, group in contrasts.never_finished:
        own, others = axis.codes == group, censored[(axis.codes >= 0) & (axis.codes != group)].mean()
        finished, count = int((own & ~censored).sum()), len(np.unique(contrasts.runs.families[own]))
        if count * others ** (count - 1) < (1 - contrasts.confidence) / 10:
            share = (
                f"{finished or 'none'} of the {own.sum():,} runs finished, against {1 - others:.0%} of the "
                "others"
            )
            yield Finding(
                "difference",
                (axis.name,),
                f"With {axis.phrase(group)}, {share}, so no ratio of times can be given.",
            )


def summary(verdicts: list[Verdict], explored: list[Verdict], scale: Scale) -> Iterator[Finding]:
    # A parameter that matters in some context is not called negligible for cancelling out on average.
    involved = {name for verdict in having(verdicts, CONFIRMED) for name in verdict.effect}
    apart = [v for v in verdicts if len(v.effect) == 1 and v.effect[0] not in involved]
    if not involved and (not apart or having(apart, NEGLIGIBLE, SLIGHT) != apart):
        yield Finding("summary", (), "No parameter was shown to matter, which is no proof that none does.")
    if small := having(apart, NEGLIGIBLE, SLIGHT):
        yield Finding("negligible", (), _negligible(small, scale))
    if unsettled := having(apart, OPEN):
        yield Finding("open", (), _open(unsettled, scale))
    if untested := having(apart, UNTESTED):
        cause = "too few runs differ in that alone"
        yield Finding("open", (), f"These runs could not test {_names(untested)}: {cause}.")
    if doubtful := [
        v for v in having(explored, NEGLIGIBLE, SLIGHT, OPEN) if v.effect[1:] or (v in apart and involved)
    ]:
        yield Finding(
            "summary",
            (),
            f"fANOVA also pointed to {_names(doubtful)}, where no effect beyond {scale.size(scale.margin)} "
            "was shown.",
        )


def having(verdicts: list[Verdict], *kinds: str) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.verdict in kinds]


def _names(verdicts: list[Verdict]) -> str:
    return listed([times(verdict.effect) for verdict in verdicts], _MOST_NAMED)


def _negligible(small: list[Verdict], scale: Scale) -> str:
    subject = f"effect of {_names(small)} is" if len(small) == 1 else f"effects of {_names(small)} are"
    slight = having(small, SLIGHT)
    real = ", though real" if slight == small else f", though real for {_names(slight)}" if slight else ""
    bound, margin = scale.size(max(verdict.at_most for verdict in small)), scale.size(scale.margin)
    return (
        f"On average the {subject} negligible{real}: "
        f"at most {bound} between the values compared, within the margin of {margin}."
    )


def _open(unsettled: list[Verdict], scale: Scale) -> str:
    def bounded(verdict: Verdict) -> str:
        useless = scale.log and verdict.at_most > USELESS
        return times(verdict.effect) + ("" if useless else f" (at most {scale.size(verdict.at_most)})")

    named = listed(list(map(bounded, unsettled)), _MOST_NAMED)
    return (
        f"No average effect was shown for {named}, but the runs are too few to call it negligible "
        f"(under {scale.size(scale.margin)})."
    )
