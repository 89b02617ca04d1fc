"""Predicts the cost of whole settings from the confirmed effects, and searches for the best one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from heurlens.analysis.advice.cost_model import fit_costs
from heurlens.analysis.advice.objections import Objections
from heurlens.analysis.advice.settings import usual_setting
from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import combination_codes, first_rows, rows_by_code
from heurlens.analysis.contrasts.adjusting import steps_for
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.contrasts.dependent import crossed
from heurlens.analysis.contrasts.groups import Groups, grouped
from heurlens.analysis.contrasts.working_model import Term, basis, columns, width
from heurlens.analysis.model.grids import rounded
from heurlens.analysis.model.intervals import Intervals
from heurlens.analysis.plan.plan import Effect
from heurlens.design.domains import Levels
from heurlens.design.space import Space
from heurlens.design.values import Setting, Value

Choice = tuple[int, ...]
"""One group per axis. An inactive parameter keeps its group, in case a change activates it."""

_STEPS_IN_AN_INTERACTION = 6
_FEATURE_COLUMNS, _MOST_FEATURE_STEPS = 400, 40
_MOST_COLUMNS = 1200
_STARTS = 300
"""The search starts from the best of this many settings that were run."""


@dataclass
class Predictor:
    contrasts: Contrasts
    space: Space
    """With the rules that keep the advice away from failures."""
    confirmed: list[Effect]
    varied: list[str]
    _known: dict[Choice, Ints | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        runs, scale = self.contrasts.runs, self.contrasts.scale
        count = steps_for(runs, len(self.varied))
        self.axes = [groups for name in self.varied for groups in grouped(runs, self.space[name], count)]
        self.usual, self._firsts = usual_setting(runs), first_rows(runs.units)
        terms = [*zip(self.axes), *self._interactions(min(count, _STEPS_IN_AN_INTERACTION))]
        ends = np.cumsum([width(term) for term in terms])
        self._terms = terms[: max(len(self.axes), int((ends <= _MOST_COLUMNS).sum()))]
        costs = scale.sign * self.contrasts.asker.adjustment.expected
        self._cost_model = fit_costs(self._terms, costs, runs.blocks, may_bend=not scale.yes_no)
        self._model = self._cost_model.fitted
        self._bases = {groups: basis(groups) for term in self._terms for groups in term}
        self._values = [self._offered(axis) for axis in self.axes]
        self._objections = Objections.of(self.contrasts)
        # For each grouping of a varied parameter: its axis, and the group of each candidate value.
        self._recoded = {
            groups: (
                index,
                np.array([*(range(2) if axis.member else map(groups.group_of, self._values[index])), -1]),
            )
            for groups in (*self._bases, *self._objections.groupings)
            for index, axis in enumerate(self.axes)
            if axis.key == groups.key
        }
        tied = self.contrasts.asker.dependent
        self._met = {
            (first, second): crossed(self.axes[first], self.axes[second]) > 0
            for first, second in combinations(range(len(self.axes)), 2)
            if self.axes[second].key in [other.key for other in tied.get(self.axes[first].key, ())]
        }
        scores = self._model.x * self._model.residuals[:, None]
        self._scores = np.array([scores[own].sum(axis=0) for own in rows_by_code(runs.families)])

    def _interactions(self, count: int) -> Iterator[Term]:
        """The confirmed pairs, and each triple of parameters that contains two confirmed pairs."""
        runs, pairs = self.contrasts.runs, [effect for effect in self.confirmed if effect[1:]]
        cut = {name: grouped(runs, self.space[name], count) for name in self.varied}
        by_feature = [
            (groups, feature) for name, feature in pairs if feature not in cut for groups in cut[name]
        ]
        steps = np.clip(
            _FEATURE_COLUMNS // max(sum(len(g) for g, _ in by_feature), 1), 3, _MOST_FEATURE_STEPS
        )
        features = {name: grouped(runs, self.space[name], int(steps))[0] for _, name in by_feature}
        yield from ((groups, features[name]) for groups, name in by_feature)
        for size in (2, 3):
            for term in combinations([groups for each in cut.values() for groups in each], size):
                names = {groups.name for groups in term}
                if len(names) == size and sum(set(pair) <= names for pair in pairs) >= size - 1:
                    yield term

    def _offered(self, axis: Groups) -> list[Value]:
        """Each group's candidate value: a round number near its middle, or near the end of the range."""
        domain, default = axis.factor.domain, axis.factor.default
        if axis.member:
            return axis.values
        if not axis.bounds:
            return [domain.typed(value) for value in axis.values]
        values: list[Value] = []
        for group, (low, high) in enumerate(axis.bounds):
            wanted = {0: low, len(axis) - 1: high}.get(group, float(axis.values[group]))
            rounder = [
                rounded(np.array([wanted + shift]), np.inf, digits)[0]
                for digits in (2, 3)
                for shift in (0, (high - low) / 10, (low - high) / 10)
            ]
            options = [default, *([] if isinstance(domain, Levels) else rounder), wanted]
            inside = (each for each in options if isinstance(each, int | float) and low <= each <= high)
            values.append(domain.typed(next(inside)))
        return values

    def setting(self, choice: Choice) -> Setting:
        chosen = dict(self.usual) | {axis.name: "" for axis in self.axes if axis.member}
        for axis, values, group in zip(self.axes, self._values, choice, strict=True):
            chosen[axis.name] = (
                f"{chosen[axis.name]}{axis.member if group else ''}" if axis.member else values[group]
            )
        return self.space.switch_off_inactive(chosen)

    def choice_of(self, setting: Setting) -> Choice:
        return tuple(max(axis.group_of(setting[axis.name]), 0) for axis in self.axes)

    def _active(self, choice: Choice) -> Ints | None:
        """The choice, with -1 for inactive parameters. None if forbidden, or if a pair never ran together."""
        if choice not in self._known:
            setting = self.setting(choice)
            codes = np.where([setting[axis.name] is None for axis in self.axes], -1, choice)
            met = all(
                min(codes[[a, b]]) < 0 or seen[codes[a], codes[b]] for (a, b), seen in self._met.items()
            )
            self._known[choice] = (
                codes if met and "" not in setting.values() and self.space.allows(setting) else None
            )
        return self._known[choice]

    def _codes(self, choices: list[Choice]) -> dict[Groups, Ints]:
        active = [choice if (each := self._active(choice)) is None else each for choice in choices]
        table = np.array(active)
        return {groups: recoded[table[:, index]] for groups, (index, recoded) in self._recoded.items()}

    def _rows(self, choices: list[Choice], instances: Mask) -> Floats:
        """The model's columns for each choice, averaged over these instances. NaN if it is not valid."""
        codes, rows = self._codes(choices), {}
        for groups, matrix in self._bases.items():
            if groups in codes:
                rows[groups] = matrix[codes[groups]]
            else:
                rows[groups] = np.tile(
                    matrix[groups.codes[self._firsts[instances]]].mean(axis=0), (len(choices), 1)
                )
        whole = np.hstack([columns(term, rows) for term in self._terms])
        whole[[self._active(choice) is None for choice in choices]] = np.nan
        return whole

    def costs(self, choices: list[Choice], instances: Mask) -> Floats:
        """Lower is better, and infinite is not valid."""
        return np.nan_to_num(self._rows(choices, instances) @ self._model.coefficients, nan=np.inf)

    def objections(self, choices: list[Choice], instances: Mask) -> Ints:
        return self._objections.count(self._codes(choices), self._firsts[instances], len(choices))

    def excess(self, choices: list[Choice], other: Choice, instances: Mask) -> Intervals:
        """How much worse each choice is than `other`.

        The variance is the posterior variance plus that between families. Noise is counted in both, which
        offsets the selection bias of a setting that was chosen on these same runs.
        """
        from scipy.special import stdtrit

        rows, model = self._rows([*choices, other], instances), self._model
        weights = (rows[:-1] - rows[-1]) @ model.inverse
        variance = model.noise * (weights * (rows[:-1] - rows[-1])).sum(axis=1) + (
            (weights @ self._scores.T) ** 2
        ).sum(axis=1)
        count = len(set(self.contrasts.runs.families[self._firsts[instances]]))
        reach = stdtrit(max(count - 1, 1), (1 + self.contrasts.confidence) / 2)
        costs, scale = rows @ model.coefficients, self.contrasts.scale
        if scale.yes_no:  # each predicted share lies between 0 and 1
            share = scale.measure(self.contrasts.runs)[instances[self.contrasts.runs.units]].mean()
            costs = scale.sign * (share + scale.sign * costs).clip(0, 1)
        slope = self._cost_model.slope(costs[:-1], costs[-1], instances[self.contrasts.runs.units])
        return Intervals(slope * (costs[:-1] - costs[-1]), slope * reach * np.sqrt(variance))

    def neighbours(self, choice: Choice) -> list[Choice]:
        """Those that differ in one active parameter."""
        active = self._active(choice)
        return [
            (*choice[:index], group, *choice[index + 1 :])
            for index, axis in enumerate(self.axes)
            for group in range(len(axis))
            if group != choice[index] and active is not None and active[index] >= 0
        ]

    def best(self, instances: Mask) -> Choice | None:
        """Steepest descent from the best sampled setting: fewest objections first, then lowest cost."""
        codes = [np.where(axis.codes < 0, 0, axis.codes) for axis in self.axes]
        runs = first_rows(combination_codes(codes, len(codes[0])))[:_STARTS]
        choices: list[Choice] = list(map(tuple, np.array(codes).T[runs].tolist()))
        seen: list[Choice] = []
        while True:
            costs = self.costs(choices, instances)
            place = np.lexsort([costs, self.objections(choices, instances), np.isinf(costs)])[0]
            if choices[place] in seen or np.isinf(costs[place]):
                return seen[-1] if seen else None
            seen.append(choices[place])
            choices = [seen[-1], *self.neighbours(seen[-1])]
