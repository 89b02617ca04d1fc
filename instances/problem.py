"""What a problem provides. Each folder here exposes one `PROBLEM`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


class InstanceError(ValueError):
    """An instance that cannot be read, generated or solved. The message names the cause and the fix."""


class InvalidSolution(ValueError):
    """A solution that breaks a rule of its problem."""


class Draws(Protocol):
    """The source of one instance's random numbers."""

    @property
    def values(self) -> Mapping[str, float]:
        """What was drawn once for this instance."""

    def many(self, name: str, count: int) -> NDArray[np.float64]:
        """The next `count` draws from a per-element distribution. Each name has its own stream."""

    def uniform(self, name: str, count: int) -> NDArray[np.float64]:
        """The next `count` draws from U[0, 1) of the stream `name`, for what no study can edit."""


@dataclass(frozen=True)
class Problem[Instance]:
    name: str
    per_instance: Mapping[str, str]
    """The distributions drawn once per instance, with their defaults as a study would write them."""
    per_element: Mapping[str, str]
    """Those drawn for each customer or job. Their bounds may use the per-instance values."""
    generate: Callable[[Draws], Instance]
    features: Callable[[Instance], dict[str, float]]
    recognises: Callable[[Path], bool]
    """Whether a file looks like this problem's, even if it is damaged."""
    read: Callable[[Path], Instance]
    write: Callable[[Instance, Path], None]
    check: Callable[[Instance, Any], float]
    """A solution's cost, worked out afresh. Raises InvalidSolution."""
    picture: Callable[[Instance, Any], dict[str, Any]] | None = None
    """A solution as plain data for the report, in one of two kinds:

    {"kind": "paths", "paths": [[[x, y], ...], ...], "origin": [x, y]}
    {"kind": "bars", "rows": [[{"start": 0, "end": 5, "label": "3", "idle": False}, ...], ...],
     "row_label": "machine", "idle_label": "setup"}
    """
    cost: str = ""
    """What that cost is, for the report."""
    outcomes: Callable[[Any], dict[str, float]] | None = None
    """What else a study can analyse about a solution, by name."""
