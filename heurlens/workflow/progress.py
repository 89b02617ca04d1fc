"""Progress in runs, with the time left: bars on a terminal, plain lines elsewhere."""

import threading
import time
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from heurlens.workflow.status import Status, read_statuses

_PLAIN_LINE_SECONDS = 20
_SETTLING = 5
"""Seconds before the time left is first estimated, since loading the solver would distort it."""


class Load(NamedTuple):
    """What a split is expected to take."""

    runs: int
    seconds: float


class Display:
    def __init__(self, folder: Path, loads: Mapping[tuple[str, str], Load]) -> None:
        """`loads` holds each study and stage whose runs are wanted."""
        self.statuses: dict[str, Status] = {}
        self._folder, self._loads = folder, loads
        self._console = Console(stderr=True, highlight=False)
        words = [TextColumn(f"{{task.{field}}}", markup=False) for field in ("description", "fields[note]")]
        self._bars = Progress(words[0], BarColumn(24), MofNCompleteColumn(), words[1], console=self._console)
        self._task = self._bars.add_task("runs", total=sum(load.runs for load in loads.values()), note="")
        self._said: set[str] = set()
        self._last_line = (time.monotonic(), "")
        self._solving_since: float | None = None
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        if self._console.is_terminal:
            self._bars.start()
        self._thread.start()

    def stop(self) -> None:
        self._ended.set()
        self._thread.join()
        self._refresh()
        if self._console.is_terminal:
            self._bars.stop()

    def _watch(self) -> None:
        while not self._ended.wait(0.5):
            self._refresh()

    def _refresh(self) -> None:
        read_statuses(self._folder, self.statuses)
        statuses = list(self.statuses.values())
        batches = [status for status in statuses if (status.study, status.stage) in self._loads]
        done, total = (
            sum(s.solved + s.reused for s in batches),
            sum(load.runs for load in self._loads.values()),
        )
        doing = list(
            dict.fromkeys(f"{s.study}: {s.doing}" if s.study else s.doing for s in statuses if s.doing)
        )
        left = self._time_left(batches) if done < total else ""
        self._bars.update(
            self._task,
            completed=done,
            total=max(done, total),
            note="; ".join(filter(None, [left, *doing[:3]])),
        )
        if self._console.is_terminal or self._ended.is_set():
            return
        lines = [activity for activity in doing if activity not in self._said]
        self._said.update(lines)
        count = f"{done:,} of {max(done, total):,} runs"
        if (
            done
            and count != self._last_line[1]
            and time.monotonic() > self._last_line[0] + _PLAIN_LINE_SECONDS
        ):
            self._last_line = (time.monotonic(), count)
            lines.append(", ".join(filter(None, [count, left])))
        for line in lines:
            self._console.out(line)

    def _time_left(self, batches: list[Status]) -> str:
        solved = sum(s.solved_share * self._loads[s.study, s.stage].seconds for s in batches)
        reused = sum(s.reused_share * self._loads[s.study, s.stage].seconds for s in batches)
        if batches and self._solving_since is None:
            self._solving_since = time.monotonic()
        if not solved or not self._solving_since or time.monotonic() < self._solving_since + _SETTLING:
            return ""
        waiting = max(0.0, sum(load.seconds for load in self._loads.values()) - solved - reused)
        seconds = (time.monotonic() - self._solving_since) * waiting / solved
        return f"about {timedelta(seconds=round(seconds))} left"
