"""Which runs each instance gets: its settings, their seeds, and the budgets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from heurlens.design.config import MAX_SETTINGS
from heurlens.design.distributions import domain_of, read_value
from heurlens.design.domains import EmptyRange, Levels
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.parameters import Parameter, Parameters
from heurlens.design.values import Setting, Value, spell

NAMED, BUDGET = "setting", "budget"
"""The columns that hold a named setting's name, and a run's multiple of the budget."""


class Turn(NamedTuple):
    setting: int
    repeat: int
    """Both count from 1."""
    budget: float


@dataclass(frozen=True)
class Schedule:
    settings: int
    designed: Sequence[Setting]
    """The settings that every instance gets. Empty if each draws its own."""
    seeds: int
    budgets: Sequence[float]

    def __len__(self) -> int:
        return self.settings * self.seeds * len(self.budgets)

    def turn(self, number: int) -> Turn:
        """Which setting, repeat and budget an instance's nth run has, counting from 1."""
        pair, budget = divmod(number - 1, len(self.budgets))
        setting, repeat = divmod(pair, self.seeds)
        return Turn(setting + 1, repeat + 1, self.budgets[budget])


def every_setting(parameters: Parameters, known: Setting) -> list[Setting]:
    """Each combination of values that the conditions allow and no rule forbids."""
    varied = [each for each in parameters.parents_first if each.name != "seed"]

    def completions(values: dict[str, Value | None], left: Sequence[Parameter]) -> Iterator[Setting]:
        if not left:
            yield values
            return
        for value in _values(left[0], values):
            yield from completions(values | {left[0].name: value}, left[1:])

    found = list(islice(completions(dict(known), varied), MAX_SETTINGS + 1))
    if len(found) > MAX_SETTINGS:
        raise InputError(f"there are over {MAX_SETTINGS:,} combinations; give a number of settings to draw")
    names = [each.name for each in parameters.declared if each.name != "seed"]
    allowed = [each for each in found if not any(rule.holds(each) for rule in parameters.forbidden)]
    if not allowed:
        raise InputError("every combination is forbidden; loosen the forbidden conditions")
    return [{name: each[name] for name in names} for each in allowed]


def _values(parameter: Parameter, values: Setting) -> Sequence[Value | None]:
    if not parameter.is_active(values):
        return [None]
    try:
        domain = domain_of(parameter.distribution, values)
    except EmptyRange:
        return []
    if isinstance(domain, Levels):
        return domain.values
    if not domain.integer:
        raise InputError(f"`all` needs a list of values for {parameter.name}, such as [0.1, 0.5, 0.9]")
    return range(int(domain.low), int(domain.high) + 1)


def declared_by(named: Mapping[str, Setting], parameters: Parameters) -> Parameters:
    """If a study lists no `parameters`, derives them from its named settings."""
    if any(each.name != "seed" for each in parameters.declared):
        return parameters
    values: dict[str, dict[str, Value]] = {}
    for name, value in (pair for setting in named.values() for pair in setting.items()):
        values.setdefault(name, {}).update({} if value is None else {spell(value): value})
    added = [Parameter(name, Levels(tuple(own.values()))) for name, own in values.items()]
    return replace(parameters, declared=(*parameters.declared, *added))


def named_setting(given: Setting, parameters: Parameters, known: Setting, complete: bool) -> Setting:
    """Fills in the defaults. A parameter with no value or default is an error if `complete`, or else None."""
    varied = {each.name: each for each in parameters.parents_first if each.name != "seed"}
    for name in given.keys() - varied.keys():
        raise InputError(f"there is no parameter '{name}'; {suggest(name, varied)}")
    values = dict(known)
    for name, parameter in varied.items():
        value, levels = given.get(name, parameter.default), parameter.distribution
        if isinstance(levels, Levels) and not levels.values[1:]:
            value = levels.values[0] if value is None and complete else value
        elif isinstance(levels, Levels) and isinstance(value, str):
            with located(name):
                value = read_value(value, levels)
        values[name] = value if parameter.is_active(values) else None
        if complete and value is None and parameter.is_active(values):
            raise InputError(f"it gives no {name}; add one, or give that parameter a `default`")
    for rule in (rule for rule in parameters.forbidden if rule.holds(values)):
        raise InputError(f"it is forbidden by {rule.text}; change one of the two")
    return {name: values[name] for name in varied}
