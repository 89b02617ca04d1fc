"""Drawing a setting and its run's seed."""

from heurlens.design.distributions import domain_of
from heurlens.design.domains import EmptyRange, Levels, Range
from heurlens.design.errors import InputError, located
from heurlens.design.parameters import Parameters
from heurlens.design.seeds import Place, share_at
from heurlens.design.splits import SPLITS
from heurlens.design.values import Setting, Value

MAX_REDRAWS = 10_000
_ANY_SEED = Range(1, 2**31 - 1, integer=True)


def draw_setting(parameters: Parameters, place: Place, known: Setting) -> dict[str, Value | None]:
    """A setting that no rule forbids. Conditions and bounds may also use the `known` values."""
    cause = "every setting drawn is forbidden; loosen the forbidden conditions"
    for attempt in range(MAX_REDRAWS):
        try:
            values = _draw_values(parameters, (*place, attempt), known)
        except EmptyRange as error:
            cause = str(error)
            continue
        if not any(rule.holds(values) for rule in parameters.forbidden):
            return {parameter.name: values[parameter.name] for parameter in parameters.declared}
    raise InputError(cause)


def _draw_values(parameters: Parameters, place: Place, known: Setting) -> dict[str, Value | None]:
    values = dict(known)
    for parameter in parameters.parents_first:
        name, distribution = parameter.name, parameter.distribution
        with located(name):
            if parameter.is_active(values):
                values[name] = domain_of(distribution, values).draw(share_at((*place, name)))
            else:
                values[name] = None
    return values


def draw_seed(parameters: Parameters, place: Place, split: str | None, repeat: int = 1) -> int:
    """A run's seed. In a wide range, each split takes every third number, so splits share no seed."""
    listed = [parameter.distribution for parameter in parameters.declared if parameter.name == "seed"]
    domain = domain_of(listed[0], {}) if listed else _ANY_SEED
    if isinstance(domain, Levels):  # the repeats take the listed seeds in turn
        first = int(share_at((*place, "seed")) * len(domain.values))
        return int(domain.values[(first + repeat - 1) % len(domain.values)])
    seed = int(domain.draw(share_at((*place, "seed", *([repeat] if repeat > 1 else [])))))
    if split is None or domain.high - domain.low < 100:
        return seed
    seed += (SPLITS.index(split) - seed) % len(SPLITS)
    return seed if seed <= domain.high else seed - len(SPLITS)
