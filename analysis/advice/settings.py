"""Which parameters the advice varies, and what it does with the others."""

from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import listed, spelt
from heurlens.design.space import Factor, Space
from heurlens.design.values import Setting, Value


def with_entangled(names: list[str], space: Space) -> list[str]:
    """Adds the parameters that these are tied to by a condition or a forbidden combination."""
    found = list(names)
    for name in found:
        when = space[name].when
        rules = [rule for rule in space.forbidden if name in rule.names] + ([when] if when else [])
        found += [
            f.name for f in space.parameters if f.name not in found and any(f.name in r.names for r in rules)
        ]
    return [factor.name for factor in space.parameters if factor.name in found]


def has_default(factor: Factor) -> bool:
    return factor.default is not None or factor.default_adapts


def usual_setting(runs: Runs) -> dict[str, Value | None]:
    """Each parameter's default, or else a middling value that was run. Conditions are not yet applied."""
    return {f.name: f.default if has_default(f) else runs.middling(f) for f in runs.space.parameters}


def remarks(runs: Runs, varied: list[str], baseline: Setting, has_gains: bool) -> list[str]:
    space, usual = runs.space, usual_setting(runs)
    others = [factor for factor in space.parameters if not factor.constant and factor.name not in varied]
    own = [factor.name for factor in others if has_default(factor)]
    stated = spelt(usual, [factor.name for factor in others if factor.name not in own])
    parts = [part for part in (own and f"{listed(own)} at the default", stated) if part]
    found = [f"The advice keeps {', and '.join(parts)}."] if parts else []
    if has_gains and space.default is None and (named := spelt(baseline, varied)):
        found.append(f"For want of a default, gains are measured against a reference setting with {named}.")
    if outside := runs.unsampled(baseline):
        found.append(
            f"The gain cannot be predicted, because the default of {listed(outside)} is not among the "
            "sampled values."
        )
    return found
