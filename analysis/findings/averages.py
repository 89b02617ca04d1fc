"""Sentences on how a parameter's values differ on average."""

from collections.abc import Iterator, Sequence

import numpy as np

from heurlens.analysis.findings.comparisons import Comparison
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.findings.sentence import Finding
from heurlens.analysis.model.grids import stretches
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.wording import amount, level, number, stepped, subject


def on_average(overall: Comparison, path: Comparison | None, scale: Scale) -> Iterator[Finding]:
    """Values against the reference, or a number's ends against its best value; like ones share a sentence."""
    if not scale.stated(overall.differences).any():
        return
    factor, values = overall.axis.basis.factor, overall.axis.values
    anchor, others = _anchor(overall, scale)
    found, base = _against(overall, others, anchor)[:, 0], level(factor, values[anchor])
    for tier in _tiers(found, scale):
        group = sorted(others[index] for index in tier)
        who, plural = subject(factor, [values[index] for index in group])
        claim, bounds = scale.claim(found[tier], plural)
        where = _where(path, _against(path, group, anchor), np.sign(found.value[tier[0]])) if path else ""
        sentence = f"{who} {claim} than {base} on average {bounds}{where}."
        yield Finding("difference", overall.effect, sentence, found[tier[0]], float(found.least[tier].max()))
    rest = np.isfinite(found.value) & ~scale.stated(found) & (not overall.axis.basis.numeric)
    small = found.most <= scale.margin
    if (rest & ~small).any():  # then one sentence serves for all that could be zero
        small &= found.least > 0
    for kind, chosen in (("negligible", rest & small), ("open", rest & ~small)):
        if chosen.any():
            who, plural = subject(factor, [values[others[index]] for index in np.flatnonzero(chosen)])
            verb = "cannot be told" if kind == "open" else f"differ{'s' * (not plural)} negligibly"
            yield Finding(
                kind, overall.effect, f"{who} {verb} from {base} on average {scale.span(found[chosen])}."
            )


def _anchor(overall: Comparison, scale: Scale) -> tuple[int, list[int]]:
    """What to compare with, and what with it. If those show nothing, the clearest pair."""
    axis, found = overall.axis, overall.differences
    anchor, others = axis.anchor, list(range(len(axis.values)))
    if axis.basis.numeric:
        anchor = int(np.nanargmin([0, *(scale.sign * _against(overall, others[1:], 0).value[:, 0])]))
        others = [others[0], others[-1]]
    others = [index for index in others if index != anchor]
    if scale.stated(_against(overall, others, anchor)).any():
        return anchor, others
    other, anchor = axis.pairs[np.where(scale.stated(found), found.least, 0).argmax()]
    return anchor, [other]


def _against(comparison: Comparison, others: Sequence[int], anchor: int) -> Intervals:
    """(others, context): each value's cost less the anchor's, whichever way round the pair was tested."""
    pairs = comparison.axis.pairs
    rows = [int(((pairs == other).any(axis=1) & (pairs == anchor).any(axis=1)).argmax()) for other in others]
    found = comparison.differences[rows]
    return Intervals(found.value * np.where(pairs[rows, 1] == anchor, 1, -1)[:, None], found.half)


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


def _where(path: Comparison, band: Intervals, side: float) -> str:
    """The part of a feature's range in which all of these differences clearly have this sign."""
    assert path.context
    x, basis = np.array(path.context.values, dtype=float), path.context.basis
    parts = stretches(x, (side * band.value - band.half).min(axis=0))
    if not parts:
        return ""
    start, end = max(parts, key=lambda part: part[1] - part[0])
    inwards = stepped(start, x, np.ceil), stepped(end, x, np.floor)
    first, last = map(number, inwards if inwards[0] <= inwards[1] else (start, end))
    if (start, end) == (x[0], x[-1]):
        reach = f"all the way from {amount(basis, f'{first} to {last}')}"
    elif end == x[-1]:
        reach = f"from {amount(basis, first, about=True)} up"
    elif start == x[0]:
        reach = f"up to {amount(basis, last, about=True)}"
    elif path.changes.least.max() > 0:
        reach = f"for {amount(basis, f'{first} to {last}', about=True)}"
    else:
        return ""  # with no trend, a stretch in the middle only shows where the band is narrowest
    return f"; the difference is clear {reach}{path.context.proviso}"
