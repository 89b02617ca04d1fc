"""Finds the failed runs in a user's table, and keeps, penalises, censors or drops them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.codes import row_codes
from heurlens.analysis.failure_regions import FailureRegion, describe_failure_regions, find_failure_regions
from heurlens.analysis.penalties import penalised
from heurlens.analysis.wording import number, stretch
from heurlens.design.syntax import written_name
from heurlens.design.values import spell
from heurlens.readers.cutoffs import Ended
from heurlens.readers.marks import is_beyond_doubt, suspected_marks
from heurlens.readers.outcomes import Measured, censored_times
from heurlens.readers.questions import Doubt
from heurlens.readers.roles import names
from heurlens.readers.roles.columns import NO_NUMBER, as_numbers
from heurlens.readers.roles.inference import Roles
from heurlens.readers.status import TIMED_OUT, one_of

KEPT = "keep the cost that was recorded"
PENALISED = "have the worst cost on their instance"
CENSORED = "are censored: they count as needing longer than the cut-off"
LEFT_OUT = "are left out"
_LONGEST_CUTOFF = 999_999
"""A round time below this is taken for a cut-off, and not for a failure code."""


class Told(NamedTuple):
    """What the table and the user say of the runs' failures."""

    table: pd.DataFrame
    """The table as the user wrote it."""
    statuses: Mapping[str, pd.Series]
    """By column: why each run failed, or NaN."""
    declared: pd.Series
    """The runs that `failed` marks."""
    literal: bool
    """Every number is a result, and none is a failure code."""
    penalise: bool | None
    of_a_tuner: bool
    cutoff: float | None
    unsolved: pd.Series
    """The runs in which an outcome such as `solved` is false. Only a time is affected by that."""


class Settled(NamedTuple):
    cost: Measured
    ended: Ended
    lost: pd.Series
    """The runs whose cost is a penalty."""
    failures: pd.DataFrame
    failure_regions: tuple[FailureRegion, ...]
    notes: list[str]


def settle_failures(roles: Roles, told: Told) -> Settled:
    runs, table = roles.runs, roles.table
    instances = table[runs.instance].astype(str) if runs.instance else pd.Series("", table.index)
    blocks = pd.Series(
        row_codes(table[[*filter(None, [runs.instance]), *(f.name for f in runs.space.contexts)]])
    )
    cost, status = table[runs.response], pd.Series(np.nan, table.index, dtype=object)
    cells = told.table[runs.response]
    for column in told.statuses.values():
        status = status.where(status.notna(), column)
    reported = status.notna() | told.declared
    marks = [] if told.literal or told.cutoff else _marks(cost, instances, reported, status)
    recorded = cost.where(np.isfinite(cost))
    cost = recorded.mask(recorded.isin(marks))
    failed = reported | cost.isna()
    # An empty cell may be a run that was never made, so it does not count against its setting.
    known = reported | (failed & cells.notna() & ~cells.astype(str).str.strip().str.lower().isin(NO_NUMBER))
    status = status.where(
        status.notna(), cells.astype(str).mask(cells.isna(), "empty").mask(told.declared, "failed")
    ).where(failed)
    limits = [each for each in status.dropna().unique() if each in TIMED_OUT or each.startswith(">")]
    timed_out = status.isin(limits)
    ended = Ended(blocks, timed_out, (known & ~timed_out & (told.penalise is not False)) | told.unsolved)

    is_time = names.is_run_time(runs.response) and not (told.literal and not failed.any())
    may_censor = told.cutoff or not (told.of_a_tuner or runs.maximise or runs.is_yes_no)
    cutoff = told.cutoff or (_limits(told.table, recorded) if is_time else None)
    times = censored_times(recorded, ended, cutoff, is_time) if may_censor else None
    lacking = find_failure_regions(table, runs.space, failed)
    regions = (
        lacking
        if told.of_a_tuner or told.penalise or known.equals(failed)
        else find_failure_regions(table, runs.space, known)
    )
    if times:
        measured = times.without(failed)
        status, failed = status.mask(~failed & times.censored, "cut-off"), failed | times.censored
        fate = pd.Series(np.where(times.censored, CENSORED, LEFT_OUT), table.index)
    else:
        kept = failed & _number_stands(-cost if runs.maximise else cost, instances, failed, status, told)
        by_default = told.penalise is None and not told.of_a_tuner and any(each.serious for each in regions)
        cost = cost.mask(failed & ~kept)
        worst = penalised(cost, blocks, runs.maximise)
        cost = cost.mask(failed if told.penalise else known & by_default, worst)
        fate = pd.Series(np.select([kept, cost.notna()], [KEPT, PENALISED], LEFT_OUT), table.index)
        # A value that several failed runs share, and no other run has, is the user's own penalty.
        given = cost[kept & ~cost.isin(cost[~failed])]
        altered = (fate[failed] == PENALISED).any() or given.groupby(given).size().max() > len(given) / 2 > 1
        measured = Measured(cost, penalised=bool(altered))
    rows = [f"run {row + 1:,}" for row in np.flatnonzero(failed)]
    failures = pd.DataFrame(
        {"instance": instances[failed], "status": status[failed], "message": rows, "fate": fate[failed]}
    )
    notes = [
        f"A {runs.response} of {number(mark)} lies far from all others, and is taken to mark a failed run. "
        "If it is a result, ask for literal costs."
        for mark in marks
        if not reported[table[runs.response] == mark].all()
    ]
    if times and not told.cutoff and len(bounds := times.values[times.censored]):
        notes.append(
            f"The cut-off is taken to be {stretch(bounds.min(), bounds.max())}. If it was another, give it."
        )
    for each, own in failures.groupby("fate"):
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in own["status"].value_counts()[:5].items())
        notes.append(f"{len(own):,} of {len(table):,} runs did not finish ({kinds}), and {each}.")
    if lacking:
        flatters = (
            " Leaving them out flatters those settings; penalise them to count failure as a bad result."
        )
        notes.append(describe_failure_regions(lacking) + (flatters if measured.values.hasnans else ""))
    return Settled(measured, ended, failed & (fate == PENALISED), failures, regions, notes)


def _limits(table: pd.DataFrame, times: pd.Series) -> pd.Series | None:
    """A column such as `time_limit`, if some of the runs, but under 90%, reached its values."""
    for name in (name for name in table if name in TIMED_OUT and name != times.name):
        limits = as_numbers(table[name])
        if limits.min() > 0 and not limits.hasnans and 0 < (times >= 0.98 * limits).mean() < 0.9:
            return limits if (times < limits / 2).any() else None
    return None


def _marks(cost: pd.Series, instances: pd.Series, reported: pd.Series, status: pd.Series) -> list[float]:
    """The costs that are failure codes. Asks the user about a doubtful one."""
    marks, name = [], str(cost.name)
    for mark in suspected_marks(cost, pd.factorize(instances)[0]):
        has_it = cost == mark
        certain = is_beyond_doubt(mark, cost)
        if 0 < mark < _LONGEST_CUTOFF and (
            name in names.TIME or (status[has_it].notna().all() and not certain)
        ):
            continue
        if not (reported[has_it].all() or certain):
            raise Doubt(
                f"{has_it.sum():,} of {len(cost):,} runs have a '{name}' of {spell(mark)}, far from the "
                "other results. Does that mark a failed run?",
                {
                    "They failed": {"failed": f"{written_name(name)} == {spell(mark)}"},
                    "It is a result": {"literal_costs": True},
                },
            )
        marks.append(mark)
    return marks


def _number_stands(
    cost: pd.Series, instances: pd.Series, failed: pd.Series, status: pd.Series, told: Told
) -> pd.Series:
    """Which failed runs keep their recorded cost: time-outs, and those no better than any finished run."""
    if told.penalise is False or told.of_a_tuner:
        return pd.Series(False, cost.index)
    finished = cost.mask(failed).groupby(instances)
    no_better = (cost >= finished.transform("max")) | (cost == cost.max())
    timed_out = cost.notna() & status.isin([each for each in status.dropna().unique() if each in TIMED_OUT])
    usual = finished.transform("median")
    better = timed_out & ~told.declared & (cost < usual - 0.01 * usual.abs())
    if better.sum() > timed_out.sum() / 10 and cost.name not in names.TIME and not told.literal:
        name = next(name for name, column in told.statuses.items() if column[timed_out].notna().any())
        raise Doubt(
            f"{better.sum():,} runs timed out with a better '{cost.name}' than most that finished. Is it a "
            "result?",
            {
                "The best that they found": {"literal_costs": True},
                "No result": {"failed": one_of(name, told.table[name][told.statuses[name].notna()].unique())},
            },
        )
    return (timed_out & ~told.declared) | (no_better & status.notna())
