"""A factor's values, cut into the groups that are compared. The cuts never depend on the costs."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.codes import first_rows
from heurlens.analysis.plan.basis import numbers
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import amount, levels, listed, stretch
from heurlens.design.domains import Levels
from heurlens.design.regression_options import is_numeric
from heurlens.design.space import Factor
from heurlens.design.values import Value, spell

_MOST_MEMBERS = 4
"""With more members there are too many subsets, so each member is tested as present or absent."""


@dataclass(frozen=True, eq=False)
class Groups:
    factor: Factor
    codes: Ints
    """Each run's group; -1 if it is in none, as where the factor has no value."""
    values: list[Value]
    """Each group's level, or its median."""
    bounds: list[tuple[float, float]]
    """Each group's least and greatest value. Empty for levels."""
    member: str = ""
    """If set, group 0 holds the subsets that lack this member, and group 1 those that have it."""
    numbers: Floats | None = None
    """Each run's own value, if it is a number."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def name(self) -> str:
        return self.factor.name

    @property
    def key(self) -> tuple[str, str]:
        """Identifies the factor and member, however finely its values are grouped."""
        return self.name, self.member

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self))

    @property
    def reference(self) -> int:
        """The full set, or else the default level, or else the first group."""
        domain, default = self.factor.domain, self.factor.default
        if isinstance(domain, Levels) and domain.members:
            return len(self) - 1
        return (
            self.values.index(spell(default)) if default is not None and spell(default) in self.values else 0
        )

    def pairs(self, most: int) -> Ints:
        """(pairs, 2), with the reference second. With over `most` groups, only pairs with the reference."""
        order = [*(group for group in reversed(range(len(self))) if group != self.reference), self.reference]
        chosen = [pair for pair in combinations(order, 2) if len(self) <= most or self.reference in pair]
        return np.array(chosen, dtype=np.int64).reshape(-1, 2)

    def group_of(self, value: Value | None) -> int:
        """For a number, the nearest group. -1 for no value, or a level that no run has."""
        domain = self.factor.domain
        if value is None:
            return -1
        if self.member and isinstance(domain, Levels):
            return int(self.member in domain.members_of(spell(value)))
        if self.bounds:
            return int(np.argmin([max(low - float(value), float(value) - high) for low, high in self.bounds]))
        return self.values.index(spell(value)) if spell(value) in self.values else -1

    def label(self, group: int) -> str:
        """The group's name in `contrasts.csv`."""
        if self.member:
            return f"{'with' if group else 'without'} {self.member}"
        if not self.bounds:
            return spell(self.values[group])
        return "..".join(dict.fromkeys(map(spell, self.bounds[group])))

    def short(self, group: int) -> str:
        """The group's name in a figure."""
        domain = self.factor.domain
        if (
            isinstance(domain, Levels)
            and not self.member
            and domain.members[1:]
            and self.values[group] == domain.names[-1]
        ):
            return "all" if domain.members[2:] else "both"
        return stretch(*self.bounds[group]) if self.bounds else self.label(group)

    def brief(self, group: int) -> str:
        """The shortest name: a numeric range is just lowest, middling or highest."""
        if not any(low < high for low, high in self.bounds):
            return self.short(group)
        return "lowest" if group == 0 else "highest" if group == len(self) - 1 else "middling"

    def phrase(self, *groups: int) -> str:
        """The groups' name in a sentence, after the word `with`."""
        if self.member:
            return f"{self.name} sets that {'include' if groups[0] else 'lack'} {self.member}"
        if not self.bounds:
            return levels(self.factor, [self.values[group] for group in groups])
        return amount(self.factor, listed([stretch(*self.bounds[group]) for group in groups], last="or"))

    def occurring(self) -> Groups:
        """Without the levels that no run has."""
        kept = np.flatnonzero(self.sizes).tolist()
        recoded = np.full(len(self) + 1, -1)
        recoded[kept] = np.arange(len(kept))
        return replace(self, codes=recoded[self.codes], values=[self.values[group] for group in kept])


def grouped(runs: Runs, factor: Factor, count: int) -> list[Groups]:
    """One grouping, or one per member of a large `subsets`, or none if the factor does not vary.

    A number is cut into `count` groups of about equal size, unless it has hardly more values than that.
    """
    column, domain = runs.table[factor.name], factor.domain
    if is_numeric(factor):
        x = numbers(column)
        counted = x[first_rows(runs.units)] if factor.role == "feature" else x
        found = [by_cuts(factor, x, _even_cuts(counted[~np.isnan(counted)], count))]
    else:
        assert isinstance(domain, Levels)
        codes = column.cat.codes.to_numpy(dtype=np.int64)
        found = [Groups(factor, codes, list(domain.names), []).occurring()]
        if len(domain.members) > _MOST_MEMBERS:
            sets = [domain.members_of(name) for name in domain.names]
            has = {member: np.array([*(member in each for each in sets), -1]) for member in domain.members}
            found = [Groups(factor, has[member][codes], [False, True], [], member) for member in has]
    return [groups for groups in found if np.count_nonzero(groups.sizes) > 1]


def by_cuts(factor: Factor, x: Floats, cuts: Floats) -> Groups:
    """Each cut is the greatest value of a group."""
    codes = np.where(np.isnan(x), -1, np.searchsorted(cuts, x))
    parts = [part for group in range(len(cuts) + 1) if len(part := np.sort(x[codes == group]))]
    middles: list[Value] = [float(part[len(part) // 2]) for part in parts]
    return Groups(factor, codes, middles, [(float(part[0]), float(part[-1])) for part in parts], numbers=x)


def _even_cuts(x: Floats, count: int) -> Floats:
    distinct, sizes = np.unique(x, return_counts=True)
    if len(distinct) <= 1.5 * count:
        return distinct[:-1]
    below = np.cumsum(sizes)[:-1] / len(x)
    return np.asarray(
        distinct[np.unique([np.abs(below - step / count).argmin() for step in range(1, count)])]
    )
