"""Makes the plans from the `explore` runs. Nothing here sees the runs that will test them."""

from typing import TYPE_CHECKING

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
_TESTS = (
    "each parameter's values against each other (with over 10, against the reference level): on average, "
    "along each moderator, and at each value of a parameter that it interacts with; screened parameters on "
    "average only, in a second fit; all with intervals that hold at once"
)


def make_plans(explore: Runs, importance: "Importance", options: RegressionOptions) -> Plans:
    options.check(explore.space)
    table = importance.table
    shares = {
        e: float(s)
        for e, s, clear in zip(importance.effects, table["share"], table["clears_floor"], strict=True)
        if clear
    }
    found = _found(shares, explore.space, options.threshold) | _overlooked(importance, explore, options)
    found = _without_vacuous(found, explore)
    explored = tuple(effect for effect in found if _split(effect, explore.space)[0])
    if options.plan:
        main = _given(options.plan, explore)
        main = main.but(explored=main.explored or explored)
    else:
        main = _automatic(found, explore).but(explored=explored)
    main = _with_screening(main, options.plan.screened if options.plan else None, explore)
    named, skipped = {}, {}
    for name, given in options.plans.items():
        try:
            given.check(explore.space)
        except InputError as error:
            skipped[name] = str(error)
        else:
            named[name] = _finished(_given(given, explore), explore)
    return Plans(_finished(main, explore), named, skipped)


def _split(effect: Effect, space: Space) -> tuple[Effect, Effect]:
    """Its parameters, and its features."""
    parameters = tuple(name for name in effect if space[name].role == "parameter")
    return parameters, tuple(name for name in effect if name not in parameters)


def _found(shares: dict[Effect, float], space: Space, threshold: float) -> dict[Effect, str]:
    """Of the effects above the noise floor, those to follow up: largest first, each with its reason."""
    found = {
        effect: f"{share:.1%} of the variance, above the {100 * threshold:g}% threshold and the noise floor"
        for effect, share in shares.items()
        if share >= threshold and share > 0
    }
    mixed = [effect for effect in shares if all(_split(effect, space))]
    if found.keys().isdisjoint(mixed):
        for effect in mixed[:2]:
            found[effect] = (
                f"{shares[effect]:.2%} of the variance, above the noise floor; no effect of a parameter "
                "with a feature reaches the threshold, so up to two of the largest are taken"
            )
    return found


def _overlooked(importance: "Importance", runs: Runs, options: RegressionOptions) -> dict[Effect, str]:
    """With few instances the floor is high, and can hide a crossover that no main effect points to."""
    table = importance.table
    found: dict[Effect, str] = {}
    rows = zip(importance.effects, table["share"], table["clears_floor"], strict=True)
    doubtful = [(e, share) for e, share, clear in rows if share >= options.threshold and not clear]
    mixed = [(e, share) for e, share in doubtful if len(e) == 2 and all(_split(e, runs.space))]
    for effect, share in mixed[:_MOST_MODERATORS]:
        parameter, feature = _split(effect, runs.space)
        outline = PlanOptions(response=Response(power=0), effects=(parameter,), moderators=feature)
        if transformations.moderates(_outlined(outline, runs, AMPLE), runs):
            found[effect] = f"{share:.1%} of the variance; under the noise floor, but plain in a regression"
    return found


def _without_vacuous(found: dict[Effect, str], runs: Runs) -> dict[Effect, str]:
    """A forest sees a conditional parameter as interacting with the level that switches it on.

    Where it is active that parent never varies, so to a regression this is the parameter's own effect.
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


def _automatic(found: dict[Effect, str], runs: Runs) -> Plan:
    space, reasons = runs.space, {times(effect): reason for effect, reason in found.items()}
    effects: list[Effect] = []
    moderators: list[str] = []
    for effect in found:
        parameters, features = _split(effect, space)
        effects += [parameters] if parameters else []
        moderators += features
        for part in with_implied((parameters, *zip(features))):
            reasons.setdefault(times(part), f"implied by {times(effect)}")
    for name in (names := [name for effect in effects for name in effect]):
        for parent in sorted(when.names if (when := space[name].when) else ()):
            if parent in space.names and space[parent].role == "parameter" and parent not in names:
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
    if not effects:
        reasons["effects"] = "no effect of a parameter is above both the threshold and the noise floor"
    outline = PlanOptions(
        effects=tuple(effects), moderators=tuple(moderators[:_MOST_MODERATORS]), reasons=reasons
    )
    return _cut_down(_transformed(_outlined(outline, runs, AMPLE), runs), runs, AMPLE)


def _transformed(plan: Plan, runs: Runs) -> Plan:
    """The response and the forms depend on each other, so each is chosen again given the other."""
    plan = transformations.with_forms(transformations.with_response(plan, runs), runs)
    again = transformations.with_response(plan, runs)
    plan = again if again.response == plan.response else transformations.with_forms(again, runs)
    whole = transformations.with_baseline(plan, runs)
    if plan.response.power in (0, 1) or transformations.stays_positive(whole, runs):
        return whole
    power = transformations.POWERS[plan.response.power]
    because = f"the {power} fits better but would predict impossible costs"
    return transformations.with_baseline(
        transformations.with_forms(transformations.as_logarithm(plan, because), runs), runs
    )


def _given(given: PlanOptions, runs: Runs) -> Plan:
    plan = _outlined(given, runs, BARE)
    if given.response is None:
        chosen = transformations.with_response(plan, runs)
        usable = chosen.response.power in (0, 1) or transformations.stays_positive(chosen, runs)
        plan = (
            chosen
            if usable
            else transformations.as_logarithm(plan, "the best power would predict impossible costs")
        )
    return plan if given.reasons else plan.noting("effects", "as given in the config")


def _outlined(given: PlanOptions, runs: Runs, demand: int) -> Plan:
    """With implied terms and plain codings, and without what the runs cannot carry."""
    effects = with_implied(given.effects)
    random = effects if given.random is None else with_implied(given.random)
    plan = Plan(
        response=given.response or Response(power=1),
        effects=effects,
        moderators=given.moderators,
        unmoderated=with_implied(given.unmoderated, effects),
        random=tuple(effect for effect in effects if set(effect) in map(set, random)),
        explored=given.explored,
        reasons=given.reasons,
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
    """A screened number gets a spline, so that a best value in the middle cannot pass for no effect."""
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
        reason = "outside the model, but tested; a number gets a spline, in case it is best mid-range"
        plan = plan.noting("screened", reason)
    return plan.but(screened=screened).noting("tests", _TESTS)


def _finished(plan: Plan, runs: Runs) -> Plan:
    used = (*plan.parameters, *plan.moderators, *plan.screened)
    plan = plan.but(codings={name: plan.codings[name] for name in used})
    return plan.with_formula(runs)
