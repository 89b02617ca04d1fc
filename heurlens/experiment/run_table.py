"""Finished runs as the tables that users and the analyses read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from heurlens.analysis.failure_regions import find_failure_regions
from heurlens.analysis.penalties import penalised
from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.values import Value, spell
from heurlens.experiment.batch import Finished
from heurlens.experiment.inputs import Input
from heurlens.experiment.sample import Sample
from heurlens.experiment.study import Study


@dataclass(frozen=True)
class SplitRuns:
    """One split's runs, from a study or from a user's table."""

    runs: Runs
    failures: pd.DataFrame
    written: dict[str, pd.DataFrame]
    """The tables that users read, by their files' names."""
    picture: dict[str, Any] | None = None
    solver_inputs: Sequence[Input] = ()
    """The data files that the solver may have read."""

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.written


def run_table(study: Study, sample: Sample, finished: Sequence[Finished]) -> pd.DataFrame:
    """A row a run. It holds nothing that varies between two runs of one config."""
    space = sample.space
    table = pd.DataFrame({"instance": [run.entry.name for run in finished]})
    columns = {
        factor.name: [run.entry.features.get(factor.name) for run in finished] for factor in space.features
    }
    if study.config.instances.family:
        columns = {study.config.instances.family: [run.entry.family for run in finished], **columns}
    columns |= {
        factor.name: [run.setting.get(factor.name) for run in finished] for factor in space.parameters
    }
    table = table.join(pd.DataFrame({name: _column(values) for name, values in columns.items()}))
    table["seed"] = [run.seed for run in finished]
    table["cost"] = pd.Series([run.record.cost for run in finished], dtype=float)
    table["status"] = [run.record.status for run in finished]
    if study.config.failures == "penalise":
        table["cost"] = penalised(
            table["cost"], table["instance"], study.config.maximise, study.config.penalty
        )
    reported = [{"iterations": run.record.iterations, **run.record.extras} for run in finished]
    for name in dict.fromkeys(name for row in reported for name, value in row.items() if value is not None):
        table[f"reported_{name}" if name in table else name] = _column([row.get(name) for row in reported])
    return table


def _timing_table(finished: Sequence[Finished]) -> pd.DataFrame:
    rows = [(run.entry.name, run.seed, run.record.cpu_seconds, run.record.wall_seconds) for run in finished]
    return pd.DataFrame(rows, columns=["instance", "seed", "cpu_seconds", "wall_seconds"])


def failure_table(finished: Sequence[Finished]) -> pd.DataFrame:
    failed = [run for run in finished if run.record.status != "ok"]
    rows = [(run.entry.split, run.entry.name, run.record.status, run.record.message) for run in failed]
    return pd.DataFrame(rows, columns=["split", "instance", "status", "message"])


def collect(study: Study, sample: Sample, split: str, finished: Sequence[Finished]) -> SplitRuns:
    if all(run.record.status != "ok" for run in finished):
        raise InputError(f"every run failed; mend the solver. The first:\n{finished[0].record.message}")
    table, failures = run_table(study, sample, finished), failure_table(finished)
    merged = table.assign(instance=[run.entry.copy_of or run.entry.name for run in finished])
    name = _objective(study, sample)
    merged = merged[["instance", *sample.space.names, "cost"]].rename(columns={"cost": name})
    runs = Runs.of(merged, sample.space, name, maximise=study.config.maximise, design=study.design)
    families = {each.name: each.family for part in sample.entries.values() for each in part if each.family}
    runs = replace(
        runs,
        family_of=families,
        failure_regions=find_failure_regions(table, sample.space, table["status"] != "ok"),
    )
    tables = {f"{split}/runs": table, f"{split}/timings": _timing_table(finished)}
    if len(failures):
        tables[f"{split}/failures"] = failures
    inputs = sorted({(name, digest) for run in finished for name, digest in run.record.inputs})
    return SplitRuns(runs, failures, tables, _picture(study, finished), inputs)


def _objective(study: Study, sample: Sample) -> str:
    """A sentence that calls a higher cost the better one reads backwards."""
    unnamed = "objective" if study.config.maximise and "objective" not in sample.space.names else "cost"
    return study.config.objective or unnamed


def _column(values: list[Value | None]) -> pd.Series:
    """Whole numbers stay whole where some are missing."""
    present = [value for value in values if value is not None]
    if any(isinstance(value, str | bool) for value in present):
        return pd.Series([value if value is None else spell(value) for value in values], dtype=object)
    whole = all(float(value).is_integer() and abs(float(value)) <= 2**53 for value in present)
    return pd.Series(values, dtype=float).astype("Int64" if whole else float)


def _picture(study: Study, finished: Sequence[Finished]) -> dict[str, Any] | None:
    problem = study.solver.problem
    solved = [run for run in finished if run.record.solution is not None]
    if not solved or not problem or not problem.picture:
        return None
    best = (max if study.config.maximise else min)(solved, key=lambda run: run.record.cost or 0)
    picture = problem.picture(study.instances.load(best.entry), best.record.solution)
    return picture | {"instance": best.entry.name, "cost": best.record.cost}
