"""Keeps the advice from contradicting a finding.

The predictor adds effects up. With diminishing returns the sum overshoots, and can favour a value that is
worse in every direct comparison of the runs.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Ints, Mask
from heurlens.analysis.contrasts.asking import Contrasts
from heurlens.analysis.contrasts.dependent import crossed
from heurlens.analysis.contrasts.groups import Groups
from heurlens.analysis.contrasts.questions import Answer
from heurlens.analysis.findings.scale import Scale

_MOSTLY = 0.65
"""A comparison applies to a region if it applies to this share of the region's instances."""


class _Evidence(NamedTuple):
    """Whether group a is worse than b, as masks [context group, a, b]. Index -1 means no value."""

    answer: Answer
    behind: Mask
    clearly_behind: Mask


@dataclass(frozen=True)
class Objections:
    averages: list[_Evidence]
    contexts: list[_Evidence]
    """Of confirmed dependences."""

    @classmethod
    def of(cls, contrasts: Contrasts) -> Objections:
        scale = contrasts.scale
        confirmed = [each for each in contrasts.answers if scale.stated(each.changes).any()]
        averages = [_evidence(each, scale) for each in confirmed if not each.context]
        for end in contrasts.ends:
            for each in averages:
                if each.answer.axis.key == end.axis.key and scale.stated(end.changes).any():
                    # Drop the objection to a group whose mean may be poor only because of its end.
                    spoilt = scale.sign * end.differences.value[0, 0] > 0
                    each.clearly_behind[0, each.answer.axis.group_of(end.axis.values[0])] &= not spoilt
        contexts = [each for each in (*confirmed, *contrasts.converses) if each.context]
        found = cls(averages, [_evidence(each, scale) for each in contexts])
        for each, child in product((*found.averages, *found.contexts), confirmed):
            when = child.axis.factor.when
            if when and each.answer.axis.name in when.names:
                # A level's average includes the poor values of the parameters that it switches on.
                each.clearly_behind[:, np.flatnonzero(crossed(each.answer.axis, child.axis).any(axis=1))] = (
                    False
                )
        return found

    @property
    def groupings(self) -> list[Groups]:
        answers = [each.answer for each in (*self.averages, *self.contexts)]
        return [groups for answer in answers for groups in (answer.axis, answer.context) if groups]

    def count(self, codes: dict[Groups, Ints], instances: Ints, settings: int) -> Ints:
        """For each setting, how many of its values a finding contradicts.

        `codes` holds each setting's group in each grouping, and `instances` one run per target instance. A
        value that is worse on average counts, unless it is better in the setting's own context. A value that
        is worse in that context counts, unless another comparison shows it clearly better.
        """

        def in_context(table: Mask, context: Groups, own: Ints) -> Mask:
            if context in codes:
                return np.asarray(table[codes[context], own])
            return np.asarray((table[context.codes[instances]].mean(axis=0) > _MOSTLY)[own])

        total = np.zeros(settings, dtype=np.int64)
        for axis in dict.fromkeys(each.answer.axis for each in (*self.averages, *self.contexts)):
            own, nothing = codes[axis], np.zeros((settings, len(axis) + 1), dtype=bool)
            usually = next(
                (each.clearly_behind[0, own] for each in self.averages if each.answer.axis is axis), nothing
            )
            here = ahead = clearly_ahead = nothing
            for answer, behind, clearly_behind in self.contexts:
                if answer.axis is axis and answer.context:
                    here = here | in_context(clearly_behind, answer.context, own)
                    ahead = ahead | in_context(behind.swapaxes(1, 2), answer.context, own)
                    clearly_ahead = clearly_ahead | in_context(
                        clearly_behind.swapaxes(1, 2), answer.context, own
                    )
            total += ((usually & ~ahead) | (here & ~clearly_ahead)).any(axis=1)
        return total


def _evidence(answer: Answer, scale: Scale) -> _Evidence:
    found, (first, second) = answer.differences, answer.pairs.T
    shape = (found.value.shape[1] + 1, len(answer.axis) + 1, len(answer.axis) + 1)
    behind, clear = np.zeros(shape, dtype=bool), np.zeros(shape, dtype=bool)
    behind[:-1, first, second], behind[:-1, second, first] = (
        scale.sign * found.value.T > 0,
        scale.sign * found.value.T < 0,
    )
    # If the better value is not always allowed, the worse one may enable a larger gain elsewhere.
    clear[:-1, first, second] = clear[:-1, second, first] = scale.stated(found).T & ~answer.partial
    return _Evidence(answer, behind, behind & clear)
