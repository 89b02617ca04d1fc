"""Ridge regression on groups of values, with one variance for each term, estimated from the runs.

The contrasts use it only to reduce noise, so a wrong form costs them precision and nothing else.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.codes import centred_within, sums_within
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.folds import held_out_fits

Term = tuple[Groups, ...]
"""One factor, or several that interact."""

_ROUNDS = 8
_LEAST_PENALTY = 1e-7
"""As a share of the runs. It keeps the equations solvable when the costs have no noise."""


def basis(groups: Groups) -> Floats:
    """(groups + 1, columns): centred columns of total variance 1. The last row, for no value, is zero.

    Levels get indicators. Numbers get steps and a slope, so that neighbouring groups borrow from each other.
    """
    share, place = groups.sizes / groups.sizes.sum(), np.arange(len(groups))
    steps = place[:, None] > place[:-1]
    parts: list[np.ndarray] = (
        [steps] if len(groups) == 2 else [steps, place[:, None]] if groups.bounds else [np.eye(len(groups))]
    )
    centred = [part - share @ part for part in parts]
    whole = np.hstack([part / np.sqrt(len(parts) * (share @ part**2).sum()) for part in centred])
    return np.vstack([whole, np.zeros(whole.shape[1])])


def width(term: Term) -> int:
    return int(np.prod([1 if len(groups) == 2 else len(groups) for groups in term]))


def columns(term: Term, rows: Mapping[Groups, Floats] | None = None) -> Floats:
    """The products of its factors' columns: in the runs, or for the given rows of each basis."""
    if rows:
        parts = [rows[groups] for groups in term]
        return reduce(lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(len(a), -1), parts)
    bases = [basis(groups) for groups in term]
    cells = np.ravel_multi_index([groups.codes for groups in term], list(map(len, bases)), mode="wrap")
    return np.asarray(reduce(lambda a, b: np.kron(a, b).astype(float), bases).take(cells, axis=0))


@dataclass(frozen=True, eq=False)
class WorkingModel:
    terms: Sequence[Term]
    x: Floats
    y: Floats
    """`x` and `y` are centred within blocks."""
    gram: Floats
    penalties: Floats
    noise: float
    """The residual variance."""

    @classmethod
    def fit(cls, terms: Sequence[Term], y: Floats, blocks: Ints) -> WorkingModel:
        """The variances maximise the marginal likelihood, by MacKay's (1992) fixed point."""
        widths = np.array([width(term) for term in terms], dtype=np.int64)
        x, owner = np.empty((len(y), widths.sum())), np.repeat(np.arange(len(terms)), widths)
        for term, end in zip(terms, np.cumsum(widths), strict=True):
            x[:, end - width(term) : end] = columns(term)
        x -= sums_within(x, blocks, 1 / np.bincount(blocks)[blocks])[blocks]
        y = centred_within(y, blocks)
        size = np.abs(y).max() or 1.0
        gram, moments, total = x.T @ x, x.T @ (y / size), np.sum((y / size) ** 2)
        penalties, noise = np.full(len(terms), float(len(terms))), 0.0
        for _ in range(_ROUNDS):
            inverse = np.linalg.inv(gram + np.diag(penalties[owner]))
            beta = inverse @ moments
            used = np.bincount(owner, 1 - penalties[owner] * np.diag(inverse), len(terms)).clip(0)
            left = total - 2 * beta @ moments + beta @ gram @ beta
            noise = max(left, 0) / max(len(y) - blocks.max() - 1 - used.sum(), 1)
            spread = np.bincount(owner, beta**2, len(terms))
            penalties = ((used * noise + 1e-30) / (spread + 1e-40)).clip(_LEAST_PENALTY * len(y), 1e12)
        return cls(terms, x, y, gram, penalties[owner], noise * size**2)

    @cached_property
    def inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self.gram + np.diag(self.penalties)))

    @cached_property
    def coefficients(self) -> Floats:
        return np.asarray(self.inverse @ (self.x.T @ self.y))

    @property
    def residuals(self) -> Floats:
        return np.asarray(self.y - self.x @ self.coefficients)

    def held_out(self, clusters: Ints) -> Floats:
        """(runs, terms): each term's part of the cost, fitted without the fold of the run's cluster."""
        starts = np.cumsum([0, *map(width, self.terms)])[:-1]
        whole = self.gram + np.diag(self.penalties)
        parts = np.zeros((len(self.y), len(self.terms)))
        for out, beta in held_out_fits(self.x, self.y, whole, clusters) if self.terms else ():
            parts[out] = np.add.reduceat(self.x[out] * beta, starts, axis=1)
        return parts
