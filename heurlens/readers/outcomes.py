"""An outcome's values as they are analysed: censored at a cut-off, or with penalties for failed runs.

A table and a study share these rules.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.penalties import penalised
from heurlens.analysis.runs import Runs
from heurlens.design.outcome_options import OutcomeOptions
from heurlens.readers.roles import names

_PENALTY = 2
"""A number this many times the slowest finished run's is a penalty, such as PAR2 or PAR10, and no time."""
_NEARLY = 0.9
_FEWEST_AT_A_CUTOFF = 3


class Ended(NamedTuple):
    """How each run ended."""

    timed_out: pd.Series
    unsolved: pd.Series
    """It failed in another way, and the user has not asked to leave such runs out."""


class Measured(NamedTuple):
    values: pd.Series
    """NaN for a run that is left out."""
    censored: pd.Series | bool = False
    penalised: bool = False

    def as_runs(self, table: pd.DataFrame, like: Runs, name: str, options: OutcomeOptions) -> Runs:
        """`table` has the instances and the factors of `like`, in the rows of `values`."""
        maximise = is_maximised(name, options)
        whole = table.copy()
        whole[name] = self.values
        runs = Runs.of(whole, like.space, name, like.instance, maximise, censored=self.censored)
        own = {"table": runs.table, "response": name, "maximise": maximise, "dropped": runs.dropped}
        return replace(like, **own, unit=options.unit, penalised=self.penalised)

    def without(self, failed: pd.Series) -> "Measured":
        """Leaves these runs out. A censored time still counts, and so does a no."""
        if self.values.dropna().isin([0, 1]).all():
            return self
        return self._replace(values=self.values.mask(failed & ~pd.Series(self.censored, failed.index)))

    def rows(self, rows: np.ndarray) -> "Measured":
        censored = pd.Series(self.censored, self.values.index)
        return Measured(self.values.iloc[rows], censored.iloc[rows], self.penalised)


def is_maximised(name: str, options: OutcomeOptions) -> bool:
    by_name = (name in names.GAIN or name in names.SUCCESS) and not options.cutoff
    return by_name if options.maximise is None else options.maximise


def censored_times(values: pd.Series, ended: Ended, cutoff: float | None, is_time: bool) -> Measured | None:
    """None unless the values are times with a cut-off: one that is given, or one that the runs show."""
    stopped = ended.timed_out | ended.unsolved
    if cutoff:
        early = ended.timed_out & values.between(0, cutoff, inclusive="neither")
        bounds = values.where(early, cutoff)
        stopped = stopped | (values >= cutoff)
    elif (reached := _at_the_limit(values, ended, is_time)).any():
        stopped = stopped | reached
        slowest = values[~stopped].max()
        bounds = values.where(reached & (values > 0) & (values < _PENALTY * slowest))
        bounds = bounds.fillna(bounds.median() if bounds.count() else slowest)
    else:
        return None
    times = values.mask(stopped, bounds)
    if not times.min() >= 0 or not times.max() > 0:
        return None
    # A time of zero is one below the clock's resolution.
    return Measured(times.mask(times == 0, times[times > 0].min() / 2), stopped)


def _at_the_limit(values: pd.Series, ended: Ended, is_time: bool) -> pd.Series:
    """The runs that show a cut-off."""
    finished, none = values[~(ended.timed_out | ended.unsolved)], pd.Series(False, values.index)
    slowest = finished.max()
    if not is_time:  # then the time-outs must all have one number, which the slowest other runs approach
        limits = values[ended.timed_out]
        limit = limits.median() if limits.count() else np.nan
        one = (
            limits.between(0.98 * limit, 1.02 * limit).all()
            and _NEARLY < limit / (slowest or np.nan) < _PENALTY
        )
        return ended.timed_out if one and finished.median() < limit / 2 else none
    if ended.timed_out.any():
        return ended.timed_out if finished.count() else none
    if ended.unsolved.any() and (values[ended.unsolved] >= _NEARLY * slowest).all():
        return ended.unsolved
    counts = finished.value_counts().sort_index(ascending=False)
    piled = len(counts) > 5 and counts.iloc[0] >= _FEWEST_AT_A_CUTOFF * counts.iloc[1:6].max()
    return values == slowest if piled else none


def further_outcome(
    values: pd.Series, name: str, options: OutcomeOptions, ended: Ended, lost: pd.Series, instances: pd.Series
) -> Measured:
    """`lost` runs have no result of their own, but count as failures.

    Any other run without a value is left out.
    """
    maximise = is_maximised(name, options)
    if values.dropna().isin([0, 1]).all():
        return Measured(
            values.mask(values.isna() & (lost | ended.timed_out | ended.unsolved), 1.0 - maximise)
        )
    if times := censored_times(values, ended, options.cutoff, names.is_run_time(name) and not maximise):
        return times
    lost = lost | (values.isna() & ended.timed_out)
    filled = values.mask(lost, penalised(values.mask(lost), instances, maximise))
    return Measured(filled, penalised=bool(filled[lost].count()))


def gaps(cost: Measured, best_known: pd.Series, maximise: bool) -> Measured:
    """In per cent of the best known cost."""
    excess = (best_known - cost.values if maximise else cost.values - best_known) / best_known.abs()
    return Measured(100 * excess, penalised=cost.penalised or bool(np.any(cost.censored)))
