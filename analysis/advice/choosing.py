"""Works out the advice from the confirmed effects."""

from dataclasses import replace

import numpy as np

from heurlens.analysis.advice.predictor import Choice, Predictor
from heurlens.analysis.advice.recommendation import Advice, Recommendation
from heurlens.analysis.advice.regions import Splitter, describe, within
from heurlens.analysis.advice.settings import remarks, with_entangled
from heurlens.analysis.arrays import Mask
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.findings.verdicts import CONFIRMED, SLIGHT, Verdict, having
from heurlens.analysis.model.grids import instances_of
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.model.overlap import comparable_instances
from heurlens.analysis.threads import one_thread
from heurlens.analysis.wording import amount, stretch
from heurlens.design.values import Setting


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
    regions = list(splitter.regions(best).items())
    for context in (factor for factor in space.contexts if factor.name in names):
        regions = [(choice, part) for choice, region in regions for part in splitter.at_each(context, region)]
    for choice, region in regions:
        inside, setting = splitter.inside(*region), predictor.setting(choice)
        count = runs.rows(inside[runs.units]).distinct_instances if space.contexts else int(inside.sum())
        (ties, free), predicted = (
            _ties(predictor, choice, inside),
            _predicted(predictor, setting, baseline, inside),
        )
        found.append(
            Recommendation(
                region, describe(region, comparable), count, setting, ties, predicted, indifferent=free
            )
        )
    said = [
        *remarks(runs, varied, baseline, any(one.setting != baseline for one in found)),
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
        _measured(contrasts),
    )


def _measured(contrasts: Contrasts) -> str:
    return contrasts.runs.label if contrasts.uncapped else ""


@one_thread
def on_another_outcome(advice: Advice, contrasts: Contrasts, verdicts: list[Verdict]) -> Advice:
    """The same recommendations, with their predicted effects on the outcome of these contrasts."""
    runs = contrasts.runs
    known = {*advice.varied, *(factor.name for factor in runs.space.features)}
    confirmed = [each.effect for each in having(verdicts, CONFIRMED) if set(each.effect) <= known]
    predictor, instances = Predictor(contrasts, runs.space, confirmed, advice.varied), instances_of(runs)
    found = []
    for one in advice.recommendations:
        inside = within(one.region, instances)
        known_ends = inside.any() and not runs.unsampled(one.setting)
        predicted = _predicted(predictor, one.setting, advice.baseline, inside) if known_ends else None
        found.append(replace(one, predicted=predicted, observed=None))
    return replace(
        advice, recommendations=found, scale=contrasts.scale, label=_measured(contrasts), others=()
    )


def _predicted(
    predictor: Predictor, setting: Setting, baseline: Setting, instances: Mask
) -> Intervals | None:
    if predictor.contrasts.runs.unsampled(baseline):
        return None
    loss = predictor.excess([predictor.choice_of(setting)], predictor.choice_of(baseline), instances)[0]
    return (
        Intervals(predictor.contrasts.scale.sign * loss.value, loss.half) if np.isfinite(loss.value) else None
    )


def _ties(predictor: Predictor, choice: Choice, instances: Mask) -> tuple[list[str], tuple[str, ...]]:
    """The one-parameter changes that are not clearly worse, and the parameters whose values all tie."""
    others = predictor.neighbours(choice)
    if not others:
        return [], ()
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
    bound = {
        axis.name
        for axis, groups in zip(predictor.axes, close.T, strict=True)
        if len(set(groups)) < len(axis)
    }
    return found, tuple(dict.fromkeys(axis.name for axis in predictor.axes if axis.name not in bound))
