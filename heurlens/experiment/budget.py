"""A study's `budget` or `seconds`: arithmetic in the instance's features and the run's setting."""

from collections.abc import Mapping
from dataclasses import dataclass

from heurlens.design.distributions import Distribution
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError
from heurlens.design.expression import Expression
from heurlens.design.read_parameters import check_levels
from heurlens.design.syntax import written_name
from heurlens.design.values import Setting, Value, spell
from heurlens.experiment.entry import Entry


@dataclass(frozen=True)
class BudgetFormula:
    expression: Expression
    effort: float
    domains: Mapping[str, Distribution]
    """The domain of every parameter in a run's setting."""

    def __post_init__(self) -> None:
        check_levels(self.expression, self.domains)

    def uses_setting(self, entry: Entry) -> bool:
        return not self.expression.names <= {*entry.quantities, "effort"}

    def amount(self, entry: Entry, setting: Setting) -> float:
        """The budget of one run. If a name is both a feature and a parameter, the feature is used."""
        of_instance = {**entry.quantities, "effort": self.effort}
        known = self._terms(setting) | of_instance if self.uses_setting(entry) else of_instance
        self.expression.require_names_among(known)
        used = {name: known[name] for name in sorted(self.expression.names - of_instance.keys())}
        try:
            amount = self.expression.number(known)
        except InputError as error:
            raise _explained(error, used) from None
        if not 0 < amount < 2**62:
            message = f"it comes to {amount:g} on {entry.name}; keep it above 0 and under 2 ** 62"
            raise _explained(InputError(message), used)
        return amount

    def _terms(self, setting: Setting) -> dict[str, Value | None]:
        """The parameters, and for each `subsets` its size and a 1 or 0 for each member."""
        terms: dict[str, Value | None] = {}
        for name, domain in self.domains.items():
            if isinstance(domain, Levels) and domain.members:
                level = setting.get(name)
                chosen = () if level is None else domain.members_of(spell(level))
                terms[f"{name}.size"] = len(chosen)
                terms |= {f"{name}.{member}": int(member in chosen) for member in domain.members}
        return terms | {name: setting.get(name) for name in self.domains}


def _explained(error: InputError, used: Setting) -> InputError:
    """The error, with the setting that caused it."""
    values = [f"{name} = {'NA' if value is None else spell(value)}" for name, value in used.items()]
    message = f"with {', '.join(values)}: {error}" if values else str(error)
    if missing := [written_name(name) for name, value in used.items() if value is None]:
        message += (
            ". NA is an inactive parameter, or a default that the solver fits to the instance; "
            f"give a number in its place with ifelse(is.na({missing[0]}), NUMBER, {missing[0]})"
        )
    return InputError(message)
