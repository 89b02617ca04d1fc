"""Each parameter's leading comparison, and the few plain lines that open a report."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from heurlens.analysis.advice.recommendation import Advice
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.findings.averages import anchor_of
from heurlens.analysis.findings.dependences import clearest_change
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.wording import level, listed
from heurlens.design.domains import Levels
from heurlens.design.space import Factor, Space

_MOST_NAMED = 3


@dataclass(frozen=True)
class Leading:
    """One group of a parameter against another: the pair that its first finding names."""

    axis: Groups
    group: int
    anchor: int
    average: Intervals
    clear: bool
    """The average is confirmed. Otherwise only a dependence is."""
    depends_on: list[str]
    reach: tuple[float, float] | None
    """The range of this difference's clear estimates over the groups of the `depends_on` factors."""

    @property
    def size(self) -> float:
        return float(np.abs([self.average.value] if self.clear else self.reach or [0]).max())


def leading_comparisons(contrasts: Contrasts) -> list[Leading]:
    """One per parameter with a confirmed effect: clear averages first, in order of size."""
    scale, found = contrasts.scale, []
    changing = [each for each in contrasts.answers if each.context and scale.stated(each.changes).any()]
    for overall in contrasts.averages:
        axis = overall.axis
        own = [each for each in (*changing, *contrasts.converses) if each.axis.key == axis.key]
        if clear := bool(scale.stated(overall.differences).any()):
            anchor, others = anchor_of(overall, scale)
            against = overall.against(others, anchor)[:, 0]
            group = others[int(np.where(scale.stated(against), np.abs(against.value), -1).argmax())]
        elif own:
            clearest = max(own, key=lambda each: each.differences.least.max())
            row = int(clearest.differences.least.max(axis=1).argmax())
            if clearest.steps.size and not clearest.differences.least.max() > 0:
                row = clearest_change(clearest, scale)[0]
            group, anchor = clearest.pairs[row].tolist()
        else:
            continue
        names = list(dict.fromkeys(each.context.name for each in own if each.context))
        average = overall.against([group], anchor)[0, 0]
        reach = _reach(own, group, anchor, average, False) or _reach(own, group, anchor, average, not clear)
        found.append(Leading(axis, group, anchor, average, clear, names, reach))
    return sorted(found, key=lambda each: (not each.clear, -each.size))


def _reach(
    answers: list[Answer], group: int, anchor: int, average: Intervals, rough: bool
) -> tuple[float, float] | None:
    """With `rough`, also includes estimates that differ clearly from neither zero nor the average."""
    values = [float(average.value)]
    for each in answers:
        if {group, anchor} == set(each.pairs[each.row(group, anchor)].tolist()):
            found = each.against([group], anchor)[0]
            values += found.value[
                rough | (found.least > 0) | (np.abs(found.value - average.value) > found.half)
            ].tolist()
    known = [value for value in values if np.isfinite(value)]
    return (min(known), max(known)) if known[1:] else None


def opening(leading: list[Leading], advice: Advice, contrasts: Contrasts) -> list[str]:
    """The report's first lines: what matters most, by how much, what else matters, and what to use."""
    scale = contrasts.scale
    if not leading:
        return [
            f"No parameter was shown to change the {scale.outcome} by more than a negligible amount.",
            *_to_use(advice, contrasts.runs.space),
        ]
    first, axis = leading[0], leading[0].axis
    lines = [
        f"The choice of {axis.name}{_levels_of(axis.factor)} "
        f"matters{' most' if contrasts.averages[1:] else ''}."
    ]
    if first.clear:
        size, bounds = scale.claim(first.average)
        one, other = (axis.phrase(each) for each in (first.group, first.anchor))
        if not axis.bounds:  # the first sentence has named the parameter
            one, other = (each.removeprefix(f"{axis.name} = ") for each in (one, other))
        lines[0] += f" With {one}, the {scale.outcome} is {size} {bounds} than with {other}."
    if first.depends_on:
        subject = "That changes" if first.clear else "Its effect has no clear average, and changes"
        lines[0] += f" {subject} with {listed(first.depends_on, _MOST_NAMED)}."
    others = {each.axis.name: each for each in reversed(leading) if each.axis.name != axis.name}
    named = [
        f"{name} ({scale.claim(each.average)[0].rsplit(' ', 1)[0]})"
        if each.clear
        else f"{name} (depending on {listed(each.depends_on, _MOST_NAMED)})"
        for name, each in reversed(others.items())
    ]
    if named:
        lines.append(f"{'Next come' if named[1:] else 'Next comes'} {listed(named, _MOST_NAMED + 1)}.")
    return [*lines, *_to_use(advice, contrasts.runs.space)]


def _levels_of(factor: Factor) -> str:
    """Names the members of a subset parameter, so that its levels can be understood."""
    members = factor.domain.members if isinstance(factor.domain, Levels) else ()
    return f" (which of {listed(members, 5)} are used)" if members[1:] else ""


def _to_use(advice: Advice, space: Space) -> Iterator[str]:
    if not advice.recommendations:
        return
    place, one = max(enumerate(advice.recommendations), key=lambda each: each[1].instances)
    advised, gain = advice.advised(one), one.observed or one.predicted
    varies = any(advice.advised(each) != advised for each in advice.recommendations)
    names = [name for name in advice.varied if advised[name] is not None]

    def told(names: list[str]) -> str:
        return ", ".join(
            f"{name} = {level(space[name], x)}" for name in names if (x := advised[name]) is not None
        )

    if advised == advice.baseline and advice.against == "the default":
        line = f"keep the default: {told(names)}."
    elif set(names) <= set(one.indifferent) and not (gain and gain.least > 0):
        line = "no setting is clearly the best."
    else:
        # Two parameters that tie one at a time may still matter together.
        needed = [name for name in names if (name,) != one.indifferent] or names
        with_gain = advice.is_borne_out(one) and (varies or not advice.recommendations[1:])
        line = f"use {told(needed)}{advice.gain_in_short(one) if with_gain else ''}."
        line += f" With that, {price}." if (price := advice.price(place)) else ""
    if varies:
        line = f"the best setting varies; the advice has each case. With {one.label}, {line}"
    yield line[0].upper() + line[1:]
