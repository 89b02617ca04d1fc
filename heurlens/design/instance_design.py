"""The distributions from which a study's instances are generated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from heurlens.design.config import MAX_INSTANCES, InstancesConfig
from heurlens.design.distributions import Distribution, domain_of, read_distribution
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.parameters import Parameter, Parameters
from heurlens.design.sampling import draw_setting
from heurlens.design.seeds import Place, generator_at
from heurlens.design.splits import SPLITS, VERIFY
from heurlens.design.values import Setting


@dataclass(frozen=True)
class InstanceDraws:
    """One instance's random numbers. Each name has its own stream, so editing one changes no other."""

    values: Mapping[str, float]
    known: Setting
    per_element: Mapping[str, Distribution]
    place: Place
    streams: dict[str, np.random.Generator] = field(default_factory=dict)

    def uniform(self, name: str, count: int) -> NDArray[np.float64]:
        if name not in self.streams:
            self.streams[name] = generator_at((*self.place, name))
        return self.streams[name].random(count)

    def many(self, name: str, count: int) -> NDArray[np.float64]:
        with located(name):
            domain = domain_of(self.per_element[name], self.known)
        shares = self.uniform(name, count)
        if isinstance(domain, Levels):
            return np.array(domain.values, dtype=float).take((shares * len(domain.values)).astype(np.intp))
        return domain.quantile(shares)


@dataclass(frozen=True)
class InstanceDesign:
    per_instance: Parameters
    per_element: Mapping[str, Distribution]
    grid: tuple[dict[str, float], ...]
    constants: Setting

    @classmethod
    def read(
        cls,
        config: InstancesConfig,
        per_instance: Mapping[str, str],
        per_element: Mapping[str, str],
        effort: float,
    ) -> InstanceDesign:
        """The generator's distributions: the config's where it gives one, or else the default."""
        defaults, given = {**per_instance, **per_element}, config.model_extra or {}
        for name in given.keys() - defaults.keys():
            raise InputError(
                f"unknown key '{name}'; {suggest(name, [*defaults, *InstancesConfig.model_fields])}"
            )
        with located("grid"):
            grid = _combinations(config.grid, per_instance)
        dealt = grid[0].keys() if grid else set[str]()
        for name in dealt & given.keys():
            raise InputError(f"'{name}' is also in the grid; give it in one place")
        constants, read = {"effort": effort}, {}
        for name, written in (defaults | given).items():
            with located(name):
                read[name] = _numeric(read_distribution(written, constants, frozenset(per_instance)))
        once = tuple(Parameter(name, read[name]) for name in per_instance if name not in dealt)
        return cls(Parameters(once), {name: read[name] for name in per_element}, grid, constants)

    def draws(self, seed: int, split: str, index: int) -> InstanceDraws:
        place = (seed, split, index, "instance")
        dealt = self._combination(seed, split, index) if self.grid else {}
        drawn = draw_setting(self.per_instance, place, {**self.constants, **dealt})
        values = dealt | {name: value for name, value in drawn.items() if isinstance(value, int | float)}
        return InstanceDraws(values, {**self.constants, **values}, self.per_element, place)

    def _combination(self, seed: int, split: str, index: int) -> dict[str, float]:
        """Explore and confirm take turns drawing from the shuffled grid, which is reshuffled when used up."""
        pack, turn = (VERIFY, index) if split == VERIFY else ("both", 2 * index + SPLITS.index(split))
        round_, position = divmod(turn, len(self.grid))
        return self.grid[_shuffled((seed, "grid", pack, round_), len(self.grid))[position]]

    @property
    def dependent(self) -> list[tuple[str, str]]:
        """The pairs of per-instance values that are not drawn independently."""
        pairs = [
            (parameter.name, parent)
            for parameter in self.per_instance.declared
            for parent in sorted(parameter.parents - self.constants.keys())
        ]
        for pair in combinations(self.grid[0] if self.grid else (), 2):
            joint = {tuple(cell[name] for name in pair) for cell in self.grid}
            if len(joint) < math.prod(len(set(values)) for values in zip(*joint, strict=True)):
                pairs.append(pair)
        return pairs


@lru_cache(maxsize=8)
def _shuffled(place: Place, size: int) -> list[int]:
    return [int(position) for position in np.argsort(generator_at(place).random(size))]


def _combinations(
    blocks: list[dict[str, list[float]]], known: Mapping[str, str]
) -> tuple[dict[str, float], ...]:
    if sum(math.prod(map(len, block.values())) for block in blocks) > 2 * MAX_INSTANCES:
        raise InputError(f"it has over {2 * MAX_INSTANCES:,} combinations; shorten its lists")
    for block in blocks:
        for name in block.keys() - known.keys():
            raise InputError(f"'{name}' is not drawn once an instance; {suggest(name, known)}")
        if block.keys() != blocks[0].keys() or not all(block.values()):
            raise InputError(f"give each block at least one value for each of {', '.join(blocks[0])}")
    return tuple(dict(zip(block, cell, strict=True)) for block in blocks for cell in product(*block.values()))


def _numeric(distribution: Distribution) -> Distribution:
    if isinstance(distribution, Levels):
        for value in distribution.values:
            if isinstance(value, str | bool):
                raise InputError(
                    f"'{value}' is not a number; write numbers, or a range such as integer(1, 9)"
                )
    return distribution
