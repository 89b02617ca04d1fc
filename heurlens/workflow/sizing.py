"""How a split's runs are cut into jobs, and what each job asks of a scheduler."""

import math
from dataclasses import dataclass
from statistics import fmean

from heurlens.design.splits import EXPLORE, VERIFY
from heurlens.experiment.estimate import checking_runs
from heurlens.experiment.generated import Generated
from heurlens.experiment.sample import Sample
from heurlens.experiment.study import Study
from heurlens.workflow.progress import Load

_WAVES = 3
"""Batches per core. More would balance the load better, but each batch has to load its solver."""
_SHORTEST_LOCAL = 2.0
"""Seconds. Loading a built-in solver takes about a seventh of this."""
_SHORTEST_QUEUED = 120.0
"""Seconds. A scheduler's queue makes shorter jobs wasteful."""
_LONGEST_QUEUED = 3600.0
"""Seconds. Short jobs start sooner, and less is lost if one is preempted."""
_MAX_BATCHES = 1000

_LONGEST_BOUND = 11 * 3600.0
"""Seconds, if every run hits its time limit. With a margin, the job fits a 12-hour partition."""
_OUTLINES = 100


@dataclass(frozen=True)
class Size:
    load: Load
    batches: int
    minutes: int
    megabytes: int


def expected_loads(study: Study, trial: Sample) -> tuple[dict[str, Load], bool]:
    """Each split's load, and whether its time is an estimate (True) or the bound from the time limit."""
    entries, source = trial.entries[EXPLORE], study.instances
    if isinstance(source, Generated):
        entries = source.outlines(entries[0], min(source.counts[EXPLORE], _OUTLINES))
    estimates = [study.run_seconds(entry) for entry in entries]
    known = None not in estimates
    each = fmean(seconds or 0 for seconds in estimates) if known else study.outcomes.time_limit
    counts = study.instances.counts
    runs = {split: count * len(study.schedule) for split, count in counts.items()}
    runs[VERIFY] = counts[VERIFY] * checking_runs(study)
    return {split: Load(count, count * each) for split, count in runs.items()}, known


def size_of(load: Load, known: bool, all_seconds: float, slots: int, queued: bool) -> Size:
    """`all_seconds` is the estimate for every study together, and `slots` how many jobs run at once."""
    if known:
        even = all_seconds / (slots * _WAVES)
        if queued:
            length = min(max(even, _SHORTEST_QUEUED), _LONGEST_QUEUED)
        else:  # a small split uses every core too, since later stages wait for it
            length = max(min(even, load.seconds / slots), _SHORTEST_LOCAL)
        batches = math.ceil(load.seconds / length)
    else:  # no estimate, so assume that every run hits the time limit
        batches = max(slots, math.ceil(load.seconds / _LONGEST_BOUND) if queued else 0)
    batches = max(1, min(batches, load.runs, _MAX_BATCHES))
    seconds = load.seconds * math.ceil(load.runs / batches) / max(load.runs, 1)
    minutes = math.ceil(10 + seconds * (5 if known else 1) / 60)
    return Size(load, batches, minutes, 1000 + math.ceil(load.runs / batches / 200))
