"""The four neighbourhoods. Each makes a move of the job in `slot`, if no load would exceed `limit`.

With `intensify` it takes the cheapest position, or else a random one. It returns whether `survey` must run.
"""

import numpy as np

from heurlens.solvers.ils.choices import add_load, draw_other, draw_other_occupied, draw_slot
from heurlens.solvers.ils.intrinsics import at, choose, draw_below
from heurlens.solvers.ils.prices import detour, exchange, insertion, removal, replacement
from heurlens.solvers.ils.scans import cheapest_exchange, cheapest_insertion, may_fit
from heurlens.solvers.ils.schedule import insert, link, overwrite, remove
from heurlens.solvers.ils.state import NEVER, Record, Search
from heurlens.solvers.jit import inlined


@inlined
def shift(search: Search, main: Record, slot: int, bits: np.uint64, limit: int, intensify: bool) -> bool:
    """The job goes to another position on its machine."""
    job = at(search.jobs, slot)
    if intensify:
        change, gap = cheapest_insertion(search, main, job, slot)
    else:
        gap = main.start + draw_below(bits, main.count - 1)[0]
        gap += 2 * (gap >= slot - 1)
        change = insertion(search, main, job, gap)
    change += removal(search, main, slot)
    if main.load + change > limit:
        return False
    remove(search, main, slot)
    insert(search, main, job, gap - (gap > slot))
    return add_load(search, main, change)


@inlined
def switch(search: Search, main: Record, slot: int, bits: np.uint64, limit: int, intensify: bool) -> bool:
    """Two jobs of a machine change places. A job that draws itself makes a move that does nothing."""
    if intensify:
        change, other = cheapest_exchange(search, main, slot)
    else:
        other, _ = draw_slot(main, bits)
        change = choose(other == slot, NEVER, exchange(search, main, slot, other))
    if main.load + change > limit:
        return False
    job = at(search.jobs, slot)
    overwrite(search, main, at(search.jobs, other), slot)
    overwrite(search, main, job, other)
    return add_load(search, main, change)


@inlined
def task_move(search: Search, main: Record, slot: int, bits: np.uint64, limit: int, intensify: bool) -> bool:
    """The job goes to another machine."""
    number, bits = draw_other(search, main, bits)
    second, job = at(search.machines, number), at(search.jobs, slot)
    if intensify:
        if not may_fit(search, second, job, limit - second.load):
            return False
        added, gap = cheapest_insertion(search, second, job, second.start - 1)
    else:
        gap = second.start + draw_below(bits, second.count + 1)[0]
        added = insertion(search, second, job, gap)
    if second.load + added > limit:
        return False
    change = removal(search, main, slot)
    if main.load + change > limit:
        return False
    remove(search, main, slot)
    insert(search, second, job, gap)
    eligibility_changed: bool = (main.count < 2) | (second.count <= 2)
    return add_load(search, main, change) | add_load(search, second, added) | eligibility_changed


@inlined
def swap(search: Search, main: Record, slot: int, bits: np.uint64, limit: int, intensify: bool) -> bool:
    """The job and one of another machine change machines, and each takes a new position."""
    number, bits = draw_other_occupied(search, main, bits)
    second, job = at(search.machines, number), at(search.jobs, slot)
    other, bits = draw_slot(second, bits)
    second_change, second_gap, bits = _trade(search, second, other, job, bits, limit, intensify)
    if second.load + second_change > limit:
        return False
    partner = at(search.jobs, other)
    change, gap, _ = _trade(search, main, slot, partner, bits, limit, intensify)
    if main.load + change > limit:
        return False
    remove(search, main, slot)
    remove(search, second, other)
    insert(search, main, partner, gap)
    insert(search, second, job, second_gap)
    return add_load(search, main, change) | add_load(search, second, second_change)


@inlined
def _trade(
    search: Search, machine: Record, slot: int, job: int, bits: np.uint64, limit: int, intensify: bool
) -> tuple[int, int, np.uint64]:
    """The price of taking `job` for the one in `slot`, and its gap among the jobs that stay."""
    freed = removal(search, machine, slot)
    if not intensify:
        gap, bits = draw_below(bits, machine.count)
        gap += machine.start
        left, right = gap + (gap >= slot), gap + 1 + (gap + 1 >= slot)
        broken = link(search, machine, at(search.jobs, left), at(search.jobs, right))
        return freed + detour(search, machine, job, left, right) - broken, gap, bits
    in_place = replacement(search, machine, job, slot)
    if not may_fit(search, machine, job, limit - machine.load - freed):
        return in_place, slot - 1, bits
    elsewhere, gap = cheapest_insertion(search, machine, job, slot)
    elsewhere += freed
    wins = elsewhere < in_place + (gap < slot)  # the earlier gap wins a tie
    return min(elsewhere, in_place), choose(wins, gap - (gap > slot), slot - 1), bits
