"""Where everything lies in a results folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ResultsFolder:
    """For a stage that all studies share, `study` is empty."""

    results: Path

    @property
    def store(self) -> Path:
        return self.results / "store"

    @property
    def report(self) -> Path:
        return self.results / "report.html"

    @property
    def work(self) -> Path:
        """What jobs hand to each other. Deleting it costs the analyses, and no run."""
        return self.results / ".work"

    @property
    def statuses(self) -> Path:
        return self.work / "status"

    @property
    def logs(self) -> Path:
        return self.results / ".logs"

    def public(self, study: str) -> Path:
        return self.results / study

    def request(self, study: str, stage: str, fingerprint: str) -> Path:
        """What a stage is to do."""
        return self.work / study / f"{stage}-{fingerprint}.request"

    def receipt(self, study: str, stage: str) -> Path:
        """Which request a stage last answered, and the files that it published."""
        return self.work / study / f"{stage}.receipt"

    def result(self, study: str, stage: str) -> Path:
        return self.work / study / f"{stage}.pickle"

    def batch(self, study: str, stage: str, number: object, count: object) -> Path:
        return self.work / study / f"{stage}-{number}-of-{count}.batch"
