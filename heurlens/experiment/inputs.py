"""Which of a solver's data files a run may have read, and whether they are still as it found them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

from heurlens.experiment.study import Study
from heurlens.files import write_whole
from heurlens.fingerprint import fingerprint
from heurlens.solvers.sources import digest_files, stat_files

Input = tuple[str, str]
"""A file's name, without its folder so that a study can move, and a digest of its content."""

_WRITES_OF_AN_OUTPUT = 2
"""One change during a run may be the user's edit."""


class Inputs:
    def __init__(self, study: Study, store: Path) -> None:
        self._study, self._store = study, store

    @cached_property
    def files(self) -> list[Path]:
        """Less those that the solver is known to write."""
        found = self._study.solver.data_files
        return [file for file in (found() if found else ()) if not self._is_output(file.name)]

    @contextmanager
    def during_a_run(self) -> Iterator[list[Input]]:
        """A list that is filled when the run ends, with the files that did not change meanwhile."""
        before = stat_files(self.files)
        inputs: list[Input] = []
        yield inputs
        for stat in stat_files(self.files):
            if stat in before:
                inputs.append(_read(*stat))
            else:
                self._note_a_write(Path(stat[0]), stat[2])

    def edited(self, inputs: Iterable[Input]) -> list[str]:
        """The names of those that are no longer as recorded."""
        recorded = {(name, digest) for name, digest in inputs}
        names = {name for name, _ in recorded}
        files = [file for file in self.files if file.name in names] if recorded else []
        changed = recorded.difference(_read(*stat) for stat in stat_files(files))
        return sorted(name for name, _ in changed if not self._is_output(name))

    def _writes(self, name: str) -> Path:
        """A folder with an empty file for each moment at which it was seen to change."""
        return self._store / self._study.solver_identity / "writes" / fingerprint(name)

    def _is_output(self, name: str) -> bool:
        return len(list(self._writes(name).glob("[0-9]*"))) >= _WRITES_OF_AN_OUTPUT

    def _note_a_write(self, file: Path, moment: int) -> None:
        write_whole(self._writes(file.name) / str(moment), "")
        if self._is_output(file.name):
            self.files.remove(file)


@cache
def _read(path: str, *stat: int) -> Input:
    return Path(path).name, digest_files([Path(path)])
