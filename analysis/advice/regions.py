"""Splits the instances into a few regions that call for different advice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Mask
from heurlens.analysis.model.grids import FEW_VALUES
from heurlens.analysis.plan.basis import Basis, numbers
from heurlens.analysis.wording import amount, listed, number
from heurlens.design.experiment_design import FEWEST_IN_A_REGION
from heurlens.design.values import spell

_MOST_CUTS = 2
_CUTS_TRIED = 40


@dataclass(frozen=True)
class Cut:
    """A feature is at most this number, or has this level; or, if not `inside`, anything else."""

    feature: str
    value: float | str
    inside: bool = True

    def holds(self, instances: pd.DataFrame) -> Mask:
        column = instances[self.feature]
        if isinstance(self.value, str):
            return np.asarray((column.astype(object).map(spell) == self.value) == self.inside)
        return np.asarray((numbers(column) <= self.value) == self.inside)


Region = tuple[Cut, ...]


def within(region: Region, instances: pd.DataFrame) -> Mask:
    return np.asarray(
        np.logical_and.reduce(
            [np.ones(len(instances), dtype=bool), *(cut.holds(instances) for cut in region)]
        )
    )


def describe(region: Region, bases: list[Basis], instances: pd.DataFrame) -> str:
    """By the values that these features take in it, so that it claims nothing beyond the sampled ones."""
    parts, here = {}, instances[within(region, instances)]
    for basis in bases:
        seen = here[basis.name].dropna()
        texts = sorted(set(map(str, seen)))
        if basis.numeric and len(seen):
            # Where values are many, neighbouring regions meet at their cut.
            whole = not (numbers(instances[basis.name].dropna()) % 1).any()
            cuts = [
                float(cut.value) // 1 + (not cut.inside) if whole else float(cut.value)
                for cut in region
                if cut.feature == basis.name
            ]
            ends = [*numbers(seen), *(cuts if instances[basis.name].nunique() > FEW_VALUES else ())]
            texts = [
                " to ".join(
                    dict.fromkeys(number(end, 4 if end % 1 else 12) for end in (min(ends), max(ends)))
                )
            ]
        parts[basis.name] = amount(basis, listed(texts + ["missing"] * (len(seen) < len(here)), 6, "or"))
    defining = [parts.pop(name) for name in dict.fromkeys(cut.feature for cut in region)]
    beside = f" (here with {listed(list(parts.values()))})" if parts else ""
    return (listed(defining) or "all instances") + beside


def _between(low: float, high: float) -> float:
    """The roundest number about halfway, from `low` up to but not including `high`."""
    rounder = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
    return next((value for value in rounder if low <= value < high), low)


@dataclass(frozen=True)
class Splitter:
    instances: pd.DataFrame
    bases: list[Basis]
    """The features that the effects were shown to depend on."""
    costs: Floats
    """(settings, instances): predicted, with lower better."""
    clearly_better: Callable[[int, int, Mask], bool]

    def regions(self, region: Region = ()) -> list[Region]:
        """Cut where the best setting clearly changes; failing that, once where the effects change most."""
        halves = list(self._halves(region)) if len(region) < _MOST_CUTS else []
        if not halves:
            return [region]
        best = min(halves, key=lambda pair: sum(self._totals(half).min() for half in pair))
        first, second = (int(self._totals(half).argmin()) for half in best)
        masks = [within(half, self.instances) for half in best]
        if first != second and (
            self.clearly_better(first, second, masks[0]) or self.clearly_better(second, first, masks[1])
        ):
            return [leaf for half in best for leaf in self.regions(half)]
        return [region] if region else list(max(halves, key=lambda pair: sum(map(self._spread, pair))))

    def _totals(self, region: Region) -> Floats:
        return np.asarray(self.costs @ within(region, self.instances))

    def _spread(self, region: Region) -> float:
        return float(self._totals(region).var() / within(region, self.instances).sum())

    def _halves(self, region: Region) -> Iterator[tuple[Region, Region]]:
        here = self.instances[within(region, self.instances)]
        fewest = max(FEWEST_IN_A_REGION, len(self.instances) // 8)
        for basis in self.bases:
            seen = here[basis.name].dropna()
            values: Sequence[float | str] = sorted(set(map(str, seen)))
            if basis.numeric:
                distinct = np.unique(numbers(seen))
                gaps = list(pairwise(distinct.tolist()))
                values = [_between(*gap) for gap in gaps[:: 1 + len(gaps) // _CUTS_TRIED]]
            for value in values:
                if fewest <= Cut(basis.name, value).holds(here).sum() <= len(here) - fewest:
                    yield (*region, Cut(basis.name, value)), (*region, Cut(basis.name, value, inside=False))
