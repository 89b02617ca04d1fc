"""Studies with `precision` run in rounds.

Snakemake's jobs are fixed when it starts, so each round is one start.
"""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

from heurlens.design.growth import Round
from heurlens.experiment.batch import Recognised
from heurlens.experiment.growing import grows, next_rounds
from heurlens.experiment.loading import Project
from heurlens.experiment.results_folder import ResultsFolder
from heurlens.files import fetch, write_whole
from heurlens.fingerprint import fingerprint
from heurlens.stages.analysing import contrasts
from heurlens.workflow.fingerprints import Fingerprints

_GOING_ON = "HEURLENS_LATER_ROUND"


@dataclass(frozen=True)
class Rounds:
    """Records each round's size. This only saves time: the stored runs would lead to the same sizes."""

    project: Project
    """The project as the user wrote it, before any runs were added."""
    folder: ResultsFolder

    def grown(self) -> Project:
        """The project, with each study at its latest recorded size."""
        rounds = {}
        for name in self._names:
            self.project.check(self.project.studies[name])
            with suppress(OSError, ValueError, TypeError, KeyError):
                record = json.loads(self.folder.rounds(name).read_bytes())
                if record["config"] == self._config(name):
                    rounds[name] = tuple(Round(*each) for each in record["rounds"])
        return replace(self.project, rounds=rounds) if rounds else self.project

    def forget_if_outdated(self, grown: Project, solvers: Mapping[str, Recognised]) -> bool:
        """Deletes the rounds recorded for another solver version or other code. True if there were any."""
        records = {name: json.loads(self.folder.rounds(name).read_bytes()) for name in grown.rounds}
        outdated = [name for name, record in records.items() if record["basis"] != self._basis(name, solvers)]
        for name in outdated:
            self.folder.rounds(name).unlink()
        return bool(outdated)

    def decide(self, grown: Project, name: str, solvers: Mapping[str, Recognised]) -> None:
        """Decides from a round's contrasts whether to add runs, and records the decision."""
        compared = fetch(self.folder.result(name, contrasts.name))
        rounds = next_rounds(grown.studies[name], compared)
        record = {"config": self._config(name), "basis": self._basis(name, solvers), "rounds": rounds}
        write_whole(self.folder.rounds(name), json.dumps(record))
        last = rounds[-1] if rounds[-1].ending else rounds[-2]
        step = f"Stopping, because {last.ending}." if last.ending else "Adding runs."
        width = f"±{last.width:.2g}{compared.scale.suffix}"
        print(f"{name}: with {last.runs:,} runs, the widest interval is {width}. {step}", file=sys.stderr)

    @property
    def _names(self) -> list[str]:
        return [name for name, study in self.project.studies.items() if grows(study)]

    def _config(self, name: str) -> str:
        study = self.project.studies[name]
        return fingerprint(
            study.stamp,
            study.config.model_dump_json(exclude={"title", "importance", "report"}, warnings=False),
        )

    def _basis(self, name: str, solvers: Mapping[str, Recognised]) -> str:
        return Fingerprints(self.project.studies, solvers).of(name, contrasts)


class Tally(NamedTuple):
    """What a command has done so far, in all its rounds."""

    solved: int = 0
    reused: int = 0
    seconds: float = 0.0


def earlier_rounds() -> Tally | None:
    """The earlier rounds' tally. None in the first round, which alone acts on --new-solver and --forceall."""
    process, *told = json.loads(os.environ.get(_GOING_ON, "[0]"))
    return Tally(*told) if process == os.getpid() else None


def start_again(earlier: Tally) -> NoReturn:
    """Replaces this process with the same command."""
    sys.stdout.flush()
    sys.stderr.flush()
    environment = os.environ | {_GOING_ON: json.dumps([os.getpid(), *earlier])}
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)
