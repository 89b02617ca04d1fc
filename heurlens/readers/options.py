"""What the user says about runs made elsewhere."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from heurlens.analysis.labels import Declared, fold
from heurlens.design.values import Value
from heurlens.readers.questions import Options


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the user said about the runs. `heurlens.analyse` explains each."""

    response: str | Sequence[str] = "cost"
    instance: str | Sequence[str] | None = None
    maximise: bool | None = None
    parameters: Declared = None
    features: Declared = None
    ignore: Iterable[str] = ()
    feature_table: Any = None
    family: str | None = None
    sheet: str | Sequence[str] = ()
    failed: Value | None = None
    penalise: bool | None = None
    literal_costs: bool = False
    tuned: bool | None = None
    outcomes: Declared = None
    cutoff: float | None = None
    contexts: Iterable[str] = ()
    best_known: str | None = None

    def given(self) -> Options:
        """The options that are not at their defaults."""
        values = {field.name: (getattr(self, field.name), field.default) for field in fields(self)}
        empty = (list, tuple, dict)
        return {
            key: value
            for key, (value, default) in values.items()
            if value is not default
            and not (isinstance(value, empty) and not value)
            and (key, str(value)) != ("response", "cost")
        }

    def free(self, table: pd.DataFrame, *taken: str | None) -> list[str]:
        """The columns to which the user has given no role."""
        family = [name for name in table if fold(name) == fold(self.family or "")]
        named = (self.parameters, self.features, self.ignore, self.outcomes, self.contexts, self.best_known)
        spelt = {fold(name) for each in named for name in as_list(each)}
        return [name for name in table if fold(name) not in spelt and name not in (*family, *taken)]


def as_list(given: Any) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(str, given))
    return [] if given is None else [str(given)]
