"""Splits the instances into a few regions that call for different settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from heurlens.analysis.advice.predictor import Choice, Predictor
from heurlens.analysis.arrays import Mask
from heurlens.analysis.model.grids import FEW_VALUES
from heurlens.analysis.plan.basis import numbers
from heurlens.analysis.wording import amount, levels, listed, roundest_between, stretch
from heurlens.design.experiment_design import FEWEST_IN_A_REGION
from heurlens.design.regression_options import is_numeric
from heurlens.design.space import Factor
from heurlens.design.values import spell

_MOST_CUTS = 2
_CUTS_TRIED = 40
_PROBES = 4
"""Candidate settings are the best ones in this many equal parts of each feature's range."""


@dataclass(frozen=True)
class Cut:
    """A feature is at most this number, or is one of these classes; or, if not `inside`, anything else."""

    feature: Factor
    value: float | tuple[str, ...]
    inside: bool = True

    def holds(self, instances: pd.DataFrame) -> Mask:
        column = instances[self.feature.name]
        if isinstance(self.value, tuple):
            return np.asarray(column.astype(object).map(spell).isin(self.value) == self.inside)
        return np.asarray((numbers(column) <= self.value) == self.inside)


Box = tuple[Cut, ...]
Region = tuple[Box, ...]
"""The instances that pass every cut of any one box."""


def within(region: Region, instances: pd.DataFrame) -> Mask:
    everything = np.ones(len(instances), dtype=bool)
    return np.asarray(
        np.any(
            [np.all([everything, *(cut.holds(instances) for cut in box)], axis=0) for box in region], axis=0
        )
    )


def describe(region: Region, instances: pd.DataFrame) -> str:
    """Describes a region by its sampled feature values, so that it claims nothing beyond them."""
    return ", or ".join(_described(box, instances) for box in region) or "all instances"


def _described(box: Box, instances: pd.DataFrame) -> str:
    parts, here = [], instances[within((box,), instances)]
    for feature in dict.fromkeys(cut.feature for cut in box):
        seen, every = here[feature.name].dropna(), instances[feature.name].dropna()
        text = levels(feature, sorted(set(seen)))
        if is_numeric(feature) and len(seen) and not feature.context:
            # Where values are many, neighbouring regions meet at their cut.
            whole = not (numbers(every) % 1).any()
            cuts = [
                (c.value, c.inside) for c in box if c.feature == feature and not isinstance(c.value, tuple)
            ]
            edges = [value // 1 + (not inside) if whole else value for value, inside in cuts]
            ends = [*numbers(seen), *(edges if every.nunique() > FEW_VALUES else ())]
            text = amount(feature, stretch(min(ends), max(ends)))
        parts.append(text if len(seen) == len(here) else f"{text} (or missing)")
    return listed(parts)


@dataclass(frozen=True)
class Splitter:
    predictor: Predictor
    instances: pd.DataFrame
    comparable: Mask
    features: list[Factor]
    """Those that an effect was shown to depend on."""

    def regions(self, best: Choice) -> dict[Choice, Region]:
        """`best` is for all instances. Boxes with the same setting make one region."""
        found: dict[Choice, Region] = {}
        for box, choice in self._boxes((), best):
            found[choice] = (*found.get(choice, ()), box)
        return found if len(found) > 1 else {next(iter(found)): ((),)}

    def at_each(self, context: Factor, region: Region) -> Iterator[Region]:
        """Splits a region by the context's values: a user runs at one of them, not at their average."""
        seen = self.instances[context.name][self.inside(*region)].drop_duplicates().sort_values()
        for value in seen.tolist():
            cuts = [Cut(context, (spell(value),))]
            if is_numeric(context):
                cuts = [
                    Cut(context, float(value)),
                    Cut(context, float(np.nextafter(float(value), -np.inf)), False),
                ]
            yield tuple((*box, *cuts) for box in region if self.inside((*box, *cuts)).any())

    def inside(self, *boxes: Box) -> Mask:
        return within(boxes, self.instances) & self.comparable

    def _boxes(self, box: Box, best: Choice) -> list[tuple[Box, Choice]]:
        """Splits recursively at the best cut, if one side's own setting is clearly better than `best`."""
        predictor = self.predictor
        if len(box) == _MOST_CUTS or not self.features:
            return [(box, best)]
        rivals = list(dict.fromkeys([best, *filter(None, map(predictor.best, self._probes(box)))]))

        def total(half: Box) -> float:
            return float(predictor.costs(rivals, self.inside(half)).min() * self.inside(half).sum())

        halves = min(self._halves(box, rivals), key=lambda pair: sum(map(total, pair)), default=())
        sides = []
        for half in halves:
            own = predictor.best(self.inside(half)) or best
            gain = predictor.excess([best], own, self.inside(half))[0]
            theirs, ours = predictor.objections([best, own], self.inside(half))
            sides.append(
                (half, own, ours < theirs or (gain.low > 0 and gain.value > predictor.contrasts.scale.margin))
            )
        if not any(clear for _, _, clear in sides):
            return [(box, best)]
        return [leaf for half, own, _ in sides for leaf in self._boxes(half, own)]

    def _probes(self, box: Box) -> Iterator[Mask]:
        for feature in self.features:
            column = self.instances[feature.name].where(self.inside(box))
            places = (
                pd.Series(numbers(column)).rank(pct=True) * _PROBES // 1.001
                if is_numeric(feature)
                else column
            )
            yield from ((places == place).to_numpy() for place in places.dropna().unique())

    def _halves(self, box: Box, rivals: list[Choice]) -> Iterator[tuple[Box, Box]]:
        here = self.instances[self.inside(box)]
        for feature in self.features if rivals[1:] else ():
            fewest = max(FEWEST_IN_A_REGION, len(self.instances) // 10 if is_numeric(feature) else 0)
            for value in self._cuts(feature, here[feature.name].dropna(), box, rivals):
                if fewest <= Cut(feature, value).holds(here).sum() <= len(here) - fewest:
                    yield (*box, Cut(feature, value)), (*box, Cut(feature, value, inside=False))

    def _cuts(
        self, feature: Factor, seen: pd.Series, box: Box, rivals: list[Choice]
    ) -> list[float] | list[tuple[str, ...]]:
        if is_numeric(feature):
            gaps = list(pairwise(np.unique(numbers(seen)).tolist()))
            return [roundest_between(*gap) for gap in gaps[:: 1 + len(gaps) // _CUTS_TRIED]]
        # For each rival, the classes on which it beats the first.
        costs = {
            name: self.predictor.costs(rivals, self.inside((*box, Cut(feature, (name,)))))
            for name in sorted(set(seen))
        }
        return [
            tuple(name for name, cost in costs.items() if cost[rival] < cost[0])
            for rival in range(1, len(rivals))
        ]
