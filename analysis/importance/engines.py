"""Computes the same shares with scikit-learn or the fanova package, as a check on ours."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.coded import CodedRuns
from heurlens.analysis.importance.forest import Forest, magnitude
from heurlens.analysis.importance.tree import Tree
from heurlens.design.errors import InputError


def other_shares(
    engine: str, coded: CodedRuns, effects: Ints, cap: float | None, trees: int, rng: np.random.Generator
) -> Floats:
    seed = int(rng.integers(2**31))
    if engine == "fanova":
        return _fanova_shares(coded, effects, cap, trees, seed)
    return scikit_learn_forest(coded, trees, seed).capped(cap).shares(effects)


def one_hot(coded: CodedRuns) -> tuple[NDArray[np.float32], Ints, Ints]:
    """The runs as scikit-learn takes them, with the column and the level (or -1) behind each input."""
    inputs = [
        (index, level)
        for index, column in enumerate(coded.grid.columns)
        for level in (range(len(column.mass)) if column.nominal else [-1])
    ]
    table = np.empty((len(coded), len(inputs)), dtype=np.float32, order="F")
    for place, (column, level) in enumerate(inputs):
        table[:, place] = coded.cells[column] if level < 0 else coded.cells[column] != level
    columns, levels = np.array(inputs).T
    return table, columns, levels


def scikit_learn_forest(coded: CodedRuns, trees: int, seed: int) -> Forest:
    from sklearn.ensemble import RandomForestRegressor

    (table, columns, levels), scale = one_hot(coded), magnitude(coded.cost)
    cost = coded.cost / scale
    # scikit-learn takes a node whose variance is lost in rounding for a leaf.
    centre, spread = cost.mean(), cost.std() or 1.0
    model = RandomForestRegressor(trees, random_state=seed).fit(table, (cost - centre) / spread)
    folded = [_fold(estimator.tree_, columns, levels) for estimator in model.estimators_]
    return Forest(coded.grid, tuple(t._replace(value=centre + spread * t.value) for t in folded), scale)


def _fold(tree: Any, columns: Ints, levels: Ints) -> Tree:
    """A scikit-learn tree with its one-hot columns folded back, and with siblings side by side."""
    splits = np.flatnonzero(tree.feature >= 0)
    old = np.append(0, np.column_stack([tree.children_left[splits], tree.children_right[splits]]))
    new, inputs = np.argsort(old), tree.feature[old].clip(0)
    column = np.where(tree.feature[old] >= 0, columns[inputs], -1)
    threshold = np.where(levels[inputs] >= 0, levels[inputs], np.floor(tree.threshold[old]))
    column, threshold, child = np.array([column, threshold, new[tree.children_left[old]]], dtype=np.int32)
    return Tree(column, threshold, child, tree.value[old, 0, 0])


def fanova_model(coded: CodedRuns, cap: float | None, trees: int, seed: int) -> Any:
    """The `fanova` package's forest. It knows only uniform weights, so a number goes in as its quantile."""
    import ConfigSpace

    np.float = float  # type: ignore[attr-defined]  # the package uses this name, which NumPy has dropped
    from fanova import fANOVA

    space, inputs = ConfigSpace.ConfigurationSpace(), {}
    for index, (column, cells) in enumerate(zip(coded.grid.columns, coded.cells, strict=True)):
        name = f"x{index:06}"  # it matches columns to names in alphabetical order
        if column.nominal and len(column.mass) > 1:
            space.add(ConfigSpace.CategoricalHyperparameter(name, list(range(len(column.mass)))))
            inputs[name] = cells
        else:
            space.add(ConfigSpace.UniformFloatHyperparameter(name, 0.0, 1.0))
            inputs[name] = (np.cumsum(column.mass) - column.mass / 2).clip(0, 1)[cells]
    centre, spread = coded.cost.mean(), coded.cost.std()
    cutoffs = (-np.inf, np.inf if cap is None else (cap - centre) / spread)
    cost = (coded.cost - centre) / spread
    return fANOVA(pd.DataFrame(inputs, dtype=float), cost, space, n_trees=trees, seed=seed, cutoffs=cutoffs)


def _fanova_shares(coded: CodedRuns, effects: Ints, cap: float | None, trees: int, seed: int) -> Floats:
    if coded.grid.layout.joint.any():
        raise InputError("engine: the fanova package cannot make one factor of several; use another engine")
    if np.ptp(coded.cost) == 0 or (cap is not None and cap <= coded.cost.min()):
        return np.zeros(len(effects))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        model = fanova_model(coded, cap, trees, seed)
        keys = [tuple(axis for axis in effect if axis >= 0) for effect in effects.tolist()]
        return np.array([model.quantify_importance(key)[key]["individual importance"] for key in keys])
