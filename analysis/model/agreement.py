"""The regression beside the contrasts: its curves for their figures, and where the two disagree."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.contrasts.censoring_check import check_censoring
from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.model.intervals import Estimates, Intervals
from heurlens.analysis.model.marginal_means import MarginalMeans
from heurlens.analysis.model.model import Model
from heurlens.analysis.plan.plan import times
from heurlens.analysis.plan.response import restore
from heurlens.analysis.wording import listed
from heurlens.design.values import Setting, Value


def with_agreement(model: Model, contrasts: Contrasts) -> Model:
    """Adds the agreement check, or the censoring check if the contrasts estimate censored times."""
    name, (passed, verdict) = (
        ("censoring", check_censoring(contrasts))
        if contrasts.uncapped
        else ("agreement", _agreement(model, contrasts))
    )
    row = pd.DataFrame([{"check": name, "passed": passed, "verdict": verdict}])
    checks = replace(model.checks, verdicts=pd.concat([model.checks.verdicts, row], ignore_index=True))
    return replace(
        model,
        checks=checks,
        notes=model.notes if passed or not contrasts.uncapped else (*model.notes, verdict),
    )


def _agreement(model: Model, contrasts: Contrasts) -> tuple[bool, str]:
    """Tests each confirmed effect again on the regression's residuals, where it should be gone."""
    scale, surface = contrasts.scale, (model.wider or model).surface
    rows = surface.terms.setting_rows(contrasts.runs.table), surface.terms.feature_rows(contrasts.runs.table)
    fitted = restore(((rows[0] @ surface.coefficients) * rows[1]).sum(axis=1), surface.response, scale.log)[0]
    left = np.nan_to_num(scale.measure(contrasts.runs) - fitted)
    confirmed = [each for each in (*contrasts.answers, *contrasts.ends) if scale.stated(each.changes).any()]
    missed = [
        times(each.effect) for each in contrasts.asked_of(left, confirmed) if scale.stated(each.changes).any()
    ]
    verdict = "The regression reproduces every confirmed contrast, within the noise."
    if missed:
        verdict = (
            f"The regression differs from the contrasts on {listed(list(dict.fromkeys(missed)), 8)}. "
            "Trust the findings there, and not the curves or the explorer."
        )
    return not missed, verdict


def curve(
    model: Model, answer: Answer, groups: list[list[Value]], places: list[Value], log: bool
) -> Intervals:
    """(groups - 1, places): the mean cost of each group of values less the last's, with the model's band.

    `places` are values of the context. Like the contrasts, it is averaged over the other factors.
    """
    name, context = answer.axis.name, answer.context.name if answer.context else ""
    model = model if name in model.plan.parameters or not model.wider else model.wider
    surface, means = model.surface, MarginalMeans(model)
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    averaging = np.eye(len(groups))[:, owners] / np.bincount(owners)[owners]

    def rows(given: Setting) -> Floats:
        return np.asarray(averaging @ means.rows([{name: value, **given} for own in groups for value in own]))

    usual = rows({})

    def costs(place: Value) -> Estimates:
        features = means.features
        if context in model.plan.moderators:
            features = surface.terms.feature_rows(model.instances, model.beside(context, place))
        return surface.averaged(
            rows({context: place}) if context in model.plan.parameters else usual, features, log
        )

    found = Estimates.stack(list(map(costs, places)))
    differences = found[:-1] - found[-1:]
    return Intervals(differences.value, model.simultaneous * surface.errors(differences))
