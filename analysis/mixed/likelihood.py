"""The restricted likelihood and its gradient, on the few rows of each instance that L acts on.

The criterion is that of Bates, Mächler, Bolker and Walker (2015), with σ profiled out. V is I + ZLL'Z'.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, lapack, qr

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.mixed import kernels


class Whitened(NamedTuple):
    """The reduced rows times V^(−1/2)."""

    z: Floats
    w: Floats
    log_det: float


class Point(NamedTuple):
    """The criterion at one L. Its gradient in LL' is `expected − observed`."""

    criterion: float
    expected: Floats
    observed: Floats

    @property
    def gradient(self) -> Floats:
        return self.expected - self.observed


@dataclass(frozen=True)
class Likelihood:
    """Z `z_basis` and W = [X y] `w_basis`, split by each instance's column space of Z.

    `w_basis` is upper triangular, so W's last column is a scaled residual. Neither basis changes the model.
    """

    rows: Floats
    """(m, q + p + 1): the coordinates of [Z W] inside those spaces."""
    starts: Ints
    outside: Floats
    """(p + 1, p + 1): a root of the cross-product of the rest of W, on which V is I."""
    z_basis: Floats
    w_basis: Floats
    residual_df: int

    @property
    def q(self) -> int:
        return len(self.z_basis)

    @property
    def instances(self) -> int:
        return len(self.starts) - 1

    def whiten(self, factor: Floats) -> Whitened:
        rows = self.rows.copy()
        log_det = kernels.whiten(rows[:, : self.q] @ factor, rows, self.starts)
        return Whitened(rows[:, : self.q].copy(), rows[:, self.q :].copy(), log_det)

    def by_instance(self, left: Floats, right: Floats) -> Floats:
        """Each instance's left' right, with the instances on the middle axis."""
        out = np.zeros((left.shape[1], self.instances, right.shape[1]))
        kernels.cross(left, right, self.starts, out)
        return out

    def at(self, factor: Floats) -> Point:
        z, w, log_det = self.whiten(factor)
        root = cholesky(w.T @ w + self.outside.T @ self.outside, check_finite=False)
        inverse = invert(root)
        inverse[:, -1] *= np.sqrt(self.residual_df)
        return Point(self.criterion(log_det, root), z.T @ z, self.observed(z, w @ inverse))

    def observed(self, z: Floats, w: Floats) -> Floats:
        """Σⱼ zⱼ'wⱼwⱼ'zⱼ."""
        scores = self.by_instance(z, w).reshape(self.q, self.instances * w.shape[1])
        return scores @ scores.T

    def criterion(self, log_det: float, root: Floats) -> float:
        """From log det V and the triangular root of W'V⁻¹W, but for a constant: see `offset`."""
        logs = np.log(np.diag(root))
        return float(log_det + 2 * logs[:-1].sum() + 2 * self.residual_df * logs[-1])

    @property
    def offset(self) -> float:
        """lme4's criterion minus `criterion`. Kept apart, so that the search sees small numbers."""
        constant = self.residual_df * (1 + np.log(2 * np.pi / self.residual_df))
        return float(constant - self.criterion(0, self.w_basis))

    def rebased(self, factor: Floats) -> tuple[Likelihood, Floats]:
        """The same model and L in bases where W'V⁻¹W = I, Z'V⁻¹Z = J·I and L is diagonal.

        There the criterion is well conditioned, however much the variances differ in size.
        """
        z, w, _ = self.whiten(factor)
        to_w = invert(triangle(np.vstack([self.outside, w])))
        z_root = triangle(z) / np.sqrt(self.instances)
        turn, diagonal, _ = np.linalg.svd(z_root @ factor)
        to_z = invert(z_root) @ turn
        moved = replace(
            self,
            rows=np.hstack([self.rows[:, : self.q] @ to_z, self.rows[:, self.q :] @ to_w]),
            outside=self.outside @ to_w,
            z_basis=self.z_basis @ to_z,
            w_basis=self.w_basis @ to_w,
        )
        return moved, np.diag(diagonal)


def triangle(matrix: Floats) -> Floats:
    """The square R of a QR decomposition, with no negative entry on its diagonal."""
    root = np.zeros((matrix.shape[1],) * 2)
    if matrix.size:
        top = qr(matrix, mode="raw", check_finite=False)[1]
        root[: len(top)] = top
    return root * np.where(np.diag(root) < 0, -1.0, 1.0)[:, None]


def invert(upper: Floats) -> Floats:
    return np.asarray(lapack.dtrtri(upper)[0]) if upper.size else upper
