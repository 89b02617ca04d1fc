"""Estimates with their gradients, and intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from heurlens.analysis.arrays import Floats


@dataclass(frozen=True)
class Estimates:
    """An array of functions of the coefficients. It is indexed and subtracted like its `value`."""

    value: Floats
    gradient: Floats
    """(*value.shape, coefficients)"""

    def __getitem__(self, index: Any) -> Estimates:
        return Estimates(self.value[index], self.gradient[index])

    def __sub__(self, other: Estimates) -> Estimates:
        return Estimates(self.value - other.value, self.gradient - other.gradient)

    @classmethod
    def stack(cls, parts: Sequence[Estimates]) -> Estimates:
        """Side by side, along a new second axis."""
        return cls(
            np.stack([part.value for part in parts], 1), np.stack([part.gradient for part in parts], 1)
        )


@dataclass(frozen=True)
class Intervals:
    """An array of intervals `value` ± `half`. NaN where not estimable."""

    value: Floats
    half: Floats

    @classmethod
    def of_mean(cls, differences: Any, family_of: Mapping[str, str], confidence: float) -> Intervals:
        """Student's interval for each column of paired differences, which are indexed by instance."""
        from scipy.special import stdtrit

        means = differences.groupby(lambda name: family_of.get(name, name)).mean()
        half = stdtrit(len(means) - 1, (1 + confidence) / 2) * means.sem()
        return cls(np.asarray(means.mean()), np.asarray(half))

    def __getitem__(self, index: Any) -> Intervals:
        return Intervals(self.value[index], self.half[index])

    @property
    def low(self) -> Floats:
        return self.value - self.half

    @property
    def high(self) -> Floats:
        return self.value + self.half

    @property
    def least(self) -> Floats:
        """A lower bound on each absolute value: positive where the interval excludes zero."""
        return np.asarray(np.nan_to_num(np.abs(self.value) - self.half, nan=-np.inf))

    @property
    def most(self) -> Floats:
        """An upper bound on each absolute value."""
        return np.asarray(np.nan_to_num(np.abs(self.value) + self.half, nan=np.inf))
