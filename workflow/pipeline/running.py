"""The stages from a config to the run tables."""

import fcntl
import sys
import time

from heurlens.design.errors import InputError
from heurlens.files import fetch, keep
from heurlens.pipeline.job import Job
from heurlens.solvers.protocol import RunFailed
from heurlens.studies.batch import Finished, Listed, cut, perform
from heurlens.studies.inputs import Inputs
from heurlens.studies.sample import Sample, draw_sample, with_files

_STATUS_SECONDS = 0.5


def compile_solver(job: Job) -> None:
    if job.study.solver.compile:
        job.say("compiling the solver (slow only the first time)")
        with (job.layout.work / f"{job.study.solver_identity}.lock").open("w") as turn:
            fcntl.lockf(turn, fcntl.LOCK_EX)  # studies of one solver wait for one compilation
            job.study.solver.compile()
    job.publish(None)


def sample(job: Job) -> None:
    job.say("sampling")
    drawn = with_files(job.study, draw_sample(job.study), job.layout.public(job.study.name) / "instances")
    job.publish(drawn)


def solve(job: Job) -> None:
    study, split = job.study, job.status.stage
    drawn: Sample = job.fetch("sample")
    if drawn.solver_identity != study.solver_identity:
        raise InputError("the solver's files changed while the study ran; start it again")
    listed: list[Listed] | None = job.fetch("listed") if split == "verify" else None
    settings = study.config.settings if listed is None else len(listed)
    number, count = job.batch or (1, 1)
    slots = cut(study, drawn.entries[split], settings, number - 1, count)
    slots = [slot for slot in slots if not listed or slot.entry.split in listed[slot.number - 1].splits]
    fixed = None if listed is None else [each.setting for each in listed]
    job.say("solving" if listed is None else "checking the advice and the ablation with real runs")
    whole, said = sum(slot.weight for slot in slots) * count, time.monotonic()
    finished, pictured, stop = [], drawn.pictured.name, job.layout.statuses / f"{study.name}.stop"
    try:
        for slot, run in zip(
            slots,
            perform(study, slots, job.layout.store, fixed),
            strict=True,
        ):
            finished.append(
                run if run.entry.name == pictured else run._replace(record=run.record._replace(solution=None))
            )
            job.status.count(slot.weight / whole, run.reused)
            if time.monotonic() > said + _STATUS_SECONDS:
                said = time.monotonic()
                job.say(job.status.doing)
                if stop.exists():
                    sys.exit("another batch of this study failed")
    except RunFailed as failure:
        stop.touch()
        mend = "Mend the solver, or set `failures: drop` or `failures: penalise` in the study."
        raise RunFailed(failure.status, f"{failure}\n{mend}") from None
    job.require_wanted()
    keep(finished, job.layout.batch(study.name, split, number, count))


def gathered(job: Job) -> list[Finished]:
    return [run for batch in job.inputs for run in fetch(batch)]


def collect(job: Job) -> None:
    from heurlens.design.spreadsheet import to_csv
    from heurlens.studies import run_table

    split, drawn, finished = job.status.stage, job.fetch("sample"), gathered(job)
    inputs = sorted({(name, digest) for run in finished for name, digest in run.record.inputs})
    for name in Inputs(job.study, job.layout.store).edited(inputs):
        raise InputError(f"{name} changed while the study ran; start it again")
    table = run_table.run_table(job.study, drawn, finished)
    collected = run_table.collect(job.study, drawn, finished, table)
    tables = {"runs": table, "timings": run_table.timing_table(finished)}
    if len(collected.failures):
        tables["failures"] = collected.failures
    job.publish(collected, {f"{split}/{name}.csv": to_csv(table) for name, table in tables.items()}, inputs)
