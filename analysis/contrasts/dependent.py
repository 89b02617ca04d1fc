"""Finds the factors that were not varied independently of a parameter, from the design alone."""

from itertools import combinations, product

import numpy as np

from heurlens.analysis.arrays import Ints, Mask
from heurlens.analysis.codes import combination_codes, first_rows
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.runs import Runs

Key = tuple[str, str]

_CHANCE = 1e-5
_WEAK = 0.05
"""An association below this, by Cramér's V, is left to the working model."""
_INSTANCES_IN_A_PATTERN = 4
_MANY_FAILURES = 0.05


def dependent_on(
    runs: Runs, parameters: list[Groups], features: list[Groups], settings_are_a_sample: bool
) -> dict[Key, list[Groups]]:
    """For each parameter, the factors tied to it by a rule or significantly associated with it."""
    # Count each draw once: repeating it with other seeds, budgets or instances adds no evidence.
    draws = first_rows(combination_codes([runs.units, runs.setting_codes], len(runs)))
    apart = (
        first_rows(combination_codes([runs.families, runs.setting_codes], len(runs)))
        if runs.space.contexts
        else draws
    )
    planned = runs.design.crossed and not settings_are_a_sample
    settings = first_rows(runs.setting_codes) if planned or settings_are_a_sample else apart
    found: dict[Key, list[Groups]] = {groups.key: [] for groups in parameters}
    for first, second in combinations(parameters, 2):
        ruled = any({first.name, second.name} <= rule.names for rule in runs.space.forbidden)
        if first.name != second.name and (ruled or _associated(crossed(first, second, settings), planned)):
            found[first.key].append(second)
            found[second.key].append(first)
    for parameter, feature in product(parameters, features):
        if _associated(
            crossed(parameter, feature, draws if feature.factor.context else apart), planned=False
        ):
            found[parameter.key].append(feature)
    return found


def cell_codes(first: Groups, second: Groups) -> Ints:
    """Each run's pair of groups as one number. Being in no group counts as a group, which comes first."""
    return (first.codes + 1) * (len(second) + 1) + second.codes + 1


def crossed(first: Groups, second: Groups, rows: Ints | Mask | slice = slice(None)) -> Ints:
    """How many of these runs have each pair of groups."""
    counts = np.bincount(cell_codes(first, second)[rows], minlength=(len(first) + 1) * (len(second) + 1))
    return counts.reshape(len(first) + 1, -1)[1:, 1:]


def has_results(runs: Runs, parameter: Groups) -> Mask:
    """(instances, groups): which have results. All true if the gaps may be random or form no pattern."""
    found = np.zeros((runs.instance_count, len(parameter) + 1), dtype=bool)
    found[runs.instance_codes, parameter.codes] = True
    found = found[:, :-1]
    few = _INSTANCES_IN_A_PATTERN * len(np.unique(found, axis=0)) <= len(found)
    systematic = runs.design.crossed or runs.dropped > _MANY_FAILURES * len(runs)
    return found if systematic and few else np.ones_like(found)


def follows(other: Groups, parameter: Groups) -> bool:
    """Whether the parameter's value decides the other's."""
    met = crossed(parameter, other) > 0
    return bool((met.sum(axis=1) <= 1).all())


def _associated(counts: Ints, planned: bool) -> bool:
    """By the likelihood-ratio test; in a `planned` design, by the size of the imbalance alone."""
    from scipy.special import chdtrc, xlogy

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    deviance, df = 2 * xlogy(counts, counts / expected).sum(), (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return bool(deviance > _WEAK**2 * counts.sum() if planned else chdtrc(df, deviance) < _CHANCE)
