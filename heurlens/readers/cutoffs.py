"""Which runs were stopped at a cut-off, and at what time. A table and a study share these rules."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_PENALTY = 2
"""A value this many times the slowest finished run is a penalty, such as PAR2 or PAR10, and not a time."""
_NEARLY = 0.9
_JITTER = 0.02
"""The relative amount by which the times of runs stopped at the same limit may differ."""
_FEWEST_AT_A_CUTOFF = 3


class Ended(NamedTuple):
    """How each run ended."""

    instances: pd.Series
    timed_out: pd.Series
    unsolved: pd.Series
    """Runs that failed in another way, unless the user asked to leave those out."""


def cutoffs_of(
    values: pd.Series, ended: Ended, cutoff: float | pd.Series | None, is_time: bool
) -> pd.Series | None:
    """For each censored run, the time that it is known to exceed; NaN for the others.

    None unless the values are times with a cut-off: one that is given, or one that the runs show.
    """
    stopped = ended.timed_out | ended.unsolved
    if cutoff is not None:
        if isinstance(cutoff, pd.Series):
            return cutoff.where(stopped | (values >= (1 - _JITTER) * cutoff))
        # A solver that stops itself may do so a little early, and a sheet may leave a time-out's cell empty.
        piled = _piled(values) & (values < cutoff) & ~stopped.any()
        reached = stopped | (values >= cutoff) | piled
        early = (ended.timed_out | piled) & values.between(0, _NEARLY * cutoff, inclusive="neither")
        return _levelled(
            values.where(early, cutoff).where(reached if reached.any() else values.isna()), ended
        )
    if not (reached := _at_a_limit(values, ended, is_time)).any():
        return None
    slowest = values[~(stopped | reached)].max()
    bounds = values.where(reached & (values > 0) & (values < _PENALTY * slowest))
    return _levelled(
        bounds.fillna(bounds.median() if bounds.count() else slowest).where(stopped | reached), ended
    )


def _levelled(bounds: pd.Series, ended: Ended) -> pd.Series:
    """Merges nearly equal limits, so that censored runs are not ranked by how far they overshot."""
    for least in (bounds.groupby(ended.instances).transform("min"), bounds.min()):
        bounds = bounds.mask(_NEARLY * bounds <= least, least)
    return bounds


def _at_a_limit(values: pd.Series, ended: Ended, is_time: bool) -> pd.Series:
    """The runs that appear to have stopped at a cut-off."""
    finished, none = values.mask(ended.timed_out | ended.unsolved), pd.Series(False, values.index)
    if not finished.count():
        return none
    if not is_time:  # then the time-outs must all have one number, which the slowest other runs approach
        limits = values[ended.timed_out]
        limit = limits.median() if limits.count() else np.nan
        one = limits.between((1 - _JITTER) * limit, (1 + _JITTER) * limit).all()
        near = _NEARLY < limit / (finished.max() or np.nan) < _PENALTY
        return ended.timed_out if one and near and finished.median() < limit / 2 else none
    if ended.timed_out.any():
        return ended.timed_out
    slowest = finished.groupby(ended.instances).transform("max").fillna(0)
    if ended.unsolved.sum() >= _FEWEST_AT_A_CUTOFF and (values >= _NEARLY * slowest)[ended.unsolved].all():
        return ended.unsolved
    return _piled(finished)


def _piled(times: pd.Series) -> pd.Series:
    """The slowest runs, if far more runs share that time than any slightly shorter time."""
    longest, counts = times.max(), times.value_counts().sort_index(ascending=False)
    if len(counts) > 5 and counts.iloc[0] >= _FEWEST_AT_A_CUTOFF * counts.iloc[1:6].max():
        return times == longest
    bands = ((1 - times / (longest or np.nan)) // _JITTER).value_counts()
    beside, approaching = (bands[(bands.index > 0) & (bands.index <= end)] for end in (5, 0.45 / _JITTER))
    many = bands.get(0, 0) >= 2 * _FEWEST_AT_A_CUTOFF * max([1, *beside])
    # Runs that all use a fixed budget also cluster, so require some with times just below the cluster.
    return (times > (1 - _JITTER) * longest) & bool(many and len(approaching) > 2)
