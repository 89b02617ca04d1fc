"""The stages from a config to the run tables."""

from __future__ import annotations

import fcntl
from collections.abc import Sequence
from typing import TYPE_CHECKING

from heurlens.design.errors import InputError
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.experiment.batch import Finished, Listed, cut, perform
from heurlens.experiment.inputs import Inputs
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.experiment.sample import Sample, draw_sample, with_files
from heurlens.experiment.study import Study
from heurlens.fingerprint import fingerprint
from heurlens.solvers.protocol import RunFailed, Solver
from heurlens.stages.declaring import stage
from heurlens.stages.given import BATCH, EXPERIMENT, FOLDER, SOLVER, Batch

if TYPE_CHECKING:
    from heurlens.experiment.run_table import SplitRuns


@stage("preparing the solver (slow only the first time)", data=("instances", "solvers"), priority=90)
def compile_solver(solver: Solver = SOLVER.result, folder: ResultsFolder = FOLDER.result) -> None:
    """Fills Numba's cache once, before the batches start together."""
    if solver.compile:
        with (folder.work / f"{fingerprint(solver.name)}.lock").open("w") as turn:
            fcntl.lockf(turn, fcntl.LOCK_EX)  # studies of one solver wait for one compilation
            solver.compile()


@stage("sampling", data=("instances", "solvers"), local=True, priority=100)
def sample(study: Study = EXPERIMENT.result, folder: ResultsFolder = FOLDER.result) -> Sample:
    return with_files(study, draw_sample(study), folder.public(study.name) / "instances")


# The exploring runs go first, since more analysis waits for them.
@stage("solving", solves=EXPLORE, after=(compile_solver,), priority=20)
def solve_explore(
    study: Study = EXPERIMENT.result,
    drawn: Sample = sample.result,
    folder: ResultsFolder = FOLDER.result,
    batch: Batch = BATCH.result,
) -> list[Finished]:
    return solve(study, drawn, EXPLORE, folder, batch)


@stage("solving", solves=CONFIRM, after=(compile_solver,), priority=10)
def solve_confirm(
    study: Study = EXPERIMENT.result,
    drawn: Sample = sample.result,
    folder: ResultsFolder = FOLDER.result,
    batch: Batch = BATCH.result,
) -> list[Finished]:
    return solve(study, drawn, CONFIRM, folder, batch)


@stage("", target=f"{EXPLORE}/runs.csv", local=True, priority=80)
def explore(
    study: Study = EXPERIMENT.result,
    drawn: Sample = sample.result,
    folder: ResultsFolder = FOLDER.result,
    batches: list[list[Finished]] = solve_explore.results,
) -> SplitRuns:
    return _collect(study, drawn, EXPLORE, folder, batches)


@stage("", target=f"{CONFIRM}/runs.csv", local=True, priority=80)
def confirm(
    study: Study = EXPERIMENT.result,
    drawn: Sample = sample.result,
    folder: ResultsFolder = FOLDER.result,
    batches: list[list[Finished]] = solve_confirm.results,
) -> SplitRuns | None:
    """Never None in a study. A user's table may have no runs to keep back."""
    return _collect(study, drawn, CONFIRM, folder, batches)


def solve(
    study: Study,
    drawn: Sample,
    split: str,
    folder: ResultsFolder,
    batch: Batch,
    listed: Sequence[Listed] | None = None,
) -> list[Finished]:
    """One batch of a split's runs: of drawn settings, or else of the listed ones."""
    if drawn.solver_identity != study.solver_identity:
        raise InputError("the solver's files changed while the study ran; start it again")
    settings = study.config.settings if listed is None else len(listed)
    slots = cut(study, drawn.entries[split], settings, batch.number - 1, batch.total)
    slots = [slot for slot in slots if not listed or slot.entry.split in listed[slot.number - 1].splits]
    runs = perform(study, slots, folder.store, None if listed is None else [each.setting for each in listed])
    whole, pictured, finished = sum(slot.weight for slot in slots) * batch.total, drawn.pictured.name, []
    try:
        for slot, run in zip(slots, runs, strict=True):
            bare = run._replace(record=run.record._replace(solution=None))
            finished.append(run if run.entry.name == pictured else bare)
            batch.report(slot.weight / whole, run.reused)
    except RunFailed as failure:
        mend = "Mend the solver, or set `failures: drop` or `failures: penalise` in the study."
        raise RunFailed(failure.status, f"{failure}\n{mend}") from None
    return finished


def _collect(
    study: Study, drawn: Sample, split: str, folder: ResultsFolder, batches: list[list[Finished]]
) -> SplitRuns:
    from heurlens.experiment.run_table import collect

    collected = collect(study, drawn, split, [run for batch in batches for run in batch])
    for name in Inputs(study, folder.store).edited(collected.solver_inputs):
        raise InputError(f"{name} changed while the study ran; start it again")
    return collected
