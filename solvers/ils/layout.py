"""From an instance and a setting to the search's arrays, and back to a solution."""

import numpy as np
from numpy.typing import NDArray

from heurlens.design.values import Setting
from heurlens.instances.upmsp.data import Instance
from heurlens.solvers.ils.options import NEIGHBOURHOODS
from heurlens.solvers.ils.state import CHOICE, MACHINE, NEVER, NUMBERS, PROGRESS, Links, Rules, Search
from heurlens.solvers.ils.vectors import BLOCK
from heurlens.solvers.randomness import new_state


def tabulate_links(instance: Instance) -> Links:
    jobs = instance.jobs
    longest = int(instance.setup.max()) + int(instance.processing.max())
    onward = np.zeros((instance.machines, jobs + 1, jobs + 1), np.uint8 if longest < 256 else np.uint32)
    onward[:, :jobs, :jobs] = instance.setup
    onward[:, :, :jobs] += instance.processing[:, None, :]
    onward[:, range(jobs), range(jobs)] = 0  # `prices.exchange` counts on it
    return Links(onward.ravel(), onward.transpose(0, 2, 1).ravel(), jobs + 1)


def random_start(instance: Instance, seed: int) -> list[list[int]]:
    """The jobs in a random order, each on a random machine."""
    random = np.random.default_rng(seed % 2**64)
    order, owners = random.permutation(instance.jobs), random.integers(instance.machines, size=instance.jobs)
    return [order[owners == machine].tolist() for machine in range(instance.machines)]


def new_search(links: Links, start: list[list[int]], setting: Setting, seed: int) -> Search:
    size, dummy = len(start), links.width - 1
    # `schedule.insert` needs twice the jobs plus a block. An odd number of cache lines avoids conflicts.
    slots = (links.width // BLOCK + 2 | 1) * 2 * BLOCK
    machines = np.zeros(size, MACHINE)
    numbers = machines["number"] = np.arange(size)
    machines["start"], machines["table"] = numbers * slots, numbers * links.width**2
    progress = np.zeros(1, PROGRESS)
    progress["found"] = progress["best"] = NEVER
    progress["random"] = new_state(seed).view(np.int64)
    saved = np.array([job for jobs in start for job in (*jobs, dummy)], np.uint16)
    return Search(
        links,
        _rules(setting),
        machines,
        jobs=np.full(size * slots, dummy, np.uint16),
        gaps=np.zeros(size * slots, np.int16 if links.onward.dtype == np.uint8 else np.int64),
        choices=np.zeros(4, CHOICE),
        eligible=np.zeros(2 * size + 1, np.uint16),
        found=saved,
        best=saved.copy(),
        progress=progress[0],
    )


def best_solution(search: Search) -> tuple[int, list[list[int]]]:
    """With its makespan. A descent that the budget cut short counts too."""
    found, best = int(search.progress["found"]), int(search.progress["best"])
    return min(found, best), _unpack(search.found if found < best else search.best)


def _unpack(saved: NDArray[np.uint16]) -> list[list[int]]:
    ends = np.flatnonzero(saved == saved[-1]) + 1
    return [jobs[:-1].tolist() for jobs in np.split(saved, ends[:-1])]


def _rules(setting: Setting) -> Rules:
    enabled = NEIGHBOURHOODS.members_of(str(setting["neighbourhoods"]))
    return Rules(
        sum(1 << NUMBERS[name] for name in enabled),
        setting["policy"] == "intensification",
        setting["main_machine"] == "makespan",
        *(int(setting[name] or 0) for name in ("p0", "p_max", "rna_max", "iter_max")),
    )
