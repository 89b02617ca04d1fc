"""Fits a formula to a table."""

import itertools
import math
import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd

from heurlens.analysis.labels import find_column, with_plain_labels
from heurlens.analysis.mixed.fit import Fit
from heurlens.analysis.mixed.formula import Term, Variable, parse_formula
from heurlens.analysis.mixed.reml import fit_reml, require_size
from heurlens.analysis.mixed.terms import Block, Matrix, design_matrix, indicators
from heurlens.analysis.mixed.variables import Categories, categories, evaluate, numbers
from heurlens.design.errors import InputError
from heurlens.design.syntax import Name, names_in

Values = Mapping[Variable, Block | Categories]
TermCoding = dict[Variable, bool]
"""For each variable of a term, whether it needs a column for its reference level too."""


def fit_formula(table: pd.DataFrame, text: str) -> Fit:
    formula = parse_formula(text)
    variables = list(dict.fromkeys(itertools.chain(*formula.fixed, *formula.random)))
    used = [formula.response, *variables, *([formula.group] if formula.group else [])]
    columns = _complete_columns(with_plain_labels(table), used)
    y = numbers(formula.response, columns)
    values = {variable: evaluate(variable, columns) for variable in variables}
    fixed, random = _codings(formula.fixed, values), _codings(formula.random, values)
    require_size(_width(fixed, values), _width(random, values))
    X, Z = _matrix(fixed, values, len(y)), _matrix(random, values, len(y))
    return fit_reml(y, X.values, Z.values, _groups(formula.group, columns, len(y)), X.names, Z.names)


def _complete_columns(table: pd.DataFrame, used: list[Variable]) -> dict[str, pd.Series]:
    """The columns that the formula names, without the runs that lack a value in one."""
    if not any(names_in(used[0].tree)):
        raise InputError(f"the response '{used[0].name}' names no column; put a column's name before the ~")
    names = dict.fromkeys(name for variable in used for name in names_in(variable.tree))
    columns = {name: table[find_column(table, name)].infer_objects() for name in names}
    lacking = {name: _lacking(column) for name, column in columns.items()}
    dropped = np.any(list(lacking.values()), axis=0)
    gaps = " or ".join(f"'{name}'" for name, missing in lacking.items() if missing.any())
    if dropped.all():
        raise InputError(f"every run lacks a value for {gaps}; fill them in, or drop the term")
    if dropped.any():
        warnings.warn(f"left out {dropped.sum()} of {len(table)} runs, with no finite {gaps}", stacklevel=4)
    return {name: column[~dropped] for name, column in columns.items()}


def _lacking(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "f":
        return np.asarray(~np.isfinite(column.to_numpy(dtype=float, na_value=np.nan)))
    return np.asarray(column.isna())


def _groups(group: Variable | None, columns: Mapping[str, pd.Series], rows: int) -> np.ndarray:
    if group is None:
        return np.full(rows, "all")
    if not isinstance(group.tree, Name):
        raise InputError(f"'{group.name}' cannot group the runs; put a column's name after the |")
    _, codes, levels = categories(group.name, columns[group.name])
    return np.array(levels, dtype=object)[codes]


def _codings(terms: list[Term], values: Values) -> list[TermCoding]:
    """As in R, a factor drops its reference level if earlier terms span the rest of its term."""
    factors = {variable for variable, value in values.items() if isinstance(value, Categories)}
    codings: list[TermCoding] = []

    def spanned(part: set[Variable]) -> bool:
        return any(part <= earlier.keys() <= part | factors for earlier in codings)

    for term in terms:
        coding = {variable: variable in factors and not spanned({*term} - {variable}) for variable in term}
        full = {variable for variable in term if coding[variable]}
        if full and spanned({*term} - full):
            names = [variable.name for variable in term]
            raise InputError(f"'{':'.join(names)}' repeats part of an earlier term; write {'*'.join(names)}")
        codings.append(coding)
    return codings


def _width(codings: list[TermCoding], values: Values) -> int:
    def columns(value: Block | Categories, full: bool) -> int:
        if isinstance(value, Block):
            return len(value.labels)
        if len(value.levels) == 1:
            raise InputError(f"'{value.name}' is '{value.levels[0]}' in every run; drop it from the formula")
        return len(value.levels) - (not full)

    return sum(math.prod(columns(values[key], full) for key, full in coding.items()) for coding in codings)


def _matrix(codings: list[TermCoding], values: Values, rows: int) -> Matrix:
    def block(value: Block | Categories, full: bool) -> Block:
        return value if isinstance(value, Block) else indicators(*value, reference=None if full else 0)

    for coding in codings:
        _require_cells([value for key in coding if isinstance(value := values[key], Categories)])
    return design_matrix(([block(values[key], full) for key, full in c.items()] for c in codings), rows)


def _require_cells(factors: list[Categories]) -> None:
    if len(factors) < 2:
        return
    counts = np.zeros([len(factor.levels) for factor in factors])
    np.add.at(counts, tuple(factor.codes for factor in factors), 1)
    for cell in np.argwhere(counts == 0):
        where = " with ".join(f"{f.name} = '{f.levels[i]}'" for f, i in zip(factors, cell, strict=True))
        raise InputError(f"no run has {where}; add such runs, or drop the interaction")
