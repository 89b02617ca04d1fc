"""What an analysis knows about the columns of a run table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from heurlens.design.domains import Domain, Levels
from heurlens.design.errors import InputError, suggest
from heurlens.design.expression import Expression
from heurlens.design.values import Setting, Value

MOST_CONTEXT_VALUES = 8


@dataclass(frozen=True)
class Factor:
    """A parameter or a feature."""

    name: str
    domain: Domain
    role: Literal["parameter", "feature"] = "parameter"
    as_observed: bool = False
    """The domain gives only the range; the distribution is the one observed in the runs."""
    when: Expression | None = None
    default: Value | None = None
    default_adapts: bool = False
    """The default depends on the instance: the solver chooses it when a setting holds None."""
    context: bool = False
    """A feature that the experimenter sets, such as a budget. The same instance is run at several values."""

    @property
    def constant(self) -> bool:
        domain = self.domain
        return len(domain.values) == 1 if isinstance(domain, Levels) else domain.low == domain.high


@dataclass(frozen=True)
class Space:
    factors: tuple[Factor, ...]
    forbidden: tuple[Expression, ...] = ()
    dependent_features: tuple[tuple[str, ...], ...] = ()
    """Groups of features that were not drawn independently of each other."""

    def __iter__(self) -> Iterator[Factor]:
        return iter(self.factors)

    def __getitem__(self, name: str) -> Factor:
        for factor in self.factors:
            if factor.name == name:
                return factor
        raise InputError(f"'{name}' is neither a parameter nor a feature; {suggest(name, self.names)}")

    @property
    def names(self) -> list[str]:
        return [factor.name for factor in self.factors]

    @property
    def parameters(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.role == "parameter"]

    @property
    def features(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.role == "feature"]

    @property
    def contexts(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.context]

    @property
    def default(self) -> dict[str, Value | None] | None:
        """The solver's default setting, if every parameter that it activates has one."""
        setting = self.switch_off_inactive({factor.name: factor.default for factor in self.parameters})
        active = [factor for factor in self.parameters if factor.when is None or factor.when.holds(setting)]
        known = all(factor.default_adapts or setting[factor.name] is not None for factor in active)
        return setting if known else None

    def switch_off_inactive(self, setting: Setting) -> dict[str, Value | None]:
        """The setting with None for each parameter whose condition fails."""
        given = dict.fromkeys(self.names) | dict(setting)
        conditions = {factor.name: factor.when for factor in self.factors if factor.when}
        current = given
        for _ in conditions:  # each pass resolves one more level of nested conditions
            settled = given | {name: None for name, when in conditions.items() if not when.holds(current)}
            if settled == current:
                break
            current = settled
        return {name: current[name] for name in setting}

    def independent_features(self, name: str) -> list[str]:
        """The features drawn independently of this one; none if it is a parameter."""
        tied = {name}.union(*(group for group in self.dependent_features if name in group))
        return [each.name for each in self.features if each.name not in tied and self[name].role == "feature"]

    def is_active(self, factor: Factor, setting: Setting) -> bool:
        return factor.when is None or factor.when.holds(dict.fromkeys(self.names) | dict(setting))

    def allows(self, setting: Setting) -> bool:
        values = dict.fromkeys(self.names) | dict(setting)
        return not any(rule.holds(values) for rule in self.forbidden)


def joined(names: Sequence[str], pairs: Iterable[tuple[str, str]]) -> tuple[tuple[str, ...], ...]:
    """The connected components, of two names or more, of the graph whose edges are `pairs`."""
    group = {name: frozenset([name]) for name in names}
    for first, second in pairs:
        if first in group and second in group:
            both = group[first] | group[second]
            group |= dict.fromkeys(both, both)
    groups = [members for members in dict.fromkeys(group.values()) if len(members) > 1]
    return tuple(tuple(name for name in names if name in members) for members in groups)
