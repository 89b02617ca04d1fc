"""A random forest on a grid: its predictions, its marginals, and each effect's share of its variance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.grid import Grid
from heurlens.analysis.importance.tree import Tree


@dataclass(frozen=True)
class Forest:
    """The kernels are imported where they are used, so that a saved result loads without Numba."""

    grid: Grid
    trees: tuple[Tree, ...]
    scale: float
    """The trees hold costs divided by this, so that no square overflows."""

    @cached_property
    def _odds(self) -> list[Floats]:
        from heurlens.analysis.importance.boxes import find_boxes

        return [find_boxes(tree, self.grid.layout).odds for tree in self.trees]

    def average(self, points: Ints) -> Floats:
        """Each tree's mean at each point, over the point's free factors: (trees, points)."""
        from heurlens.analysis.importance.growing import average

        odds = self._odds if (points < 0).any() else [None] * len(self.trees)
        nominal = self.grid.layout.nominal
        values = [average(tree, nominal, each, points) for tree, each in zip(self.trees, odds, strict=True)]
        return self.scale * np.array(values)

    def capped(self, cap: float | None) -> Forest:
        if cap is None:
            return self
        trees = tuple(tree._replace(value=tree.value.clip(max=cap / self.scale)) for tree in self.trees)
        return replace(self, trees=trees)

    @property
    def variance(self) -> float:
        """The mean of the trees' variances, in their scaled units."""
        from heurlens.analysis.importance.boxes import find_boxes

        return float(np.mean([find_boxes(tree, self.grid.layout).variance for tree in self.trees]))

    def shares(self, effects: Ints, least_variance: float = 0) -> Floats:
        """Each effect's component over the tree's variance, averaged over the trees that are not flat."""
        from heurlens.analysis.importance.boxes import find_boxes
        from heurlens.analysis.importance.components import component_variances

        total, count, layout = np.zeros(len(effects)), 0, self.grid.layout
        for tree in self.trees:
            boxes = find_boxes(tree, layout)
            if (variance := boxes.variance) > 0:
                total += component_variances(boxes, layout, effects) / max(variance, least_variance)
                count += 1
        return np.minimum(total / max(count, 1), 1)


def fit_forest(
    grid: Grid, cells: Ints, cost: Floats, bags: Floats, rng: np.random.Generator, leaf: int = 1
) -> Forest:
    """A tree for each bag, with at least `leaf` runs in a leaf."""
    from heurlens.analysis.importance.growing import grow, sort_cells

    ordered, scale = sort_cells(cells), magnitude(cost)
    scaled, nominal = cost / scale, grid.layout.nominal
    seeds = rng.integers(2**62, size=len(bags)).tolist()
    trees = [grow(ordered, nominal, scaled, bag, leaf, seed) for bag, seed in zip(bags, seeds, strict=True)]
    return Forest(grid, tuple(trees), scale)


def draw_bags(rows: int, trees: int, rng: np.random.Generator) -> Floats:
    """How often each tree's bootstrap sample holds each row: (trees, rows)."""
    return np.array([np.bincount(rng.integers(rows, size=rows), minlength=rows) for _ in range(trees)], float)


def magnitude(cost: Floats) -> float:
    """A power of two near the largest cost: dividing by it is exact."""
    return float(np.ldexp(0.5, np.frexp(np.abs(cost).max())[1]))


def deviation(values: Floats) -> Floats:
    """The standard deviation down each column, without overflow; NaN for a single row."""
    scale = magnitude(values)
    return np.asarray(scale * (values / scale).std(axis=0, ddof=1) if len(values) > 1 else np.nan * values[0])


def out_of_bag(forest: Forest, cells: Ints, bags: Floats) -> Floats:
    """Each run's prediction by the trees that did not see it; NaN if all did."""
    unseen = bags == 0
    with np.errstate(invalid="ignore"):
        return np.asarray((forest.average(np.ascontiguousarray(cells.T)) * (unseen / unseen.sum(0))).sum(0))
