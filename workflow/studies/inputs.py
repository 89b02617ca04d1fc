"""Which of a solver's data files a run may have read, and whether they are still as it found them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

from heurlens.solvers.protocol import Solver
from heurlens.solvers.sources import digest_files, stat_files

Input = tuple[str, str]
"""A file's name, without its folder so that a study can move, and a digest of its content."""


class Inputs:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    @cached_property
    def _files(self) -> list[Path]:
        return self._solver.data_files() if self._solver.data_files else []

    @contextmanager
    def during_a_run(self) -> Iterator[list[Input]]:
        """A list that is filled when the run ends. A file that changed meanwhile is the solver's output."""
        before = stat_files(self._files)
        inputs: list[Input] = []
        yield inputs
        inputs += [_read(*stat) for stat in stat_files(self._files) if stat in before]

    def edited(self, inputs: Iterable[Input]) -> list[str]:
        """The names of those that are no longer as recorded."""
        recorded = {(name, digest) for name, digest in inputs}
        names = {name for name, _ in recorded}
        files = [file for file in self._files if file.name in names] if recorded else []
        return sorted(name for name, _ in recorded.difference(_read(*stat) for stat in stat_files(files)))


@cache
def _read(path: str, *stat: int) -> Input:
    return Path(path).name, digest_files([Path(path)])
