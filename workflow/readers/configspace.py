"""SMAC's parameter space, from ConfigSpace's JSON or from a PCS file of either syntax."""

import re
from dataclasses import replace
from typing import Any

from heurlens.analysis.roles.dependence import written_name, written_value
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.space import Factor, Space
from heurlens.readers.log import read_rules

_RELATIONS = {
    "EQ": "==", "EQUALS": "==", "NEQ": "!=", "LT": "<", "LESS": "<", "LE": "<=",
    "GT": ">", "GREATER": ">", "GE": ">=",
}  # fmt: skip
_PCS_PARAMETER = re.compile(
    r"(?P<name>[^\s{\[|]+)\s*(?P<type>[a-z]*)\s*(\{(?P<levels>.*)\}|\[(?P<low>.*?),(?P<high>.*?)\])"
    r"\s*\[(?P<default>.*)\]\s*(?P<flags>[a-z ]*)"
)
_PCS_CLAUSE = re.compile(r"([^\s=!<>&|{,]+)\s*(?:\sin\s*\{(.*?)\}|(==|!=|=|<|>)\s*([^\s,&|}]+))")


def from_json(space: dict[str, Any]) -> Space:
    factors = [_json_factor(entry) for entry in space["hyperparameters"]]
    conditions = [(rule["child"], _json_rule(rule)) for rule in space.get("conditions", [])]
    return _space(factors, conditions, [_json_rule(rule) for rule in space.get("forbiddens", [])])


def from_pcs(text: str) -> Space:
    factors, conditions, forbidden = [], [], []
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.partition("#")[0].strip()
        if line.startswith("{"):
            forbidden.append(" and ".join(map(_pcs_clause, _PCS_CLAUSE.finditer(line))))
        elif match := _PCS_PARAMETER.fullmatch(line):
            factors.append(_pcs_factor(match))
        elif "|" in line:
            child, _, condition = line.partition("|")
            conditions.append((child.strip(), _PCS_CLAUSE.sub(_pcs_clause, condition).strip()))
        elif line and not line.endswith(":"):
            raise InputError(
                f"line {number} is no parameter, condition or forbidden setting; mend or remove it"
            )
    return _space(factors, conditions, forbidden)


def _space(factors: list[Factor], conditions: list[tuple[str, str]], forbidden: list[str]) -> Space:
    names = [factor.name for factor in factors]

    def with_condition(factor: Factor) -> Factor:
        texts = [text for child, text in conditions if child == factor.name]
        when = read_rules(texts if len(texts) < 2 else [_joined("and", texts)], names)
        return replace(factor, when=when[0]) if when else factor

    return Space(tuple(map(with_condition, factors)), read_rules(forbidden, names))


def _joined(word: str, texts: list[str]) -> str:
    return f" {word} ".join(f"({text})" for text in texts)


def _json_factor(entry: dict[str, Any]) -> Factor:
    name, default = entry["name"], entry.get("default_value", entry.get("default", entry.get("value")))
    if "lower" in entry:
        integer = entry["type"].endswith("_int")
        return Factor(name, Range(entry["lower"], entry["upper"], integer, entry["log"]), default=default)
    values = entry.get("choices") or entry.get("sequence") or [entry["value"]]
    return Factor(name, Levels(tuple(map(level, values)), "sequence" in entry), default=level(default))


def level(choice: Any) -> Any:
    """A choice of `None`, or a list, is a level of that name."""
    return choice if isinstance(choice, bool | int | float | str) else str(choice)


def _json_rule(rule: dict[str, Any]) -> str:
    kind = rule["type"].rpartition("_")[2]
    if kind in ("AND", "OR"):
        return _joined(kind.lower(), list(map(_json_rule, rule.get("conditions") or rule["clauses"])))
    left = written_name(rule.get("parent") or rule.get("left") or rule["name"])
    if kind == "IN":
        return f"{left} in [{', '.join(written_value(level(value)) for value in rule['values'])}]"
    right = written_name(rule["right"]) if "right" in rule else written_value(level(rule["value"]))
    return f"{left} {_RELATIONS[rule.get('lambda', kind)]} {right}"


def _pcs_factor(match: re.Match[str]) -> Factor:
    name, default = match["name"], match["default"].strip()
    if match["levels"] is not None:
        levels = tuple(value.strip() for value in match["levels"].split(","))
        return Factor(name, Levels(levels, ordered=match["type"] == "ordinal"), default=default)
    integer = match["type"] == "integer" or "i" in match["flags"]
    domain = Range(float(match["low"]), float(match["high"]), integer, "l" in match["flags"])
    return Factor(name, domain, default=int(float(default)) if integer else float(default))


def _pcs_clause(match: re.Match[str]) -> str:
    name, among, relation, value = match.groups()
    if among is not None:
        return f"{written_name(name)} in [{', '.join(written_value(v.strip()) for v in among.split(','))}]"
    right = value if relation in "<>" else written_value(value)
    return f"{written_name(name)} {'==' if relation == '=' else relation} {right}"
