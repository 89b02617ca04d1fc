"""An outcome's values as they are analysed: censored at a cut-off, or with penalties for failed runs.

A table and a study share these rules.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.penalties import penalised
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import number
from heurlens.design.errors import InputError
from heurlens.design.outcome_options import OutcomeOptions
from heurlens.readers.cutoffs import Ended, cutoffs_of
from heurlens.readers.questions import Doubt
from heurlens.readers.roles import names
from heurlens.readers.status import FAILED, TIMED_OUT

DIRECTIONS = {"Higher": True, "Lower": False}


class Measured(NamedTuple):
    values: pd.Series
    """NaN for a run that is left out."""
    censored: pd.Series | bool = False
    penalised: bool = False

    def as_runs(self, table: pd.DataFrame, like: Runs, name: str, options: OutcomeOptions) -> Runs:
        """These values as `Runs`. `table` has the instances and factors of `like`, in the same row order."""
        maximise = is_maximised(name, options, self.values)
        whole = table.copy()
        whole[name] = self.values
        runs = Runs.of(whole, like.space, name, like.instance, maximise, censored=self.censored)
        own = {"table": runs.table, "response": name, "maximise": maximise, "dropped": runs.dropped}
        return replace(like, **own, unit=options.unit, penalised=self.penalised)

    def without(self, failed: pd.Series) -> Measured:
        """Drops the failed runs, except for censored times and yes/no outcomes."""
        if is_yes_no(self.values):
            return self
        return self._replace(values=self.values.mask(failed & ~pd.Series(self.censored, failed.index)))

    def rows(self, rows: np.ndarray) -> Measured:
        censored = pd.Series(self.censored, self.values.index)
        return Measured(self.values.iloc[rows], censored.iloc[rows], self.penalised)


def is_maximised(name: str, options: OutcomeOptions, values: pd.Series) -> bool:
    """Raises `Doubt` if neither the options nor the name tell."""
    if options.maximise is not None or options.cutoff:
        return bool(options.maximise)
    if (higher := usual_direction(name, values)) is None:
        readings = {word: {"outcomes": {name: {"maximise": x}}} for word, x in DIRECTIONS.items()}
        raise Doubt(direction_question(name), readings)
    return higher


def usual_direction(name: str, values: pd.Series) -> bool | None:
    """Whether higher is better, going by the name. None for a score, or a yes or no with an unknown name."""
    if name in names.GAIN or name in names.SUCCESS:
        return True
    is_bad = any(name in kind for kind in (TIMED_OUT, FAILED, names.RESULT, names.TIME, names.STATISTIC))
    return (
        None if name in names.EITHER_WAY or (values.count() and is_yes_no(values) and not is_bad) else False
    )


def direction_question(name: str) -> str:
    return f"Is a higher '{name}' better, or a lower one?"


def is_yes_no(values: pd.Series) -> bool:
    return bool(values.dropna().isin([0, 1]).all())


def censored_times(
    values: pd.Series, ended: Ended, cutoff: float | pd.Series | None, is_time: bool
) -> Measured | None:
    if (bounds := cutoffs_of(values, ended, cutoff, is_time)) is None:
        return None
    times = bounds.fillna(values)
    if not times.min() >= 0 or not times.max() > 0:
        return None
    # A time of zero is one below the clock's resolution.
    return Measured(times.mask(times == 0, times[times > 0].min() / 2), bounds.notna())


def require_a_finished_run(runs: Runs) -> None:
    if runs.censored.all():
        cutoff = number(runs.table[runs.response].max(), 6)
        raise InputError(
            f"every run reached the cut-off of {cutoff}; give it in the unit of '{runs.response}', or raise "
            "it"
        )


def further_outcome(
    values: pd.Series, name: str, options: OutcomeOptions, ended: Ended, lost: pd.Series
) -> Measured:
    """Censors or penalises an outcome. `lost` runs count as failures; others with no value are dropped."""
    maximise = is_maximised(name, options, values)
    if is_yes_no(values):
        return Measured(
            values.mask(values.isna() & (lost | ended.timed_out | ended.unsolved), 1.0 - maximise)
        )
    if times := censored_times(values, ended, options.cutoff, names.is_run_time(name) and not maximise):
        return times
    lost = lost | (values.isna() & ended.timed_out)
    filled = values.mask(lost, penalised(values.mask(lost), ended.instances, maximise))
    return Measured(filled, penalised=bool(filled[lost].count()))


def best_found(costs: pd.Series, instances: pd.Series, maximise: bool) -> pd.Series:
    """For each run, the best cost on its instance."""
    best = costs.groupby(instances, observed=True).transform("max" if maximise else "min")
    for name in instances[best == 0][:1]:
        raise InputError(f"best_known: the best cost on {name} is 0, so it has no gap; analyse the cost")
    return best


def gaps(cost: Measured, best_known: pd.Series, maximise: bool) -> Measured:
    """The gaps to the best known costs, in per cent."""
    excess = (best_known - cost.values if maximise else cost.values - best_known) / best_known.abs()
    return Measured(100 * excess, penalised=cost.penalised or bool(np.any(cost.censored)))
