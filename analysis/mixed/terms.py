"""Design matrices as products of blocks. Names are only carried along: none is ever parsed."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from heurlens.analysis.arrays import Floats


class Block(NamedTuple):
    """One variable's columns, one row per run."""

    name: str
    labels: Sequence[str | None]
    """What stands in brackets after the name, for each column."""
    values: Floats


class Matrix(NamedTuple):
    names: list[str]
    values: Floats


Product = tuple[tuple[int, int], ...]
"""A design column, by the (block, column of that block) that it multiplies. () is the intercept."""


def number(name: str, values: ArrayLike) -> Block:
    return Block(name, [None], np.asarray(values, dtype=float)[:, None])


def indicators(name: str, codes: ArrayLike, levels: Sequence[str], reference: int | None = 0) -> Block:
    """A column for each level but the reference. `codes` are positions in `levels`."""
    kept = [index for index in range(len(levels)) if index != reference]
    values = (np.asarray(codes)[:, None] == np.array(kept)).astype(float)
    return Block(name, [levels[index] for index in kept], values)


def natural_spline(name: str, values: ArrayLike, knots: ArrayLike) -> Block:
    """A cubic spline that is straight beyond its outer knots.

    Column k is 1 at knot k and 0 at the others, so its coefficient is the rise from the first knot to knot k.
    """
    x, knots = np.asarray(values, dtype=float), np.asarray(knots, dtype=float)
    curves = _cardinal_splines(tuple(knots))
    inside = x.clip(knots[0], knots[-1])
    labels = [str(index) for index in range(1, len(knots))]
    return Block(name, labels, curves(inside) + (x - inside)[:, None] * curves(inside, 1))


@lru_cache(1024)
def _cardinal_splines(knots: tuple[float, ...]) -> Any:
    """They are kept, since making them takes much longer than evaluating them."""
    from scipy.interpolate import CubicSpline

    return CubicSpline(knots, np.eye(len(knots))[:, 1:], bc_type="natural")


def products(terms: Iterable[Sequence[int]], widths: Sequence[int]) -> list[Product]:
    """For each term, which lists blocks, every choice of one column from each; the last varies fastest."""
    return [
        chosen
        for term in terms
        for chosen in itertools.product(*([(block, k) for k in range(widths[block])] for block in term))
    ]


def multiply(columns: Sequence[Product], blocks: Mapping[int, Floats], rows: int) -> Floats:
    """A block with a single row holds for all rows."""
    matrix = np.ones((rows, len(columns)), order="F")
    for position, column in enumerate(columns):
        for block, part in column:
            matrix[:, position] *= blocks[block][:, part]
    return matrix


def column_name(parts: Iterable[tuple[str, str | None]]) -> str:
    """From each variable's name and label."""
    return ":".join(name if label is None else f"{name}[{label}]" for name, label in parts) or "Intercept"


def design_matrix(terms: Iterable[Sequence[Block]], rows: int) -> Matrix:
    """A term with no block is the intercept."""
    blocks: list[Block] = []
    positions = []
    for term in terms:
        positions.append(range(len(blocks), len(blocks) + len(term)))
        blocks += term
    columns = products(positions, [len(block.labels) for block in blocks])
    names = [column_name((blocks[b].name, blocks[b].labels[k]) for b, k in column) for column in columns]
    return Matrix(names, multiply(columns, dict(enumerate(block.values for block in blocks)), rows))
