"""irace's `parameters.txt`: rows of `name "switch" type (domain) | condition`, and its two sections."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from heurlens.design.distributions import Distribution, Formula
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, located
from heurlens.design.expression import Expression
from heurlens.design.parameters import Parameter, Parameters
from heurlens.design.syntax import Call, Literal, Node, parse
from heurlens.design.text import read_text
from heurlens.design.values import spell

MAX_BYTES = 1_000_000
MAX_LEVELS = 10_000
DEFAULT_DIGITS = 4

_FIELDS = {
    r"([\w.]+)\s+": "start the row with a name of letters, digits, . and _",
    r'"([^"]*)"\s*': 'put the switch in double quotes after the name, as in "--ants "',
    r"(?i)([ir]\s*,\s*log|[irco])\b\s*": "give the type after the switch: i, r, c, o, i,log or r,log",
    r"\(([^|]*)\)\s*": "put the values in brackets after the type, as in (1, 10)",
    r"(?:\|(.*)|$)": "put | before a condition",
}
_SHAPES = {"i": "integer", "r": "uniform", "i,log": "log_integer", "r,log": "log_uniform"}


class Line(NamedTuple):
    place: str
    text: str


def read_parameters(path: Path) -> Parameters:
    with located(path):
        rows, forbidden, options = _sections(read_text(path, MAX_BYTES, "a parameter file"))
        if not rows:
            raise InputError('it defines no parameter; add rows such as: ants "--ants " i (5, 100)')
        declared = _read_rows(rows, _read_digits(options))
        for row, parameter in zip(rows, declared.values(), strict=True):
            with located(row.place):
                _check_parents(parameter, declared)
        parameters = Parameters(tuple(declared.values()), tuple(_read_rule(r, declared) for r in forbidden))
        _ = parameters.parents_first  # raises on a circular dependency
        return parameters


def _sections(text: str) -> list[list[Line]]:
    sections: dict[str, list[Line]] = {"": [], "[forbidden]": [], "[global]": []}
    current = ""
    for number, written in enumerate(text.split("\n"), start=1):
        line = written.partition("#")[0].strip()  # as in irace, even inside quotes
        if line and line.lower() in sections:
            current = line.lower()
        elif line:
            sections[current].append(Line(f"line {number}", line))
    return list(sections.values())


def _read_digits(options: list[Line]) -> int:
    digits = DEFAULT_DIGITS
    for line in options:
        match = re.fullmatch(r"(?i)digits\s*=\s*(1[0-5]|[1-9])", line.text)
        if match is None:
            raise InputError(f"{line.place}: [global] takes only `digits = N`; give an N from 1 to 15")
        digits = int(match[1])
    return digits


def _read_rows(rows: list[Line], digits: int) -> dict[str, Parameter]:
    declared: dict[str, Parameter] = {}
    for row in rows:
        with located(row.place):
            name, switch, kind, domain, condition = _split(row.text)
            if name in declared:
                raise InputError(f"'{name}' is defined twice; remove or rename one")
            shape = _SHAPES.get("".join(kind.lower().split()))
            values = _read_range(shape, domain, digits) if shape else _read_levels(domain, kind in "oO")
            when = None if condition is None else Expression.parse(condition)
            declared[name] = Parameter(name, values, when, switch=switch)
    return declared


def _split(row: str) -> list[str]:
    fields = []
    for pattern, mend in _FIELDS.items():
        match = re.match(pattern, row)
        if match is None:
            raise InputError(f"cannot read {row[:30]!r}; {mend}" if row else f"the row ends early; {mend}")
        fields.append(match[1])
        row = row[match.end() :]
    return fields


def _read_levels(domain: str, ordered: bool) -> Levels:
    """Levels are text, as in irace: `0.50` reaches the runner as it is written."""
    levels = [quoted or bare.strip() for quoted, bare in re.findall(r'"([^"]*)"|([^,\s][^,]*)', domain)]
    if len(levels) > MAX_LEVELS:
        raise InputError(f"it has over {MAX_LEVELS:,} levels; use a range")
    return Levels(tuple(levels), ordered)


def _read_range(shape: str, domain: str, digits: int) -> Distribution:
    pair = parse(f"({domain})")
    if not (isinstance(pair, Call) and pair.function == "c" and len(pair.arguments) == 2):
        raise InputError(f"({domain[:40]}) is not a range; write (low, high), or use the type c for a list")
    integer = shape.endswith("integer")
    bounds = tuple(
        _read_bound(f"{shape}({domain})", node, 0 if integer else digits) for node in pair.arguments
    )
    formula = Formula(shape, bounds, None if integer else digits)
    return formula if formula.names else formula.domain({})


def _read_bound(text: str, node: Node, digits: int) -> Expression:
    if isinstance(node, Literal) and isinstance(node.value, str):
        node = parse(node.value)
    bound = Expression.of(text, node)
    if bound.names:  # irace truncates an integer parameter's computed bound
        return bound if digits else Expression.of(text, Call("trunc", (node,)))
    value = bound.number({})
    if not math.isclose(round(value, digits), value, rel_tol=1e-12) and digits < 15:
        fault = f"has over {digits} decimals" if digits else "is not a whole number"
        mend = "end the file with the lines `[global]` and `digits = N`" if digits else "use the type r"
        raise InputError(f"the bound {spell(value)} {fault}; round it, or {mend}")
    return bound


def _check_parents(parameter: Parameter, declared: dict[str, Parameter]) -> None:
    if parameter.when:
        parameter.when.require_names_among(declared)
    if isinstance(parameter.distribution, Formula):
        for bound in parameter.distribution.arguments:
            bound.require_names_among(declared)
        for name in sorted(parameter.distribution.names):
            if isinstance(declared[name].distribution, Levels):
                raise InputError(f"a bound hangs on '{name}', which is not a number; give it the type i or r")


def _read_rule(line: Line, names: Iterable[str]) -> Expression:
    with located(line.place):
        rule = Expression.parse(line.text)
        rule.require_names_among(names)
        return rule
