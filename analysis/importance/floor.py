"""The noise floor: the share that an effect could reach by chance, by a permutation test.

A forest uses any column to memorise instances and noise, and it fits two additive effects with a staircase
that looks like an interaction. A decoy, the factor's own column shuffled, reproduces both artefacts.
"""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import combination_codes, first_rows
from heurlens.analysis.importance.coded import CodedRuns
from heurlens.analysis.importance.forest import Forest
from heurlens.analysis.importance.grid import FREE, Axis
from heurlens.analysis.parallel import spread, together

_FALSE_ALARMS = 0.05
"""The family-wise error rate: the chance that any effect exceeds its floor by luck."""
_SHUFFLES = 19
_TREES = 4
_STRONG = 0.05
"""A factor whose effects have this share is shuffled alone. The weaker ones are shuffled together."""
_STEPS = 32
_LEAST_VARIANCE = 0.25
_MOST_VARIANCE = 100


def noise_floor(
    coded: CodedRuns,
    forest: Forest,
    effects: Ints,
    share: Floats,
    cap: float | None,
    rng: np.random.Generator,
) -> Floats:
    """An effect must beat the decoy of its weakest factor, and that of its weakest feature.

    In an interaction a decoy keeps its main effect, which would otherwise turn into noise.
    """
    grid = coded.grid
    holds = (effects[:, :, None] == np.arange(len(grid.axes))).any(axis=1)  # (effects, axes)
    strength, main = share @ holds, holds.sum(axis=1) == 1
    is_parameter = [grid.columns[axis.columns[0]].factor.role == "parameter" for axis in grid.axes]
    rankings = (strength, strength + 2 * np.array(is_parameter))
    decoys = np.array([np.where(holds, ranking, np.inf).argmin(axis=1) for ranking in rankings])
    strong = np.flatnonzero(strength >= _STRONG)
    # With few factors, a shuffle leaves little variance and the decoy would get all of it. So the denominator
    # of its share is at least a fixed part of the real variance.
    least = _LEAST_VARIANCE * forest.capped(cap).variance
    # A sole parameter's share is always near 1. So its decoy's variance is divided by the real variance, and
    # the ratio may exceed 1.
    scale = _MOST_VARIANCE if sum(is_parameter) == 1 else 1
    least *= scale / _LEAST_VARIANCE if scale > 1 else 1
    coded = coded.thinned(coded.refit_size, rng)

    def decoy_shares(blocks: list[_Block], tested: Ints, own: np.random.Generator) -> Floats:
        refitted = _shuffled(coded, blocks, own).forest(coded.refit_trees(_TREES), own)
        return scale * refitted.capped(cap).shares(tested, least)

    def floors(batch: Ints, interactions: bool, tested: Mask, shuffles: list[np.random.Generator]) -> Floats:
        blocks = _blocks(coded, [grid.axes[axis] for axis in batch], forest if interactions else None)
        shares = np.array(spread(partial(decoy_shares, blocks, effects[tested]), shuffles))
        found = np.zeros(len(effects))
        found[tested] = _bound(shares, _FALSE_ALARMS / len(effects))
        return found

    tests = [
        partial(floors, batch, interactions, tested, rng.spawn(_SHUFFLES))
        for batch, interactions in product([*strong[:, None], np.setdiff1d(decoys, strong)], (False, True))
        if (tested := np.isin(decoys, batch).any(axis=0) & (main != interactions)).any()
    ]
    return np.asarray(np.max(together(*tests), axis=0))


def _bound(decoys: Floats, chance: float) -> Floats:
    """An upper prediction bound for a new decoy's share, whose cube root is nearly normal."""
    roots, count = np.cbrt(decoys), len(decoys)
    reach = stdtrit(count - 1, 1 - chance) * np.sqrt(1 + 1 / count)
    return np.asarray(np.minimum((roots.mean(axis=0) + reach * roots.std(axis=0, ddof=1)) ** 3, 1))


class _Block(NamedTuple):
    """Columns that are shuffled as one."""

    columns: list[int]
    groups: Ints
    """Runs of one group keep a common value."""
    carried: Floats
    """The part of each run's cost that moves with these columns."""


def _blocks(coded: CodedRuns, axes: list[Axis], forest: Forest | None) -> list[_Block]:
    """The features among the axes, and the parameters. With a forest, they carry their main effects along."""
    roles, blocks = [column.factor.role for column in coded.grid.columns], []
    for role in sorted({roles[axis.columns[0]] for axis in axes}):
        chosen = [axis for axis in axes if roles[axis.columns[0]] == role]
        columns = [column for axis in chosen for column in axis.columns]
        others = [column for column in range(len(roles)) if roles[column] == role and column not in columns]
        carried = sum((_main_effect(coded, forest, axis) for axis in chosen if forest), np.zeros(len(coded)))
        groups = _instances(coded) if role == "feature" else _settings(coded, columns, others)
        blocks.append(_Block(columns, groups, carried))
    return blocks


def _instances(coded: CodedRuns) -> Ints:
    return coded.instances if coded.instances.any() else np.arange(len(coded))


def _settings(coded: CodedRuns, shuffled: list[int], others: list[int]) -> Ints:
    """Groups that keep one value in a shuffle: the settings or, in a crossed design, single runs."""
    settings = combination_codes(list(coded.cells[others + shuffled]), len(coded))
    by_others = combination_codes(list(coded.cells[others]), len(coded))
    return by_others if by_others.max() >= 0.9 * settings.max() else np.arange(len(coded))


def _main_effect(coded: CodedRuns, forest: Forest, axis: Axis) -> Floats:
    """The axis's marginal at each run, with numbers rounded to a few steps."""
    points = np.full((len(coded), len(coded.cells)), FREE)
    for index in axis.columns:
        column = coded.grid.columns[index]
        width = 1 if column.nominal else len(column.mass) // _STEPS + 1
        points[:, index] = coded.cells[index] // width * width + width // 2
    codes = combination_codes([points[:, index] for index in axis.columns], len(coded))
    return np.asarray(forest.average(points[first_rows(codes)]).mean(axis=0)[codes])


def _shuffled(coded: CodedRuns, blocks: list[_Block], rng: np.random.Generator) -> CodedRuns:
    cells, cost = coded.cells.copy(), coded.cost
    for columns, groups, carried in blocks:
        members = np.empty(groups.max() + 1, dtype=np.int64)
        members[groups] = np.arange(len(groups))
        donors = rng.permutation(members)[groups]
        parameters = [at for at, each in enumerate(coded.grid.columns) if each.factor.role == "parameter"]
        if len(parameters) == 1 and columns == parameters and len(members) == len(groups):
            # Shuffle a sole parameter within instances: normalising makes an instance's costs dependent, so
            # only then is the test exact.
            donors[np.argsort(coded.instances, kind="stable")] = np.lexsort((donors, coded.instances))
        cells[columns] = cells[columns][:, donors]
        cost = cost + (carried[donors] - carried)
    return replace(coded, cells=cells, cost=cost)
