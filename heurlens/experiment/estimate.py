"""One trial run, and from it a study's time and disk."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from heurlens.design.domains import Levels
from heurlens.design.errors import InputError
from heurlens.design.space import Factor
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY
from heurlens.design.values import spell
from heurlens.experiment.batch import task_of
from heurlens.experiment.inputs import Inputs
from heurlens.experiment.sample import draw_sample, with_files
from heurlens.experiment.solving import checked
from heurlens.experiment.study import Study

LISTED_SETTINGS = 16
"""About how many settings the ablation and the advice ask to have run."""
_BYTES_A_RUN = 600
_REPORT_BYTES = 10_000_000


def try_study(study: Study, store: Path) -> Iterator[str]:
    """Lines for the user. Nothing is stored."""
    sample = draw_sample(study)
    each = {EXPLORE: study.config.settings, CONFIRM: study.config.settings, VERIFY: LISTED_SETTINGS}
    counts = {split: len(entries) for split, entries in sample.entries.items()}
    counts[VERIFY] = study.instances.counts[VERIFY]
    yield (
        f"{study.name}: {counts[EXPLORE]:,} + {counts[CONFIRM]:,} instances × {each[EXPLORE]:,} "
        f"settings, and about {counts[VERIFY] * each[VERIFY]:,} runs to check the conclusions"
    )
    yield f"  parameters: {', '.join(factor.name for factor in sample.space.parameters)}"
    yield f"  features: {', '.join(map(_with_extent, sample.space.features)) or 'none'}"
    if not study.config.solver.name:
        watched = ", ".join(
            os.path.relpath(source, study.folder)
            for source in (*study.solver.sources, *Inputs(study, store).files)
        )
        yield f"  runs are redone after an edit to: {watched} (add others under solver.files)"
    yield from (f"  {note}" for note in sample.notes)
    for name, plan in study.config.regression.plans.items():
        try:
            plan.check(sample.space)
        except InputError as error:
            yield f"  the plan '{name}' will be skipped: {error}"
    if study.solver.compile:
        study.solver.compile()
    with tempfile.TemporaryDirectory() as folder:
        entry = with_files(
            study, replace(sample, entries={EXPLORE: [sample.pictured]}), Path(folder)
        ).pictured
        setting, seed = study.draw(entry, 1)
        task, run = task_of(study, entry), study.run(entry, setting, seed, 1)
        if study.solver.show_call:
            yield f"  a call: {study.solver.show_call(task, run)}"
        solve = checked(study.solver, task)
        start = time.perf_counter()
        outcome = solve(run)
        took = time.perf_counter() - start
    yield f"  one run on {entry.name}: cost {spell(round(outcome.cost, 6))} in {took:.2g} s"
    runs = sum(counts[split] * each[split] for split in counts)
    weight = runs * fmean(
        study.run_seconds(other) or 1 for other in sample.entries[EXPLORE] + sample.entries[CONFIRM]
    )
    seconds = took * weight / (study.seconds_of(entry, run.budget) or 1)
    disk = _REPORT_BYTES + runs * (_BYTES_A_RUN + len(json.dumps(outcome.solution)))
    cores = os.cpu_count() or 1
    yield (
        f"  going by it: {_duration(seconds)} of solving ({_duration(seconds / cores)} on {cores} cores) "
        f"and {disk / 1e6:,.0f} MB of disk"
    )


def _with_extent(feature: Factor) -> str:
    domain = feature.domain
    extent = (
        f"{len(domain.values)} levels"
        if isinstance(domain, Levels)
        else f"{domain.low:.4g} to {domain.high:.4g}"
    )
    return f"{feature.name} ({extent})"


def _duration(seconds: float) -> str:
    unit, length = next(
        pair
        for pair in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 0))
        if seconds >= 2 * pair[1]
    )
    return f"{round(seconds / (length or 1))} {unit}" if seconds >= 2 else "a moment"
