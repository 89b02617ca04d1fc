"""Works out the advice from the confirmed effects."""

from dataclasses import replace

import numpy as np

from heurlens.analysis.advice.predictor import Choice, Predictor
from heurlens.analysis.advice.recommendation import Advice, Recommendation
from heurlens.analysis.advice.regions import Splitter, describe
from heurlens.analysis.advice.settings import remarks, with_entangled
from heurlens.analysis.arrays import Mask
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.findings.verdicts import CONFIRMED, SLIGHT, Verdict, having
from heurlens.analysis.model.grids import instances_of
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.model.overlap import comparable_instances
from heurlens.analysis.threads import one_thread
from heurlens.analysis.wording import amount, stretch


@one_thread
def advise(contrasts: Contrasts, verdicts: list[Verdict]) -> Advice:
    """Only parameters with a confirmed effect are varied, and only features with one set the regions."""
    runs, scale = contrasts.runs, contrasts.scale
    failing = [region.rule for region in runs.failure_regions if region.serious]
    space = replace(runs.space, forbidden=(*runs.space.forbidden, *failing))
    confirmed = [each.effect for each in having(verdicts, CONFIRMED) or having(verdicts, SLIGHT)]
    names = {name for effect in confirmed for name in effect}
    # A parameter that decides whether runs fail matters, whatever it does to the cost.
    names |= {name for rule in failing for name in rule.names}
    varied = with_entangled([factor.name for factor in space.parameters if factor.name in names], space)
    varied = [name for name in varied if runs.table[name].nunique() > 1]
    instances, (comparable, scope) = instances_of(runs), comparable_instances(runs)
    everywhere = instances.index.isin(comparable.index)
    predictor = Predictor(contrasts, space, confirmed, varied) if varied else None
    if predictor is None or (best := predictor.best(everywhere)) is None:
        cause = "no valid setting could be predicted" if varied else "no change was shown to be worth making"
        return Advice(
            [], [], {}, "", [f"The runs single out no setting, as {cause}."], scale, contrasts.confidence
        )

    baseline = space.switch_off_inactive(predictor.usual)
    splitter = Splitter(predictor, instances, everywhere, [f for f in space.features if f.name in names])
    found = []
    for choice, region in splitter.regions(best).items():
        inside, predicted = splitter.inside(*region), None
        if not runs.unsampled(baseline):
            loss = predictor.excess([choice], predictor.choice_of(baseline), inside)[0]
            predicted = Intervals(scale.sign * loss.value, loss.half) if np.isfinite(loss.value) else None
        label, setting = describe(region, comparable), predictor.setting(choice)
        found.append(
            Recommendation(
                region, label, int(inside.sum()), setting, _ties(predictor, choice, inside), predicted
            )
        )
    said = [
        *remarks(runs, varied, baseline),
        *(f"The advice avoids {rule.text}, where runs fail." for rule in failing),
    ]
    against = "the reference setting" if space.default is None else "the default"
    return Advice(
        found,
        varied,
        baseline,
        against,
        [*said, *filter(None, [scope])],
        scale,
        contrasts.confidence,
    )


def _ties(predictor: Predictor, choice: Choice, instances: Mask) -> list[str]:
    """The changes of one parameter that are not clearly for the worse."""
    others = predictor.neighbours(choice)
    if not others:
        return []
    excess = predictor.excess(others, choice, instances)
    worse = predictor.contrasts.scale.stated(excess) | ~np.isfinite(excess.value)
    worse |= predictor.objections(others, instances) > predictor.objections([choice], instances)
    close, found = (
        np.array([choice, *(other for other, bad in zip(others, worse, strict=True) if not bad)]),
        [],
    )
    for axis, own, groups in zip(predictor.axes, choice, close.T.tolist(), strict=True):
        if axis.bounds:
            low = high = own
            while low - 1 in groups:
                low -= 1
            while high + 1 in groups:
                high += 1
            if low < high:
                found.append(amount(axis.factor, stretch(axis.bounds[low][0], axis.bounds[high][1])))
        elif rivals := sorted(set(groups) - {own}):
            found.append(axis.phrase(*rivals))
    return found
