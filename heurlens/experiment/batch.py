"""Performing runs, through the run store."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from heurlens.design.seeds import bits_at
from heurlens.design.splits import SPLITS
from heurlens.design.values import Setting
from heurlens.experiment.entry import Entry
from heurlens.experiment.solver_files import Snapshot, Watch
from heurlens.experiment.solving import checked
from heurlens.experiment.store import Key, Record, StoredRuns
from heurlens.experiment.study import Study
from heurlens.experiment.versions import Version
from heurlens.fingerprint import fingerprint
from heurlens.solvers.protocol import Outcome, Run, RunFailed, Task

_NUMBERS_A_STUDY = 1_000_000
"""Exceeds any study's instance count, so that no two studies share an instance ID."""
_LONGEST_NAME = 200


class Wanted(NamedTuple):
    """A run that is to be made."""

    entry: Entry
    setting: Setting
    """As drawn. `key` holds the setting as the solver gets it."""
    key: Key
    budget: float = 1
    """The multiple of the study's budget."""

    @classmethod
    def of(cls, study: Study, entry: Entry, number: int, setting: Setting | None = None) -> Wanted:
        """The run of this number in the schedule.

        If `setting` is given, `number` only selects the budget. Such runs share one seed per instance, for
        paired comparisons.
        """
        turn = study.schedule.turn(number)
        setting, seed = study.draw(entry, turn) if setting is None else (setting, study.seed_of(entry, 0))
        # A program that is handed a path may also depend on the file's name.
        instance = entry.digest if study.solver.problem else fingerprint(entry.digest, entry.name)
        run = study.run(entry, setting, seed, number, turn.budget)
        return cls(entry, setting, Key(instance, _instance_seed(entry), run), turn.budget)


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
    budget: float = 1


@dataclass(frozen=True)
class Recognised:
    """The version of the solver that a workflow's runs belong to."""

    version: Version
    snapshot: Snapshot
    unchecked: bool = False
    """True if its stored runs have not been replayed, which must happen before a run is added."""


class Finder:
    """Looks a run up in the store, skipping records that the current limits or failure rule invalidate."""

    def __init__(self, study: Study, version: Version, snapshot: Snapshot) -> None:
        defaults = {name: option.default for name, option in (study.solver.options or {}).items()}
        self.runs = StoredRuns(version.folder, defaults)
        self._study, self._attempt = study, version.attempt
        files = (version.states or [snapshot.digests])[0].items()
        self._inputs = {(name.rpartition("/")[2], digest) for name, digest in files}
        self._input_names = {name for name, _ in self._inputs}

    def __call__(self, key: Key) -> Record | None:
        return min(
            filter(self._stands, self.runs.find(key)), key=partial(has_failed, self._study), default=None
        )

    def _stands(self, record: Record) -> bool:
        if any(
            name in self._input_names and (name, digest) not in self._inputs for name, digest in record.inputs
        ):
            return False
        if has_failed(self._study, record) and record.attempt != self._attempt:
            return False
        if self._study.outcomes.stops_at(record.status):
            return False
        now = [limit or math.inf for limit in _limits(self._study)]
        then = [limit or math.inf for limit in (record.time_limit, record.cpu_limit)]
        if record.status == "timeout":
            return now[0] <= then[0] and now[1] <= then[1]
        used = (record.wall_seconds, record.cpu_seconds or record.wall_seconds)
        return all(limit >= min(old, took) for limit, old, took in zip(now, then, used, strict=True))


class Solving:
    """Makes runs. Consecutive runs on one instance share its preparation."""

    def __init__(self, study: Study, keep_in: Path | None = None) -> None:
        self._study, self._keep_in = study, keep_in
        self._prepared: tuple[str, Callable[[Run], Outcome]] | None = None

    def __call__(self, wanted: Wanted) -> Record:
        start, (limit, cpu_limit) = time.perf_counter(), _limits(self._study)
        try:
            if self._prepared is None or self._prepared[0] != wanted.entry.name:
                self._prepared = None  # frees the last instance's tables first
                self._prepared = (wanted.entry.name, checked(self._study.solver, self.task(wanted.entry)))
                start = time.perf_counter()
            outcome = self._prepared[1](wanted.key.run)
        except RunFailed as failure:
            wall = time.perf_counter() - start
            return Record(failure.status, None, None, {}, None, None, wall, limit, str(failure), cpu_limit)
        cost = None if outcome.cost is None else float(outcome.cost)
        result = (cost, outcome.iterations, dict(outcome.extras), outcome.solution)
        return Record("ok", *result, outcome.cpu_seconds, time.perf_counter() - start, limit, "", cpu_limit)

    def task(self, entry: Entry) -> Task:
        study = self._study
        number = study.position * _NUMBERS_A_STUDY + len(SPLITS) * entry.index + SPLITS.index(entry.split) + 1
        data = study.instances.load(entry) if study.solver.problem else None
        folder = (
            quote(entry.name, " =,+")[-_LONGEST_NAME:] if "/" in entry.name else entry.name[-_LONGEST_NAME:]
        )
        keep_in = self._keep_in and self._keep_in / folder
        return Task(entry.name, number, _instance_seed(entry), data, entry.path, entry.words, keep_in)


def perform(
    study: Study,
    runs: Iterable[Wanted],
    recognised: Recognised,
    keep_in: Path | None = None,
    before_solving: Callable[[], None] = lambda: None,
) -> Iterator[Finished]:
    """Yields each run from the store, or else from the solver.

    A new run is stored only once the solver's files have been seen unchanged after it.
    """
    version, solve, solved = recognised.version, Solving(study, keep_in), False
    find, watch = (
        Finder(study, version, recognised.snapshot),
        Watch(recognised.snapshot, study.instances.times_written),
    )
    waiting: list[tuple[Key, Record]] = []
    modules = 0

    def store_waiting() -> None:
        nonlocal modules
        unstored, waiting[:] = waiting[:], []
        watch.check()
        if unstored and len(imported := study.imported_modules()) > modules:
            version.note_modules(imported)
            modules = len(imported)
        for key, record in unstored:
            find.runs.add(key, record)

    with closing(find.runs):
        try:
            for wanted in runs:
                stored = record = find(wanted.key)
                if record is None:
                    if not solved:
                        solved = True
                        watch.check()
                        before_solving()
                    record = solve(wanted)._replace(attempt=version.attempt)
                    if study.outcomes.stops_at(record.status):
                        store_waiting()  # first, to report an edited solver as the likelier cause
                        raise RunFailed(record.status, record.message)
                    waiting.append((wanted.key, record))
                if waiting and watch.due:
                    store_waiting()
                run, problem = wanted.key.run, study.solver.problem
                if problem and problem.outcomes and record.solution is not None:
                    record = record._replace(extras={**problem.outcomes(record.solution), **record.extras})
                yield Finished(
                    wanted.entry,
                    run.number,
                    wanted.setting,
                    run.seed,
                    record,
                    stored is not None,
                    wanted.budget,
                )
        finally:
            if waiting:
                store_waiting()


def has_failed(study: Study, record: Record) -> bool:
    return record.status != "ok" or study.outcomes.marks_failure(record)


def _instance_seed(entry: Entry) -> int:
    return bits_at((*entry.place, "start")) >> 33


def _limits(study: Study) -> tuple[float | None, float | None]:
    solver = study.config.solver
    return (None, None) if solver.name else (study.outcomes.time_limit, solver.cpu_limit)
