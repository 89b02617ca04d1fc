"""Finished runs as the tables that users and the analyses read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from heurlens.analysis.failures import worst_on_instance
from heurlens.analysis.hazards import find_hazards
from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.values import Value, spell
from heurlens.studies.batch import Finished
from heurlens.studies.sample import Sample
from heurlens.studies.study import Study


@dataclass(frozen=True)
class Collected:
    """One split's runs."""

    runs: Runs
    failures: pd.DataFrame

    picture: dict[str, Any] | None


def run_table(study: Study, sample: Sample, finished: Sequence[Finished]) -> pd.DataFrame:
    """A row a run. It holds nothing that varies between two runs of one config."""
    space = sample.space
    table = pd.DataFrame({"instance": [run.entry.name for run in finished]})
    columns = {
        factor.name: [run.entry.features.get(factor.name) for run in finished] for factor in space.features
    }
    columns |= {
        factor.name: [run.setting.get(factor.name) for run in finished] for factor in space.parameters
    }
    table = table.join(pd.DataFrame({name: _column(values) for name, values in columns.items()}))
    table["seed"] = [run.seed for run in finished]
    table["cost"] = pd.Series([run.record.cost for run in finished], dtype=float)
    table["status"] = [run.record.status for run in finished]
    if study.config.failures == "penalise":
        table["cost"] = table["cost"].fillna(_penalties(study, table))
    reported = [{"iterations": run.record.iterations, **run.record.extras} for run in finished]
    for name in dict.fromkeys(name for row in reported for name, value in row.items() if value is not None):
        table[f"reported_{name}" if name in table else name] = _column([row.get(name) for row in reported])
    return table


def timing_table(finished: Sequence[Finished]) -> pd.DataFrame:
    rows = [(run.entry.name, run.seed, run.record.cpu_seconds, run.record.wall_seconds) for run in finished]
    return pd.DataFrame(rows, columns=["instance", "seed", "cpu_seconds", "wall_seconds"])


def failure_table(finished: Sequence[Finished]) -> pd.DataFrame:
    failed = [run for run in finished if run.record.status != "ok"]
    rows = [(run.entry.split, run.entry.name, run.record.status, run.record.message) for run in failed]
    return pd.DataFrame(rows, columns=["split", "instance", "status", "message"])


def collect(study: Study, sample: Sample, finished: Sequence[Finished], table: pd.DataFrame) -> Collected:
    if all(run.record.status != "ok" for run in finished):
        raise InputError(f"every run failed; mend the solver. The first:\n{finished[0].record.message}")
    merged = table.assign(instance=[run.entry.copy_of or run.entry.name for run in finished])
    name = _objective(study, sample)
    merged = merged[["instance", *sample.space.names, "cost"]].rename(columns={"cost": name})
    runs = Runs.of(merged, sample.space, name, maximise=study.config.maximise)
    runs = replace(runs, hazards=find_hazards(table, sample.space, table["status"] != "ok"))
    return Collected(runs, failure_table(finished), _picture(study, finished))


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


def _penalties(study: Study, table: pd.DataFrame) -> float | pd.Series:
    if study.config.penalty is not None:
        return study.config.penalty
    cost, maximise = table["cost"], study.config.maximise
    return worst_on_instance(cost, table["instance"], maximise).fillna(cost.min() if maximise else cost.max())


def _picture(study: Study, finished: Sequence[Finished]) -> dict[str, Any] | None:
    problem = study.solver.problem
    solved = [run for run in finished if run.record.solution is not None]
    if not solved or not problem or not problem.picture:
        return None
    best = (max if study.config.maximise else min)(solved, key=lambda run: run.record.cost or 0)
    picture = problem.picture(study.instances.load(best.entry), best.record.solution)
    return picture | {"instance": best.entry.name, "cost": best.record.cost}
