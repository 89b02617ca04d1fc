"""The stages from a config to the run tables."""

import fcntl
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from heurlens.design.errors import InputError
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.experiment.batch import Finished, Listed, Recognised, Wanted, perform
from heurlens.experiment.recognition import replay_before_adding
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.experiment.sample import Sample, draw_sample, with_file
from heurlens.experiment.sharing import claimed, stretch
from heurlens.experiment.study import Study
from heurlens.fingerprint import fingerprint
from heurlens.solvers.protocol import RunFailed, Solver
from heurlens.stages.declaring import Source, Stage, stage
from heurlens.stages.given import BATCH, DRAWN, EXPERIMENT, FOLDER, RECOGNISED, SOLVER, Batch

if TYPE_CHECKING:
    from heurlens.experiment.run_table import SplitRuns

Numbered = list[tuple[int, Finished]]
"""A batch's runs, each with its place in the split."""


@stage("preparing the solver (slow only the first time)", data=("instances", "solvers"), priority=90)
def compile_solver(solver: Solver = SOLVER.result, folder: ResultsFolder = FOLDER.result) -> None:
    """Fills Numba's cache once, before the batches start together."""
    if solver.compile:
        with (folder.work / f"{fingerprint(solver.name)}.lock").open("w") as turn:
            fcntl.lockf(turn, fcntl.LOCK_EX)  # studies of one solver wait for one compilation
            solver.compile()


@stage("sampling", data=("instances", "solvers"), local=True, priority=100)
def sample(study: Study = EXPERIMENT.result, folder: ResultsFolder = FOLDER.result) -> Sample:
    drawn, files = draw_sample(study), folder.public(study.name) / "instances"
    entries = {split: [with_file(study, each, files) for each in own] for split, own in drawn.entries.items()}
    return replace(drawn, entries=entries)


def solving(
    split: str, doing: str, priority: int, listing: Source[list[Listed] | None] = DRAWN
) -> Stage[Numbered]:
    """The stage that makes a split's runs: of drawn settings, or else of those that `listing` gives."""

    def one_batch(
        study: Study = EXPERIMENT.result,
        drawn: Sample = sample.result,
        listed: list[Listed] | None = listing.result,
        folder: ResultsFolder = FOLDER.result,
        batch: Batch = BATCH.result,
        solver: Recognised = RECOGNISED.result,
    ) -> Numbered:
        if solver.version.call != study.call:
            raise InputError("the solver's call changed while the study ran; start it again")
        budgets = len(study.schedule.budgets)
        settings = len(study.schedule) if listed is None else len(listed) * budgets
        entries = drawn.entries[split]
        if listed is not None:
            entries = [
                entry for entry in drawn.for_checks if any(entry.name in each.instances for each in listed)
            ]
        weights, shared = [study.run_seconds(entry) or 1.0 for entry in entries], folder.statuses / study.name
        numbers: Iterable[int] = (own := stretch(weights, settings, batch.number, batch.total))
        if batch.cores and batch.total > 1:
            claims = shared.with_suffix(f".{split}")
            numbers = claimed(own, len(entries) * settings, batch.number, batch.total, batch.cores, claims)
        taken = []

        def wanted() -> Iterator[Wanted]:
            for number in numbers:
                entry, at = entries[number // settings], number % settings
                given = None if listed is None else listed[at // budgets]
                if given is None or entry.name in given.instances:
                    taken.append(number)
                    yield Wanted.of(study, entry, at + 1, None if given is None else given.setting)

        replay = partial(replay_before_adding, study, solver, shared.with_suffix(".replay"))
        whole, pictured, finished = sum(weights) * settings, drawn.pictured.name, []
        try:
            for run in perform(study, wanted(), solver, folder.run_files(study.name), replay):
                bare = run._replace(record=run.record._replace(solution=None))
                finished.append((taken[-1], run if run.entry.name == pictured else bare))
                batch.report(weights[taken[-1] // settings] / whole, run.reused)
        except RunFailed as failure:
            mend = "Mend the solver, or set `failures: drop` or `failures: penalise` in the study."
            raise RunFailed(failure.status, f"{failure}\n{mend}") from None
        return finished

    return Stage(one_batch, doing, f"solve_{split}", solves=split, after=(compile_solver,), priority=priority)


def collecting(solved: Stage[Numbered]) -> Stage[SplitRuns]:
    """The stage that gathers a split's batches into its run table."""

    def table(
        study: Study = EXPERIMENT.result,
        drawn: Sample = sample.result,
        batches: list[Numbered] = solved.results,
    ) -> SplitRuns:
        from heurlens.experiment.run_table import collect, gathered

        return collect(study, drawn, solved.solves, gathered(study, batches))

    return Stage(table, "", solved.solves, target=f"{solved.solves}/runs.csv", local=True, priority=80)


# The exploring runs go first, since more analysis waits for them.
solve_explore, solve_confirm = (
    solving(EXPLORE, "solving", priority=20),
    solving(CONFIRM, "solving", priority=10),
)
explore = collecting(solve_explore)
confirm: Stage[SplitRuns | None] = collecting(solve_confirm)
"""None only for a user's table that has no runs to keep back."""
