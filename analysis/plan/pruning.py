"""Cuts a plan down to what the runs can estimate, judging by their design, never by their costs."""

import math
from dataclasses import dataclass, field

import numpy as np

from heurlens.analysis.plan.basis import Basis, numbers
from heurlens.analysis.plan.plan import Effect, Plan, times, with_implied
from heurlens.analysis.runs import Runs
from heurlens.design.regression_options import POSITIVE_FORMS, Coding, Response

MAX_COEFFICIENTS = 400
MAX_RANDOM = 32

AMPLE, BARE = 4, 2
"""Runs per coefficient, and instances per feature column, that automatic and given plans need."""


def pruned(plan: Plan, runs: Runs, demand: int) -> tuple[Plan, dict[str, str]]:
    """The plan with as many terms as fit, earlier ones first; and for each change, its reason."""
    plan, reasons = _defined(plan, runs)
    builder = _Builder(
        runs, demand, plan.but(effects=(), moderators=(), unmoderated=(), random=(), baseline={})
    )
    for effect in plan.effects:
        if len(effect) == 1:
            builder.add_effect(effect, moderated=True)
    for name in plan.moderators if builder.plan.effects else ():
        builder.add_feature(name, plan.baseline[name], moderates=True)
    for effect in (*plan.effects, *plan.unmoderated):
        if effect not in builder.plan.effects:
            builder.add_effect(effect, moderated=effect in plan.effects)
    for name, coding in plan.baseline.items():
        if name not in plan.moderators:
            builder.add_feature(name, coding, moderates=False)
    for effect in plan.random:
        builder.add_random(effect)
    baseline = builder.plan.baseline
    ordered = {name: baseline[name] for name in plan.baseline if name in baseline}
    return builder.plan.but(baseline=ordered), reasons | builder.reasons


def _defined(plan: Plan, runs: Runs) -> tuple[Plan, dict[str, str]]:
    """Without transformations that these runs' values do not allow."""
    reasons = {}
    if plan.response.power != 1 and runs.table[runs.response].min() <= 0:
        reasons[runs.response] = "not transformed, as some values are not above zero"
        plan = plan.but(response=Response(power=1))
    for part in ("codings", "baseline"):
        for name, coding in getattr(plan, part).items():
            if coding.form in POSITIVE_FORMS and (numbers(runs.table[name]) <= 0).any():
                reasons[name] = f"linear, as the form {coding.form} needs values above zero"
                plan = plan.but(
                    **{part: getattr(plan, part) | {name: coding.model_copy(update={"form": "linear"})}}
                )
    return plan, reasons


@dataclass
class _Builder:
    runs: Runs
    demand: int
    plan: Plan
    reasons: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.instances = self.runs.family_count
        self.distinct = self.runs.table[self.runs.space.names].nunique()

    def add_effect(self, effect: Effect, moderated: bool) -> None:
        plan, name = self.plan, times(effect)
        lower = [
            part
            for part in with_implied((effect,), plan.effects + plan.unmoderated)
            if len(part) < len(effect)
        ]
        if lower:
            self.reasons[name] = f"left out, as {times(lower[0])} is"
        elif len(effect) == 1 and self.distinct[name] < 2:
            self.reasons[name] = "left out, as it does not vary in these runs"
        elif (
            moderated
            and len(with_implied((effect,), plan.effects)) == 1
            and self._take(effects=(*plan.effects, effect))
        ):
            return
        elif not self._take(unmoderated=(*plan.unmoderated, effect)):
            self.reasons[name] = f"left out, as {self._shortage()}"
        elif moderated:
            self.reasons[name] = f"taken to be the same on every instance, as {self._shortage()} otherwise"

    def add_feature(self, name: str, baseline: Coding, moderates: bool) -> None:
        if self.distinct[name] < 2:
            self.reasons[name] = "left out, as it does not vary in these runs"
            return
        plan, straight = self.plan, {"knots": ()}
        moderators = (*plan.moderators, name) if moderates else plan.moderators
        if self._take(moderators=moderators, baseline=plan.baseline | {name: baseline}):
            return
        codings = plan.codings | ({name: plan.codings[name].model_copy(update=straight)} if moderates else {})
        lines = plan.baseline | {name: baseline.model_copy(update=straight)}
        outcome = (
            "given no spline"
            if self._take(moderators=moderators, baseline=lines, codings=codings)
            else "left out"
        )
        self.reasons[name] = f"{outcome}, as {self._shortage()}"

    def add_random(self, effect: Effect) -> None:
        plan, runs = self.plan, len(self.runs)
        if effect not in plan.effects or not self.runs.design.blocked or self.runs.instance_count == 1:
            return
        by_level = [name for name in effect if plan.codings[name].form in ("levels", "members")]
        repeats = self.runs.table.duplicated([self.runs.instance, *by_level]).sum()
        if repeats < self.runs.instance_count:
            # Without repeats, a level's noise is confounded with its variance between instances.
            self.reasons[f"random {times(effect)}"] = (
                "left out, as its levels are not repeated on an instance"
            )
            return
        count = 1 + self._columns((*plan.random, effect), plan)
        # Each variance and covariance is estimated from pairs of runs on the same instance.
        pairs = runs * (runs / self.instances - 1) / 2
        enough = (
            count <= min(MAX_RANDOM, 2 * self.instances / self.demand) and count**2 * self.demand <= pairs
        )
        if enough and len(with_implied((effect,), plan.random)) == 1:
            self.plan = plan.but(random=(*plan.random, effect))
        else:
            self.reasons[f"random {times(effect)}"] = (
                f"left out, as {self.instances} instances cannot carry {count} random coefficients; "
                "the jackknife's intervals still allow for differences between instances"
            )

    def _take(self, **changes: object) -> bool:
        plan = self.plan.but(**changes)
        moderators = self._columns(tuple((name,) for name in plan.moderators), plan)
        baseline = sum(self._width(name, coding) for name, coding in plan.baseline.items())
        count = 1 + baseline + self._columns(plan.effects, plan) * (1 + moderators)
        count += self._columns(plan.unmoderated, plan)
        features = max(moderators, baseline)
        fits = count <= min(MAX_COEFFICIENTS, len(self.runs) / self.demand)
        if fits and (not features or (1 + features) * self.demand <= self.instances):
            self.plan = plan
        return self.plan is plan

    def _shortage(self) -> str:
        on = f" on {self.instances} instances" if self.instances < len(self.runs) else ""
        return f"the model would be too large for {len(self.runs)} runs{on}"

    def _columns(self, effects: tuple[Effect, ...], plan: Plan) -> int:
        return sum(math.prod(self._width(name, plan.codings[name]) for name in effect) for effect in effects)

    def _width(self, name: str, coding: Coding) -> int:
        factor = self.runs.space[name]
        missing = factor.role == "feature" and bool(np.any(self.runs.table[name].isna()))
        return min(len(Basis(factor, coding).labels), int(self.distinct[name]) - 1) + missing
