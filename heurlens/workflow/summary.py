"""The message that a workflow prints when it ends."""

import os
import shutil
from collections.abc import Mapping
from datetime import timedelta

from heurlens.experiment.results_folder import ResultsFolder
from heurlens.workflow.rounds import Tally
from heurlens.workflow.status import Status

_FULL_DISK_BYTES = 10_000_000


def success_summary(folder: ResultsFolder, statuses: Mapping[str, Status], whole: Tally) -> str:
    solved, reused, took = whole.solved, whole.reused, timedelta(seconds=round(whole.seconds))
    place = f"Report: {folder.report.absolute()}" if folder.report.exists() else f"Results: {folder.results}"
    kept = [
        folder.run_files(study)
        for study in sorted({status.study for status in statuses.values() if status.solved})
    ]
    files = [f"The files that the runs wrote: {each.absolute()}" for each in kept if each.exists()]
    return "\n".join(
        [f"Done in {took}: {solved:,} runs solved, {reused:,} taken from the store.", *files, place]
    )


def failure_summary(
    folder: ResultsFolder, statuses: Mapping[str, Status], log: list[str], refusal: str
) -> str:
    errors = {status.study: status.error for status in reversed(list(statuses.values())) if status.error}
    lines = [f"Error: {error}" for error in errors.values()]
    if not lines and shutil.disk_usage(folder.results).free < _FULL_DISK_BYTES:
        lines = [f"Error: the disk that holds {folder.results} is full; make room"]
    if not lines and refusal:
        lines = [f"Error: {refusal}"]
    logs = ", ".join(map(os.path.abspath, log)) or folder.logs
    lines = lines or [
        f"Stopped by you, or by a job that ran out of time or memory or could not start; see {logs}."
    ]
    return "\n".join([*lines, "Finished runs are kept: the same command goes on from here."])
