"""Sentences on how a parameter's values differ on average."""

from collections.abc import Iterator

import numpy as np

from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.findings.sentence import Finding
from heurlens.analysis.model.intervals import Intervals


def on_average(overall: Answer, scale: Scale) -> Iterator[Finding]:
    """Compares levels with the reference, or a number's ends with its best group; merges similar ones."""
    if not scale.stated(overall.differences).any():
        return
    axis, (anchor, others) = overall.axis, anchor_of(overall, scale)
    found, base = overall.against(others, anchor)[:, 0], axis.phrase(anchor)
    for tier in _tiers(found, scale):
        groups = sorted(others[index] for index in tier)
        claim, bounds = scale.claim(found[tier])
        partial = any(overall.partial[overall.row(group, anchor)] for group in groups)
        where = ", where both were run" if partial else ""
        sentence = (
            f"With {axis.phrase(*groups)}, the {scale.outcome} is on average {claim} {bounds} "
            f"than with {base}{where}."
        )
        yield Finding("difference", overall.effect, sentence, found[tier[0]], float(found.least[tier].max()))
    rest = np.isfinite(found.value) & ~scale.stated(found) & (not axis.bounds)
    small = found.most <= scale.margin
    if (rest & ~small).any():  # then one sentence serves for all that could be zero
        small &= found.least > 0
    for kind, chosen in (("negligible", rest & small), ("open", rest & ~small)):
        if chosen.any():
            who = axis.phrase(*(others[index] for index in np.flatnonzero(chosen)))
            verb = "does not clearly differ" if kind == "open" else "differs only negligibly"
            span = scale.span(found[chosen])
            sentence = f"With {who}, the average {scale.outcome} {verb} from that with {base} {span}."
            yield Finding(kind, overall.effect, sentence)


def at_an_end(end: Answer, overall: Answer, scale: Scale) -> Iterator[Finding]:
    """Reports a step at a range's end only if it exceeds half the largest difference between groups."""
    found, between = end.differences[0, 0], overall.differences
    if (
        scale.stated(found)
        and abs(found.value) > np.abs(between.value[scale.stated(between)]).max(initial=0) / 2
    ):
        (outer, inner), (claim, bounds) = end.pairs[0], scale.claim(found)
        sentence = (
            f"The {scale.outcome} changes steeply at one end of the range: with {end.axis.phrase(outer)} "
            f"it is on average {claim} {bounds} than with {end.axis.phrase(inner)}."
        )
        yield Finding("difference", end.effect, sentence, found, float(found.least))


def anchor_of(overall: Answer, scale: Scale) -> tuple[int, list[int]]:
    """The baseline group and those compared with it; the clearest pair if none of them differs clearly."""
    axis, found = overall.axis, overall.differences
    anchor, others = axis.reference, list(range(len(axis)))
    if axis.bounds:
        anchor = int(np.nanargmin([0, *(scale.sign * overall.against(others[1:], 0).value[:, 0])]))
        others = [others[0], others[-1]]
    others = [index for index in others if index != anchor]
    if scale.stated(overall.against(others, anchor)).any():
        return anchor, others
    other, anchor = overall.pairs[np.where(scale.stated(found), found.least, 0).argmax()]
    return anchor, [other]


def _tiers(found: Intervals, scale: Scale) -> list[list[int]]:
    """The stated differences in groups of about the same size, each led by its largest."""

    def alike(lead: int, other: int) -> bool:
        gap = abs(found.value[lead] - found.value[other])
        return bool(gap < min(found.half[lead] + found.half[other], abs(found.value[lead]) / 3))

    tiers: list[list[int]] = []
    for index in np.lexsort((-np.abs(found.value), found.value < 0)).tolist():
        if not scale.stated(found[index]):
            continue
        if tiers and alike(tiers[-1][0], index):
            tiers[-1].append(index)
        else:
            tiers.append([index])
    return tiers
