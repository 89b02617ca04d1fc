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
    """The sort key: a lower confidence bound on the effect's size."""
    crossing: tuple[float, float, float] | None = None
    """For a crossover: its position, and the lower and upper bounds on that."""
