"""One question about a parameter: its effect on average, or how that changes with another factor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.contrasts.cells import Compared, Sampled, compare
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.contrasts.strata import Strata
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.plan.plan import Effect

_MOST_CELLS = 300
_WORTH_SAYING = 0.05
"""If a larger share of a pair's runs is unmatched, the finding says so."""
_FOR_THE_ENDS = 0.8
"""The share of the error rate for a number's two outer groups, which differ most under a trend."""


@dataclass(frozen=True, eq=False)
class Question:
    axis: Groups
    context: Groups | None
    pairs: Ints
    """(pairs, 2): groups of the axis. Each difference is the first's cost less the second's."""
    steps: Ints
    """(steps, 2): the groups of the context between which the differences are compared."""

    @property
    def effect(self) -> Effect:
        return (self.axis.name, self.context.name) if self.context else (self.axis.name,)


@dataclass(frozen=True, eq=False)
class Answer(Question):
    differences: Intervals
    """(pairs, the context's groups); one column without a context."""
    changes: Intervals
    """(pairs, steps): how each difference changes. Without a context, the differences."""
    partial: Mask
    """For each pair, whether runs were left out because their stratum has only one of the two."""

    def against(self, others: Sequence[int], anchor: int) -> Intervals:
        """(others, context): each group's cost less the anchor's, whichever way round it was compared."""
        rows = [self.row(other, anchor) for other in others]
        found = self.differences[rows]
        return Intervals(found.value * np.where(self.pairs[rows, 1] == anchor, 1, -1)[:, None], found.half)

    def row(self, first: int, second: int) -> int:
        return int(((self.pairs == first).any(axis=1) & (self.pairs == second).any(axis=1)).argmax())


def answer(
    question: Question, y: Floats, held: Strata, sampled: Sampled, chances: tuple[float, float]
) -> Answer:
    """Runs are compared only within the `held` strata.

    `chances` are the family-wise error rates of the differences and of the changes.
    """
    axis, context, pairs, steps = question.axis, question.context, question.pairs, question.steps
    cells, weights, partial = _cells(question, held.codes, sampled)
    changes = weights[:, steps[:, 0]] - weights[:, steps[:, 1]]
    changes *= np.abs(weights).max(axis=2)[:, steps].min(axis=2)[..., None] > 0
    count = weights.shape[0] * weights.shape[1]
    contrasts = np.vstack([each.reshape(-1, weights.shape[2]) for each in (weights, changes)])
    found = compare(y, cells, contrasts, sampled, held.slopes)
    rows = _shares(axis, pairs)
    places = len(context) if context else 1
    differences = _intervals(found.part(slice(count)), np.outer(rows, np.ones(places)), chances[0])
    tested = differences
    if len(steps):
        assert context
        tested = _intervals(
            found.part(slice(count, None)), np.outer(rows, _shares(context, steps)), chances[1]
        )
        tested.value[np.isnan(differences.value[:, steps].sum(axis=2))] = np.nan  # needs both sides
    return Answer(axis, context, pairs, steps, differences, tested, partial)


def _shares(groups: Groups, pairs: Ints) -> Floats:
    ends = (np.ptp(pairs, axis=1) == len(groups) - 1) & bool(groups.bounds)
    return np.asarray(_FOR_THE_ENDS * ends + (1 - _FOR_THE_ENDS) / len(pairs))


def _intervals(found: Compared, shares: Floats, chance: float) -> Intervals:
    """Weighted Bonferroni intervals: each contrast gets its share of the error rate."""
    flat = found.intervals(chance * shares.ravel() / shares.sum())
    return Intervals(flat.value.reshape(shares.shape), flat.half.reshape(shares.shape))


def _cells(question: Question, strata: Ints, sampled: Sampled) -> tuple[Ints, Floats, Mask]:
    """Each run's cell; the cells' weights (pairs, context, cells) in each difference; and `partial`.

    A cell is a group of the axis, in a group of the context, in a stratum. A difference
    averages over the strata that have both of its groups.
    """
    axis, context, pairs = question.axis, question.context, question.pairs
    place = context.codes if context else np.zeros_like(axis.codes)
    shape = (len(axis), len(context) if context else 1, int(strata.max()) + 1)
    active = (axis.codes >= 0) & (place >= 0)
    flat = np.ravel_multi_index((axis.codes[active], place[active], strata[active]), shape)
    sizes = np.bincount(flat, minlength=math.prod(shape)).reshape(shape)
    kept = sizes > 0
    if strata.any() or sampled.finished is not None:
        # A cell needs results from two families, or the difference would have no standard error.
        families, span = sampled.families[active], sampled.families.max() + 1
        known = slice(None) if sampled.finished is None else sampled.finished[active]
        distinct = np.unique((flat * span + families)[known]) // span
        kept = np.bincount(distinct, minlength=sizes.size).reshape(shape) > 1
    kept &= kept.sum(axis=0) > 1
    kept &= kept.sum() <= _MOST_CELLS
    numbered = np.where(kept, np.cumsum(kept).reshape(shape) - 1, -1)
    cells = np.full(len(place), -1)
    cells[active] = numbered.ravel()[flat]

    first, second = (sizes * kept)[pairs.T]
    precision = first * second / np.maximum(first + second, 1)
    precision /= np.maximum(precision.sum(axis=2, keepdims=True), np.finfo(float).tiny)
    weights = np.zeros((len(pairs), shape[1], kept.sum() + 2))
    for side, sign in ((0, 1), (1, -1)):
        np.put_along_axis(weights, numbered[pairs[:, side]], sign * precision, axis=2)
    both = sizes[pairs.T].sum(axis=0)
    unmatched = (both * (precision == 0)).sum(axis=(1, 2)) > _WORTH_SAYING * both.sum(axis=(1, 2))
    return cells, weights[..., : max(kept.sum(), 1)], unmatched & strata.any()
