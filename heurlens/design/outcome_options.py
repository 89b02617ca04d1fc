"""What a study or the caller of `heurlens.analyse` says about each outcome of a run."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from heurlens.design.errors import InputError
from heurlens.design.schema import Schema

COST, TIME, GAP, SOLVED = "cost", "time", "gap", "solved"
FOUND = "found"
"""As `best_known`, this means the best cost that any run found on the instance."""
MAX_OUTCOMES = 20


class OutcomeOptions(Schema):
    """`outcomes: [cost, time]` is short for `outcomes: {cost: {}, time: {}}`."""

    unit: str = Field("", max_length=20)
    """Such as `s` or `km`. With `%`, differences are given in points."""
    maximise: bool | None = None
    """Whether higher is better. Default: true for names such as `profit` or `feasible`. heurlens asks about
    a `score`, and about a yes/no outcome with an unfamiliar name."""
    cutoff: float | None = Field(None, gt=0)
    """The time limit, if the outcome is a time. A run that reaches it is censored: it is only known to take
    longer."""

    @model_validator(mode="after")
    def _a_time_is_minimised(self) -> Self:
        if self.cutoff and self.maximise:
            raise InputError("a time with a cut-off cannot be maximised; remove one of the two")
        return self


def folder_of(outcome: str) -> str:
    return re.sub(r"[^\w ()%+-]", "_", outcome).strip()[:60]


def _by_name(given: Any) -> Any:
    given = [given] if isinstance(given, str) else given
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        given = dict.fromkeys(given)
    return (
        {name: {} if each is None else each for name, each in given.items()}
        if isinstance(given, dict)
        else given
    )


def _distinct(outcomes: dict[str, OutcomeOptions]) -> dict[str, OutcomeOptions]:
    folders = [folder_of(name).casefold() for name in outcomes]
    for name, folder in zip(outcomes, folders, strict=True):
        if not folder or folders.count(folder) > 1:
            raise InputError(f"'{name}' cannot have a folder of its own; rename it")
    return outcomes


Outcomes = Annotated[
    dict[str, OutcomeOptions],
    Field(max_length=MAX_OUTCOMES),
    BeforeValidator(_by_name),
    AfterValidator(_distinct),
]


def as_gap(given: OutcomeOptions | None) -> OutcomeOptions:
    return (given or OutcomeOptions()).model_copy(update={"unit": "%", "maximise": False})
