"""The values of a formula's variables on a table. Only the functions listed here can be called."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.mixed.formula import Variable
from heurlens.analysis.mixed.terms import Block, natural_spline, number
from heurlens.design.errors import InputError, suggest
from heurlens.design.syntax import Call, Literal, Name, Node
from heurlens.design.values import spell

MAX_SPLINE_DF = 20
_SPLINE_DF = 3.0

Columns = Mapping[str, pd.Series]

_UNARY: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log, "log2": np.log2, "log10": np.log10, "exp": np.exp, "sqrt": np.sqrt, "cbrt": np.cbrt,
    "abs": np.abs, "I": np.positive, "+": np.positive, "-": np.negative,
    "center": lambda x: x - x.mean(), "centre": lambda x: x - x.mean(),
    "scale": lambda x: (x - x.mean()) / x.std(ddof=1),
}  # fmt: skip
_BINARY = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power}
_USAGE = {"C": "C(x) or C(x, 'reference')", "factor": "factor(x)", "spline": "spline(x) or spline(x, 4)"}


class Categories(NamedTuple):
    """The levels that occur, the reference first, and each run's position among them."""

    name: str
    codes: Ints
    levels: list[str]


def evaluate(variable: Variable, columns: Columns) -> Block | Categories:
    match variable.tree:
        case Name(name) if columns[name].dtype.kind not in "iuf":
            return categories(name, columns[name])
        case Call("C" | "factor", (Name(name),)):
            return categories(name, columns[name])
        case Call("C", (Name(name), Literal(reference))):
            return _with_reference(categories(name, columns[name]), spell(reference))
        case Call("spline", (inner,)):
            return _spline(variable.name, numbers(Variable(inner, variable.name), columns), _SPLINE_DF)
        case Call("spline", (inner, Literal(float(df)))):
            return _spline(variable.name, numbers(Variable(inner, variable.name), columns), df)
    return number(variable.name, numbers(variable, columns))


def categories(name: str, column: pd.Series) -> Categories:
    """In a Categorical's own order, or else sorted. Values that are spelt alike are one level."""
    codes, values = pd.factorize(column, sort=True)
    merged, levels = pd.factorize(np.array([spell(value) for value in values.tolist()], dtype=object))
    return Categories(name, merged[codes], list(levels))


def numbers(variable: Variable, columns: Columns) -> Floats:
    with np.errstate(all="ignore"):
        values = _compute(variable.tree, columns)
    if count := int((~np.isfinite(values)).sum()):
        raise InputError(
            f"'{variable.name}' is undefined or infinite in {count} runs; change it, or drop them"
        )
    return values


def _compute(node: Node, columns: Columns) -> Floats:
    match node:
        case Name(name):
            return _numeric(name, columns[name])
        case Literal(float(value)):
            return np.full(len(next(iter(columns.values()))), value)
        case Call(function, (only,)) if function in _UNARY:
            return _UNARY[function](_compute(only, columns))
        case Call(function, (left, right)) if function in _BINARY:
            return np.asarray(_BINARY[function](_compute(left, columns), _compute(right, columns)))
        case Call(function, _) if function in _UNARY or function in _USAGE:
            raise InputError(
                f"'{function}' cannot be used so; write {_USAGE.get(function, f'{function}(x)')}"
            )
        case Call(function, _):
            mend = suggest(function, [name for name in (*_UNARY, *_USAGE) if name.isalnum()])
            raise InputError(f"a formula has no function '{function}'; {mend}")
    raise InputError("arithmetic in a formula takes numbers and columns; put a column's name in `backticks`")


def _numeric(name: str, column: pd.Series) -> Floats:
    if column.dtype.kind in "biuf":
        return np.asarray(column, dtype=float)
    values = pd.to_numeric(column.astype(str), errors="coerce")
    for text in column[values.isna()].head(1):
        raise InputError(f"'{name}' must hold numbers, but has {str(text)[:40]!r}; mend or drop those runs")
    return np.asarray(values, dtype=float)


def _with_reference(factor: Categories, reference: str) -> Categories:
    if reference not in factor.levels:
        raise InputError(f"'{factor.name}' has no level '{reference}'; {suggest(reference, factor.levels)}")
    order = np.argsort([level != reference for level in factor.levels], kind="stable")
    return Categories(factor.name, np.argsort(order)[factor.codes], [factor.levels[index] for index in order])


def _spline(name: str, values: Floats, df: float) -> Block:
    distinct = np.unique(values)
    most = min(MAX_SPLINE_DF, len(distinct) - 1)
    if not (df.is_integer() and 1 <= df <= most):
        raise InputError(f"'{name}' can have a whole number of columns, at most {most}; ask for fewer")
    return natural_spline(name, values, np.quantile(distinct, np.linspace(0, 1, int(df) + 1)))
