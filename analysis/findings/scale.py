"""How differences are measured and reported: in per cent, or in the outcome's units."""

import re
from dataclasses import dataclass, replace

import numpy as np

from heurlens.analysis.arrays import Floats, Mask
from heurlens.analysis.codes import centred_within
from heurlens.analysis.labels import words
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.plan.response import percent
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import figures, number, rounded_up
from heurlens.design.regression_options import RegressionOptions

_RELATIVE = re.compile(r"\b(gap|a?rpd|rdi|dev|deviation|percent|percentage|pct)\b")
_WITH_UNIT = re.compile(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]")
_ADJECTIVE = re.compile(r"\w+(ed|ble|ful|mal|lid|ound)")
_THINGS = re.compile(r"(penalised |)((?!cost|result|gap|time|score|value|profit)[a-z]+[^\Wisu_]s)")
_POINTS = "percentage points"
USELESS = float(np.log(10))
"""An interval wider than this on the log scale is not worth printing."""
_SMALL_EFFECT = 0.2  # Cohen's, in standard deviations


@dataclass(frozen=True)
class Scale:
    log: bool
    """Differences, and the margin, are logarithms of ratios, which are told in per cent."""
    margin: float
    response: str
    maximise: bool
    label: str
    """The response's name, with "capped" or "penalised" in front where that applies."""
    given_unit: str = ""
    yes_no: bool = False
    """Differences are between shares of runs, and are told in percentage points."""

    @classmethod
    def of(cls, runs: Runs, options: RegressionOptions) -> Scale:
        """Per cent, unless the user wants units, a cost is not above zero, or it is a gap already."""
        costs, absolute = runs.table[runs.response].to_numpy(), options.absolute_margin
        named = _WITH_UNIT.fullmatch(runs.response)
        unit = runs.unit or (named[2] if named else "")
        scale = cls(False, 0, runs.response, runs.maximise, runs.label, unit, runs.is_yes_no)
        if scale.yes_no:
            return replace(scale, margin=(absolute or options.margin) / 100)
        if absolute is None and costs.min() > 0 and not scale.is_relative:
            return replace(scale, log=True, margin=float(np.log1p(options.margin / 100)))
        # Such costs may have an arbitrary zero, so their spread limits the margin too.
        spread = centred_within(costs, runs.instance_codes).std() or costs.std()
        margin = min(options.margin / 100 * np.abs(costs).mean(), _SMALL_EFFECT * spread or np.inf)
        return replace(scale, margin=absolute or float(f"{margin:.2g}"))

    def measure(self, runs: Runs) -> Floats:
        costs: Floats = runs.table[runs.response].to_numpy()
        return np.log(costs) if self.log else costs

    @property
    def is_relative(self) -> bool:
        """A gap that goes from 1% to 3% has risen by two points; nobody would say by 200%."""
        return "%" in self.response + self.given_unit or bool(_RELATIVE.search(words(self.response)))

    @property
    def unit(self) -> str:
        """For tables."""
        return "%" if self.log else _POINTS if self.yes_no else self.response

    @property
    def outcome(self) -> str:
        """For sentences: `time`, if the response is `time (s)`."""
        named = _WITH_UNIT.fullmatch(self.label)
        name = named[1] if named else self.label
        if not self.yes_no:
            return _THINGS.sub(r"\1number of \2", name) if _THINGS.fullmatch(name) else name
        return f"share of {name} runs" if _ADJECTIVE.fullmatch(name) else f"share of runs with {name} = 1"

    @property
    def suffix(self) -> str:
        """What follows a difference in a sentence."""
        if self.log:
            return "%"
        unit = _POINTS if self.yes_no else "points" if self.is_relative else self.given_unit
        return f" {unit}" if unit else ""

    @property
    def quantity(self) -> str:
        """For an axis of differences: the outcome, with their unit."""
        if self.yes_no:
            return f"{self.response} (% points)"
        return f"{self.outcome} ({self.suffix.strip()})" if self.suffix else self.outcome

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.maximise else 1

    def stated(self, intervals: Intervals) -> Mask:
        """Which are reported as effects: the interval excludes zero and reaches beyond the margin."""
        return np.asarray((intervals.least > 0) & (intervals.most > self.margin))

    def shown(self, value: Floats | float) -> Floats:
        if self.yes_no:
            return np.asarray(100 * np.clip(value, -1, 1))
        return percent(np.asarray(value)) if self.log else np.asarray(value)

    def amount(self, shown: float) -> str:
        """To two digits, with the unit."""
        return self._with_unit(number(shown, 2))

    def _with_unit(self, text: str) -> str:
        return text + (self.suffix.replace("points", "point") if text == "1" else self.suffix)

    def size(self, value: float) -> str:
        return self.amount(rounded_up(float(self.shown(value))))

    def claim(self, intervals: Intervals) -> tuple[str, str]:
        """Such as `0.6% lower` and `(0.3 to 0.9)`; for several of one sign, their outer values."""
        values = np.atleast_1d(self.shown(intervals.value))
        side = 1 if values[0] >= 0 else -1
        bounds = side * self.shown(np.array([np.min(intervals.low), np.max(intervals.high)]))[::side]
        first, last, low, high = figures([np.abs(values).min(), np.abs(values).max(), *bounds])
        size = first if first == last else f"{first}{'%' if self.log else ''} to {last}"
        # Readers take a higher number for a worse one, unless they are told otherwise.
        verdict = f"; {'better' if side > 0 else 'worse'}" if self.maximise else ""
        return f"{self._with_unit(size)} {'higher' if side > 0 else 'lower'}", f"({low} to {high}{verdict})"

    def difference(self, found: Intervals) -> str:
        """The claim with its interval or, if that holds zero, the interval alone."""
        return " ".join(self.claim(found)) if found.least > 0 else f"not clearly different {self.span(found)}"

    def span(self, intervals: Intervals, opening: str = "") -> str:
        """The outer bounds, with their signs, of differences that may be zero."""
        if self.log and np.max(intervals.half) > USELESS:
            return "(the interval is too wide to tell anything)"
        bounds = self.shown(np.array([np.min(intervals.low), np.max(intervals.high)]))
        low, high = (text if text.startswith("−") else f"+{text}" for text in figures(bounds.tolist()))
        return f"({opening}{low}{'%' if self.log else ''} to {high}{self.suffix})"
