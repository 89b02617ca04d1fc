"""Which factors were not varied independently of a parameter, judging by the design alone."""

from itertools import combinations, product

import numpy as np

from heurlens.analysis.arrays import Ints, Mask
from heurlens.analysis.codes import combination_codes
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.runs import Runs

Key = tuple[str, str]

_CHANCE = 1e-6


def dependent_on(
    runs: Runs, parameters: list[Groups], features: list[Groups], settings_are_a_sample: bool
) -> dict[Key, list[Groups]]:
    """For each parameter, the factors that a rule ties to it, or that go with it beyond chance."""
    # Further seeds are no further evidence, and nor are further instances of a shared random setting.
    draws = _firsts(combination_codes([runs.units, runs.setting_codes], len(runs)))
    settings = _firsts(runs.setting_codes) if settings_are_a_sample else draws
    found: dict[Key, list[Groups]] = {groups.key: [] for groups in parameters}
    for first, second in combinations(parameters, 2):
        ruled = any({first.name, second.name} <= rule.names for rule in runs.space.forbidden)
        if first.name != second.name and (ruled or _associated(crossed(first, second, settings))):
            found[first.key].append(second)
            found[second.key].append(first)
    for parameter, feature in product(parameters, features):
        if _associated(crossed(parameter, feature, draws)):
            found[parameter.key].append(feature)
    return found


def crossed(first: Groups, second: Groups, rows: Ints | Mask | slice = slice(None)) -> Ints:
    """How many of these runs have each pair of groups."""
    cells = (first.codes[rows] + 1) * (len(second) + 1) + second.codes[rows] + 1
    return np.bincount(cells, minlength=(len(first) + 1) * (len(second) + 1)).reshape(len(first) + 1, -1)[
        1:, 1:
    ]


def follows(other: Groups, parameter: Groups) -> bool:
    """Whether the parameter's value decides the other's, and not the reverse alone."""
    met = crossed(parameter, other) > 0
    return bool((met.sum(axis=1) <= 1).all())


def _firsts(codes: Ints) -> Ints:
    return np.unique(codes, return_index=True)[1]


def _associated(counts: Ints) -> bool:
    """Pearson's chi-squared test."""
    from scipy.special import chdtrc

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return bool(chdtrc(df, ((counts - expected) ** 2 / expected).sum()) < _CHANCE)
