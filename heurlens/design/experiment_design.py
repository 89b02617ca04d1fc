"""The design of the experiment. A study declares it; for a user's table, it is inferred."""

from dataclasses import dataclass
from typing import Literal

FEWEST_INSTANCES = 6
"""The fewest instances from which to estimate the variance between instances. Each split needs as many."""
FEWEST_IN_A_REGION = 3
"""The fewest instances on which a statement about part of a feature's range may rest."""


@dataclass(frozen=True)
class Design:
    """The defaults describe a study: each instance gets several random settings of its own."""

    blocked: bool = True
    """Most runs share their instance with other runs, so settings can be compared within instances."""
    shared_settings: Literal["drawn", "chosen"] | None = None
    """Set if the instances share a small part of the possible settings: random ones, or hand-picked ones."""
    crossed: bool = False
    """All instances got the same settings, so a missing combination or result is not due to chance."""
    shared_seed: bool = False
    """Settings recur on many instances, and always with the same seed."""
    raced: bool = False
    """Some instances were run only with the better settings, as in a tuner's race."""
    tuned: str | None = None
    """The evidence that the settings were chosen by looking at the costs, if they were."""
    exploratory: str | None = None
    """The reason why no runs can be held out for confirmation, if none can."""
