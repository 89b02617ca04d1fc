"""The description of a user's runs, which takes the place of a study's."""

from typing import TYPE_CHECKING

import yaml

from heurlens.api.next_study import FILE_NAME, confirming_study
from heurlens.design.distributions import write_distribution
from heurlens.design.splits import EXPLORE
from heurlens.design.spreadsheet import to_csv
from heurlens.report.results import Description, Provenance
from heurlens.saving import FORMAT_VERSION, Files, contents, versions
from heurlens.stages.given import IMPORTANCE, REGRESSION

if TYPE_CHECKING:
    from heurlens.api.result import Analysis

ALWAYS_WRITTEN = ("report.html", "study.yaml", "columns.csv", "importance.csv", f"{EXPLORE}/runs.csv")


def description_of(analysis: Analysis) -> Description:
    files: Files = {"columns.csv": to_csv(analysis.columns), "study.yaml": _record(analysis)}
    if len(analysis.failures):
        files["failures.csv"] = to_csv(analysis.failures)
    if analysis.obstacle:
        files[FILE_NAME] = confirming_study(analysis.dataset, analysis.seed)
    runs, roles = analysis.dataset.runs, analysis.columns.itertuples(index=False)
    design = {column: f"{role}: {reading}" for column, role, reading in roles}
    counts = {"runs read": len(runs) + runs.dropped, "runs analysed": len(runs)}
    return Description(
        name="runs",
        title=f"The runs in {analysis.inputs[0].name}" if analysis.inputs else "Your runs",
        notes=analysis.notes,
        provenance=Provenance(analysis.seed, versions(), design, counts),
        written=files | contents(analysis.tuning),
        tuning=analysis.tuning,
    )


def _record(analysis: Analysis) -> str:
    runs = analysis.dataset.runs
    record = {
        "format": FORMAT_VERSION,
        "inputs": [path.name for path in analysis.inputs],
        "seed": analysis.seed,
        "cost": runs.response,
        "instance": runs.instance,
        "maximise": runs.maximise,
        "parameters": {factor.name: write_distribution(factor.domain) for factor in runs.space.parameters},
        "features": {factor.name: write_distribution(factor.domain) for factor in runs.space.features},
        "importance": analysis.results[IMPORTANCE].model_dump(mode="json", exclude_defaults=True),
        "regression": analysis.results[REGRESSION].model_dump(mode="json", exclude_defaults=True),
        "notes": analysis.notes,
        "versions": versions(),
    }
    return yaml.safe_dump(record, sort_keys=False, allow_unicode=True, width=110)
