"""Repeating a few stored runs, to see whether the solver still gives their results."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import evenly_spaced
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.design.values import spell
from heurlens.experiment.batch import Finder, Solving, Wanted, has_failed
from heurlens.experiment.generated import Generated
from heurlens.experiment.sample import with_file
from heurlens.experiment.store import Record
from heurlens.experiment.study import Study

_SURVEYED_INSTANCES = 20
"""Per split. Only their runs are looked up, so that a large study starts as fast as a small one."""
_SURVEYED_SETTINGS = 40
_FEWEST, _MOST = 4, 32
"""The fewest and the most runs in a replay."""
_FEW_VALUES = 5
"""For a parameter with more values than this, a replay covers only both ends and the middle third."""
_FAILURES_OF_A_KIND, _KINDS_OF_FAILURE = 2, 4


DISTURBED = (
    "runs give other costs side by side than alone, so they disturb each other. They probably share a file "
    "outside their working folders, such as one in /tmp: give it a relative path, or put the three ids in "
    "its name. If the solver only goes by the clock, set `replay: false` under `solver`"
)


class Stored(NamedTuple):
    wanted: Wanted
    record: Record


class Survey:
    """An evenly spaced sample of the study's runs.

    It includes the last instance and setting, so it notices when the study has grown.
    """

    def __init__(self, study: Study) -> None:
        source, settings = study.instances, len(study.schedule)
        entries = []
        for split in (EXPLORE, CONFIRM):
            if isinstance(source, Generated):
                entries += [
                    source.entry(split, at) for at in evenly_spaced(source.counts[split], _SURVEYED_INSTANCES)
                ]
            else:
                dealt = source.entries(split)
                entries += [dealt[at] for at in evenly_spaced(len(dealt), _SURVEYED_INSTANCES)]
        self.runs = [
            Wanted.of(study, each, at + 1)
            for each in entries
            for at in evenly_spaced(settings, _SURVEYED_SETTINGS)
        ]
        self.share = len(self.runs) / ((source.counts[EXPLORE] + source.counts[CONFIRM]) * settings)

    def found_by(self, find: Finder) -> list[Stored]:
        return [Stored(wanted, record) for wanted in self.runs if (record := find(wanted.key))]


def repeat(study: Study, runs: Sequence[Wanted], cores: int, keep_in: Path | None = None) -> list[Record]:
    """Makes the runs without storing them."""
    if not runs:
        return []
    with TemporaryDirectory() as folder:
        entries = {run.entry.name: run.entry for run in runs}
        written = {name: with_file(study, entry, Path(folder)) for name, entry in entries.items()}
        runs = [run._replace(entry=written[run.entry.name]) for run in runs]
        if study.config.solver.name:  # it runs in this process
            return list(map(Solving(study), runs))
        # Each thread has a solver, and so a working folder, of its own.
        idle = [Solving(replace(study), keep_in) for _ in range(min(cores, len(runs)))]

        def solved(run: Wanted) -> Record:
            solve = idle.pop()
            try:
                return solve(run)
            finally:
                idle.append(solve)

        with ThreadPool(len(idle)) as pool:
            return pool.map(solved, runs, chunksize=1)


def same_result(first: Record, second: Record) -> bool:
    close = first.status == second.status == "ok" and math.isclose(
        first.result or 0, second.result or 0, rel_tol=1e-12
    )
    return close and first.iterations == second.iterations


class Verdict(NamedTuple):
    difference: str = ""
    """The first difference found, in words. Empty if every replay agreed."""
    varies: bool = False
    """The same call gave different results just now."""
    disturbed: bool = False
    """The results varied only when runs were made in parallel."""
    certain: bool = False
    """True if neither chance nor a temporary fault explains the difference."""


@dataclass(frozen=True)
class Replay:
    study: Study
    stored: list[Stored]
    cores: int

    @cached_property
    def chosen(self) -> list[Stored]:
        """Quick runs that together cover every level of every parameter, on several instances.

        The choice is partly random, so a change that one replay misses is found by a later one.
        """
        sound = [each for each in self.stored if not has_failed(self.study, each.record)]
        # Prefer instances with varied results: where every setting finds the optimum, no change shows.
        costs = Counter(name for name, _ in {(each.wanted.entry.name, each.record.result) for each in sound})
        telling = {name for name, count in costs.items() if 2 * count > max(costs.values())}
        levels, covered = _levels(sound), set[Hashable]()
        luck = np.random.default_rng().uniform(1, 1.4, len(sound)).tolist()
        left, chosen, used = list(range(len(sound))), list[Stored](), set[str]()

        def worth(at: int) -> tuple[bool, bool, float]:
            new, instance = len(levels[at] - covered), sound[at].wanted.entry.name
            gain = luck[at] * (new + (instance not in used) / 2) / (sound[at].record.wall_seconds + 0.05)
            return new > 0, instance in telling, gain

        while left and len(chosen) < _MOST:
            best = max(left, key=worth)
            if len(chosen) >= _FEWEST and levels[best] <= covered:
                break
            left.remove(best)
            chosen.append(sound[best])
            used.add(sound[best].wanted.entry.name)
            covered |= levels[best]
        return chosen

    @cached_property
    def crashes(self) -> list[list[Stored]]:
        """The quickest failures of each kind, except time-outs, which would take their whole limit again."""
        kinds: dict[str, list[Stored]] = {}
        for each in sorted(self.stored, key=lambda each: each.record.wall_seconds):
            if has_failed(self.study, each.record) and each.record.status != "timeout":
                last_words = re.sub(r"[\d.]+", "", each.record.message.rpartition("\n")[2])
                kinds.setdefault(last_words, []).append(each)
        return [runs[:_FAILURES_OF_A_KIND] for runs in kinds.values()][:_KINDS_OF_FAILURE]

    def seconds(self, runs: Sequence[Stored]) -> float:
        """The wall-clock time that repeating these runs would take."""
        times = [each.record.wall_seconds for each in runs]
        return max([sum(times) / (1 if self.study.config.solver.name else self.cores), *times])

    def verdict(self, repeats: bool | None) -> Verdict:
        """Repeats the chosen runs, and twice more if they differ. `repeats` is `Version.repeats`."""
        differ = self._differences()
        if (
            len(differ) == 1 and len(self.chosen) > 2 and self.cores > 1
        ):  # one difference cannot tell chance from interference
            differ += self._differences()
        if not differ:
            return Verdict()
        (wanted, old), new = differ[0]
        gives = spell(new.result) if new.result is not None else f"a failure ({new.status})"
        setting = ", ".join(
            f"{name} = {spell(value)}" for name, value in wanted.setting.items() if value is not None
        )
        difference = (
            f"on {wanted.entry.name} with {setting} it gave {spell(old.result or 0)}, and now gives {gives}"
        )
        if new.result == old.result:
            difference += " after another number of iterations"
        if all(new.status != "ok" for _, new in differ):
            return Verdict(f"{difference}: {new.message}\n")
        # Run each twice, serially. If those agree, but differ from the parallel replay, runs interfere.
        alone = repeat(self.study, [old.wanted for old, _ in differ[:_FEWEST]] * 2, 1)
        first, second = alone[: len(alone) // 2], alone[len(alone) // 2 :]
        if not all(same_result(*pair) for pair in zip(first, second, strict=True) if pair[0].status == "ok"):
            return Verdict(difference, varies=True)
        if any(
            not same_result(each, new)
            for each, (_, new) in zip(first, differ, strict=False)
            if each.status == "ok"
        ):
            several = len({id(old) for old, _ in differ}) > 1
            return Verdict(difference, varies=True, disturbed=several)
        # A time-limited solver can find the optimum three times by chance where the stored run missed it.
        return Verdict(difference, certain=bool(repeats) or len(differ) >= len(self.chosen))

    def _differences(self) -> list[tuple[Stored, Record]]:
        again = repeat(self.study, [each.wanted for each in self.chosen], self.cores)
        pairs = zip(self.chosen, again, strict=True)
        return [(old, new) for old, new in pairs if not same_result(old.record, new)]

    def finds_a_crash_mended(self, repeats: bool | None) -> bool:
        """Whether failed runs now succeed. If the solver is not repeatable, all of one kind must."""
        enough = all if repeats is False else any
        again = (repeat(self.study, [each.wanted for each in kind], self.cores) for kind in self.crashes)
        return any(enough(not has_failed(self.study, record) for record in records) for records in again)


def _levels(runs: Sequence[Stored]) -> list[set[Hashable]]:
    levels: list[set[Hashable]] = [set() for _ in runs]
    for name in runs[0].wanted.setting if runs else ():
        values = [each.wanted.setting[name] for each in runs]
        numbers = sorted({value for value in values if isinstance(value, int | float)})
        many = len(numbers) > _FEW_VALUES
        ends, middle = numbers[:1] + numbers[-1:], numbers[len(numbers) // 3 : 2 * len(numbers) // 3]
        parts: dict[object, object] = (
            dict.fromkeys(numbers) | dict.fromkeys(middle, "middle") | {x: x for x in ends}
        )
        for own, value in zip(levels, values, strict=True):
            if (part := parts.get(value, value) if many else value) is not None or value is None:
                own.add((name, part))
    return levels
