"""How `precision` decides to add runs.

It looks only at the intervals' widths, never at whether they contain zero.
"""

import math
from typing import TYPE_CHECKING

from heurlens.design.growth import Round
from heurlens.design.splits import CONFIRM, EXPLORE
from heurlens.experiment.generated import Generated
from heurlens.experiment.study import Study

if TYPE_CHECKING:
    from heurlens.analysis.contrasts.asking import Contrasts

_ABOUT = 1.05
_LEAST_GROWTH, _MOST_GROWTH = 1.2, 4
"""A width from few runs is imprecise, so a round at most quadruples the runs."""
_STALLED = 0.25
"""Stop adding runs on the same instances if the intervals narrow at under this share of the 1/√n rate."""


def grows(study: Study) -> bool:
    """Whether more runs may yet be added. A trial at a small scale gets none."""
    return (
        bool(study.config.precision) and study.scale >= 1 and not (study.rounds and study.rounds[-1].ending)
    )


def next_rounds(study: Study, contrasts: Contrasts) -> tuple[Round, ...]:
    """The rounds so far, with this one's interval width, and the next round if there is one."""
    config, schedule, source = study.config, study.schedule, study.instances
    assert config.precision
    instances, width = source.counts[EXPLORE] + source.counts[CONFIRM], contrasts.widest_average
    repeats = schedule.seeds if schedule.designed else schedule.settings
    now = Round(config.instances.count, repeats, len(contrasts.runs) + contrasts.runs.dropped, width)
    earlier = study.rounds[:-1]

    def ended(reason: str) -> tuple[Round, ...]:
        return (*earlier, now._replace(ending=reason))

    if width <= _ABOUT * config.precision:
        return ended("they were narrow enough")
    if earlier and (before := earlier[-1]).repeats < repeats and before.width and math.isfinite(before.width):
        gain = math.log(before.width / width) / math.log(now.runs / before.runs) * 2
        if gain < _STALLED and now.runs >= 2 * before.runs:
            return ended("more runs on the same instances no longer narrowed them; that takes more instances")
    growth = min(max((width / config.precision) ** 2, _LEAST_GROWTH), _MOST_GROWTH)
    room = config.most_runs / now.runs

    def grown(count: int) -> int:
        return min(math.ceil(count * growth), math.floor(count * room))

    count = config.instances.count
    if isinstance(source, Generated):
        count = count or max(1, len(source.design.grid) // 2)
        following = Round(grown(count), repeats)
    elif count and instances < len(source.named):
        following = Round(min(grown(count), (len(source.named) + 1) // 2), repeats)
    else:
        following = Round(count, grown(repeats))
    if (following.instances or 1) * following.repeats <= (count or 1) * repeats:
        return ended("most_runs allowed no more")
    return (*earlier, now, following)
