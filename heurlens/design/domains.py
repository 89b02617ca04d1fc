"""The values that a parameter or feature can take, and how likely each is."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurlens.design.errors import InputError
from heurlens.design.values import Value, spell

MAX_MEMBERS = 10


class EmptyRange(InputError):
    """The bounds cross. If they depend on other draws, the setting is drawn again."""


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`: uniform, uniform in the logarithm, or triangular about `mode`."""

    low: float
    high: float
    integer: bool = False
    log: bool = False
    mode: float | None = None
    digits: int | None = None

    def __post_init__(self) -> None:
        if self.low > self.high:
            span = f"{spell(self.low)} to {spell(self.high)}"
            raise EmptyRange(f"the range {span} is empty; put the lower bound first")
        if self.log and self.low <= 0:
            raise InputError(f"a log scale cannot start at {spell(self.low)}; raise the lower bound above 0")
        if self.mode is not None and not self.low <= self.mode <= self.high:
            raise InputError("the mode lies outside the range; write triangular(low, mode, high)")

    @property
    def shape(self) -> str:
        """Its name in a study, such as `log_integer`."""
        plain = "integer" if self.integer else "uniform" if self.mode is None else "triangular"
        return f"log_{plain}" if self.log else plain

    @property
    def edges(self) -> tuple[float, float]:
        """The ends on the sampled scale. An integer range is widened by 0.5 on each side."""
        margin = 0.5 if self.integer else 0.0
        low, high = self.low - margin, self.high + margin
        return (math.log(low), math.log(high)) if self.log else (low, high)

    def quantile(self, share: ArrayLike) -> NDArray[np.float64]:
        """The values below which these shares of the draws lie."""
        return np.asarray(np.clip(self._scaled(np.asarray(share, dtype=float)), self.low, self.high))

    def _scaled(self, unit: Any) -> Any:
        """For an array, or for a plain float, which is several times as fast as an array of one."""
        low, high = self.edges
        if self.mode is not None and high > low:
            peak = (self.mode - low) / (high - low)
            unit = np.where(unit < peak, np.sqrt(unit * peak), 1 - np.sqrt((1 - unit) * (1 - peak)))
        values = low + unit * (high - low)
        values = np.exp(values) if self.log else values
        if self.integer:
            values = np.floor(values + 0.5)
        elif self.digits is not None:
            values = np.round(values, self.digits)
        return values

    def cdf(self, values: ArrayLike) -> NDArray[np.float64]:
        """The share of draws below each value. An integer k is spread from k - 0.5 to k + 0.5."""
        low, high = self.edges
        scaled = np.asarray(values, dtype=float)
        scaled = np.log(np.maximum(scaled, np.finfo(float).tiny)) if self.log else scaled
        if high == low:
            return np.asarray(scaled >= low, dtype=float)
        unit = np.clip((scaled - low) / (high - low), 0, 1)
        if self.mode is None:
            return np.asarray(unit)
        peak = (self.mode - low) / (high - low)
        with np.errstate(divide="ignore", invalid="ignore"):  # a mode at an end leaves one branch unused
            rising = (unit < peak) | (peak == 1)
            return np.asarray(np.where(rising, unit**2 / peak, 1 - (1 - unit) ** 2 / (1 - peak)))

    def draw(self, share: float) -> Value:
        value = float(min(max(self._scaled(share), self.low), self.high))
        return int(value) if self.integer else value

    def typed(self, cell: Value) -> Value:
        """Rounds a number from a table or a model to what the solver takes."""
        if self.integer:
            return round(float(cell))
        return float(cell) if self.digits is None else round(float(cell), self.digits)


@dataclass(frozen=True)
class Levels:
    """One of a list, each equally likely. A constant is a list of one."""

    values: tuple[Value, ...]
    ordered: bool = False
    members: tuple[str, ...] = ()
    """For `subsets(...)`: the members that its levels combine."""

    def __post_init__(self) -> None:
        if not self.values:
            raise InputError("the list is empty; give at least one value")
        if len(set(self.names)) < len(self.names):
            repeated = next(name for name in self.names if self.names.count(name) > 1)
            raise InputError(f"'{repeated}' occurs twice; list each value once")

    @classmethod
    def subsets(cls, members: Sequence[str]) -> Levels:
        """Every non-empty subset, smallest first, named by joining its members."""
        if len(members) > MAX_MEMBERS:
            raise InputError(f"subsets takes at most {MAX_MEMBERS} members; make each an on/off parameter")
        return cls(tuple(map("".join, _subsets(members))), members=tuple(members))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The levels as text, which is how tables hold them."""
        return tuple(map(spell, self.values))

    def members_of(self, level: str) -> tuple[str, ...]:
        return next(subset for subset in _subsets(self.members) if "".join(subset) == level)

    def draw(self, share: float) -> Value:
        return self.values[int(share * len(self.values))]

    def typed(self, cell: Value) -> Value:
        """The level with this name, in the solver's type. Tables and models hold only names."""
        return self.values[self.names.index(spell(cell))]


Domain = Range | Levels


def _subsets(members: Sequence[str]) -> list[tuple[str, ...]]:
    return [subset for size in range(len(members)) for subset in combinations(members, size + 1)]


def extent(values: Iterable[Value | None]) -> Domain:
    """The smallest domain that holds these values."""
    present = [value for value in values if value is not None]
    if any(isinstance(value, str | bool) for value in present):
        return Levels(tuple(sorted(set(map(spell, present)))))
    numbers = [float(value) for value in present] or [0.0]
    return Range(min(numbers), max(numbers), integer=all(number.is_integer() for number in numbers))
