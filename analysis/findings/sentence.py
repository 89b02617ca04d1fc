"""One sentence, and the numbers behind it."""

from dataclasses import dataclass

from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.plan.plan import Effect

EFFECT_KINDS = ("difference", "dependence", "crossover")
"""The kinds that state an effect. The others are negligible, open and summary."""


@dataclass(frozen=True)
class Finding:
    kind: str
    effect: Effect
    sentence: str
    interval: Intervals | None = None
    """The difference that it leads with, or the largest of several."""
    size: float = 0.0
    """What ranks it: how large the effect is at least."""
    crossing: tuple[float, float, float] | None = None
    """For a crossover: its position, and the ends of that one's interval."""
