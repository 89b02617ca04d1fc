"""The columns of a table that the user calls outcomes, contexts or best known costs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.labels import by_column, find_column, fold
from heurlens.analysis.wording import counted
from heurlens.design.errors import InputError, located
from heurlens.design.outcome_options import FOUND, GAP, OutcomeOptions, Outcomes, as_gap
from heurlens.design.schema import Schema
from heurlens.design.space import MOST_CONTEXT_VALUES
from heurlens.readers.failures import Settled
from heurlens.readers.options import ReadOptions, as_list
from heurlens.readers.outcomes import Measured, best_found, further_outcome, gaps
from heurlens.readers.roles import names
from heurlens.readers.roles.columns import as_numbers, as_outcome, is_numeric, tidy
from heurlens.readers.roles.inference import read_results

_CONTEXT_GROUPS = 4


class _Asked(Schema):
    outcomes: Outcomes


class Further(NamedTuple):
    options: dict[str, OutcomeOptions]
    """The options of each outcome other than the cost."""
    values: pd.DataFrame
    """The outcomes that are columns of the table. The gap is computed later, after failures are handled."""
    best_known: pd.Series | None
    cutoff: float | None
    """The cost's cut-off."""

    @classmethod
    def of(cls, table: pd.DataFrame, cost: str, given: ReadOptions) -> Further:
        written = dict(given.outcomes) if isinstance(given.outcomes, Mapping) else as_list(given.outcomes)
        asked = _Asked.read({"outcomes": written}).outcomes
        gap = next((asked.pop(name) for name in list(asked) if fold(name) == GAP and given.best_known), None)
        with located("outcomes"):
            options = by_column(table, asked)
            cutoff = options.pop(cost, OutcomeOptions()).cutoff
            values = pd.DataFrame(
                {name: read_results(as_outcome(table[name])) for name in options}, table.index
            )
            for name in values.columns[values.count() == 0]:
                raise InputError(f"'{name}' holds no numbers; an outcome is a number, or yes and no")
        if given.cutoff is not None:
            timed = OutcomeOptions.read({"cutoff": given.cutoff})
            times = [name for name in options if names.is_run_time(name) and not names.is_run_time(cost)]
            options |= {name: options[name].model_copy(update={"cutoff": timed.cutoff}) for name in times}
            cutoff = cutoff if times else timed.cutoff
        if cutoff and given.maximise:
            raise InputError(
                "a cost with a cut-off is a time, and cannot be maximised; remove one of the two"
            )
        if given.best_known is None:
            return cls(options, values.where(np.isfinite(values)), None, cutoff)
        best = _best_known(table, given.best_known)
        if fold(cost) == GAP:
            raise InputError(
                f"the cost is '{cost}' already; leave out the best known costs, or name the plain cost"
            )
        options[GAP] = as_gap(gap)
        return cls(options, values.where(np.isfinite(values)), best, cutoff)

    @property
    def aside(self) -> dict[str, str]:
        """Each column's role."""
        best = {} if self.best_known is None else {str(self.best_known.name): "best known"}
        return dict.fromkeys(self.values, "outcome") | best

    @property
    def unsolved(self) -> pd.Series:
        return (self.values[[name for name in self.values if name in names.SUCCESS]] == 0).any(axis=1)

    def measured(self, settled: Settled, instances: pd.Series, maximise: bool) -> dict[str, Measured]:
        gone = settled.cost.values.isna()
        found = {
            name: further_outcome(values, name, self.options[name], settled.ended, settled.lost).without(gone)
            for name, values in self.values.items()
        }
        if GAP in self.options and GAP not in found:
            known, cost = self.best_known, settled.cost
            found[GAP] = gaps(
                cost, best_found(cost.values, instances, maximise) if known is None else known, maximise
            )
        return found


def _best_known(table: pd.DataFrame, column: str) -> pd.Series | None:
    """None for the best that the runs found."""
    if column == FOUND and FOUND not in table:
        return None
    best = as_numbers(table[find_column(table, column)])
    for row in np.flatnonzero(best == 0) if best.count() else [0]:
        raise InputError(
            f"best_known: a gap needs a number other than 0, but run {row + 1:,} has none in '{best.name}'"
        )
    return best


def with_few_context_values(table: pd.DataFrame, contexts: list[str], notes: list[str]) -> pd.DataFrame:
    """Runs are compared within one value of a context, so a number with many values is cut into ranges."""
    table = table.copy()
    for name in contexts:
        if (column := tidy(table[name])).hasnans:
            raise InputError(
                f"run {column.isna().argmax() + 1:,} has no '{name}'; a context needs a value on every row"
            )
        if is_numeric(column) and column.nunique() > MOST_CONTEXT_VALUES:
            ranges = np.ceil(_CONTEXT_GROUPS * column.rank(pct=True))
            table[name] = column.groupby(ranges).transform("median").map(lambda x: float(f"{x:.3g}"))
            notes.append(
                f"'{name}' was cut into {counted(ranges.nunique(), 'range')} of equally many runs. Each is "
                "called by its median."
            )
    return table
