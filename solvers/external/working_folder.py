"""A private view of the config's folder, in which runs take place one after another.

Its folders are real, so a file that a run creates is the run's own. Recent files are copies, so that writing
over one harms nobody. The rest are links. The folders above it are there too, so that `../data` still works.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, suppress
from enum import Enum
from pathlib import Path

from heurlens.files import unused_name
from heurlens.solvers.external.guard import guarded
from heurlens.solvers.sources import is_results_folder, is_tools_own

# Every folder and copy is checked after each run; these limits keep that under a millisecond.
_MOST_FOLDERS = 150
_MOST_COPIES = 150
# These keep the making of a working folder under a second.
_MOST_BYTES_COPIED = 50 * 2**20
_MOST_LINKS = 30_000
_UNTOUCHED = 10**18
"""The modification time that we give each folder, in nanoseconds. A new or removed entry changes it."""

Instances = Callable[[], Container[str]]
"""Lists the instance files. A run is given the original's path, so a copy would only cost time."""
Kind = Enum("Kind", "FOLDER COPY LINK")


class WorkingFolder:
    def __init__(self, source: Path, closing: ExitStack, instances: Instances = tuple) -> None:
        """Closing the stack removes the folder."""
        self._root = str(Path(tempfile.mkdtemp(prefix="heurlens-")).resolve())
        closing.enter_context(guarded(self._root))
        closing.callback(shutil.rmtree, self._root, ignore_errors=True)
        self.path = Path(self._root + str(source))
        self._plan = _plan(
            source, not os.statvfs(self._root).f_flag & getattr(os, "ST_NOEXEC", 0), instances()
        )
        self._copies: dict[str, tuple[int, int] | None] = {}
        """Each copy's initial size and modification time, keyed by the original's path."""
        self.clear(None)

    def has_changed(self) -> bool:
        return any(True for _ in self._touched()) or any(
            self._stamp(path) != made for path, made in self._copies.items()
        )

    def written(self) -> list[Path]:
        """The files and folders that runs have added or changed, each folder after its content."""
        found = [Path(self._root + path) for path, made in self._copies.items() if self._stamp(path) != made]
        for folder in self._touched():
            for entry in _listing(self._root + folder):
                kind = self._plan[folder].get(entry.name)
                if entry.name != "__pycache__" and kind != _kind_of(entry):
                    found += _with_content(entry)
        return [path for path in dict.fromkeys(found) if os.path.lexists(path)]

    def clear(self, keep_in: Path | None, spared: Container[Path] = ()) -> None:
        """Moves what was written to `keep_in`, or else deletes it, and puts back what it replaced."""
        written = [path for path in self.written() if path not in spared]
        if written and keep_in and keep_in.exists():
            keep_in.rename(unused_name(keep_in.with_name(f"{keep_in.name}.earlier")))
        for path in written:
            if path.is_dir() and not path.is_symlink():
                with suppress(OSError):  # it holds a spared file
                    path.rmdir()
            elif keep_in:
                kept = keep_in / os.path.relpath(path, self.path).replace("../", "up/")
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, kept)
            else:
                path.unlink()
        for folder in self._touched():
            self._restore(folder, spared)

    def _touched(self) -> Iterator[str]:
        return (folder for folder in self._plan if (self._stamp(folder) or (0, 0))[1] != _UNTOUCHED)

    def _restore(self, folder: str, spared: Container[Path]) -> None:
        present = {entry.name for entry in _listing(self._root + folder)}
        for name in self._plan[folder].keys() - present:
            original, kind = f"{folder}/{name}", self._plan[folder][name]
            path = self._root + original
            if kind is Kind.FOLDER:
                Path(path).mkdir()
            elif kind is Kind.LINK:
                os.symlink(original, path)  # noqa: PTH211 (there may be thousands, and Path is slow)
            else:
                with suppress(FileNotFoundError, PermissionError):
                    shutil.copy2(original, path)
                self._copies[original] = self._stamp(original)
        # A folder with a spared entry is looked into again next time.
        if not any(Path(self._root + folder, name) in spared for name in present - self._plan[folder].keys()):
            os.utime(self._root + folder, ns=(_UNTOUCHED, _UNTOUCHED))

    def _stamp(self, original: str) -> tuple[int, int] | None:
        try:
            stat = os.lstat(self._root + original)
        except OSError:
            return None
        return stat.st_size, stat.st_mtime_ns


def _plan(source: Path, may_execute: bool, instances: Container[str]) -> dict[str, dict[str, Kind]]:
    """What each folder holds, with every folder before those in it. The root of the file system is "".

    Some systems forbid running programs from the temporary folder. Then a program must be a link.
    """
    plan: dict[str, dict[str, Kind]] = {}
    for below in [*reversed(source.parents), source][1:]:
        beside = {entry.name: Kind.LINK for entry in _listing(str(below.parent))}
        plan[str(below.parent).rstrip("/")] = beside | {below.name: Kind.FOLDER}
    waiting = [(str(source).rstrip("/"), _listing(str(source)))]
    files, links, room = [], _MOST_LINKS, _MOST_BYTES_COPIED
    for folder, entries in waiting:
        plan[folder] = {entry.name: Kind.LINK for entry in entries}
        for entry in entries:
            with suppress(OSError):
                if entry.is_file(follow_symlinks=False):
                    if entry.path not in instances and (may_execute or not entry.stat().st_mode & 0o111):
                        files.append((entry.stat().st_mtime_ns, entry.stat().st_size, folder, entry.name))
                elif entry.is_dir() and len(waiting) < _MOST_FOLDERS and not is_tools_own(entry.name):
                    inside = _listing(entry.path)
                    if is_results_folder(entry.path, names := {each.name for each in inside}):
                        inside = [each for each in inside if each.is_file()]
                    if len(inside) <= links and "pyvenv.cfg" not in names:
                        plan[folder][entry.name], links = Kind.FOLDER, links - len(inside)
                        waiting.append((entry.path, inside))
    # Copy the newest files, since those are the likeliest to be overwritten.
    for _, size, folder, name in sorted(files, reverse=True)[:_MOST_COPIES]:
        if size <= room:
            plan[folder][name], room = Kind.COPY, room - size
    return plan


def _listing(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    return Kind.LINK if entry.is_symlink() else Kind.FOLDER if entry.is_dir() else Kind.COPY


def _with_content(entry: os.DirEntry[str]) -> Iterator[Path]:
    for inner in _listing(entry.path) if _kind_of(entry) is Kind.FOLDER else ():
        yield from _with_content(inner)
    yield Path(entry.path)
