"""What a command and a function share: what they are given, and the cost or failure that they give."""

import math
from pathlib import Path
from typing import NamedTuple

from heurlens.solvers.protocol import Budget, Outcome, Run, RunFailed, Task


def bound(budget: Budget) -> float | None:
    return budget.seconds if budget.iterations is None else budget.iterations


def place_for_files(task: Task, run: Run) -> Path | None:
    """Where the files that a run leaves are kept."""
    return task.keep_in and task.keep_in / f"{run.number}-{run.seed}"


class Call(NamedTuple):
    """One call of the user's solver, as a failure shows it."""

    text: str
    streams: dict[str, bytearray]

    def failure(self, status: str, cause: str) -> RunFailed:
        texts = {name: bytes(kept).decode(errors="replace").strip() for name, kept in self.streams.items()}
        shown = [f"Its {name} was:\n{text}" for name, text in texts.items() if text] or [
            "It printed nothing."
        ]
        return RunFailed(status, "\n".join([f"the solver {cause}. The call was:", self.text, *shown]))

    def timeout(self, limit: TimeoutError) -> RunFailed:
        return self.failure("timeout", f"was ended after {limit} if it needs longer")

    def outcome(self, cost: float, seconds: float) -> Outcome:
        if math.isnan(cost):
            raise self.failure("unreadable", "gave a cost that is not a number")
        if math.isinf(cost):
            raise self.failure("rejected", "gave an infinite cost, which rejects the setting")
        return Outcome(cost, cpu_seconds=seconds)
