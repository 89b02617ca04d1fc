"""Sentences on how a parameter's effect changes with a feature or another parameter."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.contrasts.crossing import locate_crossing
from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.findings.scale import USELESS, Scale
from heurlens.analysis.findings.sentence import Finding
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.wording import amount, listed, number, stretch


def clearest_change(answer: Answer, scale: Scale) -> tuple[int, int, bool]:
    """The clearest change's pair and step, and whether the better value reverses. Reversals come first."""
    sure = np.where(scale.stated(answer.changes), answer.changes.least, 0)
    ends = answer.differences[:, answer.steps]  # (pairs, steps, 2)
    reverses = (sure > 0) & scale.stated(ends).all(axis=2) & (ends.value.prod(axis=2) < 0)
    pair, step = divmod(
        int((np.where(reverses, sure, 0) if reverses.any() else sure).argmax()), sure.shape[1]
    )
    return pair, step, bool(reverses.any())


def in_context(answer: Answer, contrasts: Contrasts) -> Iterator[Finding]:
    scale, axis, context = contrasts.scale, answer.axis, answer.context
    if not context or not scale.stated(answer.changes).any():
        return
    pair, step, reverses = clearest_change(answer, scale)
    first, second = sorted(answer.steps[step].tolist(), key=lambda at: -answer.differences.least[pair, at])
    row, (a, b) = answer.differences[pair], answer.pairs[pair]

    def place(at: int) -> str:
        return f"{'on instances ' if context.factor.role == 'feature' else ''}with {context.phrase(at)}"

    def told(found: Intervals, than: str) -> str:
        claim, bounds = scale.claim(found)
        if found.least <= 0 and scale.log and found.half > USELESS:
            return f"is too uncertain to compare{than and f' with that with {than}'}"
        if found.least <= 0 and re.match(r"0(\.0+)?[% ]", claim):
            return f"is about the same{than and f' as with {than}'} {scale.span(found, 'but uncertain: ')}"
        if found.least <= 0:
            claim, bounds = f"an estimated {claim}", scale.span(found, "but uncertain: ")
        return f"is {claim} {bounds}{than and f' than with {than}'}"

    # Intervals that overlap do not show a change by themselves, so the change's own interval is added.
    overlap = abs(row.value[first] - row.value[second]) <= row.half[first] + row.half[second]
    change = answer.changes[pair, step]
    size, bounds = replace(scale, maximise=False).claim(Intervals(np.abs(change.value), change.half))
    differ = f"differ by {size.removesuffix(' higher')} {bounds}."
    if context.factor.context:
        sentence = _along_a_context(answer, pair, reverses, first < second, contrasts.scale)
        if overlap:
            sentence += (
                f" The comparisons with {context.phrase(first)} and with {context.phrase(second)} {differ}"
            )
        kind = "crossover" if reverses else "dependence"
        yield Finding(kind, answer.effect, sentence, row[first], float(change.least))
        return
    subject = f"Which value of {axis.name} is better" if reverses else f"The effect of {axis.name}"
    sentence = (
        f"{subject} depends on {context.name}{_goes_with(context.name, contrasts)}. "
        f"{place(first)[0].upper()}{place(first)[1:]}, the {scale.outcome} with {axis.phrase(a)} "
        f"{told(row[first], axis.phrase(b))}; {place(second)} it {told(row[second], '')}."
    )
    if overlap:
        adjusted = contrasts.runs.space.independent_features(context.name)
        opening = "Other features being equal, the" if adjusted else "The"
        sentence += f" {opening} two comparisons {differ}"
    crossing = None
    if reverses and context.factor.role == "feature" and context.bounds:
        crossing = about, low, high = locate_crossing(answer, pair, sorted((first, second)), contrasts)
        sentence += (
            f" They change places near {amount(context.factor, number(about))} ({stretch(low, high)})."
        )
    kind = "crossover" if reverses and context.factor.role == "feature" else "dependence"
    yield Finding(kind, answer.effect, sentence, row[first], float(change.least), crossing)


def _along_a_context(answer: Answer, pair: int, reverses: bool, clearer_first: bool, scale: Scale) -> str:
    """Gives the difference at each value of a context, such as a budget, since it has only a few."""
    axis, context, (a, b) = answer.axis, answer.context, answer.pairs[pair]
    assert context
    row = answer.differences[pair]
    places = np.flatnonzero(np.isfinite(row.value)).tolist()
    parts = [f"{scale.difference(row[at])} with {context.phrase(at)}" for at in places]
    known = row.value[np.isfinite(row.value)]
    steady = bool(context.bounds) and abs(known[0 if clearer_first else -1]) == np.abs(known).max()
    trend = f"fades as {context.name} rises" if clearer_first else f"grows as {context.name} rises"
    verb = f"reverses with {context.name}" if reverses else trend if steady else f"depends on {context.name}"
    return (
        f"The effect of {axis.name} {verb}. With {axis.phrase(a)} instead of {axis.phrase(b)}, the "
        f"{scale.outcome} is {'; '.join(parts)}."
    )


def in_every_context(contrasts: Contrasts, context: str) -> Iterator[Finding]:
    """The effects that are clear, and the same way round, at each value of a context."""
    scale, steady = contrasts.scale, []
    for each in contrasts.answers:
        if each.context and each.context.name == context and not scale.stated(each.changes).any():
            sides = np.sign(each.differences.value) * scale.stated(each.differences)
            steady += [each.axis.name] if (np.abs(sides.mean(axis=1)) == 1).any() else []
    if names := list(dict.fromkeys(steady)):
        subject = f"effects of {listed(names, 8)} hold" if names[1:] else f"effect of {names[0]} holds"
        yield Finding("summary", (), f"The {subject} at every value of {context} that was run.")


def _goes_with(name: str, contrasts: Contrasts) -> str:
    """Names the features that are confounded with this one."""
    groups = contrasts.runs.space.dependent_features
    others = [other for group in groups if name in group for other in group if other != name]
    return f", or on {listed(others, 4, 'or')}, which changed with it" if others else ""
