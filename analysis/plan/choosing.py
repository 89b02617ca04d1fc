"""Makes the plans from the `explore` runs. Nothing here sees the runs that will test them."""

from typing import TYPE_CHECKING

from heurlens.analysis.contrasts.asking import contrast
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.plan import transformations
from heurlens.analysis.plan.basis import Basis
from heurlens.analysis.plan.codings import completed, spline
from heurlens.analysis.plan.plan import Effect, Plan, Plans, times, with_implied
from heurlens.analysis.plan.pruning import AMPLE, BARE, pruned
from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.regression_options import Coding, PlanOptions, RegressionOptions, Response
from heurlens.design.space import Space

if TYPE_CHECKING:
    from heurlens.analysis.importance.result import Importance

_MOST_MODERATORS = 4
_RUNS_FOR_TWO_BENDS = 1000


def make_plans(explore: Runs, importance: Importance, options: RegressionOptions) -> Plans:
    options.check(explore.space)
    table = importance.table
    shares = {
        e: float(s)
        for e, s, clear in zip(importance.effects, table["share"], table["clears_floor"], strict=True)
        if clear
    }
    found = _without_vacuous(_found(shares, options.threshold), explore)
    scale, notes = Scale.of(explore, options), []
    explored = tuple(effect for effect in found if _split(effect, explore.space)[0])
    if options.plan:
        main = _given(options.plan, explore, scale)
        changes = {
            topic: why for topic, why in main.reasons.items() if options.plan.reasons.get(topic) != why
        }
        notes = [
            f"In your plan, {topic} is {why}."
            for topic, why in changes.items()
            if topic in _changeable(options.plan, explore)
        ]
        main = main.but(explored=main.explored or explored)
    else:
        main = _automatic(found, _overlooked(found, explore, options), explore, scale).but(explored=explored)
    main = _with_screening(main, options.plan.screened if options.plan else None, explore)
    named, skipped = {}, {}
    for name, given in options.plans.items():
        try:
            given.check(explore.space)
        except InputError as error:
            skipped[name] = str(error)
        else:
            named[name] = _finished(_given(given, explore, scale), explore)
    return Plans(_finished(main, explore), named, skipped, tuple(notes))


def _changeable(given: PlanOptions, runs: Runs) -> set[str]:
    """The keys of the reasons that `pruned` can give for this plan."""
    return {runs.response, *given.moderators, *map(times, with_implied(given.effects + given.unmoderated))}


def _split(effect: Effect, space: Space) -> tuple[Effect, Effect]:
    """Its parameters, and its features."""
    parameters = tuple(name for name in effect if space[name].role == "parameter")
    return parameters, tuple(name for name in effect if name not in parameters)


def _found(shares: dict[Effect, float], threshold: float) -> dict[Effect, str]:
    """Of the effects above the noise floor, those to follow up: largest first, each with its reason."""
    return {
        effect: f"{share:.1%} of the variance, above the {100 * threshold:g}% threshold and the noise floor"
        for effect, share in shares.items()
        if share >= threshold and share > 0
    }


def _overlooked(found: dict[Effect, str], runs: Runs, options: RegressionOptions) -> dict[Effect, str]:
    """Effects that fANOVA missed but whose contrasts exceed the margin, largest first.

    Beside one very bad level, any other effect has a small share of the variance, whatever its size.
    """
    contrasts = contrast(runs, options)
    scale, known = contrasts.scale, set(map(frozenset, found))
    sizes = {
        each.effect: each.changes.least.max()
        for each in sorted(contrasts.answers, key=lambda each: each.changes.least.max())
    }
    return {
        effect: f"not found by fANOVA, but at least {scale.size(size)} in the exploring runs' contrasts"
        for effect, size in reversed(sizes.items())
        if size > scale.margin and frozenset(effect) not in known
    }


def _without_vacuous(found: dict[Effect, str], runs: Runs) -> dict[Effect, str]:
    """Turns a conditional parameter's interaction with its parent into its own main effect.

    A forest sees an interaction, but the parent is constant wherever the parameter is active.
    """
    kept: dict[Effect, str] = {}
    for effect, reason in found.items():
        active = runs.table[list(effect)].dropna()
        varying = tuple(name for name in effect if active[name].nunique() > 1)
        if varying == effect or not any(runs.space[name].when for name in effect):
            kept[effect] = reason
        elif varying:
            kept.setdefault(varying, f"as {times(effect)}, {reason}")
    return kept


def _automatic(found: dict[Effect, str], further: dict[Effect, str], runs: Runs, scale: Scale) -> Plan:
    """Of the `further` effects, only those with a feature get moderators and random coefficients."""
    space, reasons = runs.space, {times(effect): reason for effect, reason in (found | further).items()}
    effects: list[Effect] = []
    moderators: list[str] = []
    unmoderated = [effect for effect in further if not _split(effect, space)[1]]
    for effect in (effect for effect in found | further if effect not in unmoderated):
        parameters, features = _split(effect, space)
        effects += [parameters] if parameters else []
        moderators += features
        for part in with_implied((parameters, *zip(features))):
            reasons.setdefault(times(part), f"implied by {times(effect)}")
    for name in (names := [name for effect in effects + unmoderated for name in effect]):
        for parent in sorted(when.names if (when := space[name].when) else ()):
            if parent in space.names and space[parent].role == "parameter" and (parent,) not in effects:
                names.append(parent)  # so that its own parents are visited too
                effects.append((parent,))
                reasons[parent] = f"it decides whether {name} is active"
    for name in list(moderators):
        for partner in (other for group in space.dependent_features if name in group for other in group):
            moderators.append(partner)
            reasons.setdefault(partner, f"it varies with {name}, whose effect it could otherwise pass for")
    moderators = list(dict.fromkeys(moderators))
    for name in moderators[_MOST_MODERATORS if effects else 0 :]:
        reasons[name] += "; no moderator, as " + (
            "larger ones fill the plan" if effects else "no parameter matters"
        )
    if not effects and not unmoderated:
        reasons["effects"] = "no effect of a parameter is above both the threshold and the noise floor"
    outline = PlanOptions(
        effects=tuple(effects),
        unmoderated=tuple(unmoderated),
        moderators=tuple(moderators[:_MOST_MODERATORS]),
        reasons=reasons,
    )
    plan = transformations.with_forms(_outlined(outline, runs, scale, AMPLE), runs)
    return _cut_down(transformations.with_baseline(plan, runs), runs, AMPLE)


def _given(given: PlanOptions, runs: Runs, scale: Scale) -> Plan:
    plan = _outlined(given, runs, scale, BARE)
    return plan if given.reasons else plan.noting("effects", "as given in the config")


def _outlined(given: PlanOptions, runs: Runs, scale: Scale, demand: int) -> Plan:
    """Adds implied terms and default codings, then drops what the runs are too few to estimate."""
    effects = with_implied(given.effects)
    random = effects if given.random is None else with_implied(given.random)
    plan = Plan(
        response=given.response or Response(power=0 if scale.log else 1),
        effects=effects,
        moderators=given.moderators,
        unmoderated=with_implied(given.unmoderated, effects),
        random=tuple(effect for effect in effects if set(effect) in map(set, random)),
        explored=given.explored,
        reasons=given.reasons | ({} if given.response else {"response": "the scale of the findings"}),
    )
    for name in dict.fromkeys((*plan.parameters, *plan.moderators, *given.codings)):
        plan = _coded(plan, name, given.codings.get(name, Coding()), runs)
    baseline = {name: plan.codings[name] for name in plan.moderators}
    baseline |= {name: completed(name, coding, runs)[0] for name, coding in given.baseline.items()}
    return _cut_down(plan.but(baseline=baseline), runs, demand)


def _cut_down(plan: Plan, runs: Runs, demand: int) -> Plan:
    plan, changes = pruned(plan, runs, demand)
    for topic, change in changes.items():
        before = plan.reasons.get(topic, change)
        plan = plan.noting(topic, before if change in before else f"{before}; {change}")
    return plan


def _coded(plan: Plan, name: str, given: Coding, runs: Runs) -> Plan:
    coding, reason = completed(name, given, runs)
    plan = plan.but(codings=plan.codings | {name: coding})
    return plan if coding == given else plan.noting(f"coding of {name}", reason)


def _with_screening(plan: Plan, wanted: tuple[str, ...] | None, runs: Runs) -> Plan:
    """Adds the parameters outside the model. Numbers get a spline, as a line would miss a U shape."""
    varying = [factor.name for factor in runs.space.parameters if runs.table[factor.name].nunique() > 1]
    screened = tuple(
        name for name in varying if name not in plan.parameters and (wanted is None or name in wanted)
    )
    settings = runs.independent_settings
    for name in screened:
        if name not in plan.codings:
            coding = completed(name, Coding(), runs)[0]
            if Basis(runs.space[name], coding).numeric:
                bent = spline(name, coding, 3, runs)
                coding = spline(name, bent, 4, runs) if settings >= _RUNS_FOR_TWO_BENDS else bent
            plan = plan.but(codings=plan.codings | {name: coding})
    if screened:
        reason = "only in a second fit, for the figures; a number gets a spline, in case it bends"
        plan = plan.noting("screened", reason)
    return plan.but(screened=screened)


def _finished(plan: Plan, runs: Runs) -> Plan:
    used = (*plan.parameters, *plan.moderators, *plan.screened)
    plan = plan.but(codings={name: plan.codings[name] for name in used})
    return plan.with_formula(runs)
