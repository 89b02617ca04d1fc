"""Estimates with their gradients, and intervals that hold for many of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from heurlens.analysis.arrays import Floats

_DRAWS = 10_000
_BLOCK = 256


@dataclass(frozen=True)
class Estimates:
    """An array of functions of the coefficients. It is indexed and subtracted like its `value`."""

    value: Floats
    gradient: Floats
    """(*value.shape, coefficients)"""

    def __getitem__(self, index: Any) -> "Estimates":
        return Estimates(self.value[index], self.gradient[index])

    def __sub__(self, other: "Estimates") -> "Estimates":
        return Estimates(self.value - other.value, self.gradient - other.gradient)

    @classmethod
    def stack(cls, parts: Sequence["Estimates"]) -> "Estimates":
        """Side by side, along a new second axis."""
        return cls(
            np.stack([part.value for part in parts], 1), np.stack([part.gradient for part in parts], 1)
        )

    @property
    def known(self) -> Floats:
        """The gradients of those that the runs can estimate, a row each."""
        return np.asarray(self.gradient[np.isfinite(self.value)])


@dataclass(frozen=True)
class Intervals:
    """An array of estimates, each give or take `half`. NaN where the runs cannot tell."""

    value: Floats
    half: Floats

    def __getitem__(self, index: Any) -> "Intervals":
        return Intervals(self.value[index], self.half[index])

    @property
    def low(self) -> Floats:
        return self.value - self.half

    @property
    def high(self) -> Floats:
        return self.value + self.half

    @property
    def least(self) -> Floats:
        """The size that each has at least: positive where the interval excludes zero."""
        return np.asarray(np.nan_to_num(np.abs(self.value) - self.half, nan=-np.inf))

    @property
    def most(self) -> Floats:
        """The size that each has at most."""
        return np.asarray(np.nan_to_num(np.abs(self.value) + self.half, nan=np.inf))


def simultaneous_tail(families: Sequence[Floats], confidence: float, seed: int) -> float:
    """The one-sided tail that each interval may leave, so that all hold at once (max-t).

    A family has a row an estimate: its error, as weights on independent normal draws. Families come from
    different fits, and are taken as independent, which by Šidák's inequality errs on the safe side.
    Each estimate has a variance estimate of its own, so the tail, not the normal quantile, carries over to t.
    """
    from scipy.special import ndtr

    random, largest = np.random.default_rng(seed), np.zeros(_DRAWS, dtype=np.float32)
    for errors in families:
        sizes = np.linalg.norm(errors, axis=1, keepdims=True)
        directions = (errors / np.where(sizes > 0, sizes, 1)).astype(np.float32)
        draws = random.standard_normal((errors.shape[1], _DRAWS), dtype=np.float32)
        for start in range(0, len(directions), _BLOCK):
            largest = np.maximum(largest, np.abs(directions[start : start + _BLOCK] @ draws).max(axis=0))
    # Rounded, so that the last digits of the matrix product cannot show in the results.
    return min(float(ndtr(-round(float(np.quantile(largest, confidence)), 2))), (1 - confidence) / 2)
