"""A tuner's log, whichever tuner wrote it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.design.domains import Range
from heurlens.design.errors import InputError
from heurlens.design.expression import Expression
from heurlens.design.space import Factor, Space
from heurlens.design.values import Value
from heurlens.readers.roles.columns import as_numbers


@dataclass(frozen=True, kw_only=True)
class Log:
    tuner: str
    runs: pd.DataFrame
    """One row per run: `setting` and `cost`, and where the tuner has them `instance`, `seed` and `status`."""
    settings: pd.DataFrame
    """One column per parameter, indexed by what `runs` calls the setting."""
    space: Space = field(default_factory=lambda: Space(()))
    """What the tuner declares. A parameter that is not here is typed by its values."""
    elites: tuple[object, ...] = ()
    """The settings that the tuner returned, best first."""
    maximise: bool | None = False
    """None if the log does not say."""
    instances: tuple[str, ...] = ()
    """All the instances that the tuner was given, in its order."""
    features: pd.DataFrame | None = None
    switches: dict[str, str] = field(default_factory=dict)

    distributions: dict[str, str | list[Value]] = field(default_factory=dict)
    """In the config's notation, for the parameters that have a step size or dependent bounds."""
    notes: tuple[str, ...] = ()


def read_rules(texts: Iterable[str], names: Iterable[str]) -> tuple[Expression, ...]:
    """Parses the tuner's conditions. Those that call other code or use unknown names are skipped."""
    known, rules = set(names), []
    for text in texts:
        try:
            rule = Expression.parse(text)
        except InputError:
            continue
        if rule.names and rule.names <= known:
            rules.append(rule)
    return tuple(rules)


def covering(factor: Factor, column: pd.Series) -> Factor:
    """A range widened to the values that were run: rounding, or a first setting, may step outside it."""
    numbers = as_numbers(column).dropna()
    if not isinstance(factor.domain, Range) or numbers.empty:
        return factor
    low, high = min(factor.domain.low, numbers.min()), max(factor.domain.high, numbers.max())
    log = factor.domain.log and low > 0
    return replace(factor, domain=replace(factor.domain, low=float(low), high=float(high), log=bool(log)))


def as_table(log: Log) -> tuple[pd.DataFrame, str, str | None]:
    """One row per run, and the names of the cost and instance columns (renamed if a parameter has them)."""
    table = log.settings.drop(columns="seed", errors="ignore").loc[log.runs["setting"]]
    table = table.reset_index(drop=True).infer_objects()
    response, instance = (f"run's {name}" if name in table else name for name in ("cost", "instance"))
    table[response] = log.runs["cost"]
    if "instance" not in log.runs:
        return table, response, None
    return table.assign(**{instance: log.runs["instance"]}), response, instance


def with_declarations(runs: Runs, declared: Space) -> Space:
    """The tuner's conditions, defaults and forbidden settings, in place of what the runs suggest."""
    names = set(runs.space.names)

    def merged(factor: Factor) -> Factor:
        if factor.name not in declared.names:
            return factor
        when = declared[factor.name].when
        when = when if when and when.names <= names and _explains_gaps(when, factor, runs) else factor.when
        return replace(factor, when=when, default=declared[factor.name].default)

    forbidden = tuple(rule for rule in declared.forbidden if rule.names <= names)
    return replace(runs.space, factors=tuple(map(merged, runs.space)), forbidden=forbidden)


def _explains_gaps(when: Expression, child: Factor, runs: Runs) -> bool:
    """Whether the condition holds wherever the child has a value. If not, we have misread it."""
    active = runs.table[child.name].notna()
    if active.all():  # some tuners record a value for what is inactive
        return True
    cases = runs.table.loc[active, sorted(when.names)].drop_duplicates()
    return all(map(when.holds, runs.rows(cases.index).settings))
