"""What a stage has to hand: its study, earlier stages' results, and the way to publish its own."""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from heurlens.files import fetch, keep, write_whole
from heurlens.pipeline.layout import Layout
from heurlens.pipeline.requests import write_receipt
from heurlens.pipeline.status import Status
from heurlens.studies.inputs import Input
from heurlens.studies.loading import Project
from heurlens.studies.study import Study


@dataclass(frozen=True)
class Job:
    project: Project
    layout: Layout
    fingerprint: str
    status: Status
    inputs: list[Path]
    """The batches that it gathers."""
    batch: tuple[int, int] | None
    """If it is a batch itself: its number from 1, and of how many."""

    @classmethod
    def read(cls, request: Path, inputs: list[Path], batch: tuple[int, int] | None) -> "Job":
        asked = json.loads(request.read_bytes())
        results = next(folder for folder in request.absolute().parents if folder.name == ".work").parent
        project = Project(Path(asked["config"]), asked["written"], Path(asked["folder"]), results)
        status = Status(asked["study"], asked["stage"])
        return cls(project, Layout(results), asked["fingerprint"], status, inputs, batch)

    @cached_property
    def study(self) -> Study:
        return self.project.studies[self.status.study]

    @property
    def name(self) -> str:
        return "-".join(
            filter(None, [self.status.study, self.status.stage, self.batch and str(self.batch[0])])
        )

    def say(self, doing: str) -> None:
        self.status.doing, self.status.cpu_seconds = doing, time.process_time()
        self.status.start_seconds = self.status.start_seconds or self.status.cpu_seconds
        self.status.write(self.layout.statuses / f"{self.name}.json")

    def fetch(self, stage: str, study: str | None = None) -> Any:
        return fetch(self.layout.result(study or self.status.study, stage))

    def require_wanted(self) -> None:
        """A job can outlive its workflow, as on a cluster. It must not answer a later one's other request."""
        if not self.layout.request(self.status.study, self.status.stage, self.fingerprint).exists():
            sys.exit("a later workflow with another config has withdrawn this job's request")

    def publish(
        self, result: object, files: dict[str, str | bytes] | None = None, inputs: Sequence[Input] = ()
    ) -> None:
        """The receipt comes first, so that the files can be withdrawn; the result marks the end."""
        study, stage, files = self.status.study, self.status.stage, files or {}
        self.require_wanted()
        write_receipt(self.layout, study, stage, self.fingerprint, list(files), inputs)
        for name, content in files.items():
            write_whole(self.layout.public(study) / name, content)
        keep(result, self.layout.result(study, stage))
