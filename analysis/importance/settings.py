"""Maps settings into the sampled space, where a forest can predict them."""

from heurlens.analysis.runs import Runs
from heurlens.design.domains import Levels
from heurlens.design.importance_options import ImportanceOptions
from heurlens.design.space import Factor, Space
from heurlens.design.values import Setting, Value, spell


def nearest_sampled(setting: Setting, space: Space) -> dict[str, Value | None]:
    """A solver's default may lie outside a study's ranges. None stands for a level that was never sampled."""
    return {factor.name: _nearest(setting.get(factor.name), factor) for factor in space.parameters}


def _nearest(value: Value | None, factor: Factor) -> Value | None:
    domain = factor.domain
    if value is None:
        return None
    if not isinstance(domain, Levels):
        return domain.typed(min(max(float(value), domain.low), domain.high))
    if factor.constant:
        return domain.values[0]
    return domain.typed(value) if spell(value) in domain.names else None


def stand_in(setting: Setting, runs: Runs) -> dict[str, Value | None]:
    """The nearest sampled setting. An adaptive default has none, and gets a middling value."""
    middling = {name: runs.middling(runs.space[name]) for name in runs.unsampled(setting)}
    near = nearest_sampled(setting, runs.space)
    return runs.space.switch_off_inactive(
        {name: middling.get(name) if v is None else v for name, v in near.items()}
    )


def describe_change(before: Setting, after: Setting) -> str:
    changed = [name for name in before if before[name] != after[name]]
    return "; ".join(f"{name}: {_show(before[name])} -> {_show(after[name])}" for name in changed)


def _show(value: Value | None) -> str:
    return "unset" if value is None else f"{value:.6g}" if isinstance(value, float) else spell(value)


def end_notes(source: Setting, target: Setting, runs: Runs, options: ImportanceOptions) -> list[str]:
    """Notes for when an ablation's source or target is not the setting that a reader would expect."""
    notes, space = [], runs.space
    if options.source is None and source != space.default:
        notes.append("For want of a default, the source is the setting run with the median predicted cost.")
    for key, given in (("source", source), ("target", target)):
        sampled = stand_in(given, runs)
        if moved := describe_change({name: given.get(name) for name in sampled}, sampled):
            what = "default" if given == space.default else f"given {key}"
            notes.append(
                f"The {what} lies outside what was sampled, so the ablation says nothing about it. "
                f"The {key} is the nearest sampled setting ({moved})."
            )
        unset = [f.name for f in space.parameters if sampled[f.name] is None and space.is_active(f, sampled)]
        if unset:
            notes.append(
                f"The {key} leaves {', '.join(unset)} unset, so predictions average over the values."
            )
    if source == target:
        notes.append("The source is the target, so there is no step to take.")
    return notes
