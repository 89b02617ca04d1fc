"""A study's outcomes: which are analysed, where a stored run has each, and which results mark a failure."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from heurlens.analysis.wording import quoted
from heurlens.design.config import StudyConfig
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.expression import Expression, failure_rule
from heurlens.design.outcome_options import COST, GAP, TIME, OutcomeOptions, as_gap
from heurlens.design.values import Value
from heurlens.experiment.store import Record

if TYPE_CHECKING:
    import pandas as pd

STATUS = "status"
_GRACE_SECONDS = 5


@dataclass(frozen=True)
class StudyOutcomes:
    config: StudyConfig

    @cached_property
    def options(self) -> dict[str, OutcomeOptions]:
        """The outcomes' options, main outcome first. The cost's key is `cost`, whatever `objective` is."""
        config = self.config
        given = {COST if name == self.alias else name: each for name, each in config.outcomes.items()}
        given = given or {COST: OutcomeOptions()}
        if COST in given and given[COST].maximise is None:
            given[COST] = given[COST].model_copy(update={"maximise": config.maximise})
        if config.instances.best_known:
            given[GAP] = as_gap(given.get(GAP))
        return given

    @property
    def alias(self) -> str:
        """The `objective`, as another name for the cost, unless `outcomes` lists `cost` itself."""
        objective = self.config.objective
        return objective if objective and COST not in self.config.outcomes else COST

    @property
    def main(self) -> str:
        return next(iter(self.options))

    @property
    def cost_is_maximised(self) -> bool:
        return bool(self.options[COST].maximise) if COST in self.options else self.config.maximise

    @property
    def needs_cost(self) -> bool:
        return COST in self.options or bool(self.config.instances.best_known)

    @cached_property
    def times(self) -> list[str]:
        """The outcomes that measure how long a run took."""
        from heurlens.readers.roles.names import is_run_time  # loads pandas

        called = {name: self.config.objective if name == COST else name for name in self.options}
        return [
            name
            for name, each in self.options.items()
            if each.cutoff or (is_run_time(called[name]) and not each.maximise)
        ]

    @cached_property
    def time_limit(self) -> float:
        """When a run is killed. With a cut-off, the default is twice that, plus a few seconds."""
        solver, timed = self.config.solver, self.options.get(COST if self.alias == TIME else TIME)
        if not timed or not timed.cutoff or timed.unit not in ("", "s"):
            return solver.time_limit
        if "time_limit" not in solver.model_fields_set:
            return 2 * timed.cutoff + _GRACE_SECONDS
        for key, limit in (("time_limit", solver.time_limit), ("cpu_limit", solver.cpu_limit)):
            if limit and limit < timed.cutoff:
                raise InputError(
                    f"solver: {key}: it ends runs before the cut-off of {timed.cutoff:g} s; raise it"
                )
        return solver.time_limit

    def stops_at(self, status: str) -> bool:
        """Whether a run with this status stops the study."""
        expected = status == "timeout" and self.config.failures is None and bool(self.times)
        return status != "ok" and self.config.failures in (None, "stop") and not expected

    def values(self, record: Record) -> dict[str, Value | None]:
        """Everything that a run reported, by name. A killed run has only a time, which is its limit."""
        if record.status == "timeout":
            return dict.fromkeys(
                self.times, min(filter(None, [record.time_limit, record.cpu_limit]), default=None)
            )
        own = {TIME: record.cpu_seconds, "iterations": record.iterations, **record.extras}
        return own | {COST: record.cost, self.alias: record.cost}

    @cached_property
    def failure_rule(self) -> Expression | None:
        with located("failed"):
            if rule := failure_rule(self.config.failed, COST if self.needs_cost else self.main):
                rule.require_names_among({COST, TIME, STATUS, self.config.objective or COST, *self.options})
        return rule

    def check(self) -> None:
        """Finds a fault in these keys before any run."""
        _ = self.failure_rule, self.time_limit
        self.require_directions()
        if COST in self.options and self.options[COST].cutoff and self.cost_is_maximised:
            raise InputError("outcomes: a cost with a cut-off is a time, and cannot be maximised")

    def require_directions(self, given: pd.DataFrame | None = None) -> None:
        """Asks about each outcome of which it is unclear whether higher is better. `given` has the values."""
        if undecided := [n for n, each in self.options.items() if each.maximise is None and not each.cutoff]:
            import pandas as pd

            from heurlens.readers.outcomes import usual_direction

            values = pd.DataFrame(columns=undecided) if given is None else given
            if unclear := [name for name in undecided if usual_direction(name, values[name]) is None]:
                raise InputError(
                    f"outcomes: is a higher value of {quoted(unclear)} better, or a lower one? Say so with "
                    f"`{unclear[0]}: {{maximise: true}}` or `false`; that repeats no run"
                )

    def marks_failure(self, record: Record) -> bool:
        if (rule := self.failure_rule) is None or record.status != "ok":
            return False
        return rule.holds(
            dict.fromkeys(rule.names) | {self.config.objective or COST: record.cost} | self.values(record)
        )

    def require_given(self, records: list[Record]) -> None:
        """Raises InputError for an outcome that none of these runs reported."""
        given = dict.fromkeys(
            name for record in records for name, value in self.values(record).items() if value is not None
        )
        wanted = [name for name in self.options if name != GAP or not self.config.instances.best_known]
        for name in [*wanted, *([COST] if self.needs_cost else [])]:
            if name == COST and name not in given:
                raise InputError(
                    f"the solver gave no cost, but {', '.join(given)}; list those to analyse under "
                    "`outcomes`, with the main one first"
                )
            if name not in given:
                mend = (
                    "give `best_known` under `instances`: a column, or `found`"
                    if name == GAP
                    else suggest(name, given)
                )
                raise InputError(f"outcomes: the solver gave no '{name}'; {mend}")
