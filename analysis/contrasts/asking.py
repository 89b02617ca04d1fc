"""Estimates every contrast that the design allows. None is chosen by the costs, so both splits are used."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.codes import centred_within
from heurlens.analysis.contrasts.adjusting import Adjustment, adjust
from heurlens.analysis.contrasts.cells import Sampled
from heurlens.analysis.contrasts.dependent import Key, crossed, dependent_on, follows, has_results
from heurlens.analysis.contrasts.groups import Groups, by_cuts, grouped
from heurlens.analysis.contrasts.questions import Answer, Question, answer
from heurlens.analysis.contrasts.strata import Strata, strata_for
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.plan.plan import effect_name
from heurlens.analysis.runs import Runs
from heurlens.analysis.threads import one_thread
from heurlens.analysis.wording import listed
from heurlens.design.regression_options import RegressionOptions
from heurlens.design.space import MOST_CONTEXT_VALUES, Factor, Space

# Each kind of question's share of the family-wise error rate: (differences, changes).
_AVERAGES = (0.3, 0.0)
_ENDS = (0.03, 0.0)
_FEATURES = (0.08, 0.37)
_PAIRS = (0.02, 0.15)
_CONVERSES = (0.02, 0.0)
CROSSOVERS = 0.03

_GROUPS, _GROUPS_AS_CONTEXT = 5, 3
_SETTINGS_IN_A_GROUP = 8
_ALL_PAIRS_UP_TO, _ALL_PAIRS_IN_CONTEXT_UP_TO = 15, 7
"""With more levels than this, each is compared only with the reference."""
_MOST_PAIRED = 25
"""At most this many parameters, those with the clearest average effects, are tested in pairs."""
_SPARE_SETTINGS = 10
"""Shared settings count as a random sample if more residual degrees of freedom than this remain."""
_END = 0.25
"""The part of an outer group that is compared with the rest of it."""
_NO_STEPS = np.empty((0, 2), dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Asker:
    """What all questions about these runs share."""

    adjustment: Adjustment
    sampled: Sampled
    dependent: dict[Key, list[Groups]]
    strata: dict[Key, Strata]
    space: Space

    def adjusted(self, axis: Groups, features: Collection[str] = ()) -> Floats:
        """The adjusted costs. Dependent parameters are not subtracted: the strata control for them."""
        tied = [other.key for other in self.dependent[axis.key] if other.factor.role == "parameter"]
        return self.adjustment.without_others([axis.key, *tied], features)

    def ask(self, questions: list[Question], shares: tuple[float, float], chance: float) -> list[Answer]:
        each = chance / max(len(questions), 1)
        adjusted = lru_cache(2)(self.adjusted)  # the questions about one parameter follow each other
        return [
            self._answer(question, adjusted, (each * shares[0], each * shares[1])) for question in questions
        ]

    def _answer(
        self, question: Question, adjusted: Callable[..., Floats], chances: tuple[float, float]
    ) -> Answer:
        axis, context = question.axis, question.context
        held = self.strata[axis.key]
        found = answer(question, adjusted(axis), held, self.sampled, chances)
        others = context and len(question.steps) and self.space.independent_features(context.name)
        if not others:
            return found
        # When comparing ranges of this feature, interactions with independent features are noise.
        plain, sharper = (
            found.changes,
            answer(question, adjusted(axis, tuple(others)), held, self.sampled, chances).changes,
        )
        # Accept a significant adjusted change only if the unadjusted one is at least half as large.
        shows = plain.value * sharper.value >= sharper.value**2 / 2
        shows |= sharper.least <= 0
        return replace(
            found,
            changes=Intervals(
                np.where(shows, sharper.value, plain.value), np.where(shows, sharper.half, plain.half)
            ),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Contrasts:
    runs: Runs
    scale: Scale
    confidence: float
    answers: list[Answer]
    ends: list[Answer]
    """For numbers: the outermost values against the rest of their group."""
    converses: list[Answer]
    """For each confirmed pair of parameters, the second compared within the groups of the first."""
    asker: Asker
    notes: list[str]

    @property
    def table(self) -> pd.DataFrame:
        rows = [row for each in (*self.answers, *self.converses, *self.ends) for row in self._rows(each)]
        columns = ["outcome", "effect", "parameter", "a", "b", "where", "estimate", "low", "high", "unit"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def averages(self) -> list[Answer]:
        return [each for each in self.answers if not each.context]

    @property
    def widest_average(self) -> float:
        """The largest half-width of their intervals, in the findings' unit. Infinite if none has one."""
        halves = np.concatenate([[np.nan], *(each.differences.half.ravel() for each in self.averages)])
        return float(self.scale.shown(np.nanmax(halves))) if np.isfinite(halves).any() else np.inf

    @property
    def uncapped(self) -> bool:
        """Some runs are censored, and the differences are estimates of the true times' ratios."""
        return self.asker.adjustment.completed is not None

    @property
    def never_finished(self) -> list[tuple[Groups, int]]:
        """The groups with no time ratio, because their runs finished on fewer than two instances."""
        done, families = ~self.runs.censored, self.runs.families
        axes = [each.axis for each in self.averages if self.uncapped]
        return [
            (x, at)
            for x in axes
            for at in range(len(x))
            if len(np.unique(families[done & (x.codes == at)])) < 2
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"contrasts": self.table}

    @one_thread
    def asked_of(self, y: Floats, answers: list[Answer], censored: Runs | None = None) -> list[Answer]:
        """Repeats these questions for another response, with simultaneous intervals.

        If that response is censored, `censored` holds the runs and `y` their log times.
        """
        asker = _asker(censored or self.runs, y, *_coarse(self.runs), censored is not None, like=self.asker)
        return asker.ask(list(answers), (1, 1), 1 - self.confidence)

    def _rows(self, each: Answer) -> Iterator[tuple[object, ...]]:
        axis, context, found, scale = each.axis, each.context, each.differences, self.scale
        shown = scale.shown(np.stack([found.value, found.low, found.high], axis=2)).tolist()
        labels = [axis.label(group) for group in range(len(axis))]
        places = [f"{context.name}={context.label(at)}" for at in range(len(context))] if context else [""]
        for pair, place in np.argwhere(np.isfinite(found.value)).tolist():
            a, b = (labels[group] for group in each.pairs[pair])
            named = effect_name(each.effect), axis.name, a, b, places[place]
            yield scale.response, *named, *shown[pair][place], scale.unit


@one_thread
def contrast(runs: Runs, options: RegressionOptions) -> Contrasts:
    scale, chance = Scale.of(runs, options), 1 - options.confidence
    axes = [
        groups for factor in runs.space.parameters for groups in grouped(runs, factor, _group_count(runs))
    ]
    parameters, features = _coarse(runs)
    uncap = scale.log and runs.censored.any() and not runs.censored.all()
    scale = replace(scale, label=runs.true_name) if uncap else scale
    asker = _asker(runs, scale.measure(runs), parameters, features, bool(uncap))

    plain = [Question(axis, None, axis.pairs(_ALL_PAIRS_UP_TO), _NO_STEPS) for axis in axes]
    averages = asker.ask(plain, _AVERAGES, chance)
    pairs = asker.ask(_in_context(_paired(averages, parameters)), _PAIRS, chance)
    answers = [*averages, *asker.ask(_in_context(list(product(axes, features))), _FEATURES, chance), *pairs]
    # Each converse gets the error rate that it would get if all of them were tested.
    fine, coarse = ({groups.key: groups for groups in each} for each in (axes, parameters))
    turned = [
        (fine[each.context.key], coarse[each.axis.key])
        for each in pairs
        if each.context and scale.stated(each.changes).any()
    ]
    questions = [replace(each, steps=_NO_STEPS) for each in _in_context(turned)]
    converses = asker.ask(questions, _CONVERSES, chance * len(questions) / max(len(pairs), 1))
    ends = asker.ask([end for axis in axes for end in _ends(axis)], _ENDS, chance)
    return Contrasts(
        runs, scale, options.confidence, answers, ends, converses, asker, _notes(runs, axes, asker)
    )


def _group_count(runs: Runs) -> int:
    return int(np.clip(runs.independent_settings // _SETTINGS_IN_A_GROUP, 2, _GROUPS))


def _coarse(runs: Runs) -> tuple[list[Groups], list[Groups]]:
    """The parameters and the features, in the coarse groups within which effects are compared."""
    count, space = min(_group_count(runs), _GROUPS_AS_CONTEXT), runs.space
    return (
        [groups for factor in space.parameters for groups in grouped(runs, factor, count)],
        [groups for factor in space.features for groups in feature_groups(runs, factor)],
    )


def feature_groups(runs: Runs, feature: Factor) -> list[Groups]:
    """A feature's classes or thirds; but every value of a context."""
    return grouped(runs, feature, MOST_CONTEXT_VALUES if feature.context else _GROUPS_AS_CONTEXT)


def _asker(
    runs: Runs,
    y: Floats,
    parameters: list[Groups],
    features: list[Groups],
    uncap: bool,
    like: Asker | None = None,
) -> Asker:
    """`like` is an asker about the same design, whose strata are then not worked out again."""
    design = runs.design
    left = runs.setting_count - sum(len(groups) - 1 for groups in parameters)
    spare = left > _SPARE_SETTINGS
    drawn = design.shared_settings == "drawn" or (design.shared_settings is not None and spare)
    by_setting = drawn or (design.shared_seed and spare)
    adjustment = adjust(runs, y, parameters, features, by_setting, uncap)
    sampled = Sampled(runs.blocks if design.blocked and runs.instance_count > 1 else None, runs.families)
    if adjustment.completed:
        sampled = sampled._replace(weights=adjustment.completed.weights, finished=~runs.censored)
    if by_setting:
        # If the settings are not a sample, only the working model's residuals can be due to the seed.
        luck = None if drawn else centred_within(adjustment.without_others(()), runs.blocks)
        allowance = runs.setting_count / max(left - 1, 1)
        sampled = sampled._replace(settings=runs.setting_codes, luck=luck, allowance=allowance)
    if like:
        return replace(like, adjustment=adjustment, sampled=sampled)
    dependent = dependent_on(runs, parameters, features, drawn)
    strata = {groups.key: strata_for(runs, groups, dependent[groups.key]) for groups in parameters}
    return Asker(adjustment, sampled, dependent, strata, runs.space)


def _paired(averages: list[Answer], coarse: list[Groups]) -> list[tuple[Groups, Groups]]:
    """Each pair of parameters once. The one with fewer groups is compared within each group of the other."""
    clearest = sorted(averages, key=lambda each: -each.differences.least.max())[:_MOST_PAIRED]
    axes = sorted((each.axis for each in averages if each in clearest), key=len)
    contexts = {groups.key: groups for groups in coarse}
    return [
        (first, contexts[second.key]) for first, second in combinations(axes, 2) if first.name != second.name
    ]


def _in_context(pairs: list[tuple[Groups, Groups]]) -> list[Question]:
    """Skips a pair if the parameter varies in only one group of the other, as a child does in its parent."""
    most = _ALL_PAIRS_IN_CONTEXT_UP_TO
    return [
        Question(axis, context, axis.pairs(most), context.pairs(most))
        for axis, context in pairs
        if ((crossed(axis, context) > 0).sum(axis=0) > 1).sum() > 1
    ]


def _ends(axis: Groups) -> Iterator[Question]:
    """Compares each end of a range with the rest of its group, whose mean could hide a steep rise."""
    if axis.numbers is None:
        return
    for group, share in ((0, _END), (len(axis) - 1, 1 - _END)):
        x = np.where(axis.codes == group, axis.numbers, np.nan)
        halves = by_cuts(axis.factor, x, np.nanquantile(x, [share], method="lower"))
        if len(halves) == 2:
            yield Question(halves, None, np.array([[1, 0] if group else [0, 1]]), _NO_STEPS)


def _notes(runs: Runs, axes: list[Groups], asker: Asker) -> list[str]:
    notes, cases = [], "pairs of an instance and a context" if runs.space.contexts else "instances"
    for axis in axes:
        if tied := [other.name for other in asker.dependent[axis.key] if follows(other, axis)]:
            notes.append(
                f"{listed(tied)} changed with {axis.name}, whose effect therefore includes that change."
            )
        for group, count in enumerate((~has_results(runs, axis)).sum(axis=0)):
            if count:
                lacking = f"{count} of the {runs.instance_count} {cases}"
                notes.append(
                    f"There is no result with {axis.phrase(group)} on {lacking}. Only the others count."
                )
    if runs.design.shared_settings == "chosen" and asker.sampled.settings is None:
        count = runs.setting_count
        notes.append(
            f"The effects are differences among {count} chosen settings, and may owe to interactions."
        )
    if runs.design.shared_seed and asker.sampled.settings is None:
        notes.append("Each setting had one seed throughout. Any luck that it brings is part of the effects.")
    return list(dict.fromkeys(notes))
