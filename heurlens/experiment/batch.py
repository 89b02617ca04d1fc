"""Performing a share of a split's runs, through the run store."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from heurlens.design.errors import InputError
from heurlens.design.seeds import bits_at
from heurlens.design.splits import SPLITS
from heurlens.design.values import Setting
from heurlens.experiment.entry import Entry
from heurlens.experiment.inputs import Inputs
from heurlens.experiment.solving import checked
from heurlens.experiment.store import Record, open_stored_runs
from heurlens.experiment.study import Study
from heurlens.fingerprint import fingerprint
from heurlens.solvers.protocol import Outcome, Run, RunFailed, Task
from heurlens.solvers.sources import stat_files


class Slot(NamedTuple):
    """A run that is to be made."""

    entry: Entry
    number: int
    weight: float


class Listed(NamedTuple):
    """A setting that is to be checked with real runs."""

    setting: Setting
    instances: set[str]


class Finished(NamedTuple):
    entry: Entry
    number: int
    setting: Setting
    seed: int
    record: Record
    reused: bool


def cut(study: Study, entries: Sequence[Entry], settings: int, batch: int, batches: int) -> list[Slot]:
    """One of `batches` stretches of about equal time. In stretches, few instances are prepared twice."""
    weights = [study.run_seconds(entry) or 1.0 for entry in entries]
    total = sum(weights) * settings or 1
    slots = []
    for entry, weight, before in zip(entries, weights, accumulate(weights, initial=0), strict=False):
        first, last = (int((before + share * weight) * settings * batches / total) for share in (0, 1))
        if first - 1 <= batch <= last + 1:
            for number in range(settings):
                if int((before * settings + (number + 0.5) * weight) * batches / total) == batch:
                    slots.append(Slot(entry, number + 1, weight))
    return slots


def perform(
    study: Study, slots: Sequence[Slot], store: Path, listed: Sequence[Setting] | None = None
) -> Iterator[Finished]:
    """Yields each run from the store, or else from the solver.

    Settings are drawn, unless they are `listed`: then all on an instance share a seed, to compare in pairs.
    """
    guard, inputs = _guard_against_edits(study), Inputs(study, store)
    for _, group in groupby(slots, key=lambda slot: slot.entry.name):
        own = list(group)
        yield from _perform_on(
            study, own[0].entry, [slot.number for slot in own], store, listed, guard, inputs
        )


def task_of(study: Study, entry: Entry) -> Task:
    number = len(SPLITS) * entry.index + SPLITS.index(entry.split) + 1
    data = study.instances.load(entry) if study.solver.problem else None
    return Task(entry.name, number, _instance_seed(entry), data, entry.path)


def _instance_seed(entry: Entry) -> int:
    return bits_at((*entry.place, "start")) >> 33


def _perform_on(
    study: Study,
    entry: Entry,
    numbers: list[int],
    store: Path,
    listed: Sequence[Setting] | None,
    guard: Callable[[], None],
    inputs: Inputs,
) -> Iterator[Finished]:
    # Only if a run is not in the store.
    prepared = cache(lambda: checked(study.solver, task_of(study, entry)))
    instance_seed = _instance_seed(entry)
    # A program that is handed a path may also go by the file's name.
    instance = entry.digest if study.solver.problem else fingerprint(entry.digest, entry.name)
    with open_stored_runs(store, study.solver_identity, instance) as kept:
        for number in numbers:
            setting, seed = (
                study.draw(entry, number) if listed is None else (listed[number - 1], study.draw(entry, 0)[1])
            )
            run = study.run(entry, setting, seed, number)
            stored = (
                r for r in kept.find(run, instance_seed) if _stands(study, r) and not inputs.edited(r.inputs)
            )
            record = next(stored, None)
            reused = record is not None
            if record is None:
                with inputs.during_a_run() as read:
                    record = _attempt(study, prepared(), run)
                guard()
                record = record._replace(inputs=read)
                kept.add(run, instance_seed, record)
            yield Finished(entry, number, setting, seed, record, reused)


def _time_limit(study: Study) -> float | None:
    return None if study.config.solver.name else study.config.solver.time_limit


def _stands(study: Study, record: Record) -> bool:
    """Whether a stored run is what a new one would give under today's time limit and rule for failures."""
    limit = _time_limit(study) or float("inf")
    if record.status == "timeout":
        return study.config.failures != "stop" and limit <= (record.time_limit or 0)
    in_time = limit >= (record.time_limit or 0) or record.wall_seconds <= limit
    return in_time and (record.status == "ok" or study.config.failures != "stop")


def _attempt(study: Study, solve: Callable[[Run], Outcome], run: Run) -> Record:
    start, limit = time.perf_counter(), _time_limit(study)
    try:
        outcome = solve(run)
    except RunFailed as failure:
        if study.config.failures == "stop":
            raise
        return Record(
            failure.status, None, None, {}, None, None, time.perf_counter() - start, limit, str(failure)
        )
    cost, extras, wall = float(outcome.cost), dict(outcome.extras), time.perf_counter() - start
    return Record(
        "ok", cost, outcome.iterations, extras, outcome.solution, outcome.cpu_seconds, wall, limit, ""
    )


def _guard_against_edits(study: Study) -> Callable[[], None]:
    """A runner is read anew for each run: after an edit, its results would go under its old identity."""
    sources = () if study.config.solver.name else study.solver.sources
    before = stat_files(sources)

    def guard() -> None:
        if changed := set(stat_files(sources)).symmetric_difference(before):
            raise InputError(f"{min(changed)[0]} changed while the study ran; start it again")

    return guard
