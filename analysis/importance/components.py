"""The exact variance of each functional ANOVA component of a tree (Hutter, Hoos and Leyton-Brown, 2014).

A tree is its mean plus, for each node, a step on that node's box. The steps of two siblings cancel when
averaged over the axis that parts them, so a component needs only the nodes made by splitting its own axes.
Scale each axis to be uniform on [0, 1]. A box is a signed sum of corners, products of 1[x < s], and two
such terms have the covariance k(s, t) = min(s, t) - st. The component's variance is therefore the sum, over
pairs of corners, of their weights times the product of k across its axes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.boxes import Boxes
from heurlens.analysis.importance.grid import Layout
from heurlens.analysis.jit import entry, inlined, kernel, vectorised
from heurlens.design.errors import InputError

MAX_CORNERS = 2**17
"""The limit per tree for an effect of three or more factors, whose time is quadratic in it."""


class Corners(NamedTuple):
    """The distinct corners of one effect, and the hash table that merges equal ones."""

    cell: NDArray[np.int32]
    """(axes of the effect, corners)."""
    weight: Floats
    key: Ints
    slot: Ints
    table: NDArray[np.int32]
    """A corner's number plus one; 0 in a free slot."""
    dials: Ints
    """For each axis of the effect: the first, the current and the last place in `bounds`."""


def component_variances(boxes: Boxes, layout: Layout, effects: Ints) -> Floats:
    """`effects` has a row of axes for each effect, padded with -1."""
    nodes = np.argsort(boxes.axis.astype(np.int16), kind="stable")
    starts = np.searchsorted(boxes.axis[nodes], np.arange(len(layout.size) + 1))
    variances, order, done = np.zeros(len(effects)), effects.shape[1], 0
    room = 1 << max(len(nodes), len(layout.edges[0]) + 1).bit_length()
    while done < len(effects):
        corners = Corners(
            np.empty((order, room), dtype=np.int32),
            np.empty(room), np.empty(room, dtype=np.int64), np.empty(room, dtype=np.int64),
            np.zeros(2 * room, dtype=np.int32), np.empty((order, 3), dtype=np.int64),
        )  # fmt: skip
        scratch = np.empty((max(order, 2) + 1, room))
        done += _variances(boxes, layout, nodes, starts, effects[done:], corners, scratch, variances[done:])
        if done < len(effects) and room >= MAX_CORNERS and (effects[done] >= 0).sum() > 2:
            raise InputError(
                "an interaction has too many combinations of values; lower order, or merge levels"
            )
        room *= 2
    return np.maximum(variances, 0)


@entry
def _variances(
    boxes: Boxes, layout: Layout, nodes: Ints, starts: Ints, effects: Ints,
    corners: Corners, scratch: Floats, variances: Floats,
) -> int:  # fmt: skip
    """Returns how many effects it did before running out of room."""
    for index in range(len(effects)):
        order = 0
        while order < effects.shape[1] and effects[index, order] >= 0:
            order += 1
        axes, count = effects[index, :order], int(np.int64(0))  # a literal 0 would compile the callees twice
        for axis in axes:
            for place in range(starts[axis], starts[axis + 1]):
                count = _add_corners(boxes, layout.size, nodes[place], axes, corners, count)
                if count < 0:
                    return index
        for corner in range(count):
            corners.table[corners.slot[corner]] = 0
        if order == 2 and count > 0:
            variances[index] = _sweep(corners, count, layout, axes, scratch)
        else:
            variances[index] = _sum_over_pairs(corners, count, layout.edges, axes, scratch)
    return len(effects)


@inlined
def _add_corners(boxes: Boxes, size: Ints, node: int, axes: Ints, corners: Corners, count: int) -> int:
    """Adds a node's corners, and returns the new count, or -1 if there is no room."""
    weight, dials, bounds = boxes.volume[node] * boxes.step[node], corners.dials, boxes.bounds
    if weight == 0:
        return count
    for dial in range(len(axes)):
        source = boxes.narrowed_by[node, axes[dial]]
        if source == 0:
            return count
        # At the ends of an axis k is zero.
        first, last = boxes.span[source, 0], boxes.span[source, 1] - 1
        dials[dial, 0] = dials[dial, 1] = first + (bounds[first] == 0)
        dials[dial, 2] = last - (bounds[last] == size[axes[dial]])
        if dials[dial, 0] > dials[dial, 2]:
            return count
        weight /= boxes.mass[source]
    dial, mask = 0, len(corners.table) - 1
    while dial < len(axes):
        if count == len(corners.weight):
            return -1
        key, starts = 0, 0
        for dial in range(len(axes)):
            corners.cell[dial, count] = bounds[dials[dial, 1]]
            key = (key + bounds[dials[dial, 1]]) * 6364136223846793005
            starts += 1 - (dials[dial, 1] & 1)
        slot = key >> 32 & mask
        while corners.table[slot] and corners.key[corners.table[slot] - 1] != key:
            slot = (slot + 1) & mask
        if corners.table[slot] == 0:
            corners.key[count], corners.slot[count], corners.weight[count] = key, slot, 0.0
            count += 1
            corners.table[slot] = count
        corners.weight[corners.table[slot] - 1] += weight * (1 - 2 * (starts & 1))
        dial = 0
        while dial < len(axes) and dials[dial, 1] == dials[dial, 2]:
            dials[dial, 1] = dials[dial, 0]
            dial += 1
        if dial < len(axes):
            dials[dial, 1] += 1
    return count


@vectorised
def _sum_over_pairs(corners: Corners, count: int, edges: Floats, axes: Ints, scratch: Floats) -> float:
    total, terms = 0.0, scratch[len(axes)]
    for corner in range(count):
        for other in range(corner + 1):
            terms[other] = corners.weight[other]
        for dial in range(len(axes)):
            places = scratch[dial]
            s = places[corner] = edges[axes[dial], corners.cell[dial, corner]]
            for other in range(corner + 1):
                t = places[other]
                terms[other] *= (s if s < t else t) - s * t
        earlier = 0.0
        for other in range(corner):
            earlier += terms[other]
        total += corners.weight[corner] * (2 * earlier + terms[corner])
    return total


@kernel
def _sweep(corners: Corners, count: int, layout: Layout, axes: Ints, scratch: Floats) -> float:
    """The same sum for two axes, in n log n: k(s, t) = s (1 - t) for s <= t.

    Corners are taken in order of x. Fenwick trees over y hold the sums of the earlier ones.
    """
    width, height = layout.size[axes[0]], layout.size[axes[1]]
    head, following = corners.key, corners.slot  # merging is over, so these can list the corners at each x
    weights, moments = scratch[0], scratch[1]
    # With many factors most pairs have only a few corners, so the cells beyond them are skipped.
    first, last = width, 0
    for corner in range(count):
        first, last = min(first, corners.cell[0, corner]), max(last, corners.cell[0, corner])
    for cell in range(first, last + 1):
        head[cell] = -1
    for cell in range(height):
        weights[cell] = moments[cell] = 0.0
    for corner in range(count):
        following[corner], head[corners.cell[0, corner]] = head[corners.cell[0, corner]], corner
    total, all_above = 0.0, 0.0
    for cell in range(first, last + 1):
        corner, x = head[cell], layout.edges[axes[0], cell]
        while corner >= 0:
            y, weight = layout.edges[axes[1], corners.cell[1, corner]], corners.weight[corner]
            place, weight_below, moment_below = np.int64(corners.cell[1, corner]), 0.0, 0.0
            while place > 0:
                weight_below += weights[place]
                moment_below += moments[place]
                place &= place - 1
            earlier = moment_below * (1 - y) + y * (all_above - (weight_below - moment_below))
            total += weight * (1 - x) * (2 * earlier + weight * x * y * (1 - y))
            place = np.int64(corners.cell[1, corner])
            while place < height:
                weights[place] += weight * x
                moments[place] += weight * x * y
                place += place & -place
            all_above += weight * x * (1 - y)
            corner = following[corner]
    return total
