"""A run from Python's side. The search is called in slices, so that a clock or Ctrl-C can end it."""

import math
import time
from collections.abc import Callable

import numpy as np

from heurlens.instances.upmsp.data import Instance, features
from heurlens.solvers.ils.layout import best_solution, new_search, random_start, tabulate_links
from heurlens.solvers.ils.options import OPTIONS, default_budget, default_rna_max
from heurlens.solvers.ils.search import advance
from heurlens.solvers.ils.state import UNLIMITED, Search
from heurlens.solvers.protocol import Budget, Outcome, Run, Task

SLICE = 200_000


def prepare(task: Task) -> Callable[[Run], Outcome]:
    links, start = tabulate_links(task.data), random_start(task.data, task.seed)
    size = features(task.data)

    def perform(run: Run) -> Outcome:
        setting = {**run.setting, "rna_max": run.setting["rna_max"] or default_rna_max(size)}
        budget = Budget(default_budget(size)) if run.budget == Budget() else run.budget
        return _spend(new_search(links, start, setting, run.seed), budget)

    return perform


def _spend(search: Search, budget: Budget) -> Outcome:
    moves = UNLIMITED if budget.iterations is None else int(budget.iterations)
    seconds = math.inf if budget.seconds is None else budget.seconds
    made = advance(search, 0)  # loads the compiled code before the clock starts
    began = time.process_time()
    while made < moves and search.progress["choices"] and time.process_time() - began < seconds:
        made += advance(search, min(moves - made, SLICE))
    spent = time.process_time() - began
    return Outcome(*best_solution(search), iterations=made, cpu_seconds=spent)


def compile_kernels() -> None:
    """Compiles for links that fit in a byte. The wider type is compiled when it is first needed."""
    instance = Instance(np.ones((1, 1), np.uint8), np.zeros((1, 1, 1), np.uint8), 0)
    defaults = {name: option.default for name, option in OPTIONS.items()}
    prepare(Task("", 1, 0, instance, None))(Run(defaults, 0, Budget(0)))
