"""Regression trees (Breiman's CART), compiled.

A split is the one that scikit-learn's tree takes on the cells' numbers, with one-hot columns for levels.
Sorting once per forest, not once per node, makes it several times faster.
"""

import numpy as np
from numpy.typing import NDArray

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.importance.tree import Tree
from heurlens.analysis.jit import entry, inlined

_ROW = 2**32 - 1
_TIE = 1e-10


def sort_cells(cells: Ints) -> Ints:
    """Sorts each column. An entry packs the cell into its high 32 bits and the row into its low ones."""
    return np.sort(cells << 32 | np.arange(cells.shape[1]), axis=1)


def grow(ordered: Ints, nominal: Mask, cost: Floats, weight: Floats, leaf: int, seed: int) -> Tree:
    """A tree on the rows that have weight, split until no leaf can be parted into `leaf` rows or more."""
    rows = np.count_nonzero(weight)
    entries = np.empty((len(ordered) + 1, rows + 1), dtype=np.int64)
    links, value = np.empty((3, 2 * rows), dtype=np.int32), np.empty(2 * rows)
    _keep_weighted(ordered, weight, entries)
    spans, turn = np.empty((2 * rows, 3), dtype=np.int64), np.arange(len(ordered))
    side = np.empty(len(cost), dtype=np.uint8)
    count = _grow(entries, nominal, cost, weight, leaf, seed, links, value, spans, turn, side)
    column, threshold, child = links[:, :count].copy()
    return Tree(column, threshold, child, value[:count].copy())


def average(tree: Tree, nominal: Mask, odds: Floats | None, points: Ints) -> Floats:
    """The tree's value at each point. A free factor goes down both branches, by each node's `odds`."""
    odds = tree.value if odds is None else odds  # with no factor free they are never read
    values, stack = np.zeros(len(points)), np.empty(len(odds), dtype=np.int64)
    _average(*tree, nominal, odds, np.ascontiguousarray(points), stack, np.empty(len(odds)), values)
    return values


@entry
def _keep_weighted(ordered: Ints, weight: Floats, entries: Ints) -> None:
    for column in range(len(ordered)):
        kept = 0
        for index in range(ordered.shape[1]):
            entries[column, kept] = ordered[column, index]
            kept += weight[ordered[column, index] & _ROW] > 0


@entry
def _grow(
    entries: Ints, nominal: Mask, cost: Floats, weight: Floats, leaf: int, state: int,
    links: NDArray[np.int32], value: Floats, spans: Ints, turn: Ints, side: NDArray[np.uint8],
) -> int:  # fmt: skip
    """A node's span: where its rows start and stop in `entries`, and a column in which that is valid."""
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, entries.shape[1] - 1, 0
    node, count = np.int64(0), np.int64(1)
    while node < count:
        start, stop = spans[node, 0], spans[node, 1]
        total, mean, varies = _summarise(entries[spans[node, 2], start:stop], cost, weight)
        best, chosen, threshold = -1.0, -1, 0
        for rank in range(len(turn) if varies and stop - start >= 2 * leaf else 0):
            # Columns take turns at random, since the first of equal splits wins.
            state = state * 6364136223846793005 + 1442695040888963407
            other = rank + ((state >> 32 & _ROW) * (len(turn) - rank) >> 32)
            turn[rank], turn[other] = turn[other], turn[rank]
            column = turn[rank]
            if entries[column, start] >> 32 != entries[column, stop - 1] >> 32:
                rows, coin = entries[column, start:stop], state >> 31 & 1
                if nominal[column]:
                    gain, cell = _best_level(rows, cost, weight, total, mean, leaf, best, coin)
                else:
                    gain, cell = _best_cut(rows, cost, weight, total, mean, leaf, best, coin)
                if cell >= 0:
                    best, chosen, threshold = gain * (1 + _TIE), column, cell
        links[0, node], links[1, node], links[2, node], value[node] = chosen, threshold, count, mean
        if chosen >= 0:
            middle = _part(entries, start, stop, chosen, threshold, nominal[chosen], leaf, side)
            spans[count, 0], spans[count, 1], spans[count, 2] = start, middle, chosen
            spans[count + 1, 0], spans[count + 1, 1], spans[count + 1, 2] = middle, stop, chosen
            count += 2
        node += 1
    return int(count)


@inlined
def _summarise(rows: Ints, cost: Floats, weight: Floats) -> tuple[float, float, bool]:
    first, total, excess, varies = cost[rows[0] & _ROW], 0.0, 0.0, False
    for index in range(len(rows)):
        row = rows[index] & _ROW
        total += weight[row]
        excess += weight[row] * (cost[row] - first)
        varies |= cost[row] != first
    return total, first + excess / total, varies


@inlined
def _best_cut(
    rows: Ints, cost: Floats, weight: Floats, total: float, mean: float, leaf: int, best: float, coin: int
) -> tuple[float, int]:
    """The gain and the cell of a number's best split that beats `best`, or the cell -1.

    `coin` is a random bit that decides the side of cells in which the node has no rows.
    """
    threshold, excess, left = -1, 0.0, 0.0
    for index in range(len(rows) - leaf):
        row = rows[index] & _ROW
        excess += weight[row] * (cost[row] - mean)
        left += weight[row]
        spread = left * (total - left)
        if excess * excess > best * spread:  # seldom true, so it is tested first
            cell, following = rows[index] >> 32, rows[index + 1] >> 32
            if cell != following and leaf <= index + 1:
                best, threshold = excess * excess / spread, (cell + following - coin) >> 1
    return best, threshold


@inlined
def _best_level(
    rows: Ints, cost: Floats, weight: Floats, total: float, mean: float, leaf: int, best: float, coin: int
) -> tuple[float, int]:
    """The same for parting one level from the rest. `coin` decides between levels with equal gains."""
    size, level, excess, left, taken = len(rows), -1, 0.0, 0.0, 0
    for index in range(size):
        row, cell = rows[index] & _ROW, rows[index] >> 32
        excess += weight[row] * (cost[row] - mean)
        left += weight[row]
        taken += 1
        if index + 1 == size or rows[index + 1] >> 32 != cell:
            spread = left * (total - left)
            if (excess * excess > best * spread) & (leaf <= taken) & (taken <= size - leaf):
                best, level = excess * excess / spread * (1 + (_TIE if coin else -_TIE)), cell
            excess, left, taken = 0.0, 0.0, 0
    return best, level


@inlined
def _part(
    entries: Ints, start: int, stop: int, chosen: int, threshold: int, nominal: bool,
    leaf: int, side: NDArray[np.uint8],
) -> int:  # fmt: skip
    """Moves the left child's rows to the front of every column, in order, and returns where they end."""
    lefts, spare = 0, entries[-1]
    for index in range(start, stop):
        cell = entries[chosen, index] >> 32
        goes_left = cell == threshold if nominal else cell <= threshold
        side[entries[chosen, index] & _ROW] = goes_left
        lefts += goes_left
    final = lefts < 2 * leaf and stop - start - lefts < 2 * leaf
    for column in range(len(entries) - 1):
        rows = entries[column, start:stop]
        if column != chosen and (final or rows[0] >> 32 == rows[-1] >> 32):
            continue  # it will not be split again
        front = np.uint64(0)  # unsigned, so that Numba does not test for a negative index
        for index in range(len(rows)):
            entry = rows[index]
            rows[front] = spare[np.uint64(index) - front] = entry
            front += np.uint64(side[entry & _ROW])
        rights = rows[lefts:]
        for index in range(len(rights)):
            rights[index] = spare[index]
    return start + lefts


@entry
def _average(
    column: NDArray[np.int32], threshold: NDArray[np.int32], child: NDArray[np.int32], value: Floats,
    nominal: Mask, odds: Floats, points: Ints, stack: Ints, weights: Floats, values: Floats,
) -> None:  # fmt: skip
    for point in range(len(points)):
        stack[0], weights[0], waiting = 0, 1.0, 1
        while waiting:
            waiting -= 1
            node, weight = stack[waiting], weights[waiting]
            while column[node] >= 0:
                cell, left = points[point, column[node]], child[node]
                if cell < 0:
                    stack[waiting], weights[waiting] = left + 1, weight * odds[left + 1]
                    node, weight, waiting = left, weight * odds[left], waiting + 1
                else:
                    node = left + (
                        cell != threshold[node] if nominal[column[node]] else cell > threshold[node]
                    )
            values[point] += weight * value[node]
