"""A study's `parameters` section as typed parameters, checked against what the solver allows."""

from collections.abc import Mapping
from dataclasses import replace

from heurlens.design.config import ParameterConfig
from heurlens.design.distributions import Distribution, Formula, read_distribution, read_value
from heurlens.design.domains import Domain, Levels, Range
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.expression import Expression
from heurlens.design.parameters import Parameter, Parameters
from heurlens.design.values import Setting

_SEEDS = Range(0, 2**53, integer=True)


def read_parameters(section: Mapping[str, ParameterConfig], constants: Setting) -> Parameters:
    declared = []
    for name, entry in section.items():
        with located(name):
            distribution = read_distribution(entry.sample, constants, frozenset(section) - {name})
            when = None if entry.when is None else Expression.parse(entry.when)
            default = entry.default
            if default is not None and not isinstance(distribution, Formula):
                with located("default"):
                    default = read_value(default, distribution)
            declared.append(Parameter(name, distribution, when, default, entry.switch))
    parameters = Parameters(tuple(declared))
    for parameter in parameters.declared:
        if parameter.when:
            with located(f"{parameter.name}.when"):
                check_condition(parameter.when, parameters)
    return parameters


def check_condition(condition: Expression, parameters: Parameters) -> None:
    distributions = {parameter.name: parameter.distribution for parameter in parameters.declared}
    condition.require_names_among(distributions)
    check_levels(condition, distributions)


def check_levels(expression: Expression, distributions: Mapping[str, Distribution]) -> None:
    """Rejects a misspelt level, which would silently make a comparison always false."""
    for name, level in expression.compared_texts:
        levels = distributions.get(name)
        if isinstance(levels, Levels) and level not in levels.names:
            raise InputError(f"'{name}' has no level '{level}'; {suggest(level, levels.names)}")


def held_to(parameters: Parameters, allowed: Mapping[str, Domain] | None) -> Parameters:
    """The parameters in the solver's own spelling. Raises InputError for one that it cannot take."""
    domains = {**(allowed or {}), "seed": _SEEDS}
    declared = []
    for parameter in parameters.declared:
        name, distribution = parameter.name, parameter.distribution
        if allowed is not None and name not in domains:
            raise InputError(f"the solver has no parameter '{name}'; {suggest(name, domains)}")
        with located(name):
            if name == "seed" and parameter.parents:
                raise InputError("a seed cannot hang on other parameters; give it a plain range")
            held = _within(distribution, domains[name]) if name in domains else distribution
        declared.append(replace(parameter, distribution=held))
    return replace(parameters, declared=tuple(declared))


def _within(distribution: Distribution, allowed: Domain) -> Distribution:
    if isinstance(distribution, Formula):
        return distribution  # its draws are checked one by one
    if isinstance(distribution, Levels):
        values = tuple(read_value(value, allowed) for value in distribution.values)
        if not isinstance(allowed, Levels) or not allowed.members:
            return replace(distribution, values=values)
        # Names the levels of `subsets(...)` in the solver's order. A list of all subsets counts as one.
        singles = [member for member in allowed.members if member in values]
        whole = len(singles) > 1 and set(Levels.subsets(singles).values) == set(values)
        return Levels.subsets(singles) if whole else Levels(values)
    if isinstance(allowed, Levels):
        raise InputError(f"it takes levels, not a range; list some of {', '.join(allowed.names)}")
    if allowed.integer and not distribution.integer:
        raise InputError("it takes whole numbers; use integer(low, high) or log_integer(low, high)")
    for end in (distribution.low, distribution.high):
        read_value(end, allowed)
    return distribution
