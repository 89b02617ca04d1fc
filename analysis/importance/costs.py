"""Costs on a scale that all instances share. Lower is always better."""

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.importance.forest import magnitude
from heurlens.analysis.runs import Runs
from heurlens.design.importance_options import Costs

_ROUNDING = 1e-13
_LINKING_ROUNDS = 300

_REASONS = {
    "linked": "Better settings met more instances, as in a tuner's race, so each instance's costs are scaled "
    "to the quality of the settings that it met, not to the whole of 0 to 1.",
    "raw": "Most runs are the only one on their instance, so costs are not normalised.",
}


def choose_scaling(runs: Runs, asked: Costs) -> tuple[Costs, list[str]]:
    """Resolves `auto` to a scaling, with a note if that is not the usual one."""
    if asked != "auto":
        return asked, []
    if runs.instance is None:
        return "raw", []
    if not runs.design.blocked:
        return "raw", [_REASONS["raw"]]
    return ("linked", [_REASONS["linked"]]) if runs.design.raced else ("min-max", [])


def scale_costs(runs: Runs, scaling: Costs) -> Floats:
    if scaling == "raw":
        return runs.cost
    instances = runs.instance_codes
    share = min_max(runs.cost, instances)
    if scaling == "rank":
        ranks = pd.Series(share).groupby(instances).rank().to_numpy() - 1
        return np.asarray(ranks / np.maximum(np.bincount(instances) - 1, 1)[instances])
    return _link(share, instances, runs.setting_codes) if scaling == "linked" else share


def unit_of(runs: Runs, scaling: Costs) -> str:
    kind = "ranked" if scaling == "rank" else "normalised"
    best = " (0 is best)" if runs.maximise else ""
    return runs.label if scaling == "raw" else f"{kind} {runs.label}{best}"


def min_max(cost: Floats, instances: Ints) -> Floats:
    """0 for the best run on its instance and 1 for the worst; 0 throughout if they are equal, to rounding."""
    cost = cost / magnitude(cost)
    low, high = (ends[instances] for ends in _extremes(cost, instances))
    differ = high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high))
    return np.divide(cost - low, high - low, out=np.zeros_like(cost), where=differ)


def _extremes(values: Floats, groups: Ints) -> tuple[Floats, Floats]:
    low, high = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(low, groups, values)
    np.maximum.at(high, groups, values)
    return low, high


def _link(share: Floats, instances: Ints, settings: Ints) -> Floats:
    """Rescales each instance's costs to run from the best to the worst quality among its settings.

    A setting's quality is its mean rescaled cost, so the two are computed alternately. Plain min-max would
    rate the worst of three elite settings as badly as the worst of all.
    """
    linked, counts = share, np.bincount(settings)
    for _ in range(_LINKING_ROUNDS):
        quality = np.bincount(settings, linked) / counts
        quality = min_max(quality, np.zeros(len(quality), dtype=np.int64))
        low, high = (ends[instances] for ends in _extremes(quality[settings], instances))
        linked = low + share * (high - low)
    return linked
