"""Text to syntax trees, for arithmetic, distributions and conditions. Nothing is ever `eval`ed.

Python's and R's spellings are both read (`and` or `&&`, `in` or `%in%`, `**` or `^`), so that a condition
from an irace file stands as it is. Python's own parser would refuse names such as `lambda` or `tabu.size`.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from heurlens.design.errors import InputError
from heurlens.design.values import Value, spell

MAX_DEPTH = 100
MAX_LENGTH = 100_000

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?(?![\w.])
    | (?P<text>'[^']*'|"[^"]*")
    | (?P<quoted>`[^`]+`)
    | (?P<symbol>%in%|%/%|%%|\*\*|//|&&|\|\||[<>=!]=|[-+*/%^<>!&|()\[\],:]
        |(?:and|or|not\s+in|not|in)(?![\w.]))
    | (?P<name>[\w.]+)
    )""",
    re.VERBOSE,
)
_SYNONYMS = {
    "&&": "and", "&": "and", "||": "or", "|": "or", "!": "not",
    "^": "**",
}  # fmt: skip
_PRECEDENCE = {
    "or": 1, "and": 2,
    "==": 4, "!=": 4, "<": 4, "<=": 4, ">": 4, ">=": 4, "in": 4, "not in": 4,
    "+": 5, "-": 5, "*": 6, "/": 6, "%": 6, "//": 6, "%in%": 7, "%%": 7, "%/%": 7, ":": 8, "**": 10,
}  # fmt: skip
_PREFIX_PRECEDENCE = {"not": 3, "-": 9, "+": 9}
_SPECIALS = {"%in%": "in", "%%": "%", "%/%": "//"}
"""R's forms of these operators, which bind more tightly than Python's."""
_TRUTHS = {"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False}


class Literal(NamedTuple):
    value: Value


class Name(NamedTuple):
    name: str


class Call(NamedTuple):
    """A function or an operator, applied. A list is the function `c`, as in R."""

    function: str
    arguments: tuple[Node, ...]


Node = Literal | Name | Call


def parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the expression has over {MAX_LENGTH:,} characters; shorten it")
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    parser.expect("")
    return tree


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call):
        for argument in node.arguments:
            yield from walk(argument)


def names_in(node: Node) -> list[str]:
    return [part.name for part in walk(node) if isinstance(part, Name)]


class _Parser:
    """Precedence climbing."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.position = 0
        self.advance()

    def advance(self) -> None:
        self.start = self.position
        if self.position == len(self.text):
            self.kind, self.token = "symbol", ""
            return
        match = _TOKEN.match(self.text, self.position)
        if match is None or match.lastgroup is None:
            raise self.error("write == to compare, and put text in quotes")
        self.position, self.kind, self.token = match.end(), match.lastgroup, match[match.lastgroup]
        if self.kind == "symbol":
            self.token = _SYNONYMS.get(self.token, " ".join(self.token.split()))

    def error(self, mend: str) -> InputError:
        rest = self.text[self.start :].strip()
        place = f"at {rest[:20]!r}" if rest else "at its end"
        return InputError(f"cannot read {self.text[:80]!r} {place}; {mend}")

    def accept(self, symbol: str) -> bool:
        found = self.kind == "symbol" and self.token == symbol
        if found:
            self.advance()
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.error(f"a comma or '{symbol}' is missing" if symbol else "an operator is missing")

    def expression(self, floor: int, depth: int) -> Node:
        left = self.operand(depth)
        while self.kind == "symbol" and _PRECEDENCE.get(self.token, 0) > floor:
            operator, depth = self.token, depth + 1
            self.advance()
            right = self.expression(_PRECEDENCE[operator] - (operator == "**"), depth)
            left = Call(_SPECIALS.get(operator, operator), (left, right))
        return left

    def operand(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise InputError(f"the expression is nested over {MAX_DEPTH} deep; simplify it")
        kind, token = self.kind, self.token
        if kind == "symbol" and token not in ("(", "[", *_PREFIX_PRECEDENCE):
            raise self.error("a number or a name is missing")
        self.advance()
        if kind == "number":
            return Literal(float(token))
        if kind == "text":
            return Literal(token[1:-1])
        if kind == "quoted":
            return Name(token[1:-1])
        if kind == "name":
            if self.accept("("):
                return Call(token, self.arguments(")", depth))
            return Literal(_TRUTHS[token]) if token in _TRUTHS else Name(token)
        if token in _PREFIX_PRECEDENCE:
            return Call(token, (self.expression(_PREFIX_PRECEDENCE[token], depth + 1),))
        items = self.arguments(")" if token == "(" else "]", depth)
        return items[0] if token == "(" and len(items) == 1 else Call("c", items)

    def arguments(self, closer: str, depth: int) -> tuple[Node, ...]:
        items = []
        while not self.accept(closer):
            items.append(self.expression(0, depth + 1))
            if not self.accept(","):
                self.expect(closer)
                break
        return tuple(items)


def written_name(name: str) -> str:
    """The name as written in a condition, in backticks if needed."""
    return name if name.isidentifier() and name not in (*_TRUTHS, "and", "or", "not", "in") else f"`{name}`"


def written_value(value: Value) -> str:
    if not isinstance(value, str):
        return spell(value)
    return f'"{value}"' if "'" in value else f"'{value}'"


def written_membership(name: str, values: Iterable[Value]) -> str:
    return f"{written_name(name)} in [{', '.join(map(written_value, values))}]"
