"""What the page's explorer needs of a model."""

import math
from itertools import product
from typing import TYPE_CHECKING, Any

import pandas as pd

from heurlens.analysis.advice.regions import within
from heurlens.analysis.advice.settings import usual_setting
from heurlens.analysis.model.grids import instances_of
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Range
from heurlens.design.space import Factor, Space
from heurlens.design.values import Setting, Value, spell

if TYPE_CHECKING:
    from heurlens.analysis.confirmation import Confirmation
    from heurlens.analysis.model.model import Model

MAX_TERMS = 350
MAX_CONDITION_CASES = 50_000
_MOST_INSTANCES = 2000


def describe(confirmation: Confirmation, runs: Runs) -> dict[str, Any] | None:
    """The explorer's data. Setting A starts at the advice for a typical instance, and B at the baseline."""
    instances, advice = instances_of(runs), confirmation.advice
    shown = instances.iloc[[_middling(instances, confirmation.model)]]
    advised = [advice.advised(one) for one in advice.recommendations if within(one.region, shown).all()]
    found, scale = (
        describe_model(confirmation.model, runs, advised[0] if advised else {}),
        confirmation.contrasts.scale,
    )
    if found and not scale.log and found["models"][0]["power"] == 1:  # it answers in the findings' unit
        found["models"] = [each | {"positive": False} for each in found["models"]]
        found["unit"] = scale.suffix
    return found


def describe_model(model: Model, runs: Runs, suggested: Setting) -> dict[str, Any] | None:
    """None if there is nothing to compare, or too much for a page."""
    fitting = [each for each in (model, model.wider) if each and len(each.terms) <= MAX_TERMS]
    if not fitting or not fitting[-1].plan.parameters:
        return None
    models = [each.description() for each in fitting]
    # The wider model can lack a factor of the plan, if the runs are too few to fit them all.
    factors = list({factor["name"]: factor for each in models for factor in each["factors"]}.values())
    names = [factor["name"] for factor in factors]
    for each in models:
        own = each.pop("factors")
        each["places"] = [names.index(factor["name"]) for factor in own]
        for basis in each["bases"]:
            basis["values"] = own[basis["factor"]]["values"]
    instances, usual = instances_of(runs), usual_setting(runs)
    real = instances.iloc[_middling(instances, model)]
    planned = (*(model.plan.parameters or fitting[-1].plan.parameters), *model.plan.moderators)
    for factor in factors:
        name, origin = factor["name"], factor["values"][factor["start"]]
        factor["planned"], factor["integer"] = name in planned, _is_whole(model.space[name])
        factor["offered"] = next(each for each in fitting if name in each.reference).values(name)
        if factor["role"] == "parameter":
            factor["second"] = _nearest(factor, usual[name], factor["offered"][len(factor["offered"]) // 2])
            factor["first"] = _nearest(factor, suggested.get(name), factor["second"])
            factor["planned"] |= factor["first"] != factor["second"]
        else:  # a feature that no effect depends on is not shown, and stays at its centre
            factor["first"] = factor["second"] = (
                _nearest(factor, real[name], origin) if factor["planned"] else origin
            )
        factor["condition"] = _condition(factor, factors, model.space)
    if all(factor["first"] == factor["second"] for factor in factors):
        first = next(factor for factor in factors if factor["planned"] and factor["role"] == "parameter")
        first["first"] = first["offered"][0 if first["offered"][0] != first["second"] else -1]
    tied = [
        [name for name in group if name in model.plan.moderators] for group in model.space.dependent_features
    ]
    return {
        "factors": factors,
        "models": models,
        "response": runs.label,
        "maximise": runs.maximise,
        "unit": "%" if model.positive else "",
        "tied": [_combinations(instances[group], names) for group in tied if group[1:]],
    }


def _middling(instances: pd.DataFrame, model: Model) -> int:
    """The index of the instance nearest to the median of the moderators."""
    shown = instances[list(model.plan.moderators)]
    ranks = shown.apply(lambda column: column.cat.codes if column.dtype == "category" else column).rank(
        pct=True
    )
    return int((ranks.where(shown.notna()) - 0.5).abs().fillna(9).sum(axis=1).to_numpy().argmin())


def _combinations(instances: pd.DataFrame, names: list[str]) -> dict[str, Any]:
    """The combinations of these dependent features that occur in the instances."""
    rows = instances.dropna().astype(object)
    rows = rows if len(rows) <= _MOST_INSTANCES else rows.drop_duplicates()
    return {"places": [names.index(name) for name in instances], "rows": rows.to_numpy().tolist()}


def _is_whole(factor: Factor) -> bool:
    return isinstance(factor.domain, Range) and factor.domain.integer


def _condition(factor: dict[str, Any], factors: list[dict[str, Any]], space: Space) -> dict[str, Any] | None:
    """Whether the factor is active, for each combination of its parents' values, in `product` order.

    Without this table, the reader can switch the factor off by hand.
    """
    when = space[factor["name"]].when
    parents = {place: each for place, each in enumerate(factors) if when and each["name"] in when.names}
    cases = math.prod(len(parent["values"]) for parent in parents.values())
    if when is None or len(parents) < len(when.names) or cases > MAX_CONDITION_CASES:
        return None
    choices = [
        [(name, space[name].domain.typed(value) if isinstance(value, str) else value) for value in values]
        for name, values in ((parent["name"], parent["values"]) for parent in parents.values())
    ]
    return {
        "parents": list(parents),
        "active": [int(when.holds(dict(case))) for case in product(*choices)],
    }


def _nearest(factor: dict[str, Any], value: Value | None, otherwise: Value) -> Value:
    """The nearest value within the sampled range or levels."""
    offered = factor["offered"]
    if value is None or value != value:
        return otherwise
    if isinstance(offered[0], str):
        return spell(value) if spell(value) in offered else otherwise
    return float(min(max(float(value), offered[0]), offered[-1]))
