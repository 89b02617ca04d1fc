"""The greedy path from one setting to another (Fawcett and Hoos, 2016)."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from heurlens.analysis.arrays import Floats
from heurlens.design.space import Space
from heurlens.design.values import Setting, Value

_MOST_TOGETHER = 3


class Step(NamedTuple):
    parameters: tuple[str, ...]
    """What was switched: one parameter, unless each alone is forbidden. Children follow their parents."""
    setting: Setting


def greedy_path(
    start: Setting, end: Setting, space: Space, spare: Setting, predict: Callable[[Sequence[Setting]], Floats]
) -> list[Step]:
    """Each step switches to `end`'s value whichever parameter gives the lowest predicted cost.

    `spare` has values for the children that only the settings between the two ends activate.
    """
    path = [Step((), start)]
    while steps := _allowed_steps(path[-1].setting, end, space, spare):
        path.append(steps[predict([step.setting for step in steps]).argmin()])
    return path


def _allowed_steps(current: Setting, end: Setting, space: Space, spare: Setting) -> list[Step]:
    latent: dict[str, Value | None] = dict(current)  # what each parameter is, or would be if it were active
    differing = []
    for factor in space.parameters:
        name = factor.name
        if not space.is_active(factor, current):
            latent[name] = end[name] if space.is_active(factor, end) else spare[name]
        elif space.is_active(factor, end) and current[name] != end[name]:
            differing.append(name)
    unchanged = space.switch_off_inactive(latent)
    is_allowed, ruled = space.allows(unchanged), _ruled(space)

    def switched(group: tuple[str, ...]) -> Step | None:
        changes = {name: end[name] for name in group}
        if ruled.isdisjoint(group):  # the rules, which are slow to evaluate, give the same as before
            return Step(group, unchanged | changes) if is_allowed else None
        setting = space.switch_off_inactive(latent | changes)
        return Step(group, setting) if space.allows(setting) else None

    for size in range(1, _MOST_TOGETHER + 1):
        if allowed := list(filter(None, map(switched, combinations(differing, size)))):
            return allowed
    return [] if current == end else [Step(tuple(differing), end)]


def _ruled(space: Space) -> set[str]:
    """The factors that have a condition, or that a condition or a forbidden combination reads."""
    conditions = {factor.name: factor.when for factor in space.factors if factor.when}
    return set(conditions).union(*(rule.names for rule in (*space.forbidden, *conditions.values())))
