"""Forward selection and backward elimination of factors (Hutter, Hoos and Leyton-Brown, 2013)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.importance.coded import CodedRuns, code_runs
from heurlens.analysis.importance.fanova import fanova
from heurlens.analysis.importance.forest import draw_bags, magnitude
from heurlens.analysis.importance.result import as_html
from heurlens.analysis.parallel import spread
from heurlens.analysis.runs import Runs
from heurlens.design.importance_options import ImportanceOptions

MOST_FACTORS = 14
"""The time is cubic in the number of factors, so only this many, the strongest by fANOVA, are kept."""
MOST_RUNS = 6_000
TREES = 10
TRAINING_SHARE = 0.75

Error = Callable[[frozenset[int]], float]
"""The validation error of a forest on some columns."""


@dataclass(frozen=True, eq=False)
class Selection:
    paths: pd.DataFrame
    """direction, repeat, step, factor, and the validation error after the step. Step 0 is the start."""
    unit: str
    notes: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """Each factor's median step in each direction, and how much that varies between repeats."""
        steps = self.paths[self.paths["step"] > 0].groupby(["direction", "factor"], as_index=False)
        table = steps.agg(
            step=("step", "median"),
            earliest=("step", "min"),
            latest=("step", "max"),
            agreement=("step", lambda step: step.value_counts(normalize=True).max()),
            rmse=("rmse", "mean"),
            tie=("step", "mean"),
        ).sort_values(["direction", "step", "tie"], ascending=[False, True, True], ignore_index=True)
        return table.drop(columns="tie")

    @property
    def stability(self) -> dict[str, float]:
        """Kendall's W of each direction's orders: 1 if all repeats agree, near 0 if they are random."""
        concordance = {}
        for direction, path in self.paths.groupby("direction", sort=False):
            steps = path[path["step"] > 0].groupby("factor")["step"].mean()
            concordance[direction] = (
                float(12 * steps.var(ddof=0) / (len(steps) ** 2 - 1)) if steps[1:].size else 1.0
            )
        return concordance

    def tables(self) -> dict[str, pd.DataFrame]:
        table = self.table
        return {
            "importance/selection": table.assign(stability=table["direction"].map(self.stability)),
            "importance/selection_paths": self.paths,
        }

    def _repr_html_(self) -> str:
        stability = ", ".join(f"{value:.2f} {direction}" for direction, value in self.stability.items())
        heading = f"Validation error of {self.unit}. The order's stability (Kendall's W) is {stability}."
        return as_html([heading, *self.notes], self.table)


def select(runs: Runs, options: ImportanceOptions, seed: int) -> Selection:
    rng = np.random.default_rng(seed)
    coded = code_runs(runs, options, rng)
    columns, notes = _candidates(runs, coded, options, seed)
    if len(coded) > MOST_RUNS:
        notes.append(f"Each repeat takes {MOST_RUNS:,} random runs.")
    if not coded.by_instance:
        notes.append("With so few instances, runs are held out for validation in their place.")
    names = [*coded.grid.names, ""]
    errors = [
        validation_error(*coded.thinned(MOST_RUNS, rng).split(TRAINING_SHARE, rng), rng)
        for _ in range(options.repeats)
    ]

    def steps(repeat: int) -> list[tuple[object, ...]]:
        return [
            (direction, repeat, step, names[column], rmse)
            for direction in ("forward", "backward")
            for step, (column, rmse) in enumerate(walk(errors[repeat], columns, direction == "forward"))
        ]

    rows = chain.from_iterable(spread(steps, range(options.repeats)))
    paths = pd.DataFrame(rows, columns=["direction", "repeat", "step", "factor", "rmse"])
    paths = paths.sort_values("direction", ascending=False, kind="stable", ignore_index=True)
    return Selection(paths, coded.unit, [*coded.notes, *notes])


def walk(error: Error, columns: list[int], forward: bool) -> Iterator[tuple[int, float]]:
    """The start, as the column -1, and then each column whose adding or removing leaves the least error."""
    chosen, waiting = frozenset(() if forward else columns), list(columns)
    yield -1, error(chosen)
    while waiting:
        column = waiting.pop(int(np.argmin([error(chosen ^ {column}) for column in waiting])))
        chosen ^= {column}
        yield column, error(chosen)


def validation_error(training: CodedRuns, validation: CodedRuns, rng: np.random.Generator) -> Error:
    """All forests share their bootstrap samples, so that their errors differ by their columns alone."""
    from heurlens.analysis.importance.growing import average, grow, sort_cells

    ordered, leaf, scale = sort_cells(training.cells), training.smooth_leaf, magnitude(training.cost)
    cost, truth = training.cost / scale, validation.cost / scale
    bags = list(
        zip(draw_bags(len(training), TREES, rng), rng.integers(2**62, size=TREES).tolist(), strict=True)
    )

    @cache
    def error(chosen: frozenset[int]) -> float:
        predicted: Floats | float = cost.mean()
        columns = sorted(chosen)
        if chosen:
            nominal, own = training.grid.layout.nominal[columns], ordered[columns]
            points = np.ascontiguousarray(validation.cells[columns].T)
            trees = (grow(own, nominal, cost, bag, leaf, seed) for bag, seed in bags)
            predicted = sum(average(tree, nominal, None, points) for tree in trees) / TREES
        return scale * float(np.sqrt(np.mean((predicted - truth) ** 2)))

    return error


def _candidates(
    runs: Runs, coded: CodedRuns, options: ImportanceOptions, seed: int
) -> tuple[list[int], list[str]]:
    """The columns to order, and notes that name the others."""
    names, notes = coded.grid.names, []
    kept = [name for name in names if runs.table[name].nunique() > 1]
    if constant := [name for name in names if name not in kept]:
        notes.append(f"Left out, as they never vary: {', '.join(constant)}.")
    if len(kept) > MOST_FACTORS:
        plain = {"order": 2 if len(names) <= 100 else 1, "subset": (), "resamples": 0, "engine": "heurlens"}
        some = np.random.default_rng(seed).permutation(len(runs))[:MOST_RUNS]
        importance = fanova(runs.rows(np.sort(some)), options.model_copy(update=plain), seed)
        strength = (
            importance.table.assign(factor=importance.effects).explode("factor").groupby("factor")["share"]
        )
        kept = sorted(strength.sum()[kept].nlargest(MOST_FACTORS).index)
        notes.append(
            f"Of {len(names)} factors, the {MOST_FACTORS} with the largest fANOVA shares are ordered."
        )
    return [names.index(name) for name in kept], notes
