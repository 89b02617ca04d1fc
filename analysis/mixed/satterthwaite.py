"""Satterthwaite's degrees of freedom, from the exact Hessian of the profiled criterion.

The parameters are the entries (a, b), a ≥ b, of L, in a basis where L is diagonal; one of them moves LL'
along Lᵦᵦ (eₐeᵦ' + eᵦeₐ'). A singular fit has fewer columns b, so nothing singular is inverted.
"""

from dataclasses import dataclass

import numpy as np

from heurlens.analysis.arrays import Floats, Ints

Pairs = tuple[Ints, Ints]

_ZERO_COLUMN = 1e-5
_FLAT = 1e-7
_CONTRASTS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Satterthwaite:
    scores: Floats
    """(p + 1, q, J): Zⱼ'Vⱼ⁻¹ times X, whitened by X'V⁻¹X, and last times the residuals over σ."""
    pairs: Pairs
    root: Floats
    """Turns a derivative along the pairs into one along parameters whose Hessian is I."""
    residual_df: int

    @classmethod
    def at(
        cls, diagonal: Floats, information: Floats, scores: Floats, gradient: Floats, residual_df: int
    ) -> Satterthwaite:
        """From L's falling diagonal, each Zⱼ'Vⱼ⁻¹Zⱼ (J, q, q), the scores and the gradient in LL'."""
        a, b = np.tril_indices(len(diagonal), m=int((diagonal > _ZERO_COLUMN).sum()))
        along = _own_terms(information, scores, (a, b)) + _shared_terms(scores, (a, b), residual_df)
        bend = 2 * gradient[np.ix_(a, a)] * (b[:, None] == b)
        values, vectors = np.linalg.eigh(bend - np.outer(diagonal[b], diagonal[b]) * along)
        # Skip flat directions: no standard error depends on variances that the data cannot separate.
        curved = values > _FLAT
        root = diagonal[b, None] * vectors[:, curved] / np.sqrt(values[curved])
        return cls(scores, (a, b), root, residual_df)

    @property
    def rank(self) -> int:
        """Of the random coefficients' covariance."""
        return len(np.unique(self.pairs[1]))

    def df(self, whitened: Floats) -> Floats:
        """For contrasts (k, p) in the basis where the estimates' covariance is I: 2 / var(log variance)."""
        lengths = np.linalg.norm(whitened, axis=1, keepdims=True)
        units = whitened / np.where(lengths > 0, lengths, 1)
        through_sigma = self._slopes(self.scores[-1:]) / self.residual_df
        spread = [
            np.square(self._slopes(np.tensordot(part, self.scores[:-1], 1)) - through_sigma).sum(axis=1)
            for part in np.array_split(units, len(units) // _CONTRASTS_AT_ONCE + 1)
        ]
        return np.asarray(1 / (1 / self.residual_df + np.concatenate(spread)))

    def _slopes(self, scores: Floats) -> Floats:
        products = scores @ scores.transpose(0, 2, 1)
        return np.asarray(2 * products[:, *self.pairs] @ self.root)


def _own_terms(information: Floats, scores: Floats, pairs: Pairs) -> Floats:
    """Σⱼ tr(Aⱼ E (Aⱼ − 2HⱼHⱼ') E′) for every two directions E and E′."""
    by_instance = np.ascontiguousarray(scores.transpose(2, 1, 0))
    other = information - 2 * by_instance @ by_instance.transpose(0, 2, 1)
    lower = np.tril_indices(information.shape[1])
    place = np.zeros(information.shape[1:], dtype=np.int64)
    place[lower] = place.T[lower] = np.arange(len(lower[0]))
    products = information[:, *lower].T @ other[:, *lower]
    products += products.T
    a, b = pairs
    aa, bb, ab = place[np.ix_(a, a)], place[np.ix_(b, b)], place[np.ix_(a, b)]
    return np.asarray(products[aa, bb] + products[ab, ab.T])


def _shared_terms(scores: Floats, pairs: Pairs, residual_df: int) -> Floats:
    """tr(F F′) with F = Σⱼ Hⱼ' E Hⱼ: what instances share through β and σ. One row of F at a time."""
    width, q, instances = scores.shape
    a, b = pairs
    total = np.zeros((len(a), len(a)))
    for i in range(width):
        blocks = (scores[i:].reshape((width - i) * q, instances) @ scores[i].T).reshape(width - i, q * q)
        row = blocks.take(a * q + b, axis=1) + blocks.take(b * q + a, axis=1)
        row[0] /= np.sqrt(2 * residual_df if i == width - 1 else 2)
        total += row.T @ row
    return 2 * total
