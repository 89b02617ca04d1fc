"""What a change would add to a machine's load."""

from heurlens.solvers.ils.intrinsics import at, choose
from heurlens.solvers.ils.schedule import link
from heurlens.solvers.ils.state import Record, Search
from heurlens.solvers.jit import inlined


@inlined
def detour(search: Search, machine: Record, job: int, left: int, right: int) -> int:
    """The two links that lead from the job in one slot through `job` to that in another.

    Both are read from the rows of jobs that the machine holds, which stay in the CPU's cache.
    """
    links, column = search.links, machine.table + job
    before, after = at(search.jobs, left) * links.width, at(search.jobs, right) * links.width
    time: int = at(links.onward, column + before) + at(links.backward, column + after)
    return time


@inlined
def around(search: Search, slot: int) -> int:
    time: int = at(search.gaps, slot - 1) + at(search.gaps, slot)
    return time


@inlined
def insertion(search: Search, machine: Record, job: int, gap: int) -> int:
    broken: int = at(search.gaps, gap)
    return detour(search, machine, job, gap, gap + 1) - broken


@inlined
def removal(search: Search, machine: Record, slot: int) -> int:
    return link(search, machine, at(search.jobs, slot - 1), at(search.jobs, slot + 1)) - around(search, slot)


@inlined
def replacement(search: Search, machine: Record, job: int, slot: int) -> int:
    return detour(search, machine, job, slot - 1, slot + 1) - around(search, slot)


@inlined
def exchange(search: Search, machine: Record, slot: int, other: int) -> int:
    """The cost of exchanging two slots: two replacements, plus the links between them if adjacent."""
    job, partner = at(search.jobs, slot), at(search.jobs, other)
    between = link(search, machine, job, partner) + link(search, machine, partner, job)
    lacking: int = choose(abs(slot - other) == 1, between, 0)
    return replacement(search, machine, partner, slot) + replacement(search, machine, job, other) + lacking
