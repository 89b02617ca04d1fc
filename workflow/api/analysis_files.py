"""The tables, the record and the report of an `Analysis`."""

from typing import TYPE_CHECKING

import pandas as pd
import yaml

from heurlens.analysis.runs import Runs
from heurlens.api.next_study import FILE_NAME, confirming_study
from heurlens.design.distributions import write_distribution
from heurlens.design.domains import Range
from heurlens.design.spreadsheet import to_csv
from heurlens.saving import FORMAT_VERSION, contents, versions

if TYPE_CHECKING:
    from heurlens.api.analysed import Analysis
    from heurlens.report.section import Section

ALWAYS_WRITTEN = ("report.html", "study.yaml", "columns.csv", "importance.csv", "explore/runs.csv")


def tables_of(analysis: "Analysis") -> dict[str, str | bytes]:
    splits = {"explore": analysis.explore, "confirm": analysis.confirm}
    files: dict[str, str | bytes] = {
        f"{name}/runs.csv": to_csv(_run_table(runs)) for name, runs in splits.items() if runs is not None
    }
    files |= {"columns.csv": to_csv(analysis.columns), "study.yaml": _record(analysis)}
    if len(analysis.failures):
        files["failures.csv"] = to_csv(analysis.failures)
    if analysis.obstacle:
        files[FILE_NAME] = confirming_study(analysis.dataset, analysis.seed)
    for result in (
        analysis.exploration,
        analysis.selection,
        analysis.ablation,
        analysis.plans,
        analysis.confirmation,
        analysis.tuning,
    ):
        files |= contents(result)
    return files


def draw(analysis: "Analysis") -> "Section":
    from heurlens.report.exhibits import draw_study
    from heurlens.report.results import Provenance, StudyResults

    runs, roles = analysis.dataset.runs, analysis.columns.itertuples(index=False)
    design = {column: f"{role}: {reading}" for column, role, reading in roles}
    counts = {"runs read": len(runs) + runs.dropped, "runs analysed": len(runs)}
    results = StudyResults(
        name="runs",
        title=f"The runs in {analysis.inputs[0].name}" if analysis.inputs else "Your runs",
        explore=analysis.explore,
        confirm=analysis.confirm,
        exploration=analysis.exploration,
        selection=analysis.selection,
        ablation=analysis.ablation,
        confirmation=analysis.confirmation,
        tuning=analysis.tuning,
        failures=analysis.failures,
        notes=analysis.notes,
        provenance=Provenance(analysis.seed, versions(), design, counts),
    )
    return draw_study(results)


def _record(analysis: "Analysis") -> str:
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
        "notes": analysis.notes,
        "versions": versions(),
    }
    return yaml.safe_dump(record, sort_keys=False, allow_unicode=True, width=110)


def _run_table(runs: Runs) -> pd.DataFrame:
    factors = [*runs.space.features, *runs.space.parameters]
    whole = [f.name for f in factors if isinstance(f.domain, Range) and f.domain.integer]
    names = [*([runs.instance] if runs.instance else []), *(f.name for f in factors), runs.response]
    return runs.table[names].astype(dict.fromkeys(whole, "Int64"))
