"""The `regression:` section of a study: how the plan is made, or the plan itself."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from heurlens.design.distributions import read_value
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, located
from heurlens.design.schema import Schema, in_a_list
from heurlens.design.space import Factor, Space
from heurlens.design.values import spell

POSITIVE_FORMS = ("log", "sqrt", "reciprocal")

Form = Literal["levels", "members", "linear", "log", "sqrt", "reciprocal", "square", "signed_cube_root"]


def _as_text(given: Any) -> Any:
    return spell(given) if isinstance(given, int | float) else given


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


Name = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[tuple[Name, ...], BeforeValidator(in_a_list), AfterValidator(_distinct)]
Effects = Annotated[
    tuple[Annotated[Names, Field(min_length=1, max_length=4)], ...], BeforeValidator(in_a_list)
]


def is_numeric(factor: Factor) -> bool:
    domain = factor.domain
    return not isinstance(domain, Levels) or all(type(value) in (int, float) for value in domain.values)


class Response(Schema):
    """The regression's response: `multiply` times the cost raised to `power`."""

    power: float = Field(ge=-2, le=2)
    """1 is the cost itself, 0 its logarithm, -1 its reciprocal."""
    multiply: float = Field(default=1, gt=0)
    """A constant that only makes the coefficients easier to read."""


class Coding(Schema):
    """How a factor is coded in the regression. `size: log` is short for `size: {form: log}`. Omitted keys are
    chosen from the exploring runs."""

    form: Form | None = None
    """`levels`: one indicator per level. `members`: one per member, for the subsets that lack it. The others
    transform a number, and are zero at `centre`; `signed_cube_root` is taken after centring."""
    reference: Name | None = None
    """The level that the others are compared with."""
    centre: float | None = None
    """The value that is coded as zero. The other coefficients apply at this value."""
    knots: tuple[float, ...] = ()
    """Three or more increasing values, for a natural cubic spline on the scale of `form`."""

    @model_validator(mode="before")
    @classmethod
    def _bare_form(cls, given: Any) -> Any:
        return {"form": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.knots and (len(self.knots) < 3 or list(self.knots) != sorted(set(self.knots))):
            raise InputError("a spline needs three or more rising knots; add or sort them")
        if self.form in POSITIVE_FORMS and any(x is not None and x <= 0 for x in (self.centre, *self.knots)):
            raise InputError(f"the form {self.form} needs a centre and knots above 0; raise them")
        return self

    def check(self, factor: Factor) -> None:
        domain = factor.domain
        by_level = self.form in ("levels", "members") or self.reference is not None
        by_number = self.form not in (None, "levels", "members") or self.centre is not None or self.knots
        if by_number and (by_level or not is_numeric(factor)):
            raise InputError("levels have no form, centre or knots; give at most a reference")
        if by_level and not isinstance(domain, Levels):
            raise InputError("a range has no levels; give a form such as linear, or a centre")
        if self.form == "members" and not (isinstance(domain, Levels) and domain.members):
            raise InputError("only subsets(...) has members; use the form levels")
        if self.reference is not None:
            read_value(self.reference, domain)
        if self.form in POSITIVE_FORMS:
            least = min(map(float, domain.values)) if isinstance(domain, Levels) else domain.low
            if least <= 0:
                raise InputError(f"the form {self.form} needs values above 0; use the form linear")


class PlanOptions(Schema):
    """A regression model, and what it tests. You can paste a `plan.yaml` here unchanged."""

    format: Literal[1] = 1
    """The version of this layout."""
    formula: str = ""
    """For information only: it is generated from the other keys, and must agree with them."""
    response: Response | None = None
    """The transformation of the cost. Default: the logarithm if the findings are in per cent."""
    effects: Effects = ()
    """Parameters, and lists of parameters that interact. An interaction implies its lower-order terms."""
    moderators: Names = ()
    """The features that interact with every effect."""
    unmoderated: Effects = ()
    """Further effects, which are taken to be the same on every instance."""
    random: Effects | None = None
    """The effects that get a random slope by instance, beside the random intercept. Default: all."""
    codings: dict[Name, Coding] = {}
    """How each parameter or moderator is coded."""
    baseline: dict[Name, Coding] = {}
    """The features that enter as main effects, with their codings. Moderators do so by default."""
    screened: Names | None = None
    """Parameters that a second fit adds, for the figures and the explorer. Default: all others."""
    explored: Effects = ()
    """The effects that fANOVA found, which `verdicts.csv` marks."""
    reasons: dict[str, str] = {}
    """For information only: why each choice was made."""

    @property
    def fixed_part(self) -> str:
        effects = " + ".join(map(":".join, self.effects))
        moderated = f"({effects}):({' + '.join(self.moderators)})" if effects and self.moderators else ""
        return " + ".join(
            filter(None, ["1", *self.baseline, effects, moderated, *map(":".join, self.unmoderated)])
        )

    @model_validator(mode="after")
    def _formula_is_not_ignored(self) -> Self:
        if self.formula and not re.search(rf" ~ {re.escape(self.fixed_part)}($| \+ \(1 )", self.formula):
            raise InputError(
                "formula is not read, and differs from the other keys; delete it, and set effects"
            )
        return self

    def check(self, space: Space) -> None:
        effects = [*self.effects, *self.unmoderated, *(self.random or ()), self.screened or ()]
        for name in (name for effect in effects for name in effect):
            if space[name].role != "parameter":
                raise InputError(f"'{name}' is a feature; list it under moderators")
        for name in (*self.moderators, *self.baseline):
            if space[name].role != "feature":
                raise InputError(f"'{name}' is a parameter; list it under effects")
        for effect in self.random or ():
            if not any(set(effect) <= set(other) for other in self.effects):
                raise InputError(f"the random effect [{', '.join(effect)}] is not under effects; add it")
        for name in (name for effect in self.explored for name in effect):
            space[name]
        for name, coding in (*self.codings.items(), *self.baseline.items()):
            with located(name):
                coding.check(space[name])


class RegressionOptions(Schema):
    """The regression, the contrasts, the findings and the advice."""

    threshold: float = Field(default=0.01, ge=0, lt=1)
    """The fANOVA share of the variance, from 0 to 1, that an effect needs to enter the regression."""
    margin: float = Field(default=0.5, gt=0, lt=100)
    """A difference is negligible if its whole interval lies within this many per cent."""
    absolute_margin: float | None = Field(default=None, gt=0)
    """The margin in the cost's own units instead. The findings then use those units too."""
    confidence: float = Field(default=0.95, ge=0.5, le=0.999)
    """The simultaneous confidence level of the findings' intervals; also the level of each band."""
    method: Literal["reml", "bayes"] = "reml"
    """`bayes` also samples the main model's posterior, which then fills `coefficients.csv`."""
    plan: PlanOptions | None = None
    """Your own regression model, in place of the one chosen from the fANOVA."""
    plans: dict[Name, PlanOptions] = {}
    """Further models to fit, by name. One that does not suit the study is skipped with a note."""

    @model_validator(mode="after")
    def _names_are_file_names(self) -> Self:
        for name in self.plans:
            if not re.fullmatch(r"\w[\w-]{0,59}", name):
                raise InputError(f"'{name}' cannot name a plan's folder; use letters, digits, - and _")
        if len({name.lower() for name in self.plans}) < len(self.plans):
            raise InputError("two plans' names differ only in letter case; rename one")
        return self

    def check(self, space: Space) -> None:
        if self.plan:
            with located("plan"):
                self.plan.check(space)
