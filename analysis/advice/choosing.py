"""Works out the advice from a model of all the parameters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.advice.candidates import (
    candidates,
    has_default,
    remarks,
    usual_setting,
    with_defaults,
    with_entangled,
)
from heurlens.analysis.advice.recommendation import Advice, Gain, Recommendation
from heurlens.analysis.advice.regions import Region, Splitter, describe, within
from heurlens.analysis.arrays import Floats, Mask
from heurlens.analysis.failure_regions import FailureRegion
from heurlens.analysis.findings.comparisons import Comparison
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.intervals import Estimates, simultaneous_tail
from heurlens.analysis.model.model import Model
from heurlens.analysis.plan.plan import Effect
from heurlens.analysis.plan.response import restore
from heurlens.design.values import Setting


def advise(
    model: Model,
    comparisons: list[Comparison],
    confirmed: list[Effect],
    failure_regions: tuple[FailureRegion, ...],
    scale: Scale,
    confidence: float,
    seed: int,
) -> Advice:
    """Only parameters with a confirmed effect are varied, and only features with one set the regions."""
    forbidden = (*model.space.forbidden, *(region.rule for region in failure_regions))
    model = replace(model, space=replace(model.space, forbidden=forbidden))
    avoided = [f"The advice avoids {region.rule.text}, where runs fail." for region in failure_regions]
    names = {name for effect in confirmed for name in effect}
    worthwhile = [
        name for name in model.plan.parameters if name in names and _worth_moving(name, model, scale)
    ]
    varied = with_entangled(worthwhile, model)
    choice = _Choice.among(candidates(model, varied, comparisons, scale), model, scale) if varied else None
    if choice is None or not choice.settings:
        cause = "no valid setting could be predicted" if varied else "no change was shown to be worth making"
        return Advice([], [], [], [f"The runs single out no setting, as {cause}."], scale, confidence)
    bases = [model.surface.terms[name] for name in model.plan.moderators if name in names]
    regions = Splitter(model.instances, bases, choice.costs, choice.clearly_better).regions()
    # A screened number adds the same everywhere, and its neighbouring values would only multiply the ties.
    numbers = [name for name in varied if name in model.plan.screened and model.surface.terms[name].numeric]
    contested = [name for name in varied if name not in numbers] or varied

    def recommend(regions: list[Region]) -> list[Recommendation]:
        contests = [choice.contest(region, set(varied) - set(contested)) for region in regions]
        family = np.vstack([contest.excess.known for contest in contests]) @ model.surface.root
        # Never narrower than the findings', or the advice would tell apart what they cannot.
        tail = min(simultaneous_tail([family], confidence, seed), comparisons[0].tail)
        return [choice.recommendation(contest, varied, tail) for contest in contests]

    first, *others = found = recommend(regions)
    if others and all(one.setting == first.setting and _same(one.rivals, first.rivals) for one in others):
        found = recommend([()])
    return Advice(
        found,
        varied,
        contested,
        [*remarks(model, varied), *avoided, *filter(None, [model.scope])],
        scale,
        confidence,
    )


def _worth_moving(name: str, model: Model, scale: Scale) -> bool:
    """A screened parameter leaves its default only for a gain beyond the margin."""
    if name not in model.plan.screened or not has_default(model.space[name]):
        return True
    usual = model.space.switch_off_inactive(usual_setting(model))
    rows = _rows([usual, *(usual | {name: value} for value in model.values(name, 7))], model)
    features = model.surface.terms.feature_rows(model.instances)
    costs = scale.sign * model.surface.averaged(rows, features, scale.log).value
    return usual[name] is None or not np.isfinite(costs[0]) or bool((costs[0] - costs > scale.margin).any())


def _same(first: list[Setting], second: list[Setting]) -> bool:
    return len(first) == len(second) and all(setting in second for setting in first)


class _Contest(NamedTuple):
    region: Region
    best: int
    others: list[int]
    excess: Estimates
    """By how much each of the others costs more."""


@dataclass(frozen=True)
class _Choice:
    model: Model
    scale: Scale
    settings: list[Setting]
    rows: Floats
    features: Floats
    costs: Floats
    """(settings, instances), with lower better."""

    @classmethod
    def among(cls, settings: list[Setting], model: Model, scale: Scale) -> "_Choice":
        surface = model.surface
        rows, features = _rows(settings, model), surface.terms.feature_rows(model.instances)
        costs = scale.sign * restore(rows @ surface.coefficients @ features.T, surface.response, scale.log)[0]
        known = surface.can_estimate(rows, features) & np.isfinite(costs).all(axis=1)
        return cls(
            model,
            scale,
            [settings[index] for index in np.flatnonzero(known)],
            rows[known],
            features,
            costs[known],
        )

    def clearly_better(self, first: int, second: int, mask: Mask) -> bool:
        difference = self._less_first(self.rows[[first, second]], mask)
        return bool(
            abs(difference.value[0]) > self.model.simultaneous * self.model.surface.errors(difference)[0]
        )

    def contest(self, region: Region, settled: set[str]) -> _Contest:
        mask = within(region, self.model.instances)
        best, overall = int((self.costs @ mask).argmin()), int(self.costs.sum(axis=1).argmin())
        # A region gets a setting of its own only on evidence, not for a wobble of the curve.
        best = best if self.clearly_better(best, overall, mask) else overall
        others = [
            index
            for index, setting in enumerate(self.settings)
            if index != best and all(setting[name] in (self.settings[best][name], None) for name in settled)
        ]
        return _Contest(region, best, others, self._less_first(self.rows[[best, *others]], mask))

    def recommendation(self, contest: _Contest, varied: list[str], tail: float) -> Recommendation:
        model, (region, best, others, excess) = self.model, contest
        mask, behind = within(region, model.instances), model.surface.intervals(excess, tail)
        order = np.argsort(self.scale.sign * behind.value, kind="stable")
        worse = self.scale.stated(behind) & (self.scale.sign * behind.value > 0)
        close = [others[index] for index in order if not worse[index]]
        setting, *rivals = (with_defaults(self.settings[i], varied, model.space) for i in (best, *close))
        gains = list(self._gains(best, mask, varied, tail))
        return Recommendation(region, _label(region, model), int(mask.sum()), setting, rivals, gains)

    def _gains(self, best: int, mask: Mask, varied: list[str], tail: float) -> Iterator[Gain]:
        """Over a baseline whose varied parameters were sampled; and over the default, if that is another."""
        space = self.model.space
        usual = space.switch_off_inactive(usual_setting(self.model))
        baseline = with_defaults(usual, varied, space)
        if space.allows(baseline):
            difference = self._less_first(np.vstack([_rows([usual], self.model), self.rows[best]]), mask)
            predicted = self.model.surface.intervals(difference, tail)[0]
            default = all(usual[name] in (space[name].default, None) for name in varied)
            name = "the default" + " with the study's constants" * (space.default not in (None, baseline))
            yield Gain(
                name if default else "the reference setting",
                baseline,
                predicted if np.isfinite(predicted.value) else None,
            )
        if space.default is not None and space.default != baseline:
            yield Gain("the solver's own default", space.default, None)

    def _less_first(self, rows: Floats, mask: Mask) -> Estimates:
        costs = self.model.surface.averaged(rows, self.features[mask], self.scale.log)
        return costs[1:] - costs[:1]


def _rows(settings: list[Setting], model: Model) -> Floats:
    return model.surface.terms.setting_rows(
        pd.DataFrame(settings, columns=list(model.settings), dtype=object)
    )


def _label(region: Region, model: Model) -> str:
    cut = {part.feature for part in region}
    cut |= {name for group in model.space.dependent_features if cut & set(group) for name in group}
    return describe(
        region, [model.surface.terms[name] for name in model.plan.moderators if name in cut], model.instances
    )
