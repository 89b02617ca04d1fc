"""Fills Numba's cache, so that jobs which start together do not each compile the analyses."""

import numpy as np

from heurlens.analysis.importance.boxes import find_boxes
from heurlens.analysis.importance.components import component_variances
from heurlens.analysis.importance.grid import Layout
from heurlens.analysis.importance.growing import average, grow, sort_cells
from heurlens.analysis.mixed.kernels import cross, project, whiten


def compile_kernels() -> None:
    cells, no = np.array([[0, 1]]), np.array([False])
    layout = Layout(no, no, np.array([0]), cells, np.array([2]), np.array([[0, 0.5, 1]]))
    tree = grow(sort_cells(cells), no, np.array([0.0, 1.0]), np.ones(2), 1, 0)
    boxes = find_boxes(tree, layout)
    average(tree, no, boxes.odds, cells.T)
    component_variances(boxes, layout, np.array([[0]]))

    rows, starts = np.eye(2), np.array([0, 2])
    project(rows, starts, 1, np.zeros((2, 2)), np.zeros_like(starts))
    whiten(np.eye(2), rows, starts)
    cross(rows, rows, starts, np.zeros((2, 1, 2)))
