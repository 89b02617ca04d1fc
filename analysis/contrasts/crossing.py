"""Where along a feature one value of a parameter overtakes another."""

import numpy as np

from heurlens.analysis.codes import centred_within
from heurlens.analysis.contrasts.asking import CROSSOVERS, Contrasts
from heurlens.analysis.contrasts.groups import grouped
from heurlens.analysis.contrasts.questions import Answer, Question
from heurlens.analysis.plan.basis import numbers
from heurlens.analysis.wording import roundest_between

_FAMILIES_IN_A_SLICE = 6
_MOST_SLICES = 12


def locate_crossing(
    answer: Answer, pair: int, sides: list[int], contrasts: Contrasts
) -> tuple[float, float, float]:
    """The crossing point and its bounds. The difference has opposite signs in the two groups `sides`.

    If a range of the feature clearly has the left side's sign, the crossing lies above that range's start. So
    the bounds assume no form, only that the sign changes once.
    """
    runs, axis, context = contrasts.runs, answer.axis, answer.context
    assert context
    low, high = context.bounds[sides[0]][0], context.bounds[sides[1]][1]
    left = np.sign(answer.differences.value[pair, sides[0]])
    count = int(np.clip(runs.family_count // _FAMILIES_IN_A_SLICE, 3, _MOST_SLICES))
    (slices,) = grouped(runs, context.factor, count)
    question = Question(axis, slices, answer.pairs[[pair]], answer.steps[:0])
    # Only slices next to the crossing risk a wrong sign, so the error rate is not divided among all.
    found = contrasts.asker.ask([question], (CROSSOVERS * count, 0), 1 - contrasts.confidence)[0].differences[
        0
    ]
    for (start, end), value, least in zip(slices.bounds, found.value, found.least, strict=True):
        if least > 0 and low <= start and end <= high:
            low, high = (start, high) if left * value > 0 else (low, end)

    a, b = answer.pairs[pair]
    votes = centred_within(contrasts.asker.adjusted(axis), runs.blocks) * left
    votes *= (axis.codes == a) / axis.sizes[a] - (axis.codes == b) / axis.sizes[b]
    x = numbers(runs.table[context.name])
    inside = (low <= x) & (x <= high)
    places, codes = np.unique(x[inside], return_inverse=True)
    if len(places) < 2:
        return low, low, high
    best = int(np.cumsum(np.bincount(codes, votes[inside]))[:-1].argmax())
    return roundest_between(places[best], places[best + 1]), low, high
