"""Distributions as a study writes them, such as `integer(1, 100)` or `subsets(Greedy, Regret2)`."""

import math
import re
from dataclasses import dataclass

from heurlens.design.domains import Domain, EmptyRange, Levels, Range
from heurlens.design.errors import InputError, suggest
from heurlens.design.expression import Expression
from heurlens.design.syntax import Call, Name, parse
from heurlens.design.values import Setting, Value, spell

SHAPES = {
    "integer": "low, high",
    "uniform": "low, high",
    "log_integer": "low, high",
    "log_uniform": "low, high",
    "triangular": "low, mode, high",
}
_LISTS = ("subsets", "ordinal")
_CALL = re.compile(r"\s*(\w+)\s*\((.*)", re.DOTALL)
_LARGEST_INTEGER = 2**53


@dataclass(frozen=True)
class Formula:
    """A range whose bounds depend on other values. With the shape `constant`, a single computed number."""

    shape: str
    arguments: tuple[Expression, ...]
    digits: int | None = None

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(argument.names for argument in self.arguments))

    def crossed_by(self, name: str) -> Expression:
        """The condition that the named value lies outside these bounds."""
        below, above = (
            Call(side, (Name(name), self.arguments[end].tree)) for side, end in (("<", 0), (">", -1))
        )
        return Expression(f"{name} outside its bounds", Call("or", (below, above)))

    def domain(self, values: Setting) -> Domain:
        numbers = [argument.number(values) for argument in self.arguments]
        if self.shape == "constant":
            return Levels((_plain(numbers[0]),))
        low, high = numbers[0], numbers[-1]
        integer = self.shape.endswith("integer")
        if integer and max(-low, high) > _LARGEST_INTEGER:
            raise InputError("whole numbers stop at 2 ** 53; lower the bounds")
        if integer and low <= high:
            # Rounding first keeps 1e5 * 0.07 = 7000.000000000001 at 7000.
            low, high = math.ceil(round(low, 6)), math.floor(round(high, 6))
            if low > high:
                raise EmptyRange("the range holds no whole number; widen it, or use uniform(low, high)")
        mode = numbers[1] if self.shape == "triangular" else None
        return Range(low, high, integer, self.shape.startswith("log_"), mode, self.digits)


Distribution = Domain | Formula


def domain_of(distribution: Distribution, values: Setting) -> Domain:
    return distribution.domain(values) if isinstance(distribution, Formula) else distribution


def read_distribution(
    written: Value | list[Value], constants: Setting, others: frozenset[str]
) -> Distribution:
    """Parses a YAML entry. Its arithmetic may use `constants`, and the `others` drawn before it."""
    if isinstance(written, list):
        values = tuple(map(_level, written))
        if values and all(type(value) in (int, float) for value in values):
            return Levels(tuple(sorted(values, key=float)), ordered=True)
        return Levels(values)
    if not isinstance(written, str):
        return Levels((written,))
    call = _CALL.match(written)
    if call and call[1].lower() in _LISTS:
        return _read_list(call[1].lower(), call[2])
    known = {*constants, *others}
    formula = _read_range(written) if call and call[1].lower() in SHAPES else _read_number(written, call)
    if formula is None or not (call or _is_arithmetic(written, formula, known) or written in constants):
        return Levels((_level(written),))
    for argument in formula.arguments:
        argument.require_names_among(known)
    return formula if formula.names & others else formula.domain(constants)


def read_value(written: Value, allowed: Domain) -> Value:
    """Converts a written value to the domain's own type and spelling, or raises InputError."""
    if isinstance(allowed, Levels):
        text = spell(written)
        matches = [level for level in allowed.values if spell(level) == text]
        matches = matches or [level for level in allowed.values if _alike(level, text, allowed.members)]
        if len(matches) != 1:
            raise InputError(f"'{text}' is not a level; {suggest(text, allowed.names)}")
        return matches[0]
    kind = "a whole number" if allowed.integer else "a number"
    try:
        number = float(written)
    except ValueError, OverflowError:
        number = math.nan
    if not allowed.low <= number <= allowed.high or (allowed.integer and not number.is_integer()):
        span = f"from {spell(allowed.low)} to {spell(allowed.high)}"
        raise InputError(f"{spell(written)} is not allowed; give {kind} {span}")
    return int(number) if allowed.integer else number


def _alike(level: Value, text: str, members: tuple[str, ...]) -> bool:
    """Whether they are equal, ignoring letter case and the order of a subset's members."""
    name, text = spell(level).lower(), text.lower()
    parts = [member.lower() for member in members if member.lower() in name]
    return name == text or (bool(parts) and len(name) == len(text) and all(part in text for part in parts))


def _read_list(kind: str, rest: str) -> Levels:
    names = [name.strip().strip("'\"") for name in rest.rstrip().removesuffix(")").split(",")]
    if not rest.rstrip().endswith(")") or not all(names):
        raise InputError(f"cannot read the names; write {kind}(first, second, ...)")
    return Levels.subsets(names) if kind == "subsets" else Levels(tuple(map(_level, names)), ordered=True)


def _read_range(written: str) -> Formula:
    tree = parse(written)
    shape = tree.function.lower() if isinstance(tree, Call) else ""
    if not isinstance(tree, Call) or shape not in SHAPES:
        raise InputError(f"{written!r} computes with a distribution; move the arithmetic into its bounds")
    if len(tree.arguments) != SHAPES[shape].count(",") + 1:
        raise InputError(f"{written!r} has the wrong number of arguments; write {shape}({SHAPES[shape]})")
    return Formula(shape, tuple(Expression.of(written, argument) for argument in tree.arguments))


def _read_number(written: str, call: re.Match[str] | None) -> Formula | None:
    try:
        return Formula("constant", (Expression.parse(written),))
    except InputError:
        if call:
            mend = suggest(call[1], [*SHAPES, *_LISTS])
            raise InputError(f"'{call[1]}' is not a distribution; {mend}") from None
        return None


def _is_arithmetic(written: str, formula: Formula, known: set[str]) -> bool:
    """True for `2 * effort` and `2*effort`; false for the levels `2-opt`, `1-2` and `data/large`."""
    return bool(
        re.search(r"\S [-+*/^]+ \S", written) or (re.search("[*/^]", written) and formula.names <= known)
    )


def _level(value: Value) -> Value:
    """Text that spells a number exactly is that number; `01` and `1e5x` stay text."""
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?", value):
        number = _plain(float(value))
        return number if "e" in value.lower() or spell(number) == value else value
    return value


def _plain(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) <= _LARGEST_INTEGER else number


def write_distribution(distribution: Distribution) -> str | list[str]:
    """The distribution in the config's notation."""
    if isinstance(distribution, Formula):
        texts = list(dict.fromkeys(argument.text for argument in distribution.arguments))
        return texts[0] if len(texts) == 1 else f"{distribution.shape}({', '.join(texts)})"
    if isinstance(distribution, Levels):
        members = ", ".join(distribution.members)
        return f"subsets({members})" if members else list(distribution.names)
    numbers = [distribution.low, distribution.mode, distribution.high]
    arguments = ", ".join(spell(float(number)) for number in numbers if number is not None)
    return f"{distribution.shape}({arguments})"
