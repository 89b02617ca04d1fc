"""Cross-validation of least squares."""

from collections.abc import Iterator

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask

_FOLDS = 10


def held_out_fits(x: Floats, y: Floats, gram: Floats, clusters: Ints) -> Iterator[tuple[Mask, Floats]]:
    """Each fold's rows, and the coefficients fitted without them. `gram` is x'x plus any ridge penalty."""
    moments = x.T @ y
    for fold in range(min(_FOLDS, int(clusters.max()) + 1)):
        out = clusters % _FOLDS == fold
        part = x[out]
        yield out, np.linalg.solve(gram - part.T @ part, moments - part.T @ y[out])
