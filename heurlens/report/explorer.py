"""What the page's explorer needs of a model."""

import math
from itertools import product
from typing import TYPE_CHECKING, Any

from heurlens.analysis.runs import Runs
from heurlens.design.space import Space
from heurlens.design.values import Setting, Value, spell

if TYPE_CHECKING:
    from heurlens.analysis.model.model import Model

MAX_TERMS = 350
MAX_CONDITION_CASES = 50_000


def describe(model: "Model", runs: Runs, suggested: Setting) -> dict[str, Any] | None:
    """None if there is nothing to compare, or too much for a page. Setting A starts at `suggested`."""
    fitting = [each for each in (model, model.wider) if each and len(each.terms) <= MAX_TERMS]
    if not fitting or not fitting[-1].plan.parameters:
        return None
    models = [each.description() for each in fitting]
    # The wider model can lack a factor of the plan, if the runs are too few to fit them all.
    factors = list({factor["name"]: factor for each in models for factor in each["factors"]}.values())
    names = [factor["name"] for factor in factors]
    for each in models:
        each["places"] = [names.index(factor["name"]) for factor in each.pop("factors")]
    for factor in factors:
        name = factor["name"]
        factor["planned"] = name in (
            *(model.plan.parameters or fitting[-1].plan.parameters),
            *model.plan.moderators,
        )
        factor["suggested"] = _nearest(factor, suggested.get(name) if factor["planned"] else None)
        factor["condition"] = _condition(factor, factors, model.space)
    if all(factor["suggested"] == factor["start"] for factor in factors):
        first = next(factor for factor in factors if factor["planned"] and factor["role"] == "parameter")
        first["suggested"] = int(first["start"] == 0)
    return {"factors": factors, "models": models, "response": runs.label, "maximise": runs.maximise}


def _condition(factor: dict[str, Any], factors: list[dict[str, Any]], space: Space) -> dict[str, Any] | None:
    """Whether the factor is active, for each combination of its parents' values, the last running fastest.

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
        "off": factor["values"].index(None) if None in factor["values"] else factor["start"],
    }


def _nearest(factor: dict[str, Any], value: Value | None) -> int:
    """The place of a value among those that the explorer offers."""
    offered = [choice for choice in factor["values"] if choice is not None]
    if value is not None and not isinstance(offered[0], str):
        return min(range(len(offered)), key=lambda place: abs(offered[place] - float(value)))
    return int(
        offered.index(spell(value)) if value is not None and spell(value) in offered else factor["start"]
    )
