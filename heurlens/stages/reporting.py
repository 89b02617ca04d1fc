"""The stages that describe a study, draw its figures and write the report."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from heurlens.design.outcome_options import folder_of
from heurlens.design.report_options import ReportOptions
from heurlens.experiment.batch import Recognised
from heurlens.experiment.sample import Sample
from heurlens.experiment.study import Study
from heurlens.files import digest_of, write_whole
from heurlens.saving import Files, versions
from heurlens.stages.analysing import comparison, exploration, selection
from heurlens.stages.declaring import stage
from heurlens.stages.given import PAINTED, RECOGNISED, REPORT, STUDY
from heurlens.stages.outcomes import Further, outcomes
from heurlens.stages.running import confirm, explore, sample
from heurlens.stages.verifying import Conclusion, conclude

if TYPE_CHECKING:
    from heurlens.analysis.comparison.comparing import Comparison
    from heurlens.analysis.importance.exploration import Exploration
    from heurlens.analysis.importance.selection import Selection
    from heurlens.experiment.run_table import SplitRuns
    from heurlens.report.results import Description
    from heurlens.report.section import Section


@stage("", target="study.yaml", data=("config/published-design.yaml",), local=True, priority=75)
def describe(
    study: Study = STUDY.result, drawn: Sample = sample.result, solver: Recognised = RECOGNISED.result
) -> Description:
    from heurlens.experiment import description
    from heurlens.report.results import Description, Provenance

    trial = (
        [f"This is a trial on {100 * study.scale:g}% of the study's instances."] if study.scale < 1 else []
    )
    counts = {f"{split} instances": len(entries) for split, entries in drawn.entries.items() if entries}
    counts["settings for each instance"] = study.schedule.settings
    counts |= {"seeds for each setting": study.schedule.seeds} if study.schedule.seeds > 1 else {}
    return Description(
        name=study.name,
        title=study.config.title or study.name,
        notes=[*drawn.notes, *trial],
        provenance=Provenance(
            study.seed,
            versions(),
            description.design_text(study),
            counts,
            description.method_sentences(study),
        ),
        written={"study.yaml": description.study_yaml(study, solver.version.folder.name)},
        cost=description.main_outcome(study),
        rounds=study.rounds,
        precision=study.config.precision,
        changed=description.changed_keys(study),
        failure_fate=description.failed_runs_fate(study),
    )


@stage("drawing", data=("report", "config/papers"), priority=1, share_of_cores=1)
def draw(
    described: Description = describe.result,
    first: SplitRuns = explore.result,
    second: SplitRuns | None = confirm.result,
    explored: Exploration = exploration.result,
    selected: Selection = selection.result,
    conclusion: Conclusion = conclude.result,
    compared: Comparison | None = comparison.result,
    further: Further = outcomes.result,
    options: ReportOptions = REPORT.result,
    painted: bool = PAINTED.result,
) -> Section:
    import pandas as pd

    from heurlens.analysis.failure_regions import describe_failure_regions
    from heurlens.analysis.wording import counted
    from heurlens.report.exhibits import draw_study
    from heurlens.report.papers import explanations
    from heurlens.report.results import Description, StudyResults

    failures = pd.concat([first.failures, second and second.failures, conclusion.failures], ignore_index=True)
    notes, provenance = [*described.notes, *further.notes], described.provenance
    if described.failure_fate and len(failures):
        censored = any(each.runs.censored.any() for each in (first, second) if each)
        fate = "a time-out counts as unsolved" if censored else f"each was {described.failure_fate}"
        checking = 0 if conclusion.failures is None else len(conclusion.failures)
        among = f", {checking:,} of them in the check of the conclusions" if checking else ""
        notes.append(f"{counted(len(failures), 'run')} failed{among}; {fate}.")
        if second and (regions := second.runs.failure_regions):
            notes.append(describe_failure_regions(regions, "Among the confirming runs, failures"))
    if conclusion.runs is not None:
        provenance = provenance._replace(counts=provenance.counts | {"verifying runs": len(conclusion.runs)})
    results = StudyResults(
        **vars(replace(described, notes=notes, provenance=provenance)),
        options=options,
        explore=first.runs,
        confirm=second.runs if second else None,
        exploration=explored,
        selection=selected,
        ablation=conclusion.ablation,
        confirmation=conclusion.confirmation,
        failures=failures,
        picture=first.picture,
        comparison=compared,
        others=further.confirmations,
    )
    _load_small_fonts()
    sections, about = {}, explanations(options)
    for name, own in further.results.items():
        title, bare = f"Further outcome: {name}", provenance._replace(design={}, counts={})
        own[describe] = Description(name=f"{described.name}-{folder_of(name)}", title=title, provenance=bare)
        own[REPORT], own[PAINTED] = ReportOptions(about=about), painted
        sections[name] = own[draw]
    return replace(draw_study(results, painted), outcomes=sections)


def _load_small_fonts() -> None:
    from heurlens.report import fonts

    with suppress(OSError):  # the whole fonts give the same figures
        if not fonts.small_family():
            fonts.register(list(map(_small_font, fonts.WHOLE_FONTS)))


def _small_font(whole: Path) -> Path:
    """It is kept in matplotlib's cache folder, named by its content, so that a damaged one is made again."""
    import matplotlib as mpl

    from heurlens.report import fonts

    folder = Path(mpl.get_cachedir(), "heurlens", digest_of(whole.read_bytes() + fonts.COMMON.encode()))
    for copy in folder.glob("*.ttf"):
        if copy.stem == digest_of(copy.read_bytes()):
            return copy
    content = fonts.small_copy(whole)
    write_whole(copy := folder / f"{digest_of(content)}.ttf", content)
    return copy


@stage("writing the report", target="report.html", shared=True, local=True)
def report(sections: list[Section] = draw.results) -> Files:
    from heurlens.design.spreadsheet import to_csv
    from heurlens.report.claims import claims_table
    from heurlens.report.page import render

    return {"claims.csv": to_csv(claims_table(sections)), "report.html": render(sections)}
