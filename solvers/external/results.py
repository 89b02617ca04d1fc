"""What a command and a function share: what they are given, and the cost or failure that they give."""

import math
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from heurlens.design.values import Value
from heurlens.solvers.protocol import Budget, Outcome, Run, RunFailed, Task

_MOST_KEYS, _LONGEST_WORD = 200, 100
SHOWN_OUTPUT = 4_000
"""A failure's message shows this many bytes from the end of each stream."""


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
        texts = {name: _end_of(kept) for name, kept in self.streams.items()}
        shown = [f"Its {name} was:\n{text}" for name, text in texts.items() if text] or [
            "It printed nothing."
        ]
        return RunFailed(status, "\n".join([f"the solver {cause}. The call was:", self.text, *shown]))

    def timeout(self, limit: TimeoutError) -> RunFailed:
        return self.failure("timeout", f"was ended after {limit} if it needs longer")

    def outcome(self, given: float | Mapping[str, object], seconds: float) -> Outcome:
        """`given` is the cost, or the outcomes by name. Those that are no number or word are dropped."""
        named = dict(given) if isinstance(given, Mapping) else {"cost": given}
        cost = named.pop("cost", None)
        if isinstance(cost, bool | int | float) and abs(cost) > sys.float_info.max:
            raise self.failure("rejected", "gave an infinite cost, which rejects the setting")
        if cost is not None and (not isinstance(cost, int | float) or math.isnan(cost)):
            raise self.failure("unreadable", "gave a cost that is not a number")
        extras: dict[str, Value] = {
            name: value[:_LONGEST_WORD] if isinstance(value, str) else value
            for name, value in named.items()
            if isinstance(value, str) or (isinstance(value, int | float) and abs(value) <= sys.float_info.max)
        }
        if (cost is None and not extras) or len(extras) > _MOST_KEYS:
            raise self.failure(
                "unreadable", f"must give 1 to {_MOST_KEYS} outcomes, each a number or true or false"
            )
        return Outcome(cost if cost is None else float(cost), cpu_seconds=seconds, extras=extras)


def _end_of(stream: bytearray) -> str:
    cut = "[...]" if len(stream) > SHOWN_OUTPUT else ""
    return cut + stream[-SHOWN_OUTPUT:].decode(errors="replace").strip()
