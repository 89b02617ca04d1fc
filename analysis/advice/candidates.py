"""Whole, valid settings inside the sampled ranges, among which the advice chooses."""

import math
from itertools import product

import numpy as np

from heurlens.analysis.findings.comparisons import Comparison
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.grids import FEW_VALUES
from heurlens.analysis.model.model import Model
from heurlens.analysis.wording import listed, spelt
from heurlens.design.domains import Levels, Range
from heurlens.design.space import Factor, Space
from heurlens.design.values import Setting, Value, spell

MAX_CANDIDATES = 2000


def usual_setting(model: Model) -> dict[str, Value]:
    """Each parameter's default, moved into the sampled range; failing one, its reference or centre."""
    return {factor.name: _usual(factor, model) for factor in model.space.parameters}


def _usual(factor: Factor, model: Model) -> Value:
    domain, default, seen = factor.domain, factor.default, model.settings[factor.name].dropna()
    reference = model.reference.get(factor.name)
    if isinstance(domain, Range):
        middle = domain.draw(0.5) if reference is None else reference
        wanted = float(middle if default is None or isinstance(default, str) else default)
        if factor.as_observed and 0 < seen.nunique() <= FEW_VALUES:  # 5, 10 and 20 were run, and 12 was not
            return domain.typed(min(sorted(seen.unique()), key=lambda value: abs(value - wanted)))
        low, high = (
            (seen.min(), seen.max()) if factor.as_observed and len(seen) else (domain.low, domain.high)
        )
        return factor.domain.typed(min(max(wanted, low), high))
    sampled = [factor.domain.typed(name) for name in domain.names if name in set(seen)] or [domain.values[0]]
    for wanted_level in (default, reference):
        if wanted_level is not None and spell(wanted_level) in map(spell, sampled):
            return factor.domain.typed(wanted_level)
        if _is_number(wanted_level) and all(map(_is_number, sampled)):
            return min(sampled, key=lambda value: abs(float(value) - float(wanted_level or 0)))
    return sampled[0]


def has_default(factor: Factor) -> bool:
    return factor.default is not None or factor.default_adapts


def with_defaults(setting: Setting, varied: list[str], space: Space) -> Setting:
    """With the true default of each parameter that the study gave no reason to move."""
    left = [factor for factor in space.parameters if factor.name not in varied and not factor.constant]
    # A parameter that another's condition or a rule reads stays put, so that the setting remains valid.
    rules = [*space.forbidden, *(factor.when for factor in space.parameters if factor.when)]
    left = [
        factor
        for factor in left
        if has_default(factor) and not any(factor.name in rule.names for rule in rules)
    ]
    return space.switch_off_inactive({**setting, **{factor.name: factor.default for factor in left}})


def _is_number(value: Value | None) -> bool:
    return type(value) in (int, float)


def with_entangled(names: list[str], model: Model) -> list[str]:
    """Adds the parameters that these need changed to become active or allowed."""
    space, found = model.space, list(names)
    for name in found:
        when = space[name].when
        rules = [rule for rule in space.forbidden if name in rule.names] + ([when] if when else [])
        found += [
            other
            for other in model.plan.parameters
            if other not in found and any(other in rule.names for rule in rules)
        ]
    return found


def candidates(model: Model, varied: list[str], comparisons: list[Comparison], scale: Scale) -> list[Setting]:
    """Every combination of the varied parameters' values; if too many, without the worst on average."""
    space, usual = model.space, usual_setting(model)
    overall = {comparison.axis.name: comparison for comparison in comparisons if comparison.context is None}
    options = {name: _best_first(overall[name], scale) for name in varied}
    while math.prod(map(len, options.values())) > MAX_CANDIDATES:
        max(options.values(), key=len).pop()
    settings = (
        _whole(space, usual, dict(zip(options, values, strict=True))) for values in product(*options.values())
    )
    return list({tuple(setting.values()): setting for setting in settings if space.allows(setting)}.values())


def _whole(space: Space, usual: dict[str, Value], chosen: dict[str, Value]) -> Setting:
    return space.switch_off_inactive(
        usual | {name: space[name].domain.typed(value) for name, value in chosen.items()}
    )


def _best_first(overall: Comparison, scale: Scale) -> list[Value]:
    axis = overall.axis
    domain = axis.basis.factor.domain
    costs = np.zeros(len(axis.values))
    anchored = axis.pairs[:, 1] == axis.anchor
    costs[axis.pairs[anchored, 0]] = scale.sign * overall.differences.value[anchored, 0]
    ranked = [axis.values[index] for index in np.argsort(costs, kind="stable")]
    if isinstance(domain, Levels) and axis.basis.coding.form == "members":
        # Members add up, so the best set drops each one that it is better to lack.
        best = "".join(member for member, cost in zip(domain.members, costs, strict=False) if not cost < 0)
        ranked = [best, *ranked] if best else ranked
    return ranked


def remarks(model: Model, varied: list[str]) -> list[str]:
    """What the advice does with the other parameters, and what its predictions stand in for."""
    space = model.space
    usual = usual_setting(model)
    kept, baseline = with_defaults(usual, varied, space), space.switch_off_inactive(usual)
    others = [factor for factor in space.parameters if not factor.constant and factor.name not in varied]
    own = [f.name for f in others if has_default(f) and kept[f.name] in (f.default, None)]
    stated = spelt(kept, [factor.name for factor in others if factor.name not in own])
    parts = [f"{listed(own)} at the default"] * bool(own) + [stated] * bool(stated)
    found = [f"The advice keeps {', and '.join(parts)}."] if parts else []
    if outside := spelt(baseline, [name for name in own if kept[name] != baseline[name]]):
        found.append(
            f"The model knows only sampled values, so it predicts with {outside} in place of the defaults; "
            "a measured gain uses the defaults themselves."
        )
    if moved := spelt(baseline, [name for name in varied if usual[name] != space[name].default]):
        found.append(f"For want of a sampled default, the reference setting has {moved}.")
    return found
