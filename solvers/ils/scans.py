"""The cheapest position on a machine, the first if tied: `prices.py` for LANES positions at once."""

from heurlens.solvers.ils.intrinsics import at, choose
from heurlens.solvers.ils.prices import around
from heurlens.solvers.ils.schedule import link
from heurlens.solvers.ils.state import NEVER, Record, Search
from heurlens.solvers.ils.vectors import BLOCK, LANES, add_to_lane, block_max, gather, least, load
from heurlens.solvers.jit import inlined

_SMALL = 64
"""Up to this many jobs, scanning is faster than the unpredictable branch that could skip it."""


@inlined
def may_fit(search: Search, machine: Record, job: int, room: int) -> bool:
    """An insertion adds at least the job's processing time less the link that it breaks."""
    if search.links.width <= _SMALL:
        return True
    longest, gap = block_max(search.gaps, machine.start), BLOCK
    while gap < machine.count:
        longest = max(longest, block_max(search.gaps, machine.start + gap))
        gap += BLOCK
    return bool(link(search, machine, search.links.width - 1, job) - longest <= room)


@inlined
def cheapest_insertion(search: Search, machine: Record, job: int, away_from: int) -> tuple[int, int]:
    """The price and the gap, leaving out the two gaps around the slot `away_from`."""
    links, jobs = search.links, search.jobs
    row = machine.table + job * links.width
    best, where = NEVER, 0
    gap, end = machine.start, machine.start + machine.count + 1
    while True:
        detours = gather(links.backward, row, jobs, gap) + gather(links.onward, row, jobs, gap + 1)
        price, lane = least(detours - load(search.gaps, gap), end - gap, away_from - 1 - gap, 2)
        best, where = min(price, best), choose(price < best, gap + lane, where)
        gap += LANES
        if gap >= end:
            return best, where


@inlined
def cheapest_exchange(search: Search, machine: Record, slot: int) -> tuple[int, int]:
    """The price and the other slot."""
    links, jobs = search.links, search.jobs
    left, job, right = at(jobs, slot - 1), at(jobs, slot), at(jobs, slot + 1)
    row = machine.table + job * links.width
    left_row, right_row = machine.table + left * links.width, machine.table + right * links.width
    between_left = at(search.gaps, slot - 1) + at(links.onward, row + left)
    between_right = at(search.gaps, slot) + at(links.backward, row + right)
    best, where = NEVER, 0
    other, end = machine.start + 1, machine.start + machine.count + 1
    while True:
        there = gather(links.backward, row, jobs, other - 1) + gather(links.onward, row, jobs, other + 1)
        here = gather(links.onward, left_row, jobs, other) + gather(links.backward, right_row, jobs, other)
        prices = there + here - load(search.gaps, other - 1) - load(search.gaps, other)
        prices = add_to_lane(prices, slot - 1 - other, between_left)
        prices = add_to_lane(prices, slot + 1 - other, between_right)
        price, lane = least(prices, end - other, slot - other, 1)
        best, where = min(price, best), choose(price < best, other + lane, where)
        other += LANES
        if other >= end:
            return best - around(search, slot), where
