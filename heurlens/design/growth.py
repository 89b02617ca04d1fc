"""The size of a study in each round, as `precision` adds runs."""

from typing import NamedTuple

from heurlens.design.config import StudyConfig


class Round(NamedTuple):
    instances: int | None
    """The value of `instances.count` in this round."""
    repeats: int
    """Settings for each instance; or seeds, if the settings are designed."""
    runs: int = 0
    width: float | None = None
    """The largest half-width of an average effect's interval. None until the runs are made."""
    ending: str = ""
    """In the last round: why it is the last."""

    def applied_to(self, config: StudyConfig) -> StudyConfig:
        instances = config.instances.model_copy(update={"count": self.instances})
        key = "settings" if isinstance(config.settings, int) else "seeds"
        return config.model_copy(update={"instances": instances, key: self.repeats})
