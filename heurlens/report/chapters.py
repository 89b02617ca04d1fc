"""The chapters that every study gets, in the order of the page."""

from functools import partial

from heurlens.analysis.confirmation import Confirmation
from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.findings.leading import Leading
from heurlens.analysis.importance.ablation import Ablation
from heurlens.analysis.importance.result import Importance
from heurlens.analysis.wording import spelt
from heurlens.design import exhibits as kinds
from heurlens.report.figures import checks, contrasts, estimates, runs, shares
from heurlens.report.results import StudyResults
from heurlens.report.section import Group
from heurlens.report.studio import Drawing, Studio
from heurlens.report.tables import exploring, models

_MARGINALS = (3, 5)
"""The fewest and the most that are drawn."""
_MOST_AVERAGES, _MOST_DEPENDENCES, _MOST_WITH_RUNS = 20, 6, 3
VISIBLE_SHARE = 0.01

Wanted = dict[str, kinds.Part | Drawing]


def advice(studio: Studio) -> list[Group]:
    tuning, confirmation = studio.results.tuning, studio.results.confirmation
    groups = [studio.group("", {"best-settings": partial(exploring.best_settings, tuning)})] if tuning else []
    if confirmation:
        gains: Wanted = {
            "advice": partial(estimates.advice, confirmation.advice.table, confirmation.advice.scale.quantity)
        }
        groups.append(studio.group("", gains, confirmation.advice.sentences))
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
    notes = [
        _fanova(main),
        *main.notes,
        *([] if main.lower_is_better else [f"Higher {main.unit} is better."]),
    ]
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
        wanted = {
            "ablation forward": kinds.AblationPath(direction="forward"),
            "ablation reverse": kinds.AblationPath(direction="reverse"),
            "ablation": partial(exploring.ablation, ablation),
        }
        moves = ablation.has_a_path
        groups.append(
            studio.group(
                "Ablation: from one setting to another",
                wanted if moves else {},
                [*([_ends(ablation)] if moves else []), *_new(ablation.notes, notes)],
                aside,
            )
        )
    return groups


def effects(studio: Studio, leading: list[Leading]) -> list[Group]:
    """A figure for each confirmed average effect, largest first. The first few also show their runs."""
    if (confirmation := studio.results.confirmation) is None:
        return []
    compared, wanted = confirmation.contrasts, Wanted()
    steep = {end.axis.key for end in compared.ends if compared.scale.stated(end.changes).any()}
    order = [each.axis for each in leading if each.clear or each.axis.bounds]
    order += [each.axis for each in compared.averages if each.axis.key in steep and each.axis not in order]
    answers = {each.axis: each for each in compared.averages}
    for place, axis in enumerate(order[:_MOST_AVERAGES]):
        wanted |= drawings_of(confirmation, answers[axis], with_runs=place < _MOST_WITH_RUNS)
    return [studio.group("", wanted, _left_out(len(order), _MOST_AVERAGES))]


def dependences(studio: Studio) -> list[Group]:
    if (confirmation := studio.results.confirmation) is None:
        return []
    compared, wanted = confirmation.contrasts, Wanted()
    changing = [
        each for each in compared.answers if each.context and compared.scale.stated(each.changes).any()
    ]
    if not changing:
        return [Group("", {}, ["No effect was shown to change with a feature or with another parameter."])]
    changing = [each for each in changing if each.context and not each.context.factor.context]
    changing.sort(key=lambda each: -each.changes.least.max())
    for place, answer in enumerate(changing[:_MOST_DEPENDENCES]):
        wanted |= drawings_of(confirmation, answer, with_runs=place < _MOST_WITH_RUNS)
    return [studio.group("", wanted, _left_out(len(changing), _MOST_DEPENDENCES))]


def drawings_of(confirmation: Confirmation, answer: Answer, with_runs: bool = False) -> Wanted:
    """Figures of the estimates and, optionally, of the runs. A single estimate gets only the latter."""
    name, compared = f"{' by '.join(answer.effect)} {answer.axis.member}".strip(), confirmation.contrasts
    single = len(answer.axis) == 2 and not answer.context
    estimates: Wanted = {f"effect {name}": partial(contrasts.effect, confirmation.model, compared, answer)}
    behind: Wanted = {f"runs {name}": partial(runs.behind, compared, answer)}
    return behind if single else estimates | behind if with_runs else estimates


def _left_out(count: int, most: int) -> list[str]:
    return [f"Of {count}, the largest {most} are drawn; contrasts.csv has all."] if count > most else []


def verdicts(results: StudyResults) -> list[tuple[str, bool, str]]:
    if results.confirmation is None:
        return []
    table = results.confirmation.model.checks.verdicts
    return list(table[["check", "passed", "verdict"]].itertuples(False, None))


def regression(studio: Studio) -> list[Group]:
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
    reasons = [f"{topic}: {reason}" for topic, reason in confirmation.model.plan.reasons.items()]
    whole: Wanted = {"coefficients": kinds.Estimates(), "coefficients table": kinds.Coefficients()}
    return [
        Group("", {}, confirmation.notes),
        studio.group("The plan and its coefficients", whole, reasons, folded=True),
        studio.group("The checks as figures", wanted, folded=True),
    ]


def _fanova(main: Importance) -> str:
    scaled = (
        ""
        if main.costs != "min-max"
        else " Each instance's results are first scaled from 0, the best, to 1, the worst."
    )
    return (
        "Functional ANOVA (fANOVA) shares out the variation among the exploring runs to single factors and "
        f"to pairs, written A × B.{scaled} It says where to look, and tests nothing."
    )


def _ends(ablation: Ablation) -> str:
    names = [name for name in ablation.source if ablation.source[name] != ablation.target[name]]
    rounded = [
        {name: float(f"{x:.4g}") if isinstance(x, float) else x for name, x in end.items()}
        for end in (ablation.source, ablation.target)
    ]
    return f"The source has {spelt(rounded[0], names)}. The target has {spelt(rounded[1], names)}."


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
