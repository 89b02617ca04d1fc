"""Everything that a plan tests, with intervals that hold for all of it at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.findings.reversals import corroborated
from heurlens.analysis.model.grids import FEW_VALUES, with_columns
from heurlens.analysis.model.intervals import Estimates, Intervals, simultaneous_tail
from heurlens.analysis.model.marginal_means import MarginalMeans
from heurlens.analysis.model.model import Model
from heurlens.analysis.model.surface import Surface
from heurlens.analysis.plan.basis import Basis
from heurlens.analysis.plan.plan import Effect
from heurlens.analysis.wording import listed, place
from heurlens.design.values import Value

_PATH_POINTS = 21


@dataclass(frozen=True)
class Axis:
    """Values of a factor, and the pairs of them that are compared."""

    basis: Basis
    values: list[Value]
    pairs: Ints
    """(pairs, 2): positions in `values`. The reference level is always second."""
    proviso: str = ""
    """For a sentence: what the dependent features do along a feature's axis."""

    @property
    def anchor(self) -> int:
        return int(self.pairs[-1, 1])

    @property
    def name(self) -> str:
        return self.basis.name

    @property
    def is_path(self) -> bool:
        return self.basis.numeric and self.basis.factor.role == "feature"

    @classmethod
    def of_parameter(cls, model: Model, name: str) -> "Axis":
        basis = model.surface.terms[name]
        values = model.values(name, 7 if basis.coding.knots else 5)
        if basis.coding.form == "members":
            members = basis.levels.members
            values = [*("".join(m for m in members if m != lacking) for lacking in members), "".join(members)]
        return cls(basis, values, _pairs(basis, values))


def _pairs(basis: Basis, values: list[Value]) -> Ints:
    anchor = values.index(basis.origin) if basis.origin in values and not basis.numeric else 0
    order = [*(index for index in reversed(range(len(values))) if index != anchor), anchor]
    pairs = [pair for pair in combinations(order, 2) if len(values) <= FEW_VALUES or anchor in pair]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class Comparison:
    """One parameter's pairs of values: on average, or at each value of a second factor."""

    axis: Axis
    context: Axis | None
    differences: Intervals
    """(pairs, context's values); one column without a context."""
    changes: Intervals
    """(pairs, context's pairs): how each difference changes; without a context, the differences."""
    df: Floats
    """The changes' degrees of freedom."""
    tail: float
    """What every interval leaves to each side."""

    @property
    def effect(self) -> Effect:
        return (self.axis.name, self.context.name) if self.context else (self.axis.name,)


class _Question(NamedTuple):
    axis: Axis
    context: Axis | None
    differences: Estimates
    changes: Estimates
    contrasts: Floats
    """(pairs, setting columns)"""

    def answered(self, model: Model, tail: float) -> Comparison:
        surface, context = model.surface, self.context
        differences, changes = (surface.intervals(part, tail) for part in (self.differences, self.changes))
        if context and context.is_path:
            x = np.array(context.values, dtype=float)
            differences = corroborated(model, context.name, x, self.contrasts, differences)
        return Comparison(self.axis, context, differences, changes, surface.df(self.changes), tail)


def compare_all(model: Model, wide: Model, log: bool, confidence: float, seed: int) -> list[Comparison]:
    """`wide` adds the screened parameters to `model`."""
    screened = [name for name in wide.plan.parameters if name not in model.plan.parameters]
    asked = [
        (model, list(_questions(model, model.plan.parameters, log))),
        (wide, list(_questions(wide, screened, log))),
    ]
    families = [
        np.vstack([part.known for q in questions for part in (q.differences, q.changes)])
        @ fitted.surface.root
        for fitted, questions in asked
        if questions
    ]
    tail = simultaneous_tail(families, confidence, seed)
    return [question.answered(fitted, tail) for fitted, questions in asked for question in questions]


def _questions(model: Model, names: tuple[str, ...] | list[str], log: bool) -> Iterator[_Question]:
    plan, surface, means = model.plan, model.surface, MarginalMeans(model)
    axes = {name: Axis.of_parameter(model, name) for name in names}
    paths = [
        _along(model, feature)
        for feature in plan.moderators
        if any((name,) in plan.effects for name in names)
    ]
    for name, axis in axes.items():
        rows = means.rows([{name: value} for value in axis.values])
        yield _question(surface, axis, None, [(rows, means.features)], log)
        for context, places in paths if (name,) in plan.effects else ():
            yield _question(surface, axis, context, [(rows, features) for features in places], log)
    for effect in plan.effects + plan.unmoderated:
        if len(effect) == 2 and effect[0] in axes:
            context, axis = sorted(map(axes.__getitem__, effect), key=lambda axis: names.index(axis.name))
            rows_at = [
                means.rows([{axis.name: value, context.name: given} for value in axis.values])
                for given in context.values
            ]
            yield _question(surface, axis, context, [(rows, means.features) for rows in rows_at], log)


def _along(model: Model, feature: str) -> tuple[Axis, list[np.ndarray]]:
    """A feature's axis, and at each of its values the feature columns of the instances, were they there."""
    terms, path = model.surface.terms, model.path(feature, _PATH_POINTS)
    basis, values, count = terms[feature], path.points[feature].tolist(), len(model.instances)
    table = model.instances.iloc[np.tile(np.arange(count), len(values))]
    table = with_columns(table, {name: np.repeat(x.to_numpy(), count) for name, x in path.points.items()})
    pairs = _pairs(basis, values)
    if basis.numeric:
        stops = sorted({0, len(values) // 2 if basis.coding.knots else 0, len(values) - 1}, reverse=True)
        pairs = np.array(list(combinations(stops, 2)), dtype=np.int64).reshape(-1, 2)
    held = [f"with {place(terms[name], value)}" for name, value in path.held.items()]
    moving = [f"{name} changing along" for name in path.points if name != feature and name not in path.held]
    proviso = f" ({listed(held + moving)})" if held or moving else ""
    return Axis(basis, values, pairs, proviso), np.split(terms.feature_rows(table), len(values))


def _question(
    surface: Surface, axis: Axis, context: Axis | None, places: list[tuple[Floats, Floats]], log: bool
) -> _Question:
    """Each place has the setting columns of the axis's values, and the features to average them over."""
    costs, (first, second) = Estimates.stack([surface.averaged(*at, log) for at in places]), axis.pairs.T
    changes = differences = costs[first] - costs[second]
    if context:
        changes = differences[:, context.pairs[:, 0]] - differences[:, context.pairs[:, 1]]
    rows = places[0][0]
    return _Question(axis, context, differences, changes, rows[first] - rows[second])
