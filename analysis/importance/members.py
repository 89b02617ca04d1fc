"""What each single member of a `subsets` parameter is worth, alone and with the others."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from heurlens.analysis.arrays import Floats
from heurlens.analysis.importance.coded import CodedRuns, code_runs
from heurlens.analysis.importance.forest import draw_bags, fit_forest, out_of_bag
from heurlens.analysis.importance.grid import FREE
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels
from heurlens.design.importance_options import FanovaOptions

_COLUMNS = ["parameter", "member", "context", "change", "low", "high"]


def member_worth(runs: Runs, options: FanovaOptions, seed: int) -> pd.DataFrame:
    """The change in cost from each member in three contexts, with a 95% interval.

    A forest shrinks small differences between levels. So a level's cost is its marginal plus the mean
    out-of-bag residual of its runs, and the interval is that of the residuals, clustered by instance.
    """
    subsets = {f.name: f.domain for f in runs.space.parameters if isinstance(f.domain, Levels)}
    subsets = {name: domain for name, domain in subsets.items() if len(domain.members) > 1}
    if not subsets:
        return pd.DataFrame(columns=_COLUMNS)
    rng = np.random.default_rng(seed)
    coded = code_runs(runs, options, rng, runs.space.dependent_features)
    bags = draw_bags(len(coded), options.trees, rng)
    forest = fit_forest(coded.grid, coded.cells, coded.cost, bags, rng)
    residuals, rows = coded.cost - out_of_bag(forest, coded.cells, bags), []
    for name, domain in subsets.items():
        column = coded.grid.names.index(name)
        points = np.full((len(domain.values), len(coded.cells)), FREE)
        points[:, column] = np.arange(len(domain.values))
        marginal = forest.average(points).mean(axis=0)
        for member, context, contrast in _contrasts(domain):
            correction, margin = _residual_contrast(coded, column, residuals, contrast)
            change = coded.sign * (contrast @ marginal + correction)
            rows.append((name, member, context, change, change - margin, change + margin))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _contrasts(domain: Levels) -> list[tuple[str, str, Floats]]:
    """For each member and context, a weight for each level."""
    holds = np.array([np.isin(domain.members, domain.members_of(level)) for level in domain.names])
    size, contrasts = holds.sum(axis=1), []
    for member, has in zip(domain.members, holds.T, strict=True):
        alone, everything = has & (size == 1), size == size.max()
        contrasts += [
            (member, "alone", alone - 1 / len(size)),
            (member, "with others", (1.0 * (has & ~alone) - ~has) / (~has).sum()),
            (member, "added last", 1.0 * everything - (~has & (size == size.max() - 1))),
        ]
    return contrasts


def _residual_contrast(
    coded: CodedRuns, column: int, residuals: Floats, contrast: Floats
) -> tuple[float, float]:
    """The contrast of the levels' mean residuals, and the half width of its interval."""
    known = ~np.isnan(residuals)
    levels, units, residuals = coded.cells[column, known], coded.units[known], residuals[known]
    counts = np.bincount(levels, minlength=len(contrast))
    weights = contrast[levels] / counts[levels]
    means = np.bincount(levels, residuals, len(contrast)) / np.maximum(counts, 1)
    freedom = min(len(np.unique(units[weights != 0])), np.sum(counts[contrast != 0] - 1) + 1) - 1
    if freedom < 1 or (counts[contrast != 0] < 2).any():
        return float(contrast @ means), np.nan
    deviations = (residuals - means[levels]) * np.sqrt(counts / np.maximum(counts - 1, 1))[levels]
    error = np.hypot.reduce(np.bincount(units, weights * deviations), initial=0)
    return float(contrast @ means), float(stdtrit(freedom, 0.975) * error)
