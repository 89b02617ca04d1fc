"""A few trial runs, and what they show of a solver and of a study's time and disk."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from heurlens.analysis.wording import listed
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError
from heurlens.design.space import Factor
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY
from heurlens.design.values import spell
from heurlens.experiment.batch import Solving, Wanted
from heurlens.experiment.entry import Entry
from heurlens.experiment.replay import DISTURBED, repeat, same_result
from heurlens.experiment.sample import draw_sample, with_file
from heurlens.experiment.solver_files import Snapshot, Watch
from heurlens.experiment.store import Record
from heurlens.experiment.study import Study
from heurlens.solvers.protocol import RunFailed

_LISTED_SETTINGS = 16
"""About how many settings the ablation and the advice ask to have run."""
_BYTES_A_RUN = 600
_REPORT_BYTES = 10_000_000


def checking_runs(study: Study) -> int:
    """About how many runs each instance gets in the `verify` split."""
    schedule = study.schedule
    return min(_LISTED_SETTINGS, len(schedule.designed) or _LISTED_SETTINGS) * len(schedule.budgets)


def try_study(study: Study, snapshot: Snapshot) -> Iterator[str]:
    """Makes the trial runs, and yields lines for the user. Nothing is stored."""
    sample = draw_sample(study)
    each = {EXPLORE: len(study.schedule), CONFIRM: len(study.schedule), VERIFY: checking_runs(study)}
    counts = {split: len(entries) for split, entries in sample.entries.items()}
    counts[VERIFY] = study.instances.counts[VERIFY]
    schedule = study.schedule
    parts = {"seeds": schedule.seeds, "budgets": len(schedule.budgets)}
    sizes = [
        f"{schedule.settings:,} settings",
        *(f"{count} {name}" for name, count in parts.items() if count > 1),
    ]
    yield (
        f"{study.name}: {counts[EXPLORE]:,} + {counts[CONFIRM]:,} instances × {' × '.join(sizes)}, "
        f"and about {counts[VERIFY] * each[VERIFY]:,} runs to check the conclusions"
    )
    yield f"  parameters: {', '.join(factor.name for factor in sample.space.parameters)}"
    yield f"  features: {', '.join(map(_with_extent, sample.space.features)) or 'none'}"
    yield f"  watched: {_watched(study, snapshot)}"
    yield from (f"  {note}" for note in sample.notes)
    for name, plan in study.config.regression.plans.items():
        try:
            plan.check(sample.space)
        except InputError as error:
            yield f"  the plan '{name}' will be skipped: {error}"
    if study.solver.compile:
        study.solver.compile()
    first = Wanted.of(study, sample.pictured, 1)
    entry, run = first.entry, first.key.run
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if study.solver.show_call:
            task = Solving(study).task(with_file(study, entry, folder))
            yield f"  a call: {study.solver.show_call(task, run)}"
        watch = Watch(snapshot, study.instances.times_written)
        [outcome] = repeat(study, [first], 1, folder / "left")
        watch.check()
        left = sorted({file.name for file in (folder / "left").rglob("*") if file.is_file()})
    if outcome.status != "ok" and (outcome.status != "timeout" or not study.outcomes.times):
        raise RunFailed(outcome.status, outcome.message)
    took = outcome.wall_seconds
    given = {"cost": outcome.cost, **outcome.extras}
    said = [
        f"{name} {spell(round(x, 6) if isinstance(x, float) else x)}"
        for name, x in given.items()
        if x is not None
    ]
    yield f"  one run on {entry.name}: {listed(said, 8) or 'a time-out'} in {took:.2g} s"
    if outcome.status == "ok" and outcome.extras.get("status") is None and outcome.extras.get("solved", True):
        problem = study.solver.problem
        derived = problem.outcomes(outcome.solution) if problem and problem.outcomes else {}
        study.outcomes.require_given([outcome._replace(extras={**derived, **outcome.extras})])
    if left:
        yield f"  it leaves {listed(left, 8)}; each run's go to {study.name}/run-files among the results"
    if outcome.status == "ok":
        yield from _repeating(study, first, sample.entries[CONFIRM][0], outcome)
    watch.check()
    runs = sum(counts[split] * each[split] for split in counts)
    weight = runs * fmean(
        study.run_seconds(other) or 1 for other in sample.entries[EXPLORE] + sample.entries[CONFIRM]
    )
    seconds = took * weight / (study.seconds_of(entry, run.budget) or 1)
    disk = _REPORT_BYTES + runs * (_BYTES_A_RUN + len(json.dumps(outcome.solution)))
    cores = os.cpu_count() or 1
    yield (
        f"  going by it: {duration(seconds)} of solving ({duration(seconds / cores)} on {cores} cores) "
        f"and {disk / 1e6:,.0f} MB of disk"
    )


def _watched(study: Study, snapshot: Snapshot) -> str:
    if study.is_built_in:
        return listed([f"the source of {study.solver.name}", *study.config.solver.files], 8)
    tops = Counter(name if name.startswith("..") else re.sub(r"/.*", "/", name) for name in snapshot.files)
    names = [top if count == 1 and top[-1] != "/" else f"{top} ({count:,})" for top, count in tops.items()]
    return f"{listed(sorted(names), 12)} (`solver.files` adds others, and `solver.ignore` takes some out)"


def _repeating(study: Study, first: Wanted, other: Entry, outcome: Record) -> Iterator[str]:
    """Tests that a run repeats exactly, also in parallel with another, and that the seed changes it."""
    calls = [first, Wanted.of(study, other, len(study.schedule))]
    again, beside = repeat(study, calls, 2)
    # If parallel runs share a file, either may get the other's result.
    suspect = not same_result(outcome, again) or same_result(again, beside)
    if suspect and study.may_replay:
        alone = repeat(study, calls * 2, 1)
        repeats_alone = all(map(same_result, alone[:2], alone[2:], strict=True))
        if repeats_alone and not all(map(same_result, alone[:2], (again, beside), strict=True)):
            raise InputError(DISTURBED)
    if not same_result(outcome, again):
        yield "  it does not repeat exactly, so only its files can show that it has changed"
        yield "  whether the seed reaches it cannot be told: see that the runner passes it on"
        return
    runs = [
        study.run(first.entry, first.setting, first.key.run.seed ^ change, 1, first.budget)
        for change in (1, 2)
    ]
    calls = [first._replace(key=first.key._replace(run=run)) for run in runs]
    reseeded = [same_result(outcome, each) for each in repeat(study, calls, 2)]
    yield "  it repeats exactly" + (
        ", so stored runs are checked by repeating a few" if study.may_replay else ""
    )
    yield (
        "  the seed may not reach it: two other seeds gave the same cost"
        if all(reseeded)
        else "  the seed reaches it: another seed gave another cost"
    )


def _with_extent(feature: Factor) -> str:
    domain = feature.domain
    extent = (
        f"{len(domain.values)} levels"
        if isinstance(domain, Levels)
        else f"{domain.low:.4g} to {domain.high:.4g}"
    )
    return f"{feature.name} ({extent})"


def duration(seconds: float) -> str:
    unit, length = next(
        pair
        for pair in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 0))
        if seconds >= 2 * pair[1]
    )
    return f"{round(seconds / (length or 1))} {unit}" if seconds >= 2 else "a moment"
