"""The regression behind the advice, on the scale on which the effects add up best.

Near the best possible cost there is little left to gain, so a change that saves ten points on a bad setting
may save one on a good setting. Effects of that kind add up on the square root of the distance from the best
cost, and not on the cost itself.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import centred_within
from heurlens.analysis.contrasts.working_model import Term, WorkingModel


class CostModel(NamedTuple):
    fitted: WorkingModel
    roots: Floats | None = None
    """If the model is of square roots, each run's. Predictions are differences from their mean."""

    def slope(self, first: Floats, second: float, runs: Mask) -> Floats:
        """Turns a difference between two predictions into a difference in the mean cost of these runs."""
        if self.roots is None:
            return np.ones_like(first)
        level = self.roots[runs].mean()
        return np.asarray(np.abs(level + first) + abs(level + second))


def fit_costs(terms: Sequence[Term], costs: Floats, blocks: Ints, may_bend: bool) -> CostModel:
    """Lower costs are better. Of the two scales, it takes the one that predicts the costs more closely."""
    plain = WorkingModel.fit(terms, costs, blocks)
    if not may_bend:
        return CostModel(plain)
    best = np.full(blocks.max() + 1, np.inf)
    np.minimum.at(best, blocks, costs)
    roots = np.sqrt(costs - best[blocks])
    bent = WorkingModel.fit(terms, roots, blocks)
    predicted = roots - bent.residuals
    errors = centred_within(roots**2 - predicted**2, blocks)
    size = np.abs(plain.y).max() or 1
    if np.linalg.norm(errors / size) >= np.linalg.norm(plain.residuals / size):
        return CostModel(plain)
    return CostModel(bent, roots)
