"""A stage as a Snakemake rule. The methods that take wildcards are its input functions."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from heurlens.experiment.results_folder import ResultsFolder
from heurlens.stages.declaring import Stage
from heurlens.workflow.fingerprints import Fingerprints
from heurlens.workflow.server import job_program
from heurlens.workflow.sizing import Size


@dataclass(frozen=True)
class Rule:
    stage: Stage[Any]
    folder: ResultsFolder
    studies: list[str]
    fingerprints: Callable[[], Fingerprints]
    """Lazy, since it identifies the solvers' versions, which may replay runs."""
    stale: Callable[[], list[tuple[str, str]]]
    """Each study and stage that is out of date."""
    sizes: Mapping[tuple[str, str], Size]
    """By study and split."""
    cores: int
    """The number of local cores; 0 on a cluster."""

    @property
    def _study(self) -> str:
        return "" if self.stage.shared else "{study}"

    @property
    def _earlier(self) -> list[Stage[Any]]:
        return [each for each in (*self.stage.inputs.values(), *self.stage.after) if isinstance(each, Stage)]

    @property
    def results_read(self) -> list[str]:
        return [
            str(self.folder.result(owner, each.name))
            for each in self._earlier
            for owner in self.stage.owners_of(each, self._study, self.studies)
            if not each.solves
        ]

    def batches_read(self, wildcards: Any) -> list[str]:
        counts = {
            each.name: self.sizes[wildcards.study, each.solves].batches
            for each in self._earlier
            if each.solves
        }
        return [
            str(self.folder.batch(wildcards.study, name, number + 1, count))
            for name, count in counts.items()
            for number in range(count)
        ]

    def request(self, wildcards: Any) -> str:
        study = wildcards.get("study", "")
        return str(self.folder.request(study, self.stage.name, self.fingerprints().of(study, self.stage)))

    @property
    def outputs(self) -> list[str]:
        target = [self.folder.public(self._study) / self.stage.target] if self.stage.target else []
        return [str(path) for path in (self.folder.result(self._study, self.stage.name), *target)]

    @property
    def batch(self) -> str:
        return str(self.folder.batch(self._study, self.stage.name, "{number}", "{batches}"))

    def command(self, wildcards: Any) -> str:
        batch = f" --batch {wildcards.number} {wildcards.batches}" if self.stage.solves else ""
        return f"{shlex.join(job_program(self.cores > 0))} --cores {self.cores}{batch}"

    def threads(self, wildcards: Any) -> int:
        """The cores are divided among the studies in which this stage has to run."""
        if not (cores := self.stage.share_of_cores * self.cores):
            return 1
        return max(1, int(cores / max(1, sum(name == self.stage.name for _, name in self.stale()))))

    @property
    def log(self) -> str:
        parts = [self._study, self.stage.name, self.stage.solves and "{number}-of-{batches}"]
        return str(self.folder.logs / f"{'-'.join(filter(None, parts))}.log")

    @property
    def resources(self) -> dict[str, Callable[[Any], int]]:
        if split := self.stage.solves:
            return {
                "mem_mb": lambda wildcards: self.sizes[wildcards.study, split].megabytes,
                "runtime": lambda wildcards: self.sizes[wildcards.study, split].minutes,
            }
        runs = max(size.load.runs for size in self.sizes.values())
        analysing = {"mem_mb": lambda _: 1500 + runs // 40, "runtime": lambda _: 30 + runs // 500}
        return {} if self.stage.local else analysing
