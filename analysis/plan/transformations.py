"""Chooses the forms of numeric factors, by how well each predicts held-out instances."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.codes import first_rows
from heurlens.analysis.folds import held_out_fits
from heurlens.analysis.plan.basis import Basis
from heurlens.analysis.plan.codings import completed, powers, spline
from heurlens.analysis.plan.design_matrix import Terms
from heurlens.analysis.plan.plan import Plan
from heurlens.analysis.plan.pruning import AMPLE, pruned
from heurlens.analysis.plan.response import transform
from heurlens.analysis.runs import Runs
from heurlens.design.experiment_design import FEWEST_INSTANCES
from heurlens.design.regression_options import Coding

_EXTRA_BASELINE = 3
_POINTS_PER_COLUMN = 10
_INSTANCES_PER_SPARE_KNOT = 25
_MOST_KNOTS = 7
_MILD = ("linear", "sqrt", "log")
# The standard errors by which a choice must predict better than the plainer one.
_FOR_ANOTHER_FORM = 0.5
"""Low, because another form adds no coefficient."""
_FOR_A_SPLINE = 1.0
_FOR_A_FEATURE = 2.0
"""High, because the feature is the best of many tried."""


def held_out_errors(y: Floats, x: Floats, unit: np.ndarray) -> Floats:
    """(responses, units): the squared error of least squares on each unit, when its fold is left out."""
    x = x / np.maximum(np.linalg.norm(x, axis=0), np.finfo(float).tiny)
    errors = np.empty_like(y)
    for out, beta in held_out_fits(x, y, x.T @ x + 1e-9 * np.eye(x.shape[1]), unit):
        errors[out] = y[out] - x[out] @ beta
    return np.array([np.bincount(unit, column**2) for column in errors.T])


def beats(challenger: Floats, holder: Floats, by: float) -> bool:
    gains = holder - challenger
    return bool(
        len(gains) > 2 and gains.mean() > by * gains.std(ddof=1) / np.sqrt(len(gains)) + 1e-6 * holder.mean()
    )


def _within(plan: Plan, runs: Runs, y: Floats) -> Floats:
    """Held-out errors once each instance's mean is removed, so that only comparisons of settings count."""
    both = pd.DataFrame(np.hstack([y, Terms.of(plan, runs).matrix(runs.table)]))
    centred = (both - both.groupby(runs.blocks).transform("mean")).to_numpy()
    x = centred[:, y.shape[1] :]
    x = x[:, np.abs(x).max(axis=0) > 1e-9 * both.abs().max().to_numpy()[y.shape[1] :]]
    held_out = runs.families if runs.family_count >= FEWEST_INSTANCES else np.arange(len(runs))
    return held_out_errors(centred[:, : y.shape[1]], x, held_out)


def _modelled(plan: Plan, runs: Runs) -> Floats:
    return transform(runs.table[runs.response].to_numpy(), plan.response)


def with_forms(plan: Plan, runs: Runs) -> Plan:
    """Chooses the form of each numeric parameter and moderator by its error within instances."""
    y = _modelled(plan, runs)[:, None]
    for name in plan.parameters + plan.moderators:
        if Basis(runs.space[name], plan.codings[name]).numeric:

            def recoded(coding: Coding, name: str = name, plan: Plan = plan) -> Plan:
                return plan.but(codings=plan.codings | {name: coding})

            coding, reason = _best_form(name, runs, recoded, lambda trial: _within(trial, runs, y)[0])
            if (
                coding.knots
                and name in plan.moderators
                and (looser := _loosened(name, coding, runs, recoded))
            ):
                coding, reason = (
                    looser,
                    f"{reason}; {len(looser.knots)} knots are used, so that its ends fit too",
                )
            plan = recoded(coding).noting(f"coding of {name}", reason)
    return plan


def _loosened(name: str, bent: Coding, runs: Runs, recoded: Callable[[Coding], Plan]) -> Coding | None:
    """Adds more knots than cross-validation chose.

    The bands allow for noise but not for lack of fit. Where instances vary little, even a slight lack of fit
    would show as a clear difference.
    """
    most = min(_MOST_KNOTS, runs.unit_count // _INSTANCES_PER_SPARE_KNOT)
    trials = (spline(name, bent, knots, runs) for knots in range(most, len(bent.knots), -1))
    return next((trial for trial in trials if trial != bent and _fits(recoded(trial), runs)), None)


def with_baseline(plan: Plan, runs: Runs) -> Plan:
    """The features, and their forms, that predict the instances' mean costs."""
    instances, means = _instance_means(plan, runs)

    def errors(trial: Plan) -> Floats:
        x = _baseline_matrix(trial, runs, instances)
        return held_out_errors(means, x, np.arange(len(means))).ravel()

    def recoded(name: str) -> Callable[[Coding], Plan]:
        return lambda coding: plan.but(baseline=plan.baseline | {name: coding})

    others = [factor.name for factor in runs.space.features if factor.name not in plan.moderators]
    others = [name for name in others if instances[name].nunique() > 1]
    for name in plan.moderators:
        coding, reason = _best_form(name, runs, recoded(name), errors)
        plan = recoded(name)(coding).noting(f"baseline {name}", reason)
    for _ in range(min(_EXTRA_BASELINE, len(others))):
        trials = {name: recoded(name)(completed(name, Coding(), runs)[0]) for name in others}
        name = min(others, key=lambda name: errors(trials[name]).sum())
        if not beats(errors(trials[name]), errors(plan), _FOR_A_FEATURE) or not _fits(trials[name], runs):
            break
        coding, reason = _best_form(name, runs, recoded(name), errors)
        plan = recoded(name)(coding).noting(
            f"baseline {name}", f"it predicts the instances' mean costs; {reason}"
        )
        others.remove(name)
    return plan


def _instance_means(plan: Plan, runs: Runs) -> tuple[pd.DataFrame, Floats]:
    unit = runs.units
    means = np.bincount(unit, _modelled(plan, runs)) / np.bincount(unit)
    return runs.table.iloc[first_rows(unit)], means[:, None]


def _baseline_matrix(plan: Plan, runs: Runs, instances: pd.DataFrame) -> Floats:
    return Terms.of(plan.but(effects=(), moderators=(), unmoderated=(), random=()), runs).matrix(instances)


def _fits(plan: Plan, runs: Runs) -> bool:
    """Whether the fixed terms survive pruning. Random ones are ignored, and dropped later if need be."""
    fixed = plan.but(random=())
    return pruned(fixed, runs, AMPLE)[0] == fixed


def _best_form(
    name: str, runs: Runs, recoded: Callable[[Coding], Plan], errors_of: Callable[[Plan], Floats]
) -> tuple[Coding, str]:
    plain, origin = completed(name, Coding(), runs)
    if plain.form in ("levels", "members"):
        return plain, origin
    # A feature's sample size is the number of instances. With few, only mild forms are tried.
    count = runs.independent_settings if runs.space[name].role == "parameter" else runs.unit_count
    lines = [line for line in powers(name, runs) if line.form in _MILD or count >= 4 * _POINTS_PER_COLUMN]
    errors = {line: errors_of(recoded(line)) for line in dict.fromkeys([plain, *lines])}
    best = min(errors, key=lambda line: errors[line].sum())
    reason = f"{best.form} predicts held-out runs better than {plain.form}"
    if not beats(errors[best], errors[plain], _FOR_ANOTHER_FORM):
        best, reason = plain, f"{plain.form}, as no other form predicts held-out runs better"
    base = min((line for line in errors if line.form in _MILD), key=lambda line: errors[line].sum())
    for knots, line in product((3, 4, 5), dict.fromkeys([plain, base])):
        bent = spline(name, line, knots, runs)
        if bent.knots and count >= knots * _POINTS_PER_COLUMN:
            errors[bent] = errors_of(recoded(bent))
            if beats(errors[bent], errors[best], _FOR_A_SPLINE) and _fits(recoded(bent), runs):
                best, reason = bent, f"a spline with {knots} knots, as no power follows its bend"
    return best, f"{reason}; {completed(name, Coding(form=best.form), runs)[1]}"
