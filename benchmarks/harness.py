"""What the benchmarks share. Each module has `measure(peers) -> Iterator[Row]`."""

import os
import resource
import subprocess
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


class Row(NamedTuple):
    """One piece of work, in CPU seconds, for us and for a peer."""

    stage: str
    case: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    """The least ratio that we aim for."""
    note: str = ""


def cpu_clock():
    """CPU seconds of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cpu_seconds(work, repeats=1):
    """The least CPU time of some calls."""
    times = []
    for _ in range(repeats):
        start = cpu_clock()
        work()
        times.append(cpu_clock() - start)
    return min(times)


def measure_stage(stage, peers):
    """Each row, with the most memory that the stage had needed by then. Elsewhere a child is a peer."""
    ours_are_children = stage in ("startup", "interfaces")
    whose = [resource.RUSAGE_SELF, *[resource.RUSAGE_CHILDREN] * ours_are_children]
    rows = import_module(f"benchmarks.{stage}").measure(peers)
    return [(row, max(resource.getrusage(who).ru_maxrss for who in whose) / 1024) for row in rows]


def run_quietly(command, folder=None, **environment):
    environment |= {"PYTHONDONTWRITEBYTECODE": ""}  # a user's Python caches its bytecode
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True, capture_output=True)
