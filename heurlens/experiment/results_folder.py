"""Where everything lies in a results folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ResultsFolder:
    """For a stage that all studies share, `study` is empty."""

    results: Path

    OWN_NAMES = ("store", "report.html", "claims.csv", ".work", ".logs", ".receipts")
    """The names in the results folder that are not studies."""

    @property
    def store(self) -> Path:
        return self.results / "store"

    @property
    def report(self) -> Path:
        return self.results / "report.html"

    @property
    def work(self) -> Path:
        """Results passed between jobs. Deleting it repeats the analyses, but no run."""
        return self.results / ".work"

    @property
    def statuses(self) -> Path:
        return self.work / "status"

    @property
    def lock(self) -> Path:
        """The lock file, which the workflow holds while it runs."""
        return self.work / "lock"

    @property
    def renewing(self) -> Path:
        """Exists while a workflow that was given --new-solver is unfinished."""
        return self.work / "renewing"

    @property
    def logs(self) -> Path:
        return self.results / ".logs"

    def public(self, study: str) -> Path:
        return self.results / study

    def request(self, study: str, stage: str, fingerprint: str) -> Path:
        """What a stage is to do."""
        return self.work / study / f"{stage}-{fingerprint}.request"

    def receipt(self, study: str, stage: str) -> Path:
        """Records the request that a stage last completed, and the files that it wrote."""
        return self.results / ".receipts" / study / f"{stage}.receipt"

    def run_files(self, study: str) -> Path:
        """What runs left in their working folders."""
        return self.public(study) / "run-files"

    def recognised(self, study: str) -> Path:
        """Which version of its solver the workflow is using."""
        return self.work / study / "solver.pickle"

    def rounds(self, study: str) -> Path:
        """The study's size in each round of `precision`."""
        return self.work / study / "rounds.json"

    def result(self, study: str, stage: str) -> Path:
        return self.work / study / f"{stage}.pickle"

    def batch(self, study: str, stage: str, number: object, count: object) -> Path:
        return self.work / study / f"{stage}-{number}-of-{count}.batch"
