"""The kinds of figure and table that a study can ask for by name."""

from typing import Annotated, Literal

from pydantic import Field

from heurlens.design.distributions import read_value
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, located
from heurlens.design.regression_options import is_numeric
from heurlens.design.schema import Schema
from heurlens.design.space import Space
from heurlens.design.values import Value

MAIN = "main"
"""The name of the study's main fANOVA or plan."""


class Request(Schema):
    """Something to draw or measure."""

    def check(self, space: Space) -> None:
        """Raises InputError for a name or a value that the study lacks."""


def read_values(written: dict[str, Value], space: Space) -> dict[str, Value]:
    """Values of parameters or features, as the study spells them."""
    values = {}
    for name, value in written.items():
        domain = space[name].domain
        with located(name):
            values[name] = read_value(value, domain)
    return values


def require_varying(space: Space, *names: str) -> None:
    if len(set(names)) < len(names):
        raise InputError("a factor is named twice; name each once")
    for name in names:
        if space[name].constant:
            raise InputError(f"'{name}' has one value only; name a factor that varies")


def require_within(features: dict[str, Value], space: Space) -> None:
    require_varying(space, *features)
    with located("it is drawn at a value that the study does not sample"):
        read_values(features, space)


def require_levels(space: Space, *names: str) -> None:
    require_varying(space, *names)
    for name in names:
        if space[name].role != "parameter" or not isinstance(space[name].domain, Levels):
            raise InputError(f"'{name}' is not a parameter with levels; name one that is")


def require_number(space: Space, name: str) -> None:
    require_varying(space, name)
    if space[name].role != "feature" or not is_numeric(space[name]):
        raise InputError(f"'{name}' is not a numeric feature; name one that is")


class Shares(Request):
    """A bar chart of the fANOVA's variance shares, with their intervals and noise floors."""

    kind: Literal["shares"] = "shares"
    variant: str = MAIN
    """Which fANOVA: `main`, or a name in `importance.variants`."""


class Listing(Request):
    """A table of the shares of one or more fANOVAs, side by side."""

    kind: Literal["listing"] = "listing"
    variants: tuple[str, ...] = Field((MAIN,), min_length=1)
    """The fANOVAs, by name."""


class Marginal(Request):
    """The mean cost that the random forest predicts at each value of one or two factors."""

    kind: Literal["marginal"] = "marginal"
    factors: tuple[str, ...] = Field(min_length=1, max_length=2)
    """Parameters or features, of any type."""
    variant: str = MAIN
    """Which fANOVA: `main`, or a name in `importance.variants`."""

    def check(self, space: Space) -> None:
        require_varying(space, *self.factors)


class SelectionPath(Request):
    """The validation error along forward selection or backward elimination."""

    kind: Literal["selection"] = "selection"
    direction: Literal["forward", "backward"] = "forward"
    """Whether factors are added or removed."""


class AblationPath(Request):
    """The predicted cost along the ablation's path."""

    kind: Literal["ablation"] = "ablation"
    direction: Literal["forward", "reverse"] = "forward"
    """From the source to the target, or back."""
    repeat: int | None = Field(None, ge=1)
    """The number of one repeat, whose own order of steps is then shown. Default: all repeats together."""


class Planned(Request):
    plan: str = MAIN
    """Which model: `main`, or a name in `regression.plans`."""


class Coefficients(Planned):
    """A table of a model's coefficients."""

    kind: Literal["coefficients"] = "coefficients"
    significant: bool = False
    """Keeps only those whose 95% interval excludes zero."""


class Estimates(Planned):
    """A figure of a model's coefficients for the parameters, on an average instance."""

    kind: Literal["estimates"] = "estimates"


class Thresholds(Planned):
    """A table of the ranges of a feature in which one level differs significantly from each other level."""

    kind: Literal["thresholds"] = "thresholds"
    parameter: str
    """The parameter whose levels are compared."""
    level: Value
    """The level that is compared with the others."""
    feature: str
    """A numeric feature."""
    extrapolate: bool = False
    """Also searches above the sampled range, by the width of that range."""

    def check(self, space: Space) -> None:
        require_levels(space, self.parameter)
        require_number(space, self.feature)
        read_values({self.parameter: self.level}, space)


class Inflation(Request):
    """A table of variance inflation factors, for the terms that some models share."""

    kind: Literal["inflation"] = "inflation"
    plans: tuple[str, ...] = Field((MAIN,), min_length=1)
    """The plans, by name."""


class ByLevel(Planned):
    """For each level, the model's `prediction` of the cost, or its `contrast` with the reference level."""

    kind: Literal["prediction", "contrast"]
    parameters: tuple[str, ...] = Field(min_length=1, max_length=2)
    """The parameter whose levels are compared. With a second, they are compared at each of its levels."""
    levels: dict[str, tuple[Value, ...]] = Field(default_factory=dict)
    """For either parameter, the levels to show. Default: all."""
    at: dict[str, Value] = Field(default_factory=dict)
    """Values at which to hold features. The other features are at their means."""
    unit: Literal["percent", "cost"] = "percent"
    """The unit of a contrast."""

    def check(self, space: Space) -> None:
        require_levels(space, *self.parameters)
        require_within(self.at, space)
        for name, levels in self.levels.items():
            for level in levels:
                read_values({name: level}, space)


class Bands(Planned):
    """A figure of each value's difference from the parameter's reference, over the range of a feature."""

    kind: Literal["bands"] = "bands"
    parameter: str
    """The parameter whose values are compared."""
    feature: str
    """The feature along the horizontal axis."""

    def check(self, space: Space) -> None:
        require_varying(space, self.parameter, self.feature)
        if (space[self.parameter].role, space[self.feature].role) != ("parameter", "feature"):
            raise InputError("name a parameter under `parameter`, and a feature under `feature`")


Part = Annotated[
    Shares
    | Listing
    | Marginal
    | SelectionPath
    | AblationPath
    | Coefficients
    | Estimates
    | Thresholds
    | Inflation
    | ByLevel
    | Bands,
    Field(discriminator="kind"),
]


class Exhibit(Schema):
    """A figure or a table. Several parts are lettered a, b, c, and each has its own file."""

    title: str
    """The start of its caption."""
    parts: tuple[Part, ...] = Field(min_length=1, max_length=26)
    """What it shows."""
