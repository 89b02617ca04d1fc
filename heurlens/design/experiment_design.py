"""How an experiment's runs came about. A study declares it, and a reader works it out from the table."""

from dataclasses import dataclass
from typing import Literal

FEWEST_INSTANCES = 6
"""The fewest from which to estimate how results vary between instances. Each split needs as many."""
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
    """The instances all got the same settings, so a missing combination or result is no accident."""
    shared_seed: bool = False
    """Settings recur on many instances, and always with the same seed."""
    raced: bool = False
    """Some instances met only the better settings, as in a tuner's race."""
    tuned: str | None = None
    """If the settings were chosen by looking at the costs: what shows it."""
    exploratory: str | None = None
    """If no runs can be kept back to confirm what the others suggest: why not."""
