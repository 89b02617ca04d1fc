"""Finished runs as the tables that users and the analyses read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import pandas as pd

from heurlens.analysis.failure_regions import find_failure_regions
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import spelt
from heurlens.design.domains import Range
from heurlens.design.errors import InputError
from heurlens.design.outcome_options import COST, GAP, TIME
from heurlens.design.values import Value, spell
from heurlens.experiment.batch import Finished
from heurlens.experiment.measuring import ask_about_marks, is_failure, measure
from heurlens.experiment.sample import Sample
from heurlens.experiment.study import Study
from heurlens.readers.outcomes import Measured, require_a_finished_run


@dataclass(frozen=True)
class SplitRuns:
    """One split's runs, from a study or from a user's table."""

    runs: Runs
    failures: pd.DataFrame
    written: dict[str, pd.DataFrame]
    """The tables that users read, by their files' names."""
    picture: dict[str, Any] | None = None
    others: dict[str, Runs] = field(default_factory=dict)
    """The same runs with each further outcome as their response."""

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.written


def analysed_table(runs: Runs) -> pd.DataFrame:
    """The runs as the analyses took them."""
    factors = [*runs.space.features, *runs.space.parameters]
    whole = [f.name for f in factors if isinstance(f.domain, Range) and f.domain.integer]
    names = [*([runs.instance] if runs.instance else []), *(f.name for f in factors), runs.response]
    table = runs.table[names].astype(dict.fromkeys(whole, "Int64"))
    if runs.family_of and "family" not in table:
        table.insert(1, "family", table[runs.instance].map(runs.family_of))
    if runs.censored.any() and "timed_out" not in table:
        table["timed_out"] = runs.censored.astype(int)
    return table


def gathered(study: Study, batches: Sequence[Sequence[tuple[int, Finished]]]) -> list[Finished]:
    """Merges the batches in run order, and marks as failed each run whose result signals a failure."""
    finished = [run for _, run in sorted(chain(*batches), key=lambda numbered: numbered[0])]
    if sound := [run.record for run in finished if run.record.status == "ok"]:
        study.outcomes.require_given(sound)
    for at, run in enumerate(finished):
        if run.record.status == "ok" and is_failure(study, run.record):
            given = study.outcomes.values(run.record) if run.record.extras else {}
            result = spelt(given, [COST, *run.record.extras]) if given else spell(run.record.cost or 0)
            message = (
                f"the solver gave {result} on {run.entry.name} with {dict(run.setting)}, which marks a "
                "failure"
            )
            if study.config.failures == "stop":
                raise InputError(f"{message}; to go on, set `failures: drop` or `failures: penalise`")
            finished[at] = run._replace(
                record=run.record._replace(status="failed", cost=None, message=message)
            )
    return finished


def _run_table(study: Study, sample: Sample, finished: Sequence[Finished], cost: pd.Series) -> pd.DataFrame:
    """One row per run. Unless a time is an outcome, solving again gives the same table."""
    space = sample.space
    columns: dict[str, list[Value | None]] = {}
    if study.config.instances.family:
        columns[study.config.instances.family] = [run.entry.family for run in finished]
    for factor in space.features:
        columns[factor.name] = [
            run.budget if factor.context else run.entry.features.get(factor.name) for run in finished
        ]
    columns |= {
        factor.name: [run.setting.get(factor.name) for run in finished] for factor in space.parameters
    }
    table = pd.DataFrame({"instance": [run.entry.name for run in finished]})
    table = table.join(pd.DataFrame({name: _column(values) for name, values in columns.items()}))
    table["seed"], table["cost"] = [run.seed for run in finished], cost
    table["status"] = [run.record.status for run in finished]
    timed = [TIME] if TIME in study.outcomes.options else []
    reported = [
        {
            "iterations": run.record.iterations,
            **{name: study.outcomes.values(run.record).get(name) for name in timed},
            **run.record.extras,
            **(study.values_of(run.setting) if study.named else {}),
        }
        for run in finished
    ]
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
        ask_about_marks(study, finished)
    table, measured = tabulated(study, sample, finished)
    merged = table[["instance", *sample.space.names]].assign(
        instance=[run.entry.copy_of or run.entry.name for run in finished]
    )
    families = {each.name: each.family for part in sample.entries.values() for each in part if each.family}
    regions = find_failure_regions(table, sample.space, table["status"] != "ok")
    like = Runs(merged, sample.space, design=study.design, family_of=families, failure_regions=regions)
    names = {name: response_of(study, sample, name) for name in measured}
    runs, *others = (
        each.as_runs(merged, like, names[name], study.outcomes.options[name])
        for name, each in measured.items()
    )
    require_a_finished_run(runs)
    failures = failure_table(finished)
    tables = {f"{split}/runs": table, f"{split}/timings": _timing_table(finished)}
    if len(failures):
        tables[f"{split}/failures"] = failures
    return SplitRuns(
        runs, failures, tables, _picture(study, finished), {each.response: each for each in others}
    )


def tabulated(
    study: Study, sample: Sample, finished: Sequence[Finished], earlier: Sequence[pd.DataFrame] = ()
) -> tuple[pd.DataFrame, dict[str, Measured]]:
    """The run table, and each outcome as it is analysed."""
    cost, measured = measure(study, finished, earlier)
    table = _run_table(study, sample, finished, cost.values)
    if study.config.instances.best_known:
        table[GAP] = measured[GAP].values
    return table, measured


def response_of(study: Study, sample: Sample, outcome: str) -> str:
    """The outcome's name in the analyses. A maximised cost is called `objective`, to avoid confusion."""
    taken = [*sample.space.names, *study.outcomes.options]
    unnamed = "objective" if study.outcomes.cost_is_maximised and "objective" not in taken else COST
    named = study.config.objective if study.config.objective not in taken else None
    return named or unnamed if outcome == COST else outcome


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
    best = (max if study.outcomes.cost_is_maximised else min)(solved, key=lambda run: run.record.cost or 0)
    picture = problem.picture(study.instances.load(best.entry), best.record.solution)
    return picture | {"instance": best.entry.name, "cost": best.record.cost}
