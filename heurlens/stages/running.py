"""The stages from a config to the run tables."""

from __future__ import annotations

import fcntl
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
from heurlens.stages.declaring import Source, Stage, stage
from heurlens.stages.given import BATCH, DRAWN, EXPERIMENT, FOLDER, SOLVER, Batch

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


def solving(
    split: str, doing: str, priority: int, listing: Source[list[Listed] | None] = DRAWN
) -> Stage[list[Finished]]:
    """The stage that makes a split's runs: of drawn settings, or else of those that `listing` gives."""

    def one_batch(
        study: Study = EXPERIMENT.result,
        drawn: Sample = sample.result,
        listed: list[Listed] | None = listing.result,
        folder: ResultsFolder = FOLDER.result,
        batch: Batch = BATCH.result,
    ) -> list[Finished]:
        if drawn.solver_identity != study.solver_identity:
            raise InputError("the solver's files changed while the study ran; start it again")
        settings = study.config.settings if listed is None else len(listed)
        entries = drawn.entries[split]
        if listed is not None:
            entries = [
                entry for entry in drawn.for_checks if any(entry.name in each.instances for each in listed)
            ]
        slots = cut(study, entries, settings, batch.number - 1, batch.total)
        slots = [slot for slot in slots if not listed or slot.entry.name in listed[slot.number - 1].instances]
        runs = perform(
            study, slots, folder.store, None if listed is None else [each.setting for each in listed]
        )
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

    return Stage(one_batch, doing, f"solve_{split}", solves=split, after=(compile_solver,), priority=priority)


def collecting(solved: Stage[list[Finished]]) -> Stage[SplitRuns]:
    """The stage that gathers a split's batches into its run table."""

    def table(
        study: Study = EXPERIMENT.result,
        drawn: Sample = sample.result,
        folder: ResultsFolder = FOLDER.result,
        batches: list[list[Finished]] = solved.results,
    ) -> SplitRuns:
        from heurlens.experiment.run_table import collect

        collected = collect(study, drawn, solved.solves, [run for batch in batches for run in batch])
        for name in Inputs(study, folder.store).edited(collected.solver_inputs):
            raise InputError(f"{name} changed while the study ran; start it again")
        return collected

    return Stage(table, "", solved.solves, target=f"{solved.solves}/runs.csv", local=True, priority=80)


# The exploring runs go first, since more analysis waits for them.
solve_explore, solve_confirm = (
    solving(EXPLORE, "solving", priority=20),
    solving(CONFIRM, "solving", priority=10),
)
explore = collecting(solve_explore)
confirm: Stage[SplitRuns | None] = collecting(solve_confirm)
"""None only for a user's table that has no runs to keep back."""
