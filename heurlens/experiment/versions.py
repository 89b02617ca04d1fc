"""What the run store knows of each version of a solver, in `store/SOLVER/solver.json`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from heurlens.experiment.solver_files import Snapshot, differing
from heurlens.experiment.store import create_store
from heurlens.files import write_whole
from heurlens.fingerprint import fingerprint
from heurlens.solvers.sources import digest_files

_FILE = "solver.json"


@dataclass
class Version:
    """One version of a solver. Its stored runs are comparable, and may be analysed together."""

    folder: Path
    call: object = None
    """The command, the function or the name.
    None for runs stored by 0.1.0 or 0.2.0, until they are matched to a solver."""
    states: list[dict[str, str]] = field(default_factory=list)
    """Each file's digest: when the version began, and after each edit that `--same-solver` accepted."""
    skipped: list[str] = field(default_factory=list)
    """Files that were instances or logs, and so stay excluded even if a later config omits them."""
    repeats: bool | None = None
    """Whether the same call gives the same result. None until a replay has shown it."""
    attempt: int = 0
    """Goes up whenever its failed runs are to be tried again."""
    retired: bool = False
    """`--new-solver` has replaced it."""
    disturbed: bool = False
    """Its parallel runs were seen to interfere with each other."""

    @classmethod
    def all_in(cls, store: Path) -> Iterator[Version]:
        """The most recently used first: saving a version changes its folder's time."""
        folders = [folder for folder in store.glob("*") if folder.is_dir()]
        for folder in sorted(folders, key=lambda folder: -folder.stat().st_mtime_ns):
            try:
                yield cls(folder, **json.loads((folder / _FILE).read_bytes()))
            except FileNotFoundError, ValueError:
                yield cls(folder)

    @classmethod
    def new(cls, store: Path, call: object, snapshot: Snapshot) -> Version:
        """Takes an unused folder: the same files can give several versions, if the environment changes."""
        digests = snapshot.digests
        folders = (store / fingerprint(call, digests, number) for number in count())
        return cls(next(folder for folder in folders if not any(folder.glob("*/*.runs"))), call)

    def changed_files(self, snapshot: Snapshot) -> list[str]:
        """The files that differ from the closest of its accepted states."""
        digests, skipped = snapshot.digests, snapshot.scope.skipped_names.union(self.skipped)
        changes = (
            [
                name
                for name in differing(state, digests)
                if name not in skipped and snapshot.scope.counts(name)
            ]
            for state in self.states
        )
        return min(changes, key=len, default=[])

    def accept(self, call: object, snapshot: Snapshot) -> None:
        """Records the current files as a state of this version."""
        if not self.states or self.changed_files(snapshot):
            self.states.append(snapshot.digests)
        self.call, self.skipped = call, sorted(snapshot.scope.skipped_names.union(self.skipped))
        self.save()

    def save(self) -> None:
        create_store(self.folder.parent)
        write_whole(self.folder / _FILE, json.dumps({k: v for k, v in asdict(self).items() if k != "folder"}))

    def note_modules(self, files: Mapping[str, str]) -> None:
        """Records the imported modules' hashes. Parallel jobs call this, so no file is appended to."""
        if modules := {name: [file, _digest(file)] for name, file in sorted(files.items())}:
            write_whole(self.folder / f"{fingerprint(modules)}.modules", json.dumps(modules))

    def changed_modules(self, imported_now: Mapping[str, str]) -> list[str]:
        noted = self._noted_modules(imported_now)
        return sorted({file for _, file, digest in noted if _digest(file) != digest})

    def accept_modules(self, imported_now: Mapping[str, str]) -> None:
        files = {name: file for name, file, _ in self._noted_modules(imported_now)}
        for path in self.folder.glob("*.modules"):
            path.unlink()
        self.note_modules(files)

    def _noted_modules(self, imported_now: Mapping[str, str]) -> set[tuple[str, str, str]]:
        """Each recorded module's name, current file and recorded hash.

        A module that is imported only during a run is looked for at its recorded path.
        """
        return {
            (name, imported_now.get(name, file), digest)
            for path in self.folder.glob("*.modules")
            for name, (file, digest) in json.loads(path.read_bytes()).items()
        }


def _digest(file: str) -> str:
    return digest_files([Path(file)])
