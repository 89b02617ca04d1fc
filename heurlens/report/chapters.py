"""What every study gets with no configuration, in the order of the page."""

from functools import partial

from heurlens.design import exhibits as kinds
from heurlens.report.figures import checks, contrasts, estimates, paths, shares
from heurlens.report.results import StudyResults
from heurlens.report.section import Group
from heurlens.report.studio import Drawing, Studio
from heurlens.report.tables import exploring, models

_MARGINALS = (3, 5)
"""The fewest and the most that are drawn."""
_MOST_EFFECTS = 6
VISIBLE_SHARE = 0.01

Wanted = dict[str, kinds.Part | Drawing]


def advice(studio: Studio) -> list[Group]:
    tuning, confirmation = studio.results.tuning, studio.results.confirmation
    groups = [studio.group("", {"best-settings": partial(exploring.best_settings, tuning)})] if tuning else []
    if confirmation:
        groups.append(Group("", {}, confirmation.advice.sentences))
    return groups


def importance(studio: Studio) -> list[Group]:
    results = studio.results
    exploration, main = results.exploration, results.exploration.main
    wanted: Wanted = {"importance": kinds.Shares()}
    wanted |= {f"marginal {' '.join(effect)}": kinds.Marginal(factors=effect) for effect in _leading(studio)}
    for parameter, table in exploration.members.groupby("parameter", sort=False):
        wanted[f"members {parameter}"] = partial(shares.members, table, parameter, main.unit)
    further = {kinds.MAIN: main} | ({"grouped": exploration.grouped} if exploration.grouped else {})
    listings: Wanted = {
        f"importance {name}": partial(exploring.listing, {name: each})
        for name, each in (further | exploration.variants).items()
    }
    notes = [*main.notes, *([] if main.lower_is_better else [f"Higher {main.unit} is better."])]
    groups = [
        studio.group("", wanted, notes),
        studio.group("The shares of each fANOVA, as tables", listings, folded=True),
    ]
    aside = results.confirmation is not None
    if results.selection:
        wanted = {f"selection {way}": kinds.SelectionPath(direction=way) for way in ("forward", "backward")}
        groups.append(
            studio.group(
                "Selection: which factors a prediction needs",
                wanted,
                _new(results.selection.notes, notes),
                aside,
            )
        )
    if ablation := results.ablation:
        wanted = {f"ablation {way}": partial(paths.ablation, ablation, way) for way in ("forward", "reverse")}
        wanted["ablation"] = partial(exploring.ablation, ablation)
        moves = (ablation.table["step"] > 0).any() and not ablation.withheld
        groups.append(
            studio.group(
                "Ablation: from one setting to another",
                wanted if moves else {},
                _new(ablation.notes, notes),
                aside,
            )
        )
    return groups


def dependence(studio: Studio) -> list[Group]:
    confirmation = studio.results.confirmation
    if confirmation is None:
        return []
    model, compared = confirmation.model, confirmation.contrasts
    confirmed = [each for each in compared.answers if compared.scale.stated(each.changes).any()]
    confirmed = [each for each in confirmed if not (each.context and each.context.factor.context)]
    confirmed.sort(key=lambda each: -each.changes.least.max())
    changing, averages = (
        [each for each in confirmed if bool(each.context) == kind] for kind in (True, False)
    )
    wanted: Wanted = {
        f"effect {' by '.join(each.effect)} {each.axis.member}".strip(): partial(
            contrasts.effect, model, compared, each
        )
        for each in (*changing[:_MOST_EFFECTS], *averages[:_MOST_EFFECTS])
    }
    remarks = [] if changing else ["No effect was shown to change with a feature or with another parameter."]
    if len(confirmed) > len(wanted):
        remarks.append(
            f"Of {len(confirmed)} confirmed effects, {len(wanted)} are drawn; contrasts.csv has all."
        )
    wanted["advice"] = partial(estimates.advice, confirmation.advice.table)
    reasons = [f"{topic}: {reason}" for topic, reason in model.plan.reasons.items()]
    whole: Wanted = {"coefficients": kinds.Estimates(), "coefficients table": kinds.Coefficients()}
    return [
        studio.group("", wanted, remarks),
        studio.group("The plan and its coefficients", whole, reasons, folded=True),
    ]


def verdicts(results: StudyResults) -> list[tuple[str, bool, str]]:
    if results.confirmation is None:
        return []
    table = results.confirmation.model.checks.verdicts
    return list(table[["check", "passed", "verdict"]].itertuples(False, None))


def model_checks(studio: Studio) -> list[Group]:
    confirmation = studio.results.confirmation
    if confirmation is None:
        return []
    found, names = confirmation.model.checks, models.term_names(confirmation.model)
    wanted: Wanted = {
        "check residuals": partial(checks.residuals, found),
        "check qq": partial(checks.quantiles, found),
        "check influence": partial(checks.influence, found),
        "check vif": partial(checks.inflation, found, names),
        "check variances": partial(checks.variances, found, names),
    }
    return [Group("", {}, confirmation.notes), studio.group("The checks as figures", wanted, folded=True)]


def _leading(studio: Studio) -> list[tuple[str, ...]]:
    """The effects worth a figure: those above the noise, and the largest few in any case."""
    exploration = studio.results.exploration
    table = exploration.main.table
    clear = dict(
        zip(exploration.main.effects, table["clears_floor"] & (table["share"] >= VISIBLE_SHARE), strict=True)
    )
    drawable = [
        effect
        for effect in exploration.marginals
        if not any(studio.results.space[name].constant for name in effect)
    ]
    ranked = sorted(drawable, key=lambda effect: not clear[effect])
    return ranked[: min(max(_MARGINALS[0], sum(clear[effect] for effect in drawable)), _MARGINALS[1])]


def _new(notes: list[str], said: list[str]) -> list[str]:
    return [note for note in notes if note not in said]
