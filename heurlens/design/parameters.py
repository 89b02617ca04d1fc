"""A solver's parameters as a study samples them."""

from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from heurlens.design.distributions import Distribution, Formula
from heurlens.design.errors import InputError
from heurlens.design.expression import Expression
from heurlens.design.values import Setting, Value


@dataclass(frozen=True)
class Parameter:
    name: str
    distribution: Distribution
    when: Expression | None = None
    default: Value | None = None
    switch: str | None = None
    """What precedes the value on a command line; `--name ` if None."""

    @property
    def parents(self) -> frozenset[str]:
        """The names that its condition and its bounds depend on."""
        bounds = self.distribution.names if isinstance(self.distribution, Formula) else frozenset[str]()
        return bounds | (self.when.names if self.when else frozenset[str]())

    def is_active(self, values: Setting) -> bool:
        """Whether its condition holds, and every parameter in its bounds is active."""
        bounds = self.distribution.names if isinstance(self.distribution, Formula) else ()
        return (self.when is None or self.when.holds(values)) and all(values[x] is not None for x in bounds)


@dataclass(frozen=True)
class Parameters:
    declared: tuple[Parameter, ...]
    forbidden: tuple[Expression, ...] = ()

    @cached_property
    def parents_first(self) -> tuple[Parameter, ...]:
        by_name = {parameter.name: parameter for parameter in self.declared}
        graph = {name: sorted(parameter.parents & by_name.keys()) for name, parameter in by_name.items()}
        try:
            return tuple(by_name[name] for name in TopologicalSorter(graph).static_order())
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise InputError(f"{circle} depend on each other in a circle; remove one dependency") from None
