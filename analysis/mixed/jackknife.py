"""Leaves out each instance in turn, without refitting: the CR3 covariance of Bell and McCaffrey (2002)."""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import lapack

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.likelihood import triangle

_ALONE = 1 - 1e-8


def jackknife(instances: Iterable[Floats]) -> tuple[Floats, Floats]:
    """The changes in the estimates (J, p), and a root (k, p) of their covariance.

    Takes each instance's whitened [X residual], in the basis where the model's covariance is I. A direction
    that only one instance determines cannot be jackknifed, and keeps the model's variance.
    """
    moves, alone = zip(*map(_leave_out, instances), strict=True)
    shrink = np.sqrt(1 - 1 / len(moves))
    return np.array(moves), np.vstack([shrink * np.array(moves), *alone])


def _leave_out(rows: Floats) -> tuple[Floats, Floats]:
    if len(rows) > 2 * rows.shape[1]:
        rows = triangle(rows)
    x, residual = rows[:, :-1], rows[:, -1]
    hat = x @ x.T
    if np.vdot(hat, hat) < _ALONE**2:  # then so is every eigenvalue's square
        return -lapack.dposv(np.eye(len(hat)) - hat, residual)[1] @ x, x[:0]
    leverages, directions = np.linalg.eigh(hat)
    x, residual, shared = directions.T @ x, directions.T @ residual, leverages < _ALONE
    return -(residual[shared] / (1 - leverages[shared])) @ x[shared], x[~shared]
