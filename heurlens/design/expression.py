"""The value of an expression. An inactive parameter behaves as R's NA does, which is irace's rule."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from heurlens.design.errors import InputError, suggest
from heurlens.design.syntax import Call, Literal, Name, Node, names_in, parse, walk, written_name
from heurlens.design.values import Setting, Value, spell

_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": lambda *terms: sum(terms),
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": operator.mul, "/": operator.truediv, "%": operator.mod, "//": operator.floordiv, "**": math.pow,
    "min": lambda *terms: min(terms), "max": lambda *terms: max(terms), "pmin": min, "pmax": max,
    "abs": abs, "sqrt": math.sqrt, "log": math.log, "log2": math.log2, "log10": math.log10, "exp": math.exp,
    "floor": math.floor, "ceil": math.ceil, "ceiling": math.ceil, "trunc": math.trunc,
    "round": lambda x, digits=0: round(x, int(digits)),
    "as.numeric": float, "as.integer": math.trunc,
}  # fmt: skip
_LOGIC = ("and", "or", "not", "in", "not in", "c", ":", "is.na", "isTRUE", "ifelse", "xor")
_LONGEST_SEQUENCE = 100_000


@dataclass(frozen=True)
class Expression:
    text: str
    tree: Node = field(compare=False, repr=False)

    @classmethod
    def parse(cls, text: str) -> Expression:
        return cls.of(text.strip(), parse(text))

    @classmethod
    def of(cls, text: str, tree: Node) -> Expression:
        """Wraps a tree, after checking that each function in it exists."""
        for node in walk(tree):
            if isinstance(node, Call) and node.function not in (*_ARITHMETIC, *_COMPARISONS, *_LOGIC):
                mend = suggest(node.function, [name for name in _ARITHMETIC if name.isalnum()])
                raise InputError(f"'{node.function}' in {text!r} is not a function; {mend}")
        return cls(text, tree)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(names_in(self.tree))

    @property
    def compared_texts(self) -> Iterator[tuple[str, str]]:
        """Each name that is tested for equality with a quoted text, and that text."""
        for node in walk(self.tree):
            if isinstance(node, Call) and node.function in ("==", "!=", "in", "not in"):
                names = [side.name for side in node.arguments if isinstance(side, Name)]
                for part in walk(node):
                    if len(names) == 1 and isinstance(part, Literal) and isinstance(part.value, str):
                        yield names[0], part.value

    def given(self, constants: Mapping[str, float]) -> Expression:
        """The expression with these names' values written in."""

        def filled(node: Node) -> Node:
            if isinstance(node, Call):
                return Call(node.function, tuple(map(filled, node.arguments)))
            return (
                Literal(constants[node.name]) if isinstance(node, Name) and node.name in constants else node
            )

        return Expression(self.text, filled(self.tree))

    def require_names_among(self, known: Iterable[str]) -> None:
        known = list(known)
        for name in sorted(self.names.difference(known)):
            raise InputError(f"'{name}' in {self.text!r} is not defined; {suggest(name, known)}")

    def holds(self, values: Setting) -> bool:
        """Whether the condition is true. It is false if its outcome depends on an inactive parameter."""
        return bool(self._value(values))

    def number(self, values: Setting) -> float:
        result = self._value(values)
        if not isinstance(result, int | float) or not math.isfinite(result):
            raise InputError(f"{self.text!r} does not come to a finite number; mend the arithmetic")
        return float(result)

    def _value(self, values: Setting) -> Any:
        try:
            return _evaluate(self.tree, values)
        except KeyError:
            self.require_names_among(values)
            raise
        except (ArithmeticError, TypeError, ValueError) as error:
            raise InputError(f"cannot work out {self.text!r} ({error}); mend the arithmetic") from None


def failure_rule(failed: Value | None, cost: str) -> Expression | None:
    """Parses `failed`. A bare number means `cost == number`, and `false` means no rule."""
    if failed is None or spell(failed).strip().lower() == "false":
        return None
    rule = Expression.parse(spell(failed))
    return rule if rule.names else Expression.parse(f"{written_name(cost)} == {rule.text}")


def _evaluate(node: Node, values: Setting) -> Any:
    if isinstance(node, Literal):
        return node.value
    if isinstance(node, Name):
        value = values[node.name]
        return None if value != value else value  # a table holds NaN for inactive
    function, arguments = node.function, [_evaluate(argument, values) for argument in node.arguments]
    if function == "c":
        return [item for part in arguments for item in (part if isinstance(part, list) else [part])]
    if function == "isTRUE":
        return arguments == [True]
    if function == "ifelse":
        test, yes, no = arguments
        return None if test is None else yes if test else no
    if function == "is.na":
        return arguments == [None]
    if function in ("in", "not in"):
        item, among = arguments
        among = among if isinstance(among, list) else [among]
        return any(_compare("==", item, other) for other in among) == (function == "in")
    if function in ("and", "or"):
        decisive = function == "or"
        if any(truth is not None and bool(truth) == decisive for truth in arguments):
            return decisive
        return None if None in arguments else not decisive
    if function in _COMPARISONS:
        return _compare(function, *arguments)
    if None in arguments:
        return None
    if function == "not":
        return not arguments[0]
    if function == "xor":
        first, second = arguments
        return bool(first) != bool(second)
    if function == ":":
        start, end = map(float, arguments)
        if abs(end - start) > _LONGEST_SEQUENCE:
            raise ValueError(f"a sequence has at most {_LONGEST_SEQUENCE:,} values")
        return [start + math.copysign(step, end - start) for step in range(int(abs(end - start)) + 1)]
    return float(_ARITHMETIC[function](*map(float, arguments)))


def _compare(relation: str, left: Any, right: Any) -> bool | None:
    if left is None or right is None:
        return None
    if isinstance(left, str) or isinstance(right, str):
        truth = isinstance(left, bool) or isinstance(right, bool)
        left, right = (spell(side).lower() if truth else spell(side) for side in (left, right))
    return bool(_COMPARISONS[relation](left, right))
