"""Reduces the design matrices to a few rows per instance, and rejects models that are not estimable."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.mixed import kernels
from heurlens.analysis.mixed.fit import Data
from heurlens.analysis.mixed.likelihood import Likelihood, invert, triangle
from heurlens.design.errors import InputError

_ALIASED = 1e-10
"""A column is aliased if less than this share of its length lies outside the columns before it."""
_NEGLIGIBLE = 1e-7
_LEAST_RESIDUAL = 1e-10
_ROUNDING = 1e-13


class Reduction(NamedTuple):
    likelihood: Likelihood
    outside: Floats
    """(n, p + 1): what `likelihood.outside` pools, sorted by instance."""
    starts: Ints
    spread: float
    """The least-squares residual variance divided by the variance within instances."""
    exact: bool


def aliased_columns(matrix: Floats) -> list[int]:
    """The columns that are empty, or combinations of earlier ones. Without them the matrix has full rank."""
    root = triangle(matrix)
    basis, aliased = root[:, :0], []
    for index, column in enumerate(root.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)
        if np.linalg.norm(rest) <= _ALIASED * np.linalg.norm(column):
            aliased.append(index)
        else:
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return aliased


def reduce(data: Data) -> Reduction:
    n, p, q = len(data.X), int(data.X.shape[1]), data.Z.shape[1]
    order = np.argsort(data.groups, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(data.groups)))
    w = np.column_stack([data.X, data.y])[order]
    w_root, z_root = triangle(w), triangle(data.Z)
    _require_rank(w_root[:p, :p], data.fixed_names)
    _require_rank(z_root, data.random_names)
    # A deterministic solver may leave no residual, and then the likelihood has no maximum without a floor.
    floor = max(_LEAST_RESIDUAL * w_root[p, p], _ROUNDING * np.linalg.norm(data.y)) or _ROUNDING
    w_root[p, p] = max(w_root[p, p], floor)
    floor /= w_root[p, p]
    w_basis, z_basis = invert(w_root), invert(z_root) * np.sqrt(n)

    rest = np.hstack([data.Z[order] @ z_basis, w @ w_basis])
    rows, row_starts = np.zeros((np.minimum(np.diff(starts), q).sum(), q + p + 1)), np.zeros_like(starts)
    kernels.project(rest, starts, q, rows, row_starts)
    outside = triangle(rest[:, q:])
    within = _variance_within(outside, n - row_starts[-1])
    outside[p, p] = max(outside[p, p], floor)

    likelihood = Likelihood(rows[: row_starts[-1]], row_starts, outside, z_basis, w_basis, n - p)
    _require_spare_instances(likelihood, n)
    spread = 1.0 if within is None else 1 / max(within * n, floor**2)
    exact = floor == 1 or (within is not None and within * n <= floor**2)
    return Reduction(likelihood, rest[:, q:], starts, float(spread), bool(exact))


def _variance_within(outside: Floats, df: int) -> float | None:
    """The residual variance if every instance had fixed coefficients of its own; None if none is left."""
    directions, sizes, _ = np.linalg.svd(outside[:, :-1])
    rank = int((sizes > _NEGLIGIBLE).sum())
    residual = directions[:, rank:].T @ outside[:, -1]
    return float(residual @ residual / (df - rank)) if df > rank else None


def _require_rank(root: Floats, names: Sequence[str]) -> None:
    lengths = np.linalg.norm(root, axis=0)
    for k in np.flatnonzero(np.diag(root) <= _ALIASED * lengths).tolist():
        if lengths[k] == 0:
            raise InputError(f"the term '{names[k]}' is 0 in every run; add runs that have it, or drop it")
        weights = np.abs(invert(root[:k, :k]) @ root[:k, k]) * lengths[:k] / lengths[k]
        others = [f"'{names[i]}'" for i in np.flatnonzero(weights > _NEGLIGIBLE).tolist()]
        listed = ", ".join(others[:5]) + (f" and {len(others) - 5} more" if len(others) > 5 else "")
        raise InputError(f"the runs cannot tell the term '{names[k]}' from {listed}; drop one of them")


def _require_spare_instances(likelihood: Likelihood, n: int) -> None:
    """If X can give each instance its own value of a random coefficient, its variance is arbitrary."""
    z, x = map(np.ascontiguousarray, np.hsplit(likelihood.rows[:, :-1], [likelihood.q]))
    if (np.linalg.eigvalsh(likelihood.observed(z, x)) > n * (1 - _NEGLIGIBLE)).any():
        raise InputError(
            f"the fixed terms already give each of the {likelihood.instances} instances its own coefficient, "
            "so the variation between instances is unknown; add instances, or drop terms that describe them"
        )
