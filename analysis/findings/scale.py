"""How differences are measured and told: in per cent, or in the response's units."""

import re
from dataclasses import dataclass

import numpy as np

from heurlens.analysis.arrays import Floats, Mask
from heurlens.analysis.labels import words
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.plan.response import percent
from heurlens.analysis.wording import figures, number, rounded_up

_RELATIVE = re.compile(r"\b(gap|a?rpd|rdi|dev|deviation|percent|percentage|pct)\b")


@dataclass(frozen=True)
class Scale:
    log: bool
    """Differences, and the margin, are logarithms of ratios, which are told in per cent."""
    margin: float
    response: str
    maximise: bool

    @property
    def unit(self) -> str:
        return "%" if self.log else self.response

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.maximise else 1

    @property
    def _is_cost(self) -> bool:
        return self.response.lower() == "cost" and not self.maximise

    @property
    def aim(self) -> str:
        """What advice is for, where the name does not say which way is better."""
        return "" if self._is_cost else f" for the {'highest' if self.maximise else 'lowest'} {self.response}"

    def stated(self, intervals: Intervals) -> Mask:
        """Which are surely not zero, and not surely negligible."""
        return np.asarray((intervals.least > 0) & (intervals.most > self.margin))

    def shown(self, value: Floats | float) -> Floats:
        return percent(np.asarray(value)) if self.log else np.asarray(value)

    def size(self, value: float) -> str:
        return f"{number(rounded_up(float(self.shown(value))))}{'%' * self.log}"

    def claim(self, intervals: Intervals, plural: bool = False, verb: bool = True) -> tuple[str, str]:
        """Such as `costs 0.6% less` and `(0.3 to 0.9)`; for several of one sign, their outer values."""
        values = np.atleast_1d(self.shown(intervals.value))
        side = 1 if values[0] >= 0 else -1
        bounds = side * self.shown(np.array([np.min(intervals.low), np.max(intervals.high)]))[::side]
        first, last, low, high = figures([np.abs(values).min(), np.abs(values).max(), *bounds])
        size = "%" * self.log
        size = f"{first}{size}" if first == last else f"{first}{size} to {last}{size}"
        size = size if bounds[0] > 0 else f"an estimated {size}"
        if self._is_cost:
            action, words = "cost", f"{size} {'more' if side > 0 else 'less'}"
        else:
            action, words = "give", f"{size} {'higher' if side > 0 else 'lower'}" + f" {self.response}" * verb
        return f"{action}{'s' * (not plural)} " * verb + words, f"({low} to {high})"

    def span(self, intervals: Intervals) -> str:
        bounds = self.shown(np.array([np.min(intervals.low), np.max(intervals.high)]))
        low, high = (f"{text}{'%' * self.log}" for text in figures(bounds.tolist()))
        return f"({low} to {'+' * (not high.startswith('−'))}{high})"


def is_relative(response: str) -> bool:
    """A gap that goes from 1% to 3% has risen by two points; nobody would say by 200%."""
    return "%" in response or bool(_RELATIVE.search(words(response)))
