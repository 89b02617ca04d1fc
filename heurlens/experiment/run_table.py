"""Finished runs as the tables that users and the analyses read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import pandas as pd

from heurlens.analysis.failure_regions import find_failure_regions
from heurlens.analysis.penalties import penalised
from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.values import Value, spell
from heurlens.experiment.batch import Finished
from heurlens.experiment.sample import Sample
from heurlens.experiment.study import Study
from heurlens.readers.marks import suspected_marks


@dataclass(frozen=True)
class SplitRuns:
    """One split's runs, from a study or from a user's table."""

    runs: Runs
    failures: pd.DataFrame
    written: dict[str, pd.DataFrame]
    """The tables that users read, by their files' names."""
    picture: dict[str, Any] | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.written


def gathered(study: Study, batches: Sequence[Sequence[tuple[int, Finished]]]) -> list[Finished]:
    """The batches' numbered runs in order, with each result that `failed` marks turned into a failure."""
    finished = [run for _, run in sorted(chain(*batches), key=lambda numbered: numbered[0])]
    for at, run in enumerate(finished):
        if study.marks_failure(cost := run.record.cost) and cost is not None:
            result = f"{spell(cost)} on {run.entry.name} with {dict(run.setting)}"
            message = f"the solver gave {result}, which marks a failure"
            if study.config.failures == "stop":
                raise InputError(f"{message}; to go on, set `failures: drop` or `failures: penalise`")
            finished[at] = run._replace(
                record=run.record._replace(status="failed", cost=None, message=message)
            )
    return finished


def _ask_about_marks(finished: Sequence[Finished]) -> None:
    costs = pd.Series([run.record.cost for run in finished], dtype=float)
    if marks := suspected_marks(costs, pd.factorize(pd.Series([run.entry.name for run in finished]))[0]):
        condition = " or ".join(f"cost == {spell(mark)}" for mark in marks)
        raise InputError(
            f"{costs.isin(marks).sum():,} of {len(costs):,} runs gave {' or '.join(map(spell, marks))}, far "
            "from "
            f'the other results. If that marks a failed run, add `failed: "{condition}"` to the study; if it '
            "is a real result, add `failed: false`"
        )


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
    if study.config.failures != "drop":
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
    if study.config.failed is None and not study.solver.problem:
        _ask_about_marks(finished)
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
    return SplitRuns(runs, failures, tables, _picture(study, finished))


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
