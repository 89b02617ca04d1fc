"""Instances from a generator."""

from dataclasses import dataclass, replace
from typing import Any

from heurlens.design.config import MAX_INSTANCES
from heurlens.design.domains import Range
from heurlens.design.errors import InputError
from heurlens.design.instance_design import InstanceDesign
from heurlens.experiment.entry import Entry
from heurlens.fingerprint import fingerprint
from heurlens.instances.problem import InstanceError, Problem


@dataclass(frozen=True)
class Generated:
    problem: Problem[Any]
    design: InstanceDesign
    seed: int
    counts: dict[str, int]
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if max(self.counts.values()) > MAX_INSTANCES:
            raise InputError(f"a split has at most {MAX_INSTANCES:,} instances; lower `count` or `scale`")

    @property
    def stamp(self) -> object:
        """Everything outside the config that determines the instances."""
        return [self.problem.per_instance, self.problem.per_element]

    def times_written(self) -> dict[str, object]:
        return {}

    @property
    def sampled_features(self) -> dict[str, Range]:
        drawn = self.design.per_instance.declared
        return {value.name: value.distribution for value in drawn if isinstance(value.distribution, Range)}

    def entries(self, split: str) -> list[Entry]:
        return [self.entry(split, index) for index in range(self.counts[split])]

    def entry(self, split: str, index: int) -> Entry:
        draws = self.design.draws(self.seed, split, index)
        name = f"{split}-{index + 1:03d}"
        try:
            instance = self.problem.generate(draws)
        except InstanceError as error:
            raise InputError(str(error)) from None
        features = self.problem.features(instance)
        quantities = {**draws.values, **features}
        return Entry(
            name, split, index, (self.seed, split, index), fingerprint(instance), features, quantities
        )

    def outlines(self, like: Entry, count: int) -> list[Entry]:
        """Approximate entries for estimating the run time, without generating the instances."""
        drawn = (self.design.draws(self.seed, like.split, index).values for index in range(count))
        return [replace(like, quantities={**like.quantities, **values}) for values in drawn]

    def load(self, entry: Entry) -> Any:
        return self.problem.generate(self.design.draws(self.seed, entry.split, entry.index))
