"""One job of the workflow: reads a stage's inputs, calls its function, and publishes the result."""

import json
import os
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from heurlens.design.errors import InputError
from heurlens.design.growth import Round
from heurlens.experiment.loading import Project
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.files import digests_of, fetch, keep, write_whole
from heurlens.solvers.protocol import RunFailed
from heurlens.stages.declaring import Source, Stage
from heurlens.stages.given import BATCH, FOLDER, RECOGNISED, Batch, Given
from heurlens.workflow.requests import write_receipt
from heurlens.workflow.status import Status

_STATUS_SECONDS = 0.5


@dataclass
class Job:
    stage: Stage[Any]
    project: Project
    fingerprint: str
    status: Status
    batches: list[Path]
    """The batches of runs that it gathers."""
    batch: tuple[int, int] | None
    """If this job is a batch: its number (from 1), and the number of batches."""
    cores: int = 0
    said_at: float = 0.0

    @classmethod
    def read(cls, request: Path, batches: list[Path], batch: tuple[int, int] | None, cores: int = 0) -> Job:
        asked = json.loads(request.read_bytes())
        results = next(folder for folder in request.absolute().parents if folder.name == ".work").parent
        rounds = {name: tuple(Round(*each) for each in own) for name, own in asked.get("rounds", {}).items()}
        project = Project(Path(asked["config"]), asked["written"], Path(asked["folder"]), results, rounds)
        stage = getattr(import_module(asked["module"]), asked["stage"])
        return cls(
            stage, project, asked["fingerprint"], Status(asked["study"], stage.name), batches, batch, cores
        )

    @cached_property
    def folder(self) -> ResultsFolder:
        return ResultsFolder(self.project.results)

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.status.study, self.stage.name, self.batch and str(self.batch[0])]))

    def perform(self) -> None:
        arguments = {name: self._read(source) for name, source in self.stage.inputs.items()}
        self.say(self.stage.doing)
        try:
            result = self.stage.function(**arguments)
        except RunFailed, InputError:
            self._stop_file.touch()
            raise
        self._publish(result)

    def say(self, doing: str) -> None:
        self.said_at = time.monotonic()
        self.status.doing, self.status.cpu_seconds = doing, sum(os.times()[:4])
        self.status.start_seconds = self.status.start_seconds or self.status.cpu_seconds
        self.status.write(self.folder.statuses / f"{self.name}.json")

    def _read(self, source: Source[Any]) -> object:
        study = self.status.study
        if source is FOLDER:
            return self.folder
        if source is BATCH:
            return Batch(*(self.batch or (1, 1)), self._count_run, self.cores)
        if source is RECOGNISED:
            return fetch(self.folder.recognised(study))
        if isinstance(source, Given) and source.read:
            return source.read(self.project.studies[study])
        if isinstance(source, Stage) and source.solves:
            return [fetch(path) for path in self.batches]
        owners = self.stage.owners_of(source, study, self.project.studies)
        results = [fetch(self.folder.result(owner, source.name)) for owner in owners]
        return results[0] if owners in ([study], [""]) else results

    @property
    def _stop_file(self) -> Path:
        """A failing batch creates this file to stop the study's other batches."""
        return self.folder.statuses / f"{self.status.study}.stop"

    def _count_run(self, share: float, reused: bool) -> None:
        self.status.count(share, reused)
        if time.monotonic() > self.said_at + _STATUS_SECONDS:
            self.say(self.stage.doing)
            if self._stop_file.exists():
                sys.exit("another batch of this study failed")

    def _publish(self, result: object) -> None:
        """The receipt goes first, so that the files can be cleaned up; the result last, to mark success."""
        study, stage, files = self.status.study, self.stage.name, self.stage.files(result)
        # On a cluster a job can outlive its workflow, and must not overwrite a later workflow's results.
        if not self.folder.request(study, stage, self.fingerprint).exists():
            sys.exit("a later workflow with another config has withdrawn this job's request")
        if self.batch:
            keep(result, self.folder.batch(study, stage, *self.batch))
            return
        write_receipt(self.folder, study, stage, self.fingerprint, digests_of(files))
        for name, content in files.items():
            write_whole(self.folder.public(study) / name, content)
        keep(result, self.folder.result(study, stage))
