"""Changes to the current solution. Loads are the caller's to update, since it has priced the change."""

import numpy as np
from numpy.typing import NDArray

from heurlens.solvers.ils.intrinsics import at, put
from heurlens.solvers.ils.state import Record, Search
from heurlens.solvers.ils.vectors import BLOCK, copy_block
from heurlens.solvers.jit import inlined, kernel


@inlined
def link(search: Search, machine: Record, job: int, next_job: int) -> int:
    time: int = at(search.links.onward, machine.table + job * search.links.width + next_job)
    return time


@inlined
def overwrite(search: Search, machine: Record, job: int, slot: int) -> None:
    put(search.jobs, slot, job)
    put(search.gaps, slot - 1, link(search, machine, at(search.jobs, slot - 1), job))
    put(search.gaps, slot, link(search, machine, job, at(search.jobs, slot + 1)))


# Both shift as many slots as the machine has jobs, so that the CPU can predict the loop's length.
@inlined
def remove(search: Search, machine: Record, slot: int) -> None:
    put(search.gaps, slot - 1, link(search, machine, at(search.jobs, slot - 1), at(search.jobs, slot + 1)))
    end = slot + machine.count
    while slot < end:
        copy_block(search.jobs, slot, slot + 1)
        copy_block(search.gaps, slot, slot + 1)
        slot += BLOCK
    machine.count -= 1


@inlined
def insert(search: Search, machine: Record, job: int, gap: int) -> None:
    slot = gap + 1 + machine.count // BLOCK * BLOCK
    while slot > gap:
        copy_block(search.jobs, slot + 1, slot)
        copy_block(search.gaps, slot + 1, slot)
        slot -= BLOCK
    overwrite(search, machine, job, gap + 1)
    machine.count += 1


@kernel
def save(search: Search, saved: NDArray[np.uint16]) -> None:
    size = 0
    for number in range(len(search.machines)):
        machine = at(search.machines, number)
        for position in range(machine.count + 1):
            put(saved, size + position, at(search.jobs, machine.start + position + 1))
        size += machine.count + 1


@kernel
def restore(search: Search, saved: NDArray[np.uint16]) -> None:
    index, dummy = 0, search.links.width - 1
    for number in range(len(search.machines)):
        machine = at(search.machines, number)
        for gap in range(machine.start, machine.start + machine.count + 1):
            put(search.gaps, gap, 0)
        slot, machine.load = machine.start, 0
        while at(saved, index) != dummy:
            job = at(saved, index)
            put(search.gaps, slot, link(search, machine, at(search.jobs, slot), job))
            machine.load += at(search.gaps, slot)
            slot, index = slot + 1, index + 1
            put(search.jobs, slot, job)
        put(search.jobs, slot + 1, dummy)
        machine.count, index = slot - machine.start, index + 1
