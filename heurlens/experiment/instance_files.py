"""Instances from the user's files, dealt to the splits by seed."""

import glob
import os
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from heurlens.design.config import MAX_INSTANCES, InstancesConfig
from heurlens.design.domains import Range
from heurlens.design.errors import InputError, located, suggest
from heurlens.design.seeds import bits_at
from heurlens.design.splits import CONFIRM, EXPLORE, VERIFY
from heurlens.experiment.catalogue import problem_of
from heurlens.experiment.entry import Entry, scaled
from heurlens.fingerprint import fingerprint
from heurlens.instances.problem import InstanceError, Problem
from heurlens.solvers.sources import digest_files, stat_files


@dataclass(frozen=True)
class InstanceFiles:
    config: InstancesConfig
    folder: Path
    problem: Problem[Any] | None
    """The solver's, if it takes instances as data."""
    seed: int
    scale: float
    notes: list[str] = field(default_factory=list)
    sampled_features: dict[str, Range] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in [*(self.config.model_extra or ()), *(["grid"] if self.config.grid else [])]:
            raise InputError(
                f"unknown key '{key}' for files; {suggest(key, ['count', 'features', 'verify'])}"
            )
        if self.table and not self.table.is_file():
            raise InputError(f"features: there is no file {self.table}; paths start from the config's folder")
        if not 2 <= len(self.paths) <= 2 * MAX_INSTANCES:
            raise InputError(
                f"files: two splits take 2 to {2 * MAX_INSTANCES:,} files, not {len(self.paths):,}"
            )
        if 2 * (self.config.count or 0) > len(self.paths) + 1:
            raise InputError(
                f"count: {len(self.paths)} files cannot fill two such splits; lower or remove it"
            )

    @property
    def table(self) -> Path | None:
        return self.folder / self.config.features if self.config.features else None

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Each file by its name, or by its path where two have one name."""
        found = sorted(
            {path for pattern in self.config.files for path in self._matches(pattern)} - {self.table}
        )
        uses = Counter(path.name for path in found)
        return {
            path.name if uses[path.name] == 1 else os.path.relpath(path, self.folder): path for path in found
        }

    def _matches(self, pattern: str) -> list[Path]:
        plain = self.folder / Path(pattern).expanduser()
        wanted = glob.escape(str(plain)) + ("/*" if plain.is_dir() else "") if plain.exists() else pattern
        names = glob.glob(os.path.expanduser(wanted), root_dir=self.folder, recursive=True)  # noqa: PTH111, PTH207
        paths = [self.folder / name for name in names if (self.folder / name).is_file()]
        if not paths:
            raise InputError(f"files: nothing matches '{pattern}' in {self.folder}; mend the pattern")
        return paths

    @property
    def stamp(self) -> object:
        """Changes when a file does, without reading them all."""
        return stat_files([*self.paths.values(), *([self.table] if self.table else [])])

    @property
    def counts(self) -> dict[str, int]:
        """Exact unless some files are identical."""
        wanted = scaled(self.config.count or len(self.paths) - len(self.paths) // 2, self.scale)
        explore = min(wanted, len(self.paths) - len(self.paths) // 2)
        confirm = min(wanted, len(self.paths) // 2)
        verify = min(self.config.verify, len(self.paths) - explore - confirm or confirm)
        return {EXPLORE: explore, CONFIRM: confirm, VERIFY: verify}

    def entries(self, split: str) -> list[Entry]:
        return self._dealt[split]

    def load(self, entry: Entry) -> Any:
        return self.problem.read(entry.path) if self.problem and entry.path else None

    @cached_property
    def _dealt(self) -> dict[str, list[Entry]]:
        """Explore takes from the top of the shuffled pack, confirm from the bottom. Twins stay together."""
        described = self._describe()
        groups: dict[str, list[str]] = {}
        for name, (digest, _, _) in described.items():
            groups.setdefault(digest, []).append(name)
        if len(groups) < 2:
            raise InputError(
                "files: all are identical, and two splits need two different ones; add an instance"
            )
        if len(groups) < len(described):
            self.notes.append(
                f"{len(described) - len(groups)} files repeat another; each stays in its twin's split."
            )
        pack = sorted(groups.values(), key=lambda names: bits_at((self.seed, "deal", names[0])))
        counts = self.counts
        explore = min(counts[EXPLORE], len(pack) - len(pack) // 2)
        confirm = min(counts[CONFIRM], len(pack) // 2)
        hands = {
            EXPLORE: pack[:explore],
            CONFIRM: pack[::-1][:confirm],
            VERIFY: pack[explore : len(pack) - confirm][: counts[VERIFY]],
        }
        dealt: dict[str, list[Entry]] = {split: [] for split in hands}
        for split, hand in hands.items():
            for index, name in enumerate(chain.from_iterable(hand)):
                digest, features, quantities = described[name]
                twin = next(other for other in groups[digest] if described[other][1] == features)
                # The split is left out, so a file that changes sides when others are added keeps its runs.
                place, copy_of = (self.seed, name), None if twin == name else twin
                content = digest if self.problem else digest_files([self.paths[name]])
                dealt[split].append(
                    Entry(name, split, index, place, content, features, quantities, self.paths[name], copy_of)
                )
        if counts[VERIFY] and not dealt[VERIFY]:
            # The advice is then checked on exploring instances, and the ablation on confirming ones.
            dealt[VERIFY] = dealt[EXPLORE][: counts[VERIFY]] + dealt[CONFIRM][: counts[VERIFY]]
        return dealt

    def _describe(self) -> dict[str, tuple[str, dict[str, Any], dict[str, float]]]:
        """Each file's digest, its features, and the numbers that a budget may use."""
        problem = self.problem or problem_of(next(iter(self.paths.values())))
        try:
            read = {name: _digest_and_features(path, problem) for name, path in self.paths.items()}
        except InstanceError as error:
            if self.problem:
                raise
            if not self.table:
                self.notes.append(f"The instances have no built-in features, since {error}")
            read = {name: _digest_and_features(path, None) for name, path in self.paths.items()}
        rows = {name: built_in for name, (_, built_in) in read.items()}
        if self.table:
            with located("features"):
                rows = _read_features(self.table, list(self.paths))
        return {
            name: (
                digest,
                rows[name],
                built_in | {k: v for k, v in rows[name].items() if isinstance(v, int | float)},
            )
            for name, (digest, built_in) in read.items()
        }


def _digest_and_features(path: Path, problem: Problem[Any] | None) -> tuple[str, dict[str, Any]]:
    if problem is None:
        return digest_files([path]), {}
    instance = problem.read(path)
    return fingerprint(instance), problem.features(instance)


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
