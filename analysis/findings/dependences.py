"""Sentences on how a parameter's effect changes with a feature or another parameter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from heurlens.analysis.arrays import Floats
from heurlens.analysis.findings.comparisons import Axis, Comparison
from heurlens.analysis.findings.scale import Scale
from heurlens.analysis.findings.sentence import Finding
from heurlens.analysis.model.grids import stretches
from heurlens.analysis.wording import amount, level, listed, number, opening, place, stepped


def in_context(comparison: Comparison, overall: Comparison, scale: Scale) -> Iterator[Finding]:
    """The clearest crossover and other changes; failing those, a difference that shows only locally."""
    context, differences, changes = comparison.context, comparison.differences, comparison.changes
    assert context
    writer = _Writer(comparison, context, scale)
    above, below = (
        np.nan_to_num(end, nan=-np.inf).max(axis=1) for end in (differences.low, -differences.high)
    )
    swing = np.minimum(above, below)
    crossing = (swing > 0) & scale.stated(differences).any(axis=1) & context.is_path
    if crossing.any():
        yield writer.crossover(int(np.where(crossing, swing, 0).argmax()))
    sure = np.where(scale.stated(changes) & ~crossing[:, None], changes.least, 0)
    for pair in _telling(comparison, sure):
        # How a difference changes reads best after the difference itself.
        average = overall.differences[pair, 0]
        ceiling = float(average.least) if scale.stated(average) else np.inf
        yield writer.change(pair, sure[pair], min(float(sure[pair].max()), ceiling))
    local = np.where(scale.stated(differences), differences.least, 0)
    if local.any() and not (crossing.any() or sure.any() or scale.stated(overall.differences).any()):
        yield writer.local(*divmod(int(local.argmax()), local.shape[1]))


def _telling(comparison: Comparison, sure: Floats) -> list[int]:
    """The pair that changes most; along a feature, also the next level that behaves quite otherwise."""
    axis, sizes = comparison.axis, sure.max(axis=1)
    ranked = [pair for pair in np.argsort(-sizes, kind="stable").tolist() if sizes[pair] > 0]
    anchored = [pair for pair in ranked if axis.pairs[pair, 1] == axis.anchor]
    if not anchored or axis.basis.numeric or not (comparison.context and comparison.context.is_path):
        return ranked[:1]
    curves = np.nan_to_num(comparison.differences.value)
    distances = np.linalg.norm(curves - curves[anchored[0]], axis=1)
    unlike = [pair for pair in anchored if distances[pair] > np.linalg.norm(curves[anchored[0]]) / 2]
    return anchored[:1] + unlike[:1]


@dataclass(frozen=True)
class _Writer:
    comparison: Comparison
    context: Axis
    scale: Scale

    def local(self, pair: int, point: int) -> Finding:
        axis, found = self.comparison.axis, self.comparison.differences[pair, point]
        sentence = f"{opening(axis.basis.factor)}{self._at(pair, point)}{self.context.proviso}."
        return Finding("local", (axis.name,), sentence, found, float(found.least))

    def change(self, pair: int, sure: Floats, size: float) -> Finding:
        """The largest change; along a feature the widest, or a rise and a fall together."""
        comparison, context, row = self.comparison, self.context, self.comparison.differences[pair]
        changes = comparison.changes.value[pair]
        turns = context.is_path and (sure * changes).min() < 0 < (sure * changes).max()
        reach = np.ptp(context.pairs, axis=1) * (sure > 0) if context.is_path else sure
        points = np.unique(context.pairs[sure > 0] if turns else context.pairs[reach.argmax()]).tolist()
        first = max(points, key=lambda point: row.least[point])
        told = self._contrasted(pair, first, [point for point in points if point != first])
        sentence = f"The effect of {comparison.axis.name} depends on {context.name}{context.proviso}: {told}."
        return Finding("dependence", comparison.effect, sentence, row[first], size)

    def crossover(self, pair: int) -> Finding:
        """The crossing lies between the last point that is clearly on one side and the first on the other."""
        context, row = self.context, self.comparison.differences[pair]
        x = np.array(context.values, dtype=float)
        left, right = sorted([int(np.nanargmax(row.low)), int(np.nanargmin(row.high))])
        between = slice(left, right + 1)
        falling, half = np.sign(row.value[left]) * row.value[between], row.half[between]
        low, position = (stretches(x[between], excess)[0][1] for excess in (falling - half, falling))
        high = stretches(x[between], -falling - half)[-1][0]
        low, about, high = (
            stepped(value, x, direction, high - low)
            for value, direction in ((low, np.floor), (position, np.rint), (high, np.ceil))
        )
        crossing = f"{amount(context.basis, number(about), about=True)} ({number(low)} to {number(high)})"
        sentence = (
            f"Which {self.comparison.axis.name} is better depends on {context.name}{context.proviso}: "
            f"{self._contrasted(pair, left, [right])}; they cross at {crossing}."
        )
        size = float(row.least[left] + row.least[right])
        return Finding("crossover", self.comparison.effect, sentence, row[left], size, (position, low, high))

    def _spot(self, point: int) -> str:
        basis, value = self.context.basis, self.context.values[point]
        return (
            f"at {place(basis, value)}"
            if basis.factor.role == "feature"
            else f"with {level(basis.factor, value)}"
        )

    def _at(self, pair: int, point: int) -> str:
        axis = self.comparison.axis
        first, second = (level(axis.basis.factor, axis.values[index]) for index in axis.pairs[pair])
        claim, bounds = self.scale.claim(self.comparison.differences[pair, point])
        return f"{first} {claim} than {second} {self._spot(point)} {bounds}"

    def _contrasted(self, pair: int, first: int, others: list[int]) -> str:
        row, endings = self.comparison.differences[pair], []
        for point in others:
            claim, bounds = self.scale.claim(row[point], verb=False)
            if row.least[point] <= 0 < row.least[first]:
                claim, bounds = "no clear difference", self.scale.span(row[point])
            endings.append(f"{claim} {self._spot(point)} {bounds}")
        reverses = row.value[first] * row.value[others[0]] < 0 < row.least[others[0]]
        return f"{self._at(pair, first)}, {'but' if reverses else 'against'} {listed(endings)}"
