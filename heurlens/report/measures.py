"""The kinds of published claim, and where our own value of each is read."""

import math
from typing import TYPE_CHECKING, Annotated, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from heurlens.design.errors import InputError
from heurlens.design.exhibits import MAIN, read_values, require_within
from heurlens.design.schema import Schema
from heurlens.design.values import Value
from heurlens.report.formats import figure
from heurlens.report.results import StudyResults
from heurlens.report.verdicts import Estimate, Target, number_target

if TYPE_CHECKING:
    from heurlens.analysis.model.model import Model

_IMPORTANT_SHARE = 1.0
"""The papers' threshold for an important effect, in per cent."""
_NORMAL_95 = 1.96


class Claim(Schema):
    """A published number, or a statement that something lies within bounds."""

    claim: str
    source: str
    paper: float | None = None
    interval: tuple[float, float] | None = None
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""
    cause: str = ""
    """Known reasons why our result may differ. Shown only if it does."""
    exhibit: str = ""
    """The figure or table that shows it."""

    @model_validator(mode="after")
    def _number_or_statement(self) -> Self:
        if (self.paper is None) == (self.at_least is None and self.at_most is None):
            raise InputError("a claim has either `paper`, or bounds `at_least` and `at_most`")
        return self

    @property
    def published(self) -> float | str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        words = ", ".join(f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)
        return words if self.paper is None else self.paper

    @property
    def target(self) -> Target:
        if self.paper is not None:
            return self._around(self.paper)
        low, high = self.at_least, self.at_most
        return Target(-math.inf if low is None else low, math.inf if high is None else high)

    def _around(self, value: float) -> Target:
        return number_target(value, 0, self.interval)

    def measure(self, results: StudyResults) -> Estimate:
        raise NotImplementedError

    def method(self, results: StudyResults) -> str:
        """How our value was found, where that differs from the rest of the report."""
        plan = getattr(self, "plan", MAIN)
        return (
            ""
            if plan == MAIN
            else f"From the paper's {'' if plan == 'paper' else f'{plan} '}model, fitted to our runs."
        )


class Share(Claim):
    """The variance share of one effect, or of all effects of one order, in per cent."""

    kind: Literal["share"]
    effect: tuple[str, ...] = ()
    order: int | None = None
    variant: str = MAIN
    as_sampled: str | None = None
    """The same fANOVA with each factor weighted as it was sampled."""

    def _around(self, value: float) -> Target:
        return number_target(value, _IMPORTANT_SHARE, whole=100)

    def measure(self, results: StudyResults) -> Estimate:
        importance = results.importance(self.variant)
        if self.order:
            rows = importance.totals[importance.totals["order"] == self.order]
        else:
            rows = importance.table[[set(effect) == set(self.effect) for effect in importance.effects]]
        return _only(100 * rows[["share", "low", "high"]], "the fANOVA does not have this effect")


class Rank(Claim):
    """The rank of a level in its parameter's marginal; 1 is the lowest cost.

    Its interval covers the levels that do not differ from it, given the spread over the trees.
    """

    kind: Literal["rank"]
    parameter: str
    level: Value
    variant: str = MAIN

    def measure(self, results: StudyResults) -> Estimate:
        level = read_values({self.parameter: self.level}, results.space)[self.parameter]
        table = results.importance(self.variant).marginal(self.parameter)
        gaps = table["mean"] - table["mean"][level]
        noise = _NORMAL_95 * (table["sd"] ** 2 + table["sd"][level] ** 2) ** 0.5
        return Estimate(
            table["mean"].rank()[level], 1 + (gaps < -noise).sum(), len(table) - (gaps > noise).sum()
        )


class Leaders(Claim):
    """How often these factors are the first that are added, or the last that are removed, in per cent."""

    kind: Literal["leaders"]
    factors: tuple[str, ...]
    direction: Literal["forward", "backward"]

    def measure(self, results: StudyResults) -> Estimate:
        paths = results.selected().paths
        steps = paths[(paths["direction"] == self.direction) & (paths["step"] > 0)].sort_values("step")
        if not set(self.factors) <= set(steps["factor"]):
            raise InputError("the selection does not have all these factors")
        count = len(self.factors)
        ends = slice(count) if self.direction == "forward" else slice(-count, None)
        orders = steps.groupby("repeat")["factor"].agg(list)
        return Estimate(100 * orders.map(lambda order: set(order[ends]) == set(self.factors)).mean())


class Coefficient(Claim):
    kind: Literal["coefficient"]
    term: str
    plan: str = MAIN

    def measure(self, results: StudyResults) -> Estimate:
        model = results.model(self.plan)
        rows = model.coefficients[[key == term_key(self.term) for key in term_keys(model)]]
        return _only(rows[["estimate", "low", "high"]], "the model does not have this term")


class VarianceInflation(Claim):
    kind: Literal["vif"]
    term: str
    plan: str = MAIN

    def _around(self, value: float) -> Target:
        return number_target(value, 1)

    def measure(self, results: StudyResults) -> Estimate:
        model = results.model(self.plan)
        names = model.fit.table["term"][[key == term_key(self.term) for key in term_keys(model)]]
        table = model.checks.vif
        return _only(table[table["term"].isin(names)][["vif"]], "the model does not have this term")


class Cost(Claim):
    """The predicted cost of the reference setting on an average instance."""

    kind: Literal["cost"]
    plan: str = MAIN

    def measure(self, results: StudyResults) -> Estimate:
        return _only(results.model(self.plan).predict({})[["cost", "cost_low", "cost_high"]], _UNKNOWN)


class Between(Claim):
    setting: dict[str, Value]
    reference: dict[str, Value] = Field(default_factory=dict)
    plan: str = MAIN


class Difference(Between):
    """The difference in cost between two settings, in per cent."""

    kind: Literal["difference"]
    at: dict[str, Value] = Field(default_factory=dict)

    def measure(self, results: StudyResults) -> Estimate:
        require_within(self.at, results.space)
        model = results.model(self.plan, *self.setting, *self.reference, *self.at)
        table = model.compare(self.setting, self.reference, self.at)
        return _only(table[["percent", "percent_low", "percent_high"]], _UNKNOWN)

    def method(self, results: StudyResults) -> str:
        """Also quotes the nearest contrast from the findings, since a reader will compare the two."""
        said = f"{super().method(results)} It holds the other factors at their references."
        assert results.confirmation
        contrasts, changed = (
            results.confirmation.contrasts,
            [n for n, x in self.setting.items() if self.reference.get(n) != x],
        )
        where = self.at | {name: x for name, x in self.setting.items() if name not in changed}
        for answer in (*contrasts.answers, *contrasts.converses):
            axis, context = answer.axis, answer.context
            if list(answer.effect) == [*changed, *where] and changed == [axis.name] and not axis.member:
                other = (
                    axis.group_of(self.reference[axis.name])
                    if axis.name in self.reference
                    else axis.reference
                )
                group, place = (
                    axis.group_of(self.setting[axis.name]),
                    context.group_of(where[context.name]) if context else 0,
                )
                if {group, other} == set(answer.pairs[answer.row(group, other)].tolist()):
                    found = answer.against([group], other)[0, place]
                    scope = f"with {context.phrase(place)}" if context else "on average"
                    size = (
                        f"{figure(float(contrasts.scale.shown(found.value)))}{contrasts.scale.suffix} "
                        f"{contrasts.scale.span(found)}"
                    )
                    return (
                        f"{said} The findings' method, which needs no model and averages over those, gives "
                        f"{size} {scope}."
                    )
        return said


class Threshold(Between):
    """The value of a feature above which a setting is significantly better, or no longer worse."""

    kind: Literal["threshold"]
    feature: str
    becomes: Literal["better", "not worse"] = "better"
    extrapolate: bool = False

    def _around(self, value: float) -> Target:
        return number_target(value, math.inf)  # no effect means an infinite threshold

    def measure(self, results: StudyResults) -> Estimate:
        model = results.model(self.plan, *self.setting, *self.reference, self.feature)
        table = model.thresholds(self.setting, self.reference, self.feature, True, self.extrapolate)
        first, last = model.instances[self.feature].astype(float).agg(["min", "max"])
        last += (last - first) * self.extrapolate
        stretches = table[table["cost"] == ("lower" if self.becomes == "better" else "higher")]
        lasting = stretches["start"][stretches["end"] >= last]
        if self.becomes == "better":
            return Estimate(lasting.min() if len(lasting) else math.inf)
        return Estimate(math.inf if len(lasting) else max([first, *stretches["end"]]))


AnyClaim = Annotated[
    Share | Rank | Leaders | Coefficient | VarianceInflation | Cost | Difference | Threshold,
    Field(discriminator="kind"),
]
_UNKNOWN = "the runs cannot estimate it"


def term_key(written: str) -> frozenset[str]:
    """A term as a paper's file writes it: `factor=level` or `factor`, in any order."""
    return frozenset(written.split())


def term_keys(model: Model) -> list[frozenset[str]]:
    return [
        frozenset(name if level is None else f"{name}={level}" for name, level in term)
        for term in model.terms
    ]


def _only(rows: pd.DataFrame, otherwise: str) -> Estimate:
    if rows.empty or math.isnan(rows.iloc[0, 0]):
        raise InputError(otherwise)
    return Estimate(*map(float, rows.iloc[0]))
