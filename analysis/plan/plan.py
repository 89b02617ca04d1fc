"""A plan with every choice made, and its YAML."""

from dataclasses import dataclass
from html import escape
from itertools import combinations
from typing import Any

import yaml

from heurlens.analysis.runs import Runs
from heurlens.design.regression_options import Effects, Names, PlanOptions, Response

Effect = tuple[str, ...]


def with_implied(effects: Effects, parents: Effects = ()) -> Effects:
    """The effects and their lower-order terms, lowest first, each once, without those among `parents`."""
    found: dict[frozenset[str], Effect] = {}
    for effect in sorted(effects, key=len):
        for order in range(len(effect)):
            for part in combinations(effect, order + 1):
                found.setdefault(frozenset(part), part)
    known = set(map(frozenset, parents))
    return tuple(sorted((part for key, part in found.items() if key not in known), key=len))


def times(effect: Effect) -> str:
    return " × ".join(effect)


def effect_name(effect: Effect) -> str:
    """As the result tables have it."""
    return ":".join(sorted(effect))


class _Dumper(yaml.SafeDumper):
    """Lists and codings on one line, and quotes around any text that a reader could take for a number."""

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, tuple | list):
            return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)
        if isinstance(data, dict) and ("form" in data or "power" in data):
            return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=True)
        if isinstance(data, str) and not data[:1].isalpha():
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="'")
        return super().represent_data(data)

    def ignore_aliases(self, data: Any) -> bool:
        return True


class Plan(PlanOptions):
    """Complete: each factor has its coding, and each implied term is listed."""

    response: Response
    random: Effects = ()
    screened: Names = ()

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for effect in self.effects + self.unmoderated for name in effect))

    def but(self, **changes: Any) -> Plan:
        return self.model_copy(update=changes)

    def noting(self, topic: str, reason: str) -> Plan:
        return self.but(reasons=self.reasons | {topic: reason})

    def with_formula(self, runs: Runs) -> Plan:
        power, multiply, cost = self.response.power, self.response.multiply, runs.response
        left = f"log({cost})" if power == 0 else cost if power == 1 else f"{cost}^{power:g}"
        left = left if multiply == 1 else f"{multiply:g} * {left}"
        unit = "family" if runs.family_of else runs.instance
        instance = unit if runs.design.blocked and runs.instance_count > 1 else None
        random = " + ".join(["1", *map(":".join, self.random)])
        return self.but(
            formula=f"{left} ~ {self.fixed_part}" + (f" + ({random} | {instance})" if instance else "")
        )

    def to_yaml(self) -> str:
        written = self.model_dump(exclude_defaults=True)
        # If omitted, `random` and `screened` would be read back as "all".
        written |= {"format": self.format, "random": self.random, "screened": self.screened}
        for key in {"effects", "unmoderated", "random", "explored"} & written.keys():
            written[key] = [effect[0] if len(effect) == 1 else effect for effect in written[key]]
        ordered = {key: written[key] for key in type(self).model_fields if key in written}
        return yaml.dump(ordered, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)

    def documents(self) -> dict[str, str]:
        return {"plan.yaml": self.to_yaml()}

    def __repr__(self) -> str:
        return self.to_yaml()

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.to_yaml())}</pre>"


@dataclass(frozen=True)
class Plans:
    main: Plan
    named: dict[str, Plan]
    skipped: dict[str, str]
    """The named plans that do not suit the study, and why."""
    notes: tuple[str, ...] = ()
    """What had to be changed in the user's own main plan."""

    def documents(self) -> dict[str, str]:
        named = {f"plans/{name}.yaml": plan.to_yaml() for name, plan in self.named.items()}
        return self.main.documents() | named
