"""How a split's runs are shared among jobs. They are numbered from 0, instance by instance."""

import fcntl
import math
import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

_OWNER = np.dtype(np.uint16)


def stretch(weights: Sequence[float], settings: int, batch: int, batches: int) -> range:
    """The runs of one batch (from 1). They are consecutive, so few instances are prepared twice.

    The batches take about equal time. `weights` holds the time of one run on each instance.
    """
    before = list(accumulate(weights, initial=0.0))

    def boundary(share: float) -> int:
        time = share * before[-1]
        if (instance := bisect_right(before, time) - 1) == len(weights):
            return instance * settings
        return instance * settings + math.ceil((time - before[instance]) / weights[instance] * settings - 0.5)

    return range(boundary((batch - 1) / batches), boundary(batch / batches))


def claimed(own: range, total: int, batch: int, batches: int, cores: int, path: Path) -> Iterator[int]:
    """Work stealing: yields a job's own runs, then other jobs' unclaimed runs, last first.

    The file holds the number of the batch that took each run, so a job that is started again finds its own.
    """
    file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)

    def claim(run: int) -> bool:
        place, mark = run * _OWNER.itemsize, _OWNER.type(batch).tobytes()
        fcntl.lockf(file, fcntl.LOCK_EX)
        if free := os.pread(file, len(mark), place) in (mark, bytes(len(mark))):
            os.pwrite(file, mark, place)
        fcntl.lockf(file, fcntl.LOCK_UN)
        return free

    try:
        os.ftruncate(file, total * _OWNER.itemsize)
        yield from filter(claim, own)
        owners = np.frombuffer(os.pread(file, total * _OWNER.itemsize, 0), _OWNER)
        # While enough jobs wait to fill every core, ending this one lets Snakemake start what is most urgent.
        waiting = batches - np.count_nonzero(np.unique(owners))
        wanted = (owners == batch) | ((owners == 0) & (waiting < cores))
        yield from filter(claim, (run for run in np.flatnonzero(wanted)[::-1].tolist() if run not in own))
    finally:
        os.close(file)
