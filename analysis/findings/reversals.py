"""Guards against a change of sign that only the fitted curve has.

An effect that fades to nothing at one end of a feature's range pulls a line or spline through zero there.
So where a difference changes sign, each side must show in its own instances, with no curve through them.
"""

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.model.grids import stretches
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.model.model import Model
from heurlens.analysis.plan.basis import numbers
from heurlens.design.experiment_design import FEWEST_IN_A_REGION

_ONE_SIDED = 0.95


def corroborated(model: Model, feature: str, x: Floats, contrasts: Floats, band: Intervals) -> Intervals:
    """The band (pairs, x), widened to reach zero on any side that the runs do not bear out.

    `contrasts` has, for each pair, the difference in the setting's columns.
    """
    half, places = band.half.copy(), numbers(model.instances[feature]).clip(x[0], x[-1])
    for pair in np.flatnonzero((band.value > 0).any(axis=1) & (band.value < 0).any(axis=1)):
        for side in (1, -1):
            for start, end in stretches(x, side * band.value[pair]):
                clear = (start <= x) & (x <= end) & (band.least[pair] > 0)
                inside = model.instances.index[(start <= places) & (places <= end)].to_numpy()
                if clear.any() and not _shows(model, side * contrasts[pair], inside):
                    half[pair, clear] = np.abs(band.value[pair, clear])
    return Intervals(band.value, half)


def _shows(model: Model, contrast: Floats, inside: Ints) -> bool:
    """Whether it is above zero by least squares on these instances alone, with clustered errors."""
    from scipy.special import stdtrit

    surface, data = model.surface, model.fit.data
    count = len(inside)
    if count < FEWEST_IN_A_REGION:
        return False
    rows, columns = (position[surface.kept] for position in surface.terms.positions)
    unit = data.groups if data.groups.any() else np.arange(len(data.y))
    runs, plain = np.isin(unit, inside), (rows > 0) & (columns == 0)
    y = data.y - data.X[:, rows == 0] @ model.fit.estimates[rows == 0]
    both = np.column_stack([y, data.X[:, plain]])[runs]
    groups = unit[runs] if data.random_names else np.zeros(len(both), dtype=int)
    means = np.array([np.bincount(groups, column) for column in both.T]).T
    both -= means[groups] / np.bincount(groups)[groups, None]
    y, x, wanted = both[:, 0], both[:, 1:], contrast[rows[plain]]
    inverse = np.linalg.pinv(x)
    weights = wanted @ inverse
    if not np.allclose(weights @ x, wanted, atol=1e-6 * np.abs(wanted).max()):
        return False  # these instances lack a level
    scores = np.bincount(unit[runs], weights * (y - x @ (inverse @ y)))
    error = np.sqrt(scores @ scores * count / (count - 1))
    rising = -1 if surface.response.power < 0 else 1
    return bool(rising * weights @ y > stdtrit(count - 1, _ONE_SIDED) * error)
