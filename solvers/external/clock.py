"""A run's time limit, which does not count time lost to a busy machine or to Ctrl-Z."""

import math
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from heurlens.solvers.external.guard import members

_LOOKS = 20
"""How many times a run's usage is polled before it reaches its limit."""
_SHORTEST_STEP = 0.02


class Limits(NamedTuple):
    seconds: float
    cpu_seconds: float | None = None


class Clock:
    """Counts the time in which a run computes or sleeps, and not that in which it waits for a core."""

    def __init__(self, session: int, limits: Limits) -> None:
        self._session, self._limits = session, limits
        # Reading the usage would slow down quick runs, so without a CPU limit it waits for the first look.
        self._cpu = self._usage()[0] if limits.cpu_seconds else None
        self._left, self._cpu_left = limits.seconds, limits.cpu_seconds or math.inf
        self._longest_step = min(self._left, self._cpu_left) / _LOOKS
        self._step, self._looked = self._longest_step, time.monotonic()

    def until_next_look(self) -> float:
        """Raises TimeoutError at a limit. Its message says which."""
        if (passed := time.monotonic() - self._looked) < self._step:
            return self._step - passed
        cpu, wants_a_core = self._usage()
        used = min(cpu, self._step) if self._cpu is None else max(0.0, cpu - self._cpu)
        # Charge the CPU time or one step, not the wall time, since we may have been suspended. A run that is
        # waiting for a core is charged a little, so that it too ends eventually.
        self._left -= max(min(used, passed), self._step / _LOOKS if wants_a_core else self._step)
        self._cpu_left -= used
        if self._cpu_left <= 0:
            raise TimeoutError(f"{self._limits.cpu_seconds:g} s of CPU time; raise cpu_limit")
        if self._left <= 1e-6:
            raise TimeoutError(f"{self._limits.seconds:g} s; raise time_limit")
        self._step = max(_SHORTEST_STEP, min(self._longest_step, self._left, self._cpu_left))
        self._cpu, self._looked = cpu, time.monotonic()
        return self._step

    def _usage(self) -> tuple[float, bool]:
        """The session's CPU seconds, with those of its finished processes, and whether any is ready to
        run."""
        seconds, ready = 0.0, False
        for pid in members(self._session):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                seconds += sum(process.cpu_times()[:4])
                # Java and others compute in a thread while the main one sleeps.
                threads = [thread.id for thread in process.threads()] if psutil.LINUX else [pid]
                ready = ready or any(
                    psutil.Process(each).status() == psutil.STATUS_RUNNING for each in threads
                )
        return seconds, ready
