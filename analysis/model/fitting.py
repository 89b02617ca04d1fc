"""Fits a plan to runs, leaving out what they cannot estimate."""

import numpy as np
import pandas as pd
from scipy.special import fdtri, stdtrit

from heurlens.analysis.arrays import Floats, Mask
from heurlens.analysis.codes import constant_within
from heurlens.analysis.mixed.checks import check_fit
from heurlens.analysis.mixed.fit import Fit
from heurlens.analysis.mixed.reduction import aliased_columns
from heurlens.analysis.mixed.reml import fit_reml
from heurlens.analysis.model.lack_of_fit import LackOfFit, estimate_lack_of_fit
from heurlens.analysis.model.model import Model
from heurlens.analysis.model.overlap import comparable_instances
from heurlens.analysis.model.surface import Surface, least_squares_weights
from heurlens.analysis.plan.design_matrix import Terms
from heurlens.analysis.plan.plan import Plan
from heurlens.analysis.plan.pruning import BARE, pruned
from heurlens.analysis.plan.response import transform
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import listed
from heurlens.design.errors import InputError

_SETTINGS_KEPT = 1000

_SPARE_IF_DRAWN, _SPARE_IF_PLANNED = 3, 10
"""The residual degrees of freedom, among settings, needed to estimate lack of fit."""


def fit_plan(frozen: Plan, runs: Runs, confidence: float) -> Model:
    plan, changes = pruned(frozen, runs, BARE)
    terms, cost = Terms.of(plan, runs), runs.table[runs.response].to_numpy()
    x, names = terms.matrix(runs.table), np.array(terms.names, dtype=object)
    kept, aliases = _estimable(x, terms.marks_gap)
    groups = runs.table[runs.instance] if runs.instance else pd.Series(runs.instance_codes)
    groups = groups.map(runs.family_of) if runs.family_of else groups
    y, random = transform(cost, plan.response), _random_columns(terms, x, kept, runs)
    fit = fit_reml(y, x[:, kept], x[:, random], groups, list(names[kept]), list(names[random]))

    notes = [f"{topic}: {change}." for topic, change in changes.items()]
    if lost := list(names[~kept & ~terms.marks_gap & ~terms.conditioned]):
        cause = "a combination has no run, or terms coincide"
        notes.append(f"The regression cannot estimate {listed(lost, 4)}: {cause}.")
    if not fit.converged:
        notes.append("The fit did not converge; give a plan with fewer random effects.")
    surface = Surface(
        terms, plan.response, fit, kept, aliases, _lack_of_fit(terms, kept, fit, runs), runs.is_yes_no
    )
    instances, _ = comparable_instances(runs)
    # Working and Hotelling's band: a difference is a sum over this many functions of the features.
    dimensions = 1 + sum(len(terms[name].labels) for name in plan.moderators)
    return Model(
        plan.with_formula(runs),
        runs.space,
        surface,
        instances,
        _some_settings(runs),
        positive=bool(cost.min() > 0),
        pointwise=float(stdtrit(surface.usual_df, (1 + confidence) / 2)),
        simultaneous=float(np.sqrt(dimensions * fdtri(dimensions, surface.usual_df, confidence))),
        notes=tuple(notes),
        checks=check_fit(fit),
    )


def _lack_of_fit(terms: Terms, kept: Mask, fit: Fit, runs: Runs) -> LackOfFit | None:
    if not runs.design.shared_settings:
        return None
    (rows, columns), count = terms.positions, runs.setting_count
    df = count - len(np.unique(rows[kept]))
    if df < _SPARE_IF_PLANNED and runs.design.shared_settings == "chosen":
        return None
    if df < _SPARE_IF_DRAWN:
        raise InputError(f"{count} settings are too few to tell the parameters apart; run more settings")
    moderating = np.union1d([0], columns[kept & (rows > 0)])
    features = terms.feature_rows(runs.table)[:, moderating]
    return estimate_lack_of_fit(
        fit.residuals, least_squares_weights(fit.data.X), features, runs.setting_codes, df
    )


def _random_columns(terms: Terms, x: Floats, kept: Mask, runs: Runs) -> list[int]:
    """The columns that get a random effect: those seen on more instances than they have fixed effects."""
    codes, rows = runs.independent_instances, terms.positions[0]
    if not runs.design.blocked:
        return []
    fixed = np.bincount(rows[kept], minlength=len(terms.of_setting))
    fixed[0] = (constant_within(x, codes) & kept).sum()
    return [
        c for c in terms.random if kept[c] and len(np.unique(codes[x[:, c] != 0])) > fixed[rows[c]] + bool(c)
    ]


def _estimable(x: Floats, expendable: Mask) -> tuple[Mask, Floats]:
    """Which columns to keep; and for each other, the combination of columns that is zero in every run."""
    order = np.argsort(expendable, kind="stable")
    kept = np.ones(x.shape[1], dtype=bool)
    kept[order[aliased_columns(x[:, order])]] = False
    aliases = np.eye(len(kept))[:, ~kept]
    if not kept.all():
        sizes = np.linalg.norm(x, axis=0)
        sizes[sizes == 0] = 1
        weights = np.linalg.lstsq(x[:, kept] / sizes[kept], x[:, ~kept] / sizes[~kept])[0]
        aliases[kept] = -np.where(np.abs(weights) > 1e-8, weights, 0) * sizes[~kept] / sizes[kept, None]
    return kept, aliases


def _some_settings(runs: Runs) -> pd.DataFrame:
    table = runs.table[[factor.name for factor in runs.space.parameters]]
    rows = set(np.linspace(0, len(table) - 1, _SETTINGS_KEPT).astype(int).tolist())
    for _, column in table.items():
        seen = column.dropna()
        if seen.dtype == "category":
            rows |= set(seen.drop_duplicates().index)
        elif len(seen):
            rows |= {seen.idxmin(), seen.idxmax()}
    return table.iloc[sorted(rows)].reset_index(drop=True)
