"""The outcomes of a study's finished runs, as they are analysed."""

from collections.abc import Sequence

import pandas as pd

from heurlens.analysis.penalties import penalised
from heurlens.design.errors import InputError
from heurlens.design.outcome_options import COST, GAP, TIME, OutcomeOptions
from heurlens.design.syntax import written_name
from heurlens.design.values import spell
from heurlens.experiment.batch import Finished
from heurlens.experiment.outcomes import STATUS
from heurlens.experiment.store import Record
from heurlens.experiment.study import Study
from heurlens.readers.cutoffs import Ended
from heurlens.readers.marks import suspected_marks
from heurlens.readers.outcomes import Measured, best_found, censored_times, further_outcome, gaps
from heurlens.readers.roles import names
from heurlens.readers.roles.columns import as_numbers, as_outcome
from heurlens.readers.status import TIMED_OUT, meaning_of


def is_failure(study: Study, record: Record) -> bool:
    """Whether a run that returned counts as failed: by `failed`, by its `status`, or for lack of a cost."""
    if study.outcomes.marks_failure(record):
        return True
    if _reports_a_timeout(record) and (
        record.cost is not None or study.outcomes.main in study.outcomes.times
    ):
        return False
    said = STATUS in record.extras and study.config.failed is None
    failed = said and meaning_of(STATUS, spell(record.extras[STATUS])) not in (None, "ok")
    return failed or (record.cost is None and study.outcomes.needs_cost)


def _reports_a_timeout(record: Record) -> bool:
    return STATUS in record.extras and record.extras[STATUS] in TIMED_OUT


def _given(study: Study, finished: Sequence[Finished]) -> pd.DataFrame:
    wanted = list(dict.fromkeys([COST, TIME, *study.outcomes.options]))
    table = pd.DataFrame([study.outcomes.values(run.record) for run in finished], columns=wanted)
    for name, column in table.items():
        table[name] = as_numbers(as_outcome(column))
        for word in column[table[name].isna()].dropna()[:1]:
            raise InputError(
                f"outcomes: the solver gave '{word}' as '{name}'; give a number, or true or false"
            )
    return table


def measure(
    study: Study, finished: Sequence[Finished], earlier: Sequence[pd.DataFrame] = ()
) -> tuple[Measured, dict[str, Measured]]:
    """The run table's cost (the main outcome, if the solver gives no cost), and each outcome.

    With `best_known: found`, an instance that is in an `earlier` run table keeps its best cost from there.
    """
    config, outcomes, given = study.config, study.outcomes, _given(study, finished)
    outcomes.require_directions(given)
    records, instances = [run.record for run in finished], pd.Series([run.entry.name for run in finished])
    # A penalty is the worst cost on the same instance at the same budget.
    blocks = instances + pd.Series([f" {run.budget}" for run in finished])
    failed = pd.Series([each.status != "ok" for each in records])
    timed_out = pd.Series([each.status == "timeout" or _reports_a_timeout(each) for each in records])
    said_no = [any(not x and name in names.SUCCESS for name, x in each.extras.items()) for each in records]
    lost = failed & (config.failures != "drop")
    ended = Ended(blocks, timed_out, (lost | pd.Series(said_no)) & ~timed_out)

    def measured(name: str) -> Measured:
        options, values = outcomes.options.get(name, OutcomeOptions()), given[name]
        if name != COST:
            own = further_outcome(values, name, options, ended, lost)
            return own.without(failed & ~lost)
        is_time = COST in outcomes.times or given[COST][~failed].equals(given[TIME][~failed])
        if not outcomes.cost_is_maximised and (
            times := censored_times(values, ended, options.cutoff, is_time)
        ):
            return times.without(failed & ~lost)
        values = values.mask(failed)
        filled = values.mask(lost, penalised(values, blocks, outcomes.cost_is_maximised, config.penalty))
        return Measured(filled, penalised=bool(filled[lost].count()))

    found = {
        name: measured(name) for name in outcomes.options if name != GAP or not config.instances.best_known
    }
    cost = found.get(COST) or (measured(COST) if given[COST][~failed].count() else found[outcomes.main])
    if config.instances.best_known:
        best = pd.Series([run.entry.best_known for run in finished])
        if not best.count():
            best = best_found(cost.values, instances, outcomes.cost_is_maximised)
            for table in earlier:
                known = best_found(table[COST], table["instance"], outcomes.cost_is_maximised)
                best = instances.map(dict(zip(table["instance"], known, strict=True))).fillna(best)
        found[GAP] = gaps(cost, best, outcomes.cost_is_maximised)
    return cost, {name: found[name] for name in outcomes.options}


def ask_about_marks(study: Study, finished: Sequence[Finished]) -> None:
    name = COST if study.outcomes.needs_cost else study.outcomes.main
    sound = [run for run in finished if run.record.status == "ok"]
    costs = _given(study, sound)[name]
    marks = suspected_marks(costs, pd.factorize(pd.Series([run.entry.name for run in sound]))[0])
    # An outlying long time is a cut-off, to be censored, and not a failure code.
    if marks := [mark for mark in marks if mark <= 0 or name not in study.outcomes.times]:
        condition = " or ".join(f"{written_name(name)} == {spell(mark)}" for mark in marks)
        raise InputError(
            f"{costs.isin(marks).sum():,} of {len(finished):,} runs gave {' or '.join(map(spell, marks))}, "
            f'far from the other results. If that marks a failed run, add `failed: "{condition}"` to the '
            "study; if it is a real result, add `failed: false`"
        )
