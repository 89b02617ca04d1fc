"""The loops over instances. Instance j owns the rows `starts[j]:starts[j + 1]` of each array."""

import math

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.jit import summing

_DEPENDENT = 1e-20


@summing
def project(rows: Floats, starts: Ints, q: int, out: Floats, out_starts: Ints) -> None:
    """Gram-Schmidt on each instance's first q columns.

    `out` (zeros) receives all columns' coordinates in that basis, and `rows` keeps what lies outside it.
    """
    used, width = 0, rows.shape[1]
    for j in range(len(starts) - 1):
        size = 0.0
        for i in range(starts[j], starts[j + 1]):
            for k in range(q):
                size += rows[i, k] * rows[i, k]
        for k in range(q):
            square = 0.0
            for i in range(starts[j], starts[j + 1]):
                square += rows[i, k] * rows[i, k]
            if square <= _DEPENDENT * size or used - out_starts[j] == starts[j + 1] - starts[j]:
                continue
            norm, coordinates = math.sqrt(square), out[used]
            for i in range(starts[j], starts[j + 1]):
                weight, row = rows[i, k] / norm, rows[i]
                for c in range(width):
                    coordinates[c] += weight * row[c]
            for i in range(starts[j], starts[j + 1]):
                weight, row = rows[i, k] / norm, rows[i]
                for c in range(width):
                    row[c] -= weight * coordinates[c]
            used += 1
        out_starts[j + 1] = used


@summing
def whiten(b: Floats, rows: Floats, starts: Ints) -> float:
    """Replaces each instance's rows by K⁻¹ rows, where KK' = I + bb'. Returns Σ log det KK'; spoils b.

    K comes from reflections of [I b]: forming bb' would lose the I when the residual variance is tiny.
    """
    q, width, log_det = b.shape[1], rows.shape[1], 0.0
    for j in range(len(starts) - 1):
        for i in range(starts[j], starts[j + 1]):
            pivot, row, square = b[i], rows[i], 1.0
            for c in range(q):
                square += pivot[c] * pivot[c]
            log_det += math.log(square)
            inverse = 1 / math.sqrt(square)
            shrink = inverse / (1 + inverse)
            for c in range(width):
                row[c] *= inverse
            for k in range(i + 1, starts[j + 1]):
                other, later, entry = b[k], rows[k], 0.0
                for c in range(q):
                    entry += pivot[c] * other[c]
                entry *= inverse
                for c in range(q):
                    other[c] -= entry * shrink * pivot[c]
                for c in range(width):
                    later[c] -= entry * row[c]
    return log_det


@summing
def cross(left: Floats, right: Floats, starts: Ints, out: Floats) -> None:
    """Adds each instance's left' right to `out[:, j, :]`."""
    for j in range(len(starts) - 1):
        fours = starts[j + 1] - (starts[j + 1] - starts[j]) % 4
        for k in range(left.shape[1]):
            for i in range(starts[j], fours, 4):  # four rows per pass, to save stores
                a, b, c, d = left[i, k], left[i + 1, k], left[i + 2, k], left[i + 3, k]
                for m in range(right.shape[1]):
                    out[k, j, m] += (
                        a * right[i, m] + b * right[i + 1, m] + c * right[i + 2, m] + d * right[i + 3, m]
                    )
            for i in range(fours, starts[j + 1]):
                a = left[i, k]
                for m in range(right.shape[1]):
                    out[k, j, m] += a * right[i, m]
