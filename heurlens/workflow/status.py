"""What a job is doing, in a small file, since the display may be on another machine."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Status:
    study: str
    stage: str
    doing: str = ""
    ended: bool = False
    solved: int = 0
    reused: int = 0
    solved_share: float = 0.0
    reused_share: float = 0.0
    """Both are shares of the whole split's expected time."""
    error: str = ""
    cpu_seconds: float = 0.0
    start_seconds: float = 0.0
    """The part of `cpu_seconds` that passed before the job first said what it was doing."""

    def count(self, share: float, reused: bool) -> None:
        if reused:
            self.reused, self.reused_share = self.reused + 1, self.reused_share + share
        else:
            self.solved, self.solved_share = self.solved + 1, self.solved_share + share

    def write(self, path: Path) -> None:
        with suppress(OSError):  # a failed progress update must not fail the job
            path.write_text(json.dumps(asdict(self)))


def read_statuses(folder: Path, known: dict[str, Status]) -> None:
    """Updates `known`. A file that is being written keeps its last reading."""
    for path in sorted(folder.glob("*.json")):
        if path.stem not in known or not known[path.stem].ended:
            with suppress(OSError, ValueError):
                known[path.stem] = Status(**json.loads(path.read_bytes()))
