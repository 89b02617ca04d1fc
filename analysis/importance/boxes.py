"""The part of the space that each node of a tree covers: on each axis, a set of cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.grid import Layout
from heurlens.analysis.importance.tree import Tree
from heurlens.analysis.jit import entry, kernel


class Boxes(NamedTuple):
    """Each node narrows one axis of its parent's box to a set of cells. The root stands for a whole axis."""

    axis: NDArray[np.int32]
    narrowed_by: NDArray[np.int32]
    """The node whose set holds for each node on each axis: (nodes, axes)."""
    bounds: NDArray[np.int32]
    """All sets, end to end, as pairs of a start and a stop for each range of cells."""
    span: Ints
    """Where each node's set starts and stops in `bounds`."""
    mass: Floats
    """The probability of each node's set."""
    odds: Floats
    """The probability of each node, given its parent."""
    volume: Floats
    step: Floats
    """The tree's mean over the node, less its mean over the parent."""

    @property
    def variance(self) -> float:
        return float(self.volume @ self.step**2)


def find_boxes(tree: Tree, layout: Layout) -> Boxes:
    nodes = len(tree.value)
    room = 4 * nodes + 2 * len(layout.cell[0])
    while True:
        boxes = Boxes(
            np.full(nodes, -1, dtype=np.int32),
            np.zeros((nodes, len(layout.size)), dtype=np.int32),
            np.empty(room, dtype=np.int32),
            np.zeros((nodes, 2), dtype=np.int64),
            np.ones(nodes), np.ones(nodes), np.ones(nodes), tree.value.copy(),
        )  # fmt: skip
        if _descend(tree, layout, boxes):
            _ascend(tree, boxes)
            return boxes
        room *= 4


@entry
def _descend(tree: Tree, layout: Layout, boxes: Boxes) -> bool:
    """False if `bounds` is too short."""
    used = np.int64(2)
    for node in range(len(tree.column)):
        column = tree.column[node]
        if column < 0:
            continue
        axis = layout.axis[column]
        source = boxes.narrowed_by[node, axis]
        boxes.bounds[0], boxes.bounds[1], boxes.span[0, 1] = 0, layout.size[axis], 2
        whole = boxes.bounds[boxes.span[source, 0] : boxes.span[source, 1]]
        for side in range(2):
            if used + layout.size[axis] + 1 > len(boxes.bounds):
                return False
            child, part = tree.child[node] + side, boxes.bounds[used:]
            length, mass = _narrow(whole, part, layout, column, tree.threshold[node], side == 0)
            boxes.span[child, 0], boxes.span[child, 1] = used, used + length
            used += length
            for other in range(len(layout.size)):
                boxes.narrowed_by[child, other] = boxes.narrowed_by[node, other]
            boxes.narrowed_by[child, axis], boxes.axis[child], boxes.mass[child] = child, axis, mass
            boxes.odds[child] = mass / boxes.mass[source] if mass > 0 else 0.0
            boxes.volume[child] = boxes.volume[node] * boxes.odds[child]
    return True


@kernel
def _narrow(
    whole: NDArray[np.int32], part: NDArray[np.int32], layout: Layout, column: int, threshold: int, left: bool
) -> tuple[int, float]:
    """Writes the cells of `whole` that go to one side into `part`. Returns its length and its probability."""
    edges, length, mass = layout.edges[layout.axis[column]], 0, 0.0
    for stretch in range(0, len(whole), 2):
        start, stop = np.int64(whole[stretch]), np.int64(whole[stretch + 1])
        while start < stop:
            end = stop  # of the cells that go the same way as `start`
            if layout.joint[column] or start == threshold:
                end = start + 1
            elif start < threshold < stop:
                end = np.int64(threshold)
            cell = layout.cell[column, start]
            if (cell == threshold if layout.nominal[column] else cell <= threshold) == left:
                if length == 0 or part[length - 1] != start:
                    part[length] = start
                    length += 2
                part[length - 1] = end
                mass += edges[end] - edges[start]
            start = end
    return length, mass


@entry
def _ascend(tree: Tree, boxes: Boxes) -> None:
    """Turns the leaves' values into means, and those into steps."""
    step = boxes.step
    for node in range(len(step) - 1, -1, -1):
        if tree.column[node] >= 0:
            left = tree.child[node]
            step[node] = step[left] + boxes.odds[left + 1] * (step[left + 1] - step[left])
            step[left] -= step[node]
            step[left + 1] -= step[node]
    step[0] = 0.0
