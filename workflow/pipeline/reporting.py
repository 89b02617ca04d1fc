"""The stages that write a study down for readers."""

from heurlens.pipeline.job import Job
from heurlens.studies.description import (
    changed_keys,
    design_text,
    failed_runs_fate,
    method_sentences,
    study_yaml,
)


def describe(job: Job) -> None:
    job.publish(None, {"study.yaml": study_yaml(job.study)})


def draw(job: Job) -> None:
    import pandas as pd

    from heurlens.analysis.hazards import told_hazards
    from heurlens.analysis.regression.wording import counted
    from heurlens.report.exhibits import draw_study
    from heurlens.report.results import Provenance, StudyResults
    from heurlens.saving import contents, versions

    job.say("drawing")
    study, config = job.study, job.study.config
    sample, explore, confirm, conclusion = map(job.fetch, ("sample", "explore", "confirm", "conclude"))
    failures = pd.concat([explore.failures, confirm.failures, conclusion.failures], ignore_index=True)
    notes = list(sample.notes)
    if study.scale < 1:
        notes.append(f"This is a trial on {100 * study.scale:g}% of the study's instances.")
    if len(failures):
        notes.append(f"{counted(len(failures), 'run')} failed; each was {failed_runs_fate(study)}.")
    if confirm.runs.hazards:
        notes.append(told_hazards(confirm.runs.hazards, "Among the confirming runs, failures"))
    counts = {
        f"{split} instances": len(entries)
        for split, entries in sample.entries.items()
        if entries and entries[0].split == split
    }
    counts |= {"settings an instance": config.settings, "verifying runs": conclusion.runs}
    results = StudyResults(
        name=study.name,
        title=config.title or study.name,
        options=config.report,
        explore=explore.runs,
        confirm=confirm.runs,
        exploration=job.fetch("importance"),
        selection=job.fetch("selection"),
        ablation=conclusion.ablation,
        confirmation=conclusion.confirmation,
        failures=failures,
        notes=notes,
        cost=study.solver.problem.cost if study.solver.problem else "",
        provenance=Provenance(study.seed, versions(), design_text(study), counts, method_sentences(study)),
        picture=explore.picture,
        changed=changed_keys(study),
    )
    section = draw_study(results)
    job.publish(section, contents(section))


def page(job: Job) -> None:
    from heurlens.design.spreadsheet import to_csv
    from heurlens.report.claims import claims_table
    from heurlens.report.page import render

    job.say("writing the report")
    sections = [job.fetch("draw", name) for name in job.project.studies]
    job.publish(None, {"claims.csv": to_csv(claims_table(sections)), "report.html": render(sections)})
