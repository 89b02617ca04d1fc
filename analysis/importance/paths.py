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
    for size in range(1, _MOST_TOGETHER + 1):
        groups = combinations(differing, size)
        steps = [Step(g, space.switch_off_inactive(latent | {name: end[name] for name in g})) for g in groups]
        if allowed := [step for step in steps if space.allows(step.setting)]:
            return allowed
    return [] if current == end else [Step(tuple(differing), end)]
