"""A regression tree as arrays with one element per node."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.analysis.arrays import Floats


class Tree(NamedTuple):
    column: NDArray[np.int32]
    """The column that the node splits; -1 at a leaf."""
    threshold: NDArray[np.int32]
    """Cells up to this go left. Of unordered levels, this one alone does."""
    child: NDArray[np.int32]
    """The left child, which comes after its parent. The right one is next to it."""
    value: Floats
