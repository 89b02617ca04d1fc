from itertools import combinations, product

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from heurlens.analysis.compiling import compile_kernels
from heurlens.analysis.importance import components
from heurlens.analysis.importance.coded import code_runs
from heurlens.analysis.importance.engines import one_hot, scikit_learn_forest
from heurlens.analysis.importance.forest import draw_bags, fit_forest
from heurlens.analysis.importance.grid import FREE
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.importance_options import FanovaOptions
from heurlens.design.space import Factor
from tests.analysis.importance.tables import UNIT, simulate

FACTORS = [
    Factor("a", Levels(tuple("pqrst"))),
    Factor("b", Range(1, 9, integer=True, log=True)),
    Factor("c", Range(0, 1, mode=0.2)),
    Factor("d", Levels(tuple("xyz")), "feature"),
    Factor("e", UNIT, "feature", as_observed=True),
]


def small_sample(seed, rows, groups=()):
    runs = simulate(FACTORS, lambda t: (t.a > "q") * t.b * t.c + t.e, rows, instances=7, seed=seed, noise=1)
    return code_runs(runs, FanovaOptions(costs="raw"), np.random.default_rng(seed), groups)


def all_effects(count):
    subsets = [subset for size in range(count) for subset in combinations(range(count), size + 1)]
    return subsets, np.array([subset + (-1,) * (count - len(subset)) for subset in subsets])


def on_every_cell(forest):
    """Each tree's value in every cell of the grid, by walking down it."""
    grid, shape = forest.grid, [len(axis.mass) for axis in forest.grid.axes]
    values = np.empty((len(forest.trees), *shape))
    for cell in product(*map(range, shape)):
        point = {
            c: axis.cells[i, k]
            for axis, k in zip(grid.axes, cell, strict=True)
            for i, c in enumerate(axis.columns)
        }
        for index, tree in enumerate(forest.trees):
            node = 0
            while (column := tree.column[node]) >= 0:
                nominal, threshold = grid.columns[column].nominal, tree.threshold[node]
                node = tree.child[node] + (
                    point[column] != threshold if nominal else point[column] > threshold
                )
            values[(index, *cell)] = tree.value[node] * forest.scale
    return values


def mean_over(values, axes, grid):
    for axis in axes:
        values = np.average(values, axis + 1, grid.axes[axis].mass, keepdims=True)
    return values


@pytest.mark.parametrize("groups", [(), [("d", "e")]])
@pytest.mark.parametrize("seed", range(3))
def test_components_and_marginals_equal_a_brute_force_integration(seed, groups):
    coded = small_sample(seed, 24, groups)
    forest = coded.forest(2, np.random.default_rng(seed)) if seed else scikit_learn_forest(coded, 2, 0)
    grid, values = coded.grid, on_every_cell(forest)
    axes = range(len(grid.axes))
    subsets, effects = all_effects(len(axes))
    variance, expected = mean_over((values - mean_over(values, axes, grid)) ** 2, axes, grid), []
    for subset in subsets:
        part = mean_over(values, set(axes) - set(subset), grid)
        for axis in subset:
            part = part - mean_over(part, [axis], grid)
        expected.append(np.mean(mean_over(part**2, subset, grid) / variance))
    assert forest.shares(effects) == pytest.approx(expected, abs=1e-9)
    assert forest.shares(effects).sum() == pytest.approx(1, abs=1e-9)
    points = np.full((5, 5), FREE)
    points[:, 0] = range(5)
    assert forest.average(points) == pytest.approx(mean_over(values, axes[1:], grid).squeeze(), abs=1e-9)


def test_components_of_a_large_forest_add_up_to_one():
    forest = small_sample(0, 3_000).forest(2, np.random.default_rng(0))
    assert forest.shares(all_effects(5)[1]).sum() == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("leaf", [1, 4, 15])
def test_a_tree_parts_its_runs_as_scikit_learn_does(leaf):
    compile_kernels()
    coded, rng = small_sample(leaf, 500), np.random.default_rng(0)
    bags, table = draw_bags(len(coded), 1, rng), one_hot(coded)[0]
    ours, seen = fit_forest(coded.grid, coded.cells, coded.cost, bags, rng, leaf), bags[0] > 0
    theirs = DecisionTreeRegressor(min_samples_leaf=leaf).fit(table[seen], coded.cost[seen], bags[0, seen])
    assert ours.average(coded.cells.T)[0, seen] == pytest.approx(theirs.predict(table[seen]), abs=1e-9)
    assert len(ours.trees[0].value) == theirs.tree_.node_count


def test_an_interaction_with_too_many_corners_is_refused(monkeypatch):
    monkeypatch.setattr(components, "MAX_CORNERS", 64)
    factors = [Factor(name, Levels(tuple(map(str, range(40))))) for name in "abc"]
    rng = np.random.default_rng(0)
    coded = code_runs(simulate(factors, lambda t: 0.0, noise=1), FanovaOptions(), rng)
    with pytest.raises(InputError, match="lower order"):
        coded.forest(2, rng).shares(np.array([[0, 1, 2]]))
