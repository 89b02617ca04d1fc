"""Runs as a forest takes them: cells and scaled costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.costs import choose_scaling, scale_costs, unit_of
from heurlens.analysis.importance.forest import Forest, draw_bags, fit_forest
from heurlens.analysis.importance.grid import Grid, lay_out
from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.experiment_design import FEWEST_INSTANCES
from heurlens.design.importance_options import Costs, FanovaOptions

_REFIT_WORK, _FEWEST_REFITTED = 150_000, 2_000
_RUNS_WITH_ALL_TREES = 5_000


@dataclass(frozen=True)
class CodedRuns:
    grid: Grid
    cells: Ints
    """(columns, runs)."""
    cost: Floats
    instances: Ints
    """Or families, where there are any."""
    by_instance: bool
    scaling: Costs
    unit: str
    sign: int
    """-1 where the cost is a maximised response, negated: results give it back as it came."""
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.cost)

    @property
    def units(self) -> Ints:
        """What is resampled or held out as a whole, numbered from 0."""
        return self.instances if self.by_instance else np.arange(len(self))

    @property
    def refit_size(self) -> int:
        """The most runs used in a refit for an interval or a noise floor. Using fewer is conservative."""
        return max(_REFIT_WORK // len(self.cells), _FEWEST_REFITTED)

    def refit_trees(self, usual: int) -> int:
        """Fewer trees for a large table, which is also conservative and loses less than dropping runs."""
        return max(min(usual, usual * _RUNS_WITH_ALL_TREES // len(self)), math.ceil(usual / 4))

    def rows(self, keep: Ints) -> CodedRuns:
        instances = np.unique(self.instances[keep], return_inverse=True)[1]
        return replace(self, cells=self.cells.take(keep, axis=1), cost=self.cost[keep], instances=instances)

    def thinned(self, most: int, rng: np.random.Generator) -> CodedRuns:
        return self if len(self) <= most else self.rows(np.sort(rng.choice(len(self), most, replace=False)))

    def split(self, share: float, rng: np.random.Generator) -> tuple[CodedRuns, CodedRuns]:
        """The runs of a random share of the units, and the rest."""
        count = self.units.max() + 1
        chosen = (rng.permutation(count) < np.clip(round(share * count), 1, count - 1))[self.units]
        return self.rows(np.flatnonzero(chosen)), self.rows(np.flatnonzero(~chosen))

    def forest(self, trees: int, rng: np.random.Generator, leaf: int = 1) -> Forest:
        return fit_forest(self.grid, self.cells, self.cost, draw_bags(len(self), trees, rng), rng, leaf)

    @property
    def smooth_leaf(self) -> int:
        """A size of leaf that averages out noise, and still lets each level have a leaf of its own."""
        levels = max((len(column.mass) for column in self.grid.columns if column.nominal), default=1)
        return max(int(min(np.sqrt(len(self)), len(self) / levels) / 3), 1)


def code_runs(
    runs: Runs, options: FanovaOptions, rng: np.random.Generator, groups: Sequence[Sequence[str]] = ()
) -> CodedRuns:
    """The features in each of `groups` become one axis."""
    factors = runs.space.factors if options.features else runs.space.parameters
    if not factors:
        raise InputError("the runs have no parameter; name the columns that were varied")
    if len(runs) < 2:
        raise InputError("one run shows no effect; give more runs")
    scaling, notes = choose_scaling(runs, options.costs)
    if runs.dropped:
        notes.append(f"{runs.dropped:,} runs without a finite {runs.response} were left out.")
    uniform = options.weights == "uniform"
    grid, cells = lay_out(runs, factors, rng, uniform, groups if options.features else ())
    sign = -1 if runs.maximise and scaling == "raw" else 1
    cost, unit = scale_costs(runs, scaling), unit_of(runs, scaling)
    instances = runs.independent_instances
    enough = runs.distinct_instances >= FEWEST_INSTANCES and bool(instances.any())
    return CodedRuns(grid, cells, cost, instances, enough, scaling, unit, sign, tuple(notes))
