"""Draws a study's part of the report."""

import math
from dataclasses import replace
from functools import partial

from heurlens.analysis.findings.leading import Leading, leading_comparisons, opening
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.wording import counted, spelt
from heurlens.design.exhibits import Shares
from heurlens.design.regression_options import RegressionOptions
from heurlens.report import chapters, explorer, methods, papers
from heurlens.report.figures.comparison import critical_difference
from heurlens.report.figures.overview import overview
from heurlens.report.figures.solution import solution
from heurlens.report.optional import optional_chapters
from heurlens.report.results import StudyResults
from heurlens.report.section import AgainstPapers, Chapter, Group, Section
from heurlens.report.studio import Studio
from heurlens.report.tables import factors

_MOST_EXPLORED = 6
_EXPLORATORY = (
    "No separate runs have confirmed these effects. They say where to look, and are not tested conclusions."
)


def draw_study(results: StudyResults, painted: bool = True) -> Section:
    paper, confirmation = results.options.paper, results.confirmation
    studio = Studio(results, papers.read_coefficients(paper) if paper else {})
    extras = _extras(studio)  # first, so that the user's own names for files are free
    leading = leading_comparisons(confirmation.contrasts) if confirmation else []
    about, verdicts = papers.explanations(results.options), chapters.verdicts(results)
    varied = {
        "parameters": partial(factors.parameters, results, leading, about),
        "features": partial(factors.features, results, about),
    }
    described = explorer.describe(confirmation, results.runs) if confirmation else None
    published, against = _against_papers(studio, paper) if paper else ([], None)
    parts = [
        Chapter("What was varied", [studio.group("", varied)]),
        Chapter("Findings" if confirmation else "Findings: exploratory only", [], "findings"),
        Chapter("Advice", chapters.advice(studio)),
        *(Chapter(title, groups) for title, groups in optional_chapters(studio).items()),
        Chapter("The effects", chapters.effects(studio, leading)),
        Chapter("What they depend on", chapters.dependences(studio)),
        Chapter("Explorer", [], "explorer" if described else ""),
        Chapter("Shares of the variance", chapters.importance(studio)),
        Chapter("The regression", chapters.regression(studio), "checks" if confirmation else ""),
        Chapter("The papers' claims", [], "papers" if paper else ""),
        Chapter("The papers' figures and tables", published),
        Chapter("Also drawn", extras),
        Chapter("Failed runs", methods.failures(studio)),
        Chapter("Methods", methods.methods(studio)),
    ]
    section = Section(
        name=results.name,
        title=results.title,
        notes=[
            *results.notes,
            *(seen for check, passed, seen in verdicts if check == "censoring" and not passed),
        ],
        confirmed=confirmation is not None,
        subject=_subject(results),
        opening=_opening(results, leading),
        overview=_overview(studio, leading),
        preamble=confirmation.findings.preamble if confirmation else _EXPLORATORY,
        findings=list(confirmation.findings.table["sentence"]) if confirmation else _explored(results),
        chapters=[
            each for each in parts if each.kind or any(group.items or group.remarks for group in each.groups)
        ],
        explorer=described,
        verdicts=verdicts,
        papers=against,
    )
    if painted:
        studio.paint(section.groups)
    return section


def _subject(results: StudyResults) -> str:
    runs = results.runs
    on = f" on {counted(runs.distinct_instances, 'instance')}" if runs.instance else ""
    scale = (
        results.confirmation.contrasts.scale if results.confirmation else Scale.of(runs, RegressionOptions())
    )
    measured = results.cost or f"the {scale.outcome}"
    return (
        f"{counted(len(runs), 'run')}{on}. The result is {measured}; "
        f"{'higher' if runs.maximise else 'lower'} is better."
    )


def _opening(results: StudyResults, leading: list[Leading]) -> list[str]:
    if confirmation := results.confirmation:
        unfinished = confirmation.findings.table.query("kind == 'difference' and estimate != estimate")[
            "sentence"
        ]
        lines = opening(leading, confirmation.advice, confirmation.contrasts)
        if results.comparison and len(confirmation.contrasts.averages) == 1 and not results.space.contexts:
            lines.insert(1, results.comparison.sentences[1])
        return [*unfinished[:1], *(lines if leading or unfinished.empty else lines[1:])]
    main = results.exploration.main
    shares = zip(main.effects, main.table["share"], main.table["clears_floor"], strict=True)
    found = [
        (name, share)
        for (name, *others), share, clear in shares
        if clear and not others and results.space[name].role == "parameter"
    ]
    lead = "No parameter stands out from the noise."
    if found:
        lead = (
            f"The choice of {found[0][0]} seems to matter most: it explains {found[0][1]:.0%} of the "
            "variation between runs."
        )
    lines = [f"{lead} This is exploratory: no separate runs have confirmed it."]
    if results.comparison:
        lines.append(results.comparison.sentences[0])
    elif results.tuning:
        lines.append(
            "The best setting that the tuner found is "
            f"{spelt(results.tuning.best[0], list(results.tuning.best[0]))}."
        )
    return lines


def _overview(studio: Studio, leading: list[Leading]) -> Group:
    """The opening figure. A single effect is shown by all its values or its runs, and not as one dot."""
    confirmation, comparison = studio.results.confirmation, studio.results.comparison
    wanted: chapters.Wanted = {"overview": Shares()}
    if confirmation and leading[1:]:
        wanted["overview"] = partial(overview, leading, confirmation.contrasts.scale)
    elif confirmation and leading:
        (answer,) = [each for each in confirmation.contrasts.averages if each.axis is leading[0].axis]
        wanted["overview"] = next(iter(chapters.drawings_of(confirmation, answer).values()))
    elif comparison:
        wanted["overview"] = partial(critical_difference, comparison.contests[-1], comparison.chance)
    return studio.group("", wanted)


def _explored(results: StudyResults) -> list[str]:
    main = results.exploration.main
    sentences = [
        f"{' × '.join(effect)} explains {row.share:.1%} of the variance in {main.unit}"
        + (f" ({100 * row.low:.1f} to {100 * row.high:.1f})." if math.isfinite(row.low) else ".")
        for effect, row in zip(main.effects, main.table.itertuples(), strict=True)
        if row.clears_floor and row.share >= chapters.VISIBLE_SHARE
    ]
    return sentences[:_MOST_EXPLORED] or ["No effect stands out from the noise."]


def _extras(studio: Studio) -> list[Group]:
    groups, skipped = studio.exhibits(studio.results.options.exhibits)
    picture = studio.results.picture
    drawn = [studio.group("", {"solution": partial(solution, picture)})] if picture else []
    return [*groups, *([Group("Asked for, but left out", {}, skipped)] if skipped else []), *drawn]


def _against_papers(studio: Studio, name: str) -> tuple[list[Group], AgainstPapers]:
    paper = papers.read_paper(name)
    groups, undrawn = studio.exhibits(paper.exhibits)
    claims, unmeasured = papers.judge_claims(paper, studio.results)
    claims["exhibit"] = claims["exhibit"].where(claims["exhibit"].isin([group.name for group in groups]), "")
    against = AgainstPapers(
        paper.about, papers.why_incomparable(studio.results), claims, undrawn + unmeasured
    )
    return [replace(group, folded=True) for group in groups], against
