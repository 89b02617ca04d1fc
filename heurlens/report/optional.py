"""The chapters that only some studies have."""

from functools import partial

import numpy as np

from heurlens.analysis.comparison.comparing import algorithm_names
from heurlens.analysis.contrasts.groups import grouped
from heurlens.analysis.findings.dependences import in_context, in_every_context
from heurlens.analysis.trade_offs import trade_off
from heurlens.analysis.wording import counted, number, stretch
from heurlens.report.chapters import Wanted
from heurlens.report.figures import comparison as figures
from heurlens.report.figures import contrasts, outcomes
from heurlens.report.section import Group
from heurlens.report.studio import Studio
from heurlens.report.tables import comparison as tables

_MOST_CACTI, _RANGES = 2, 3
_MOST_IN_A_CONTEXT = 6
_RANKS_OR_MEANS = (
    "These tests ask which algorithm is ahead on most instances. The findings give the size of the mean "
    "difference, which a few instances can decide, so the two need not agree. The counts by class only "
    "describe these instances; the findings test whether an effect depends on the class."
)


def optional_chapters(studio: Studio) -> dict[str, list[Group]]:
    chapters = {
        "Comparison": _comparison(studio),
        "Time-outs": _time_outs(studio),
        **{f"By {factor.name}": _context(studio, factor.name) for factor in studio.results.space.contexts},
        "Trade-offs": _trade_offs(studio),
        "Precision": _precision(studio),
    }
    return {title: groups for title, groups in chapters.items() if groups}


def _comparison(studio: Studio) -> list[Group]:
    comparison = studio.results.comparison
    if comparison is None:
        return []
    groups, chance = [], comparison.chance
    heading = str(comparison.classes.name or "class") if len(comparison.classes) else "instance"
    for contest in comparison.contests:
        wanted: Wanted = {
            "critical difference": partial(figures.critical_difference, contest, chance),
            "performance profile": partial(figures.performance_profile, contest),
            "ranks": partial(tables.ranks, contest),
            "pairs": partial(tables.pairs, contest, chance),
            "results by class": partial(tables.by_class, contest, comparison.class_table(contest), heading),
        }
        named = {f"{name} {contest.where}": drawing for name, drawing in wanted.items()}
        title = contest.where and f"With {contest.where}"
        groups.append(
            studio.group(
                title, named, comparison.sentences_on(contest), contest is not comparison.contests[-1]
            )
        )
    return [
        *groups,
        Group("", {}, [*comparison.notes, *([_RANKS_OR_MEANS] if studio.results.confirmation else [])]),
    ]


def _time_outs(studio: Studio) -> list[Group]:
    results = studio.results
    runs = results.runs
    if not runs.censored.any():
        return []
    values = runs.table[runs.response].to_numpy()
    limits, times = values[runs.censored], np.where(runs.censored, np.inf, values)
    said = [
        f"{100 * (1 - runs.censored.mean()):.1f}% of the runs were solved within the cut-off of "
        f"{stretch(limits.min(), limits.max())}, and {len(limits):,} of {len(runs):,} were not. The mean "
        f"{runs.label} is {number(values.mean(), 3)}."
    ]
    if results.confirmation and results.confirmation.contrasts.uncapped:
        said.append(
            f"The findings estimate ratios of the true {runs.true_name}. fANOVA, the ablation, the "
            f"comparison and the regression use the {runs.label}, which makes slow settings look faster "
            "than they are."
        )
        checks = results.confirmation.model.checks.verdicts
        said += list(checks["verdict"][checks["check"] == "censoring"])
    series: dict[str, dict[str, np.ndarray]] = {}
    if results.comparison:
        names, best = algorithm_names(runs), results.comparison.contests[-1].order[: figures.MOST_LINES]
        series["algorithm"] = {name: times[names == name] for name in names.categories if name in best}
    else:
        leading = [runs.space[name] for name, *rest in results.exploration.main.effects if not rest]
        groupings = [each for f in leading if f.role == "parameter" for each in grouped(runs, f, _RANGES)]
        for each in groupings[:_MOST_CACTI]:
            labels = [stretch(*bounds) for bounds in each.bounds] or list(map(each.label, range(len(each))))
            series[each.name] = {
                label: times[each.codes == at] for at, label in enumerate(labels[: figures.MOST_LINES])
            }
    wanted: Wanted = {
        f"cactus {title}": partial(figures.cactus, own, title, runs.true_name, limits.max())
        for title, own in series.items()
        if any(np.isfinite(each).any() for each in own.values())
    }
    return [studio.group("", wanted, said)]


def _context(studio: Studio, name: str) -> list[Group]:
    """Every parameter that matters, at each value of the context."""
    if (confirmation := studio.results.confirmation) is None:
        return []
    compared, scale = confirmation.contrasts, confirmation.contrasts.scale
    answers = [each for each in compared.answers if each.context and each.context.name == name]
    answers = [
        each for each in answers if scale.stated(each.changes).any() or scale.stated(each.differences).any()
    ]
    answers.sort(key=lambda each: (-each.changes.least.clip(0).max(), -each.differences.least.max()))
    found = [
        *(one for each in answers for one in in_context(each, compared)),
        *in_every_context(compared, name),
    ]
    wanted: Wanted = {
        f"effect {each.axis.name} by {name} {each.axis.member}".strip(): partial(
            contrasts.effect, confirmation.model, compared, each
        )
        for each in answers[:_MOST_IN_A_CONTEXT]
    }
    return [
        studio.group(
            "", wanted, [each.sentence for each in found] or [f"No effect was shown to change with {name}."]
        )
    ]


def _trade_offs(studio: Studio) -> list[Group]:
    main, groups = studio.results.confirmation, []
    for other in studio.results.others if main else ():
        assert main
        found, name = trade_off(main.contrasts, other.contrasts), other.contrasts.runs.response
        wanted: Wanted = (
            {f"trade-off {name}": partial(outcomes.trade_off, found, studio.results.space)}
            if len(found.table) > 1
            else {}
        )
        groups.append(studio.group(name if studio.results.others[1:] else "", wanted, found.sentences))
    return groups


def _precision(studio: Studio) -> list[Group]:
    results = studio.results
    if not (results.rounds and results.precision and results.confirmation):
        return []
    last, suffix = results.rounds[-1], results.confirmation.contrasts.scale.suffix
    width = (
        f"at most ±{number(last.width, 2)}{suffix}" if last.width and np.isfinite(last.width) else "unbounded"
    )
    said = (
        f"After {counted(last.runs, 'run')} in {counted(len(results.rounds), 'round')}, the intervals of "
        f"the average effects are {width}, where ±{number(results.precision)}{suffix} was asked for. The "
        f"study stopped because {last.ending}."
    )
    drawing = partial(
        outcomes.narrowing, results.rounds, results.precision, suffix.strip() or results.runs.label
    )
    return [studio.group("", {"precision": drawing} if results.rounds[1:] else {}, [said])]
