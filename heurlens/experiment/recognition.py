"""Decides which stored runs the current solver made: by its files, by repeating runs, or by asking."""

import fcntl
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal

from heurlens.analysis.wording import listed
from heurlens.design.errors import InputError
from heurlens.experiment.batch import Finder, Recognised
from heurlens.experiment.estimate import duration
from heurlens.experiment.replay import DISTURBED, Replay, Survey, Verdict
from heurlens.experiment.solver_files import Snapshot, Watch
from heurlens.experiment.study import Study
from heurlens.experiment.versions import Version

QUICK_REPLAY = 60
QUICK_SOLVING = 300
"""Seconds of waiting under which we replay, or solve again, without asking."""
_DOES_NOT_REPEAT = "The solver does not repeat exactly, so only its files can show that it has changed."


@dataclass(frozen=True)
class Occasion:
    """The options of this workflow invocation, and where it runs."""

    store: Path
    cores: int
    """How many runs are made at once."""
    answer: Literal["same", "new"] | None = None
    retry_failures: bool = False
    queued: bool = False
    """True on a cluster's login node. Long runs are unwelcome there, and may give other results."""


@dataclass(frozen=True)
class Recognition:
    study: Study
    snapshot: Snapshot
    occasion: Occasion

    def by_files_alone(self) -> Recognised:
        """For a dry run, which neither solves nor writes."""
        same = (
            each for each, _ in self._candidates() if each.states and not each.changed_files(self.snapshot)
        )
        return Recognised(next(same, None) or self._new_version(), self.snapshot)

    def decide(self) -> Recognised:
        reason = ""
        for version, replay in self._candidates():
            if isinstance(found := self._examine(version, replay), Recognised):
                return found
            reason = reason or found
        if reason:
            if self.occasion.answer == "same":
                raise InputError(
                    f"{reason}. One table cannot hold both. Leave out --same-solver to solve again; or, if "
                    "such differences do not matter, as between two machines, set `replay: false` under "
                    "`solver`"
                )
            self._say(f"Solving again, because {reason}.")
        return self.start_anew()

    def start_anew(self) -> Recognised:
        version = self._new_version()
        version.accept(self.study.call, self.snapshot)
        return Recognised(version, self.snapshot)

    def _say(self, message: str) -> None:
        print(f"{self.study.name}: {message}", file=sys.stderr)

    def learn_whether_it_repeats(self, version: Version) -> None:
        """Replays a new solver's first runs, if that is quick. This also detects interfering runs."""
        if version.repeats is not None or self.study.is_built_in or self.occasion.queued:
            return
        replay = self._replay_of(version)
        if may_repeat(self.study, version) and replay.chosen and replay.seconds(replay.chosen) < QUICK_REPLAY:
            verdict = replay.verdict(None)
            # Replays that agree with each other, but not with the fresh runs, also prove interference.
            version.disturbed, version.repeats = verdict.disturbed or verdict.certain, not verdict.difference
            version.save()
            if version.disturbed:
                raise InputError(DISTURBED)
            if verdict.varies:
                self._say(_DOES_NOT_REPEAT)

    def _new_version(self) -> Version:
        return Version.new(self.occasion.store, self.study.call, self.snapshot)

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self.study)

    def _replay_of(self, version: Version) -> Replay:
        stored = self._survey.found_by(Finder(self.study, version, self.snapshot))
        return Replay(self.study, stored, 1 if self.occasion.queued else self.occasion.cores)

    def _candidates(self) -> list[tuple[Version, Replay]]:
        """The versions whose files match; or else the one used last; or else those of an earlier release."""
        trusting = not self.study.config.solver.replay
        versions = [
            each
            for each in Version.all_in(self.occasion.store)
            if not each.retired and (trusting or not each.disturbed)
        ]
        described = [each for each in versions if each.call == self.study.call]
        unchanged = [each for each in described if not each.changed_files(self.snapshot)]

        def with_wanted_runs(group: Iterable[Version]) -> Iterator[tuple[Version, Replay]]:
            return ((each, replay) for each in group if (replay := self._replay_of(each)).stored)

        same = list(with_wanted_runs(unchanged))
        if same and self.occasion.answer != "same":
            return same
        edited = list(islice(with_wanted_runs(each for each in described if each not in unchanged), 1))
        # Most runs first: the user may have interrupted a needless rerun to pass --same-solver.
        found = sorted(same + edited, key=lambda candidate: -len(candidate[1].stored))
        return found or list(with_wanted_runs(each for each in versions if each.call is None))

    def _examine(self, version: Version, replay: Replay) -> Recognised | str:
        """The version if its runs can be reused, or else the reason why not."""
        occasion, answer = self.occasion, self.occasion.answer
        times = [each.record.wall_seconds for each in replay.stored]
        solving = max([sum(times) / self._survey.share / occasion.cores, *times])
        changed = version.changed_files(self.snapshot)
        if changed and (answer == "new" or (solving < QUICK_SOLVING and not answer)):
            return (
                f"{listed(changed, 8)} changed (if that is harmless, see `solver.ignore` and --same-solver)"
            )

        adding = len(replay.stored) < len(self._survey.runs) or occasion.retry_failures
        can_replay = may_repeat(self.study, version) and bool(replay.chosen)
        needed = (adding or bool(changed) or not version.states) and not occasion.queued
        # A built-in solver reads no file that is not watched, so it is replayed only when that is needed.
        quick = replay.seconds(replay.chosen) < QUICK_REPLAY and not self.study.is_built_in
        replayed = can_replay and (needed or quick)
        verdict = self._replay(version, replay) if replayed else Verdict()
        differs = f"the solver no longer gives its stored results: {verdict.difference}"
        if verdict.difference and not verdict.varies and not occasion.queued and (verdict.certain or changed):
            return differs
        agreed = replayed and not verdict.difference
        modules = [] if agreed else version.changed_modules(self.study.imported_modules())

        doubt = ""
        if changed or modules:
            doubt = f"{listed([*changed, *modules], 8)} changed"
        elif verdict.difference and not (verdict.varies and version.repeats is None):
            doubt = differs
        elif not version.states and not agreed:
            doubt = "an earlier release stored its runs, and no replay can show that the solver is the same"
        if doubt and answer != "same":
            if answer == "new" or solving < QUICK_SOLVING:
                return doubt
            same = (
                f" {len(replay.chosen)} stored runs were repeated, with the same results." if agreed else ""
            )
            raise InputError(
                f"{doubt}.{same} Solving again would take about {duration(solving)}. If the solver's "
                "results are the same, keep the stored runs with --same-solver; or solve again with "
                "--new-solver. (With plain snakemake: --config solver=same, or solver=new.)"
            )

        if verdict.varies:
            self._say(_DOES_NOT_REPEAT)
        version.repeats = False if verdict.varies else agreed or version.repeats
        if modules:
            version.accept_modules(self.study.imported_modules())
        version.attempt += occasion.retry_failures or self._crash_is_mended(version, replay)
        version.accept(self.study.call, self.snapshot)
        unchecked = can_replay and not replayed
        return Recognised(version, self.snapshot, unchecked)

    def _replay(self, version: Version, replay: Replay) -> Verdict:
        if (seconds := replay.seconds(replay.chosen)) > 5:
            self._say(f"Repeating {len(replay.chosen)} stored runs, which takes about {duration(seconds)}.")
        verdict = replay.verdict(version.repeats)
        Watch(self.snapshot, self.study.instances.times_written).check()
        if verdict.disturbed:
            raise InputError(DISTURBED)
        return verdict

    def _crash_is_mended(self, version: Version, replay: Replay) -> bool:
        quick = replay.seconds([each for kind in replay.crashes for each in kind]) < QUICK_REPLAY
        if (
            mended := quick
            and self.study.config.solver.replay
            and replay.finds_a_crash_mended(version.repeats)
        ):
            self._say("A run that had failed now succeeds, so the failed runs are tried again.")
        return mended


def may_repeat(study: Study, version: Version) -> bool:
    return study.may_replay and version.repeats is not False


def replay_before_adding(study: Study, recognised: Recognised, turn: Path) -> None:
    """Does the long replay that was skipped at the start, once a run must be added. One job does it."""
    if not recognised.unchecked:
        return
    with turn.open("a+") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        file.seek(0)
        if not (outcome := file.read()):
            stored = Survey(study).found_by(Finder(study, recognised.version, recognised.snapshot))
            verdict = Replay(study, stored, 1).verdict(recognised.version.repeats)
            file.write(
                outcome := verdict.difference if verdict.difference and not verdict.varies else "sound"
            )
    if outcome != "sound":
        raise InputError(
            f"the solver no longer gives its stored results: {outcome}. Solve again with --new-solver; or, "
            "if such differences do not matter, set `replay: false` under `solver`"
        )
