"""What becomes of the runs in somebody's table that have no cost."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.failure_regions import FailureRegion, describe_failure_regions, find_failure_regions
from heurlens.analysis.penalties import penalised
from heurlens.analysis.wording import number
from heurlens.readers.log import Log
from heurlens.readers.marks import suspected_marks
from heurlens.readers.roles.columns import NO_NUMBER
from heurlens.readers.roles.inference import Roles


class Settled(NamedTuple):
    cost: pd.Series
    """NaN for a run that is left out."""
    failures: pd.DataFrame
    failure_regions: tuple[FailureRegion, ...]
    notes: list[str]


def settle_failures(
    roles: Roles, cells: pd.Series, log: Log | None, penalise: bool | None, literal: bool
) -> Settled:
    """`cells` are the costs as they were written. A tuner's log is taken at its word."""
    runs, table = roles.runs, roles.table
    names = table[runs.instance].astype(str) if runs.instance else pd.Series("", table.index)
    cost, instances = table[runs.response], pd.factorize(names)[0]
    odd = [] if log or literal else suspected_marks(cost, instances)
    marks = [value for value in odd if value != 0]  # which may be the optimum
    failed = ~np.isfinite(cost) | cost.isin(marks)
    # An empty cell may be a run that nobody made, which says nothing against its setting.
    told = failed & cells.notna() & ~cells.astype(str).str.strip().str.lower().isin(NO_NUMBER)
    lacking = find_failure_regions(table, runs.space, failed)
    failure_regions = (
        lacking if log or penalise or told.equals(failed) else find_failure_regions(table, runs.space, told)
    )
    by_default = penalise is None and not log and any(each.serious for each in failure_regions)
    punished = failed if penalise else told & by_default
    cost = cost.mask(failed)
    cost = cost.mask(punished, penalised(cost, names, runs.maximise))

    notes = [
        f"A {runs.response} of {number(mark)} lies far from all others, and is taken to mark a failed run. "
        "If it is a result, ask for literal costs."
        for mark in marks
    ]
    if 0 in odd:
        notes.append(
            f"A {runs.response} of 0 lies far from all others. If it marks a failed run, write 'failed'."
        )
    for chosen, fate in (
        (punished, "have the worst cost on their instance"),
        (failed & ~punished, "are left out"),
    ):
        if chosen.any():
            notes.append(f"{chosen.sum():,} of {len(table):,} runs have no finite cost, and {fate}.")
    if lacking:
        left_out = (
            " Leaving them out flatters those settings; penalise them to count failure as a bad result."
        )
        notes.append(describe_failure_regions(lacking) + left_out * bool((failed & ~punished).any()))
    status = (
        log.runs["status"] if log and "status" in log.runs else cells.astype(str).mask(cells.isna(), "empty")
    )
    messages = [f"run {row + 1:,} has no finite cost" for row in np.flatnonzero(failed)]
    failures = pd.DataFrame({"instance": names[failed], "status": status[failed], "message": messages})
    return Settled(cost, failures, failure_regions, notes)
