"""Intervals for shares, by resampling instances."""

import numpy as np
from scipy.special import stdtrit

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.coded import CodedRuns
from heurlens.analysis.parallel import spread


def resample(
    coded: CodedRuns, effects: Ints, cap: float | None, trees: int, count: int, rng: np.random.Generator
) -> Floats:
    """The shares in random halves of the instances: (count, effects).

    A half-sample estimate varies about the full one as much as that varies between studies. A bootstrap would
    repeat instances, which a forest then memorises.
    """

    def shares(own: np.random.Generator) -> Floats:
        half = coded.split(0.5, own)[0].thinned(coded.refit_size, own)
        return half.forest(half.refit_trees(trees), own).capped(cap).shares(effects)

    return np.array(spread(shares, rng.spawn(count)))


def interval(share: Floats, resampled: Floats) -> tuple[Floats, Floats]:
    """95% bounds, on the arcsine scale, where a share's spread hardly depends on its size."""
    angle, angles = (np.arcsin(np.sqrt(shares.clip(0, 1))) for shares in (share, resampled))
    margin = stdtrit(len(angles) - 1, 0.975) * angles.std(axis=0, ddof=1)
    low, high = (np.sin((angle + side * margin).clip(0, np.pi / 2)) ** 2 for side in (-1, 1))
    return np.minimum(low, share), np.maximum(high, share)
