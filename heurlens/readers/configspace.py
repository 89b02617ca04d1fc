"""SMAC's parameter space, from ConfigSpace's JSON or from a PCS file of either syntax."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.space import Factor, Space
from heurlens.design.syntax import written_membership, written_name, written_value
from heurlens.design.values import Value, spell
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
    factors = {entry["name"]: _json_factor(entry) for entry in space["hyperparameters"]}
    rules = space.get("conditions", [])
    children = {rule["child"] for rule in rules}
    conditions = [(rule["child"], _json_rule(rule, factors, children)) for rule in rules]
    return _space(
        factors, conditions, [_json_rule(rule, factors, ()) for rule in space.get("forbiddens", [])]
    )


def from_pcs(text: str) -> Space:
    factors, conditions, forbidden = {}, [], []
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.partition("#")[0].strip()
        if line.startswith("{"):
            forbidden.append(line)
        elif match := _PCS_PARAMETER.fullmatch(line):
            factors[match["name"]] = _pcs_factor(match)
        elif "|" in line:
            conditions.append(line.split("|", 1))
        elif line and not line.endswith(":"):
            raise InputError(
                f"line {number} is no parameter, condition or forbidden setting; mend or remove it"
            )
    clause = partial(_pcs_clause, factors)
    return _space(
        factors,
        [(child.strip(), _PCS_CLAUSE.sub(clause, condition).strip()) for child, condition in conditions],
        [" and ".join(map(clause, _PCS_CLAUSE.finditer(line))) for line in forbidden],
    )


def _space(factors: dict[str, Factor], conditions: list[tuple[str, str]], forbidden: list[str]) -> Space:
    names = list(factors)

    def with_condition(factor: Factor) -> Factor:
        texts = [text for child, text in conditions if child == factor.name]
        when = read_rules(texts if len(texts) < 2 else [_joined("and", texts)], names)
        return replace(factor, when=when[0]) if when else factor

    return Space(tuple(map(with_condition, factors.values())), read_rules(forbidden, names))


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
    """A choice as a level. `None` and lists become text."""
    return choice if isinstance(choice, bool | int | float | str) else str(choice)


def _json_rule(rule: dict[str, Any], factors: dict[str, Factor], conditional: Collection[str]) -> str:
    kind = rule["type"].rpartition("_")[2]
    if kind in ("AND", "OR"):
        parts = rule.get("conditions") or rule["clauses"]
        return _joined(kind.lower(), [_json_rule(part, factors, conditional) for part in parts])
    name = rule.get("parent") or rule.get("left") or rule["name"]
    if kind == "IN":
        return written_membership(name, map(level, rule["values"]))
    relation = _RELATIONS[rule.get("lambda", kind)]
    if "right" in rule:
        return f"{written_name(name)} {relation} {written_name(rule['right'])}"
    text = _compared(factors[name], relation, level(rule["value"]))
    # In ConfigSpace's sampling, `!=` is true for an inactive parent.
    return f"is.na({written_name(name)}) or {text}" if relation == "!=" and name in conditional else text


def _compared(factor: Factor, relation: str, value: Value) -> str:
    """An ordinal's levels compare by their places, and not by their spelling."""
    domain = factor.domain
    if isinstance(domain, Levels) and relation[0] in "<>":
        place = domain.names.index(spell(value))
        start, stop = (
            (0, place + (relation == "<=")) if relation[0] == "<" else (place + (relation == ">"), None)
        )
        return written_membership(factor.name, domain.values[start:stop])
    return f"{written_name(factor.name)} {relation} {written_value(value)}"


def _pcs_factor(match: re.Match[str]) -> Factor:
    name, default = match["name"], match["default"].strip()
    if match["levels"] is not None:
        levels = tuple(value.strip() for value in match["levels"].split(","))
        return Factor(name, Levels(levels, ordered=match["type"] == "ordinal"), default=default)
    integer = match["type"] == "integer" or "i" in match["flags"]
    domain = Range(float(match["low"]), float(match["high"]), integer, "l" in match["flags"])
    return Factor(name, domain, default=int(float(default)) if integer else float(default))


def _pcs_clause(factors: dict[str, Factor], match: re.Match[str]) -> str:
    name, among, relation, value = match.groups()
    if among is not None:
        return written_membership(name, (value.strip() for value in among.split(",")))
    factor = factors[name]
    return _compared(
        factor,
        "==" if relation == "=" else relation,
        float(value) if isinstance(factor.domain, Range) else value,
    )
