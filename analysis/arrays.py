"""The types of array that the analyses pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def evenly_spaced(count: int, most: int) -> list[int]:
    """At most `most` positions among `count`, evenly apart, with both ends."""
    return [round(at) for at in np.linspace(0, count - 1, min(count, most)).tolist()]
