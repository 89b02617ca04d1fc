"""Draws a study's part of the report."""

import math
from dataclasses import replace
from functools import partial

from heurlens.report import chapters, explorer, methods, papers
from heurlens.report.figures.solution import solution
from heurlens.report.optional import optional_chapters
from heurlens.report.results import StudyResults
from heurlens.report.section import AgainstPapers, Group, Section
from heurlens.report.studio import Studio

_MOST_EXPLORED = 6
_EXPLORATORY = (
    "No separate runs have confirmed these effects. They say where to look, and are not tested conclusions."
)


def draw_study(results: StudyResults) -> Section:
    paper, confirmation = results.options.paper, results.confirmation
    studio = Studio(results, papers.read_coefficients(paper) if paper else {})
    extras = _extras(studio)  # first, so that the user's own names for files are free
    described = None
    if confirmation:
        best = [advised.setting for advised in confirmation.advice.recommendations]
        described = explorer.describe(confirmation.model, results.explore, best[-1] if best else {})
    modelled = confirmation.model.reference.keys() if confirmation else set()
    verdicts = chapters.verdicts(results)
    return Section(
        name=results.name,
        title=results.title,
        notes=[
            *results.notes,
            *(seen for check, passed, seen in verdicts if check == "censoring" and not passed),
        ],
        confirmed=confirmation is not None,
        preamble=f"The cost is {results.cost}. " * bool(results.cost)
        + (confirmation.findings.preamble if confirmation else _EXPLORATORY),
        findings=list(confirmation.findings.table["sentence"]) if confirmation else _explored(results),
        advice=chapters.advice(studio),
        importance=chapters.importance(studio),
        dependence=chapters.dependence(studio),
        explorer=described,
        tied=[names for names in results.space.dependent_features if len(modelled & set(names)) > 1],
        verdicts=verdicts,
        checks=chapters.model_checks(studio),
        papers=_against_papers(studio, paper) if paper else None,
        chapters=optional_chapters(studio),
        extras=extras,
        failures=methods.failures(studio),
        methods=methods.methods(studio),
    )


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


def _against_papers(studio: Studio, name: str) -> AgainstPapers:
    paper = papers.read_paper(name)
    groups, undrawn = studio.exhibits(paper.exhibits)
    groups = [replace(group, folded=not group.pictured) for group in groups]
    claims, unmeasured = papers.judge_claims(paper, studio.results)
    return AgainstPapers(
        paper.about, papers.why_incomparable(studio.results), claims, groups, undrawn + unmeasured
    )
