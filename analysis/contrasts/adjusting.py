"""Covariate adjustment: subtracts the other parameters' effects from the costs to reduce noise."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from heurlens.analysis.arrays import Floats
from heurlens.analysis.codes import centred_within
from heurlens.analysis.contrasts.censoring import Completed, complete
from heurlens.analysis.contrasts.dependent import cell_codes
from heurlens.analysis.contrasts.groups import Groups, grouped
from heurlens.analysis.contrasts.working_model import Term, WorkingModel, columns, width
from heurlens.analysis.runs import Runs

_MOST_COLUMNS = 300
"""The limit for the main effects, and separately for the interactions."""
_RUNS_IN_A_STEP = 40
_MOST_STEPS = 16
_ALIASED = 0.8
"""An interaction is left out if main effects explain this share of any combination of its columns."""


@dataclass(frozen=True)
class Adjustment:
    y: Floats
    terms: list[Term]
    parts: Floats
    """(runs, terms): each term's predicted part of `y`."""
    expected: Floats
    """`y` with censored values replaced by their expectations, for fitting models."""
    completed: Completed | None
    """Set if some runs are censored."""

    def without_others(self, kept: Collection[tuple[str, str]], features: Collection[str] = ()) -> Floats:
        """`y` minus the terms that involve none of the `kept` groupings, or any of the `features`."""
        others = [
            not any(groups.key in kept for groups in term) or any(groups.name in features for groups in term)
            for term in self.terms
        ]
        return np.asarray(self.y - self.parts @ np.array(others, dtype=float))


def steps_for(runs: Runs, parameters: int) -> int:
    """How many bins a numeric parameter's main effect gets in the working model."""
    return int(
        np.clip(
            min(len(runs) // _RUNS_IN_A_STEP, runs.independent_settings // 3, _MOST_COLUMNS // parameters),
            3,
            _MOST_STEPS,
        )
    )


def adjust(
    runs: Runs, y: Floats, parameters: list[Groups], features: list[Groups], by_setting: bool, uncap: bool
) -> Adjustment:
    """Cross-fitted: each run is predicted without its family or, if `by_setting`, without its setting.

    With `uncap`, `y` holds log times, and those of the censored runs are estimated.
    """
    count = steps_for(runs, len(runs.space.parameters))
    factors = runs.space.parameters if runs.design.blocked else runs.space.factors
    terms: list[Term] = [(groups,) for factor in factors for groups in grouped(runs, factor, count)]
    if by_setting and runs.setting_count <= _MOST_COLUMNS:
        # Give each setting its own effect, which would otherwise bias the other terms.
        peculiar = [(Groups(factors[0], runs.setting_codes, [*range(runs.setting_count)], [], "setting"),)]
    else:
        peculiar = []
    expected, completed = complete(runs, y, terms, parameters, y).expected if uncap else y, None
    singles = WorkingModel.fit(terms, expected, runs.blocks)
    terms += _strongest([*combinations(parameters, 2), *product(parameters, features)], singles, runs)
    if uncap:
        completed = complete(runs, y, [*terms, *peculiar], parameters, expected)
        expected, y = completed.expected, completed.working
    model = WorkingModel.fit([*terms, *peculiar], expected, runs.blocks)
    parts = model.held_out(runs.setting_codes if by_setting else runs.families)
    return Adjustment(y, terms, parts[:, : len(terms)], expected, completed)


def _strongest(pairs: list[tuple[Groups, Groups]], singles: WorkingModel, runs: Runs) -> list[Term]:
    """The interactions with the largest mean squares in the residuals, as many as there is room for."""
    residuals = singles.residuals / (np.abs(singles.y).max() or 1)

    def mean_square(pair: tuple[Groups, Groups]) -> float:
        cells = cell_codes(*pair)
        sums, sizes = np.bincount(cells, residuals), np.bincount(cells)
        return float((sums**2 / sizes.clip(1)).sum() / ((len(pair[0]) - 1) * (len(pair[1]) - 1)))

    chosen: list[Term] = []
    room, inverse = min(_MOST_COLUMNS, len(runs) // 2), np.linalg.pinv(singles.gram, 1e-9, hermitian=True)
    for pair in sorted(pairs, key=mean_square, reverse=True)[:_MOST_COLUMNS]:
        if width(pair) <= room:
            x = centred_within(columns(pair), runs.blocks)
            shared = singles.x.T @ x
            # In a fractional design, an interaction can be aliased with a main effect.
            explained = np.linalg.pinv(x.T @ x, 1e-9, hermitian=True) @ shared.T @ inverse @ shared
            if np.linalg.eigvals(explained).real.max() < _ALIASED:
                chosen.append(pair)
                room -= width(pair)
    return chosen
