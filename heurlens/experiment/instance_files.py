"""Instances from the user's files, assigned to the splits at random."""

import math
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from heurlens.analysis.wording import listed
from heurlens.design.config import MAX_INSTANCES, InstancesConfig
from heurlens.design.domains import Range
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.outcome_options import FOUND
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY, shuffled
from heurlens.design.values import spell
from heurlens.experiment.catalogue import problem_of
from heurlens.experiment.entry import Entry, scaled
from heurlens.experiment.instance_names import Named, files_of, named_instances
from heurlens.fingerprint import fingerprint
from heurlens.instances.problem import InstanceError, Problem


class _Described(NamedTuple):
    digest: str
    content: str
    """What the solver's results can depend on: the instance as read, or else the file's bytes."""
    features: dict[str, Any]
    quantities: dict[str, float]
    """The numbers that a budget may use."""
    family: str | None
    best_known: float | None


@dataclass(frozen=True)
class InstanceFiles:
    config: InstancesConfig
    folder: Path
    problem: Problem[Any] | None
    """The solver's problem, if it takes instances as data and not as files."""
    seed: int
    scale: float
    ignore: list[str]
    notes: list[str] = field(default_factory=list)
    sampled_features: dict[str, Range] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in [*(self.config.model_extra or ()), *(["grid"] if self.config.grid else [])]:
            raise InputError(
                f"unknown key '{key}' for files; "
                f"{suggest(key, ['count', 'features', 'family', 'best_known', 'verify'])}"
            )
        if self.table and not self.table.is_file():
            raise InputError(f"features: there is no file {self.table}; paths start from the config's folder")
        if not self.table and (keys := self.config.keys_that_need_a_table):
            raise InputError(f"{keys[0]}: it names a column of the table `features`; give that table too")
        if not 2 <= len(self.named) <= 2 * MAX_INSTANCES:
            raise InputError(f"two splits take 2 to {2 * MAX_INSTANCES:,} files, not {len(self.named):,}")
        if 2 * (self.config.count or 0) > len(self.named) + 1:
            raise InputError(
                f"count: {len(self.named)} files cannot fill two such splits; lower or remove it"
            )

    @property
    def table(self) -> Path | None:
        return self.folder / self.config.features if self.config.features else None

    @cached_property
    def named(self) -> dict[str, Named]:
        named = named_instances(self.config, self.folder, self.ignore)
        bare = [name for name, each in named.items() if each.path is None]
        if self.problem and (bare := bare or [name for name, each in named.items() if each.words[1:]]):
            raise InputError(
                f"list: this solver needs a file on each line and no more, but one has '{bare[0]}'"
            )
        if bare and len(bare) < len(named):
            self.notes.append(f"These name no file, and go to the solver as written: {listed(bare, 3)}.")
        return named

    def times_written(self) -> dict[str, object]:
        """Each instance file's current size and time. Files may have appeared since `named` was listed."""
        files = files_of(named_instances(self.config, self.folder, self.ignore))
        return {os.path.relpath(file, self.folder): _stat(file)[:2] for file in files}

    @property
    def stamp(self) -> object:
        """Changes when a file does, without reading them all."""
        files = [*files_of(self.named), *([self.table] if self.table else [])]
        return [[each.words for each in self.named.values()], list(map(_stat, files))]

    @property
    def counts(self) -> dict[str, int]:
        """The number of instances in each split. It is exact unless some files are identical."""
        wanted = scaled(self.config.count or len(self.named) - len(self.named) // 2, self.scale)
        explore = min(wanted, len(self.named) - len(self.named) // 2)
        confirm = min(wanted, len(self.named) // 2)
        verify = min(self.config.verify, len(self.named) - explore - confirm or confirm)
        return {EXPLORE: explore, CONFIRM: confirm, VERIFY: verify}

    def entries(self, split: str) -> list[Entry]:
        return self._dealt[split]

    def load(self, entry: Entry) -> Any:
        return self.problem.read(entry.path) if self.problem and entry.path else None

    @cached_property
    def _dealt(self) -> dict[str, list[Entry]]:
        """Explore takes from the start of the shuffled instances, and confirm from the end.

        Identical files stay together, and so do families.
        """
        described = self._describe()
        twins: dict[str, list[str]] = {}
        for name, each in described.items():
            twins.setdefault(each.digest, []).append(name)
        groups: dict[str, list[str]] = {}
        for names in twins.values():
            groups.setdefault(described[names[0]].family or names[0], []).extend(names)
        if len(groups) < 2:
            alike = "of one family" if len(twins) > 1 else "identical"
            raise InputError(
                f"files: all are {alike}, and two splits need two different ones; add an instance"
            )
        if repeated := len(described) - len(twins):
            self.notes.append(f"{repeated} files repeat another; each stays in its twin's split.")
        classes = {
            key: tuple(
                value for value in described[names[0]].features.values() if isinstance(value, str | bool)
            )
            for key, names in groups.items()
        }
        pack = shuffled(classes, (self.seed, "deal"))
        wanted = {split: math.ceil(count * len(pack) / len(twins)) for split, count in self.counts.items()}
        explore = min(wanted[EXPLORE], len(pack) - len(pack) // 2)
        confirm = min(wanted[CONFIRM], len(pack) // 2)
        hands = {
            EXPLORE: pack[:explore],
            CONFIRM: pack[::-1][:confirm],
            VERIFY: pack[explore : len(pack) - confirm][: wanted[VERIFY]],
        }
        dealt: dict[str, list[Entry]] = {split: [] for split in hands}
        for split, hand in hands.items():
            for index, (key, name) in enumerate((each, name) for each in hand for name in groups[each]):
                digest, content, features, quantities, family, best_known = described[name]
                twin = next(other for other in twins[digest] if described[other].features == features)
                # The key omits the split, so a file that moves to another split keeps its runs.
                place, copy_of, named = (self.seed, name), None if twin == name else twin, self.named[name]
                dealt[split].append(
                    Entry(
                        name,
                        split,
                        index,
                        place,
                        content,
                        features,
                        quantities,
                        named.path,
                        copy_of,
                        family and key,
                        named.words,
                        best_known,
                    )
                )
        return dealt

    def _describe(self) -> dict[str, _Described]:
        paths = [each.path for each in self.named.values() if each.path]
        problem = self.problem or (problem_of(paths[0]) if len(paths) == len(self.named) else None)
        try:
            read = {name: _digest_and_features(each, problem) for name, each in self.named.items()}
        except InstanceError as error:
            if self.problem:
                raise
            if not self.table:
                self.notes.append(f"The instances have no built-in features, since {error}")
            problem = None
            read = {name: _digest_and_features(each, problem) for name, each in self.named.items()}
        rows = {name: built_in for name, (_, built_in) in read.items()}
        if self.table:
            with located("features"):
                rows = _read_features(self.table, list(self.named))
        described = {}
        for name, (digest, built_in) in read.items():
            family, best = (self._take(key, name, rows[name]) for key in ("family", "best_known"))
            if best is not None and (isinstance(best, str) or not best):
                raise InputError(
                    f"best_known: {name} has '{best}' in {self.table}; a gap needs a number other than 0"
                )
            numbers = {key: value for key, value in rows[name].items() if isinstance(value, int | float)}
            content = digest if problem is self.problem else self.named[name].digest
            described[name] = _Described(
                digest,
                content,
                rows[name],
                built_in | numbers,
                None if family is None else spell(family),
                best,
            )
        return described

    def _take(self, key: str, name: str, features: dict[str, Any]) -> Any:
        """Removes the column that this key names from an instance's features, and returns its value."""
        column = getattr(self.config, key)
        if column is None or (key == "best_known" and column == FOUND and column not in features):
            return None
        if column not in features:
            raise InputError(f"{key}: {self.table} has no column '{column}'; {suggest(column, features)}")
        if (value := features.pop(column)) is None:
            raise InputError(f"{key}: {name} has no '{column}' in {self.table}; fill it in")
        return value


def _digest_and_features(named: Named, problem: Problem[Any] | None) -> tuple[str, dict[str, Any]]:
    if problem is None or named.path is None:
        return named.digest, {}
    instance = problem.read(named.path)
    return fingerprint(instance, *named.words[1:]), problem.features(instance)


def _stat(file: Path) -> tuple[int, int, int]:
    stat = file.stat()
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _read_features(path: Path, names: list[str]) -> dict[str, dict[str, Any]]:
    import pandas as pd

    from heurlens.readers.features import features_of
    from heurlens.readers.roles.columns import as_levels, stray_word
    from heurlens.readers.tables import read_table

    table = read_table(path)
    with located(path):
        rows = features_of(pd.Series(names, index=names), table, "instance").astype(object)
        for name, column in rows.items():
            if word := stray_word(as_levels(column)):
                instance = column.index[column == word][0]
                raise InputError(f"'{name}' holds numbers, but '{word}' for {instance}; put a number there")
    return dict(rows.where(rows.notna(), None).to_dict("index"))
