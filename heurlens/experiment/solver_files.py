"""The files that count as the solver: the config's folder, the command's program, and `files`."""

import fnmatch
import os
import re
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

import psutil

from heurlens.analysis.wording import listed
from heurlens.design.errors import InputError
from heurlens.solvers.sources import digest_files, is_results_folder, is_tools_own

MAX_FILES = 200_000
MAX_BYTES = 50 * 10**9
_LARGE = 10**7
"""Files larger than this many bytes are hashed in parallel."""
_A_CONFIG = re.compile(rb"""^(\xef\xbb\xbf)?["']?studies["']?\s*:""", re.MULTILINE)
_A_QUICK_CHECK = 0.002
"""Seconds. A check faster than this is repeated at this interval, so usually after every run."""
_BETWEEN_CHECKS = 20
"""The pause after a slower check, as a multiple of its duration. This limits checking to 5% of the time."""


class Seen(NamedTuple):
    path: str
    size: int
    written: int
    touched: int
    """The ctime, which even a change of permissions updates. No program can set it back."""
    digest: str = ""


def matcher(patterns: Sequence[str]) -> Callable[[str], object]:
    """A test of whether any pattern matches a relative path, or its trailing parts."""
    either = "|".join(fnmatch.translate(os.path.normpath(pattern)) for pattern in patterns)
    return re.compile(f"(?:.*/)?(?:{either})" if patterns else "(?!)").match


@dataclass(frozen=True)
class SolverFiles:
    roots: dict[str, str]
    """Each file's or folder's path, keyed by a name that survives a move. The config's folder is ""."""
    skipped: frozenset[str]
    """The paths of instances, and of other files there that are not part of the solver."""
    ignore: tuple[str, ...]

    def scan(self) -> dict[str, Seen]:
        found: dict[str, Seen] = {}
        size, ignored, visited = 0, matcher(self.ignore), set[tuple[int, int]]()
        for root, path in self.roots.items():
            for name, seen in self._walk(root, path, ignored, visited):
                found[name], size = seen, size + seen.size
                if len(found) > MAX_FILES or size > MAX_BYTES:
                    raise InputError(
                        f"{path} counts as the solver, and holds over {MAX_FILES:,} files or "
                        f"{MAX_BYTES // 10**9} GB; give the study a folder of its own, or list large "
                        "subfolders under `solver.ignore`"
                    )
        return found

    def _walk(
        self, name: str, path: str, ignored: Callable[[str], object], visited: set[tuple[int, int]]
    ) -> Iterator[tuple[str, Seen]]:
        if (name and ignored(name)) or (path in self.skipped and name not in self.roots):
            return
        with suppress(OSError):  # a broken link, a folder that we may not read, or a file that has just gone
            about = os.stat(path)  # noqa: PTH116 (Path would double the time)
            if stat.S_ISREG(about.st_mode):
                if not (name.lower().endswith((".yaml", ".yml")) and _is_config(path, about.st_size)):
                    yield name, Seen(path, about.st_size, about.st_mtime_ns, about.st_ctime_ns)
            elif stat.S_ISDIR(about.st_mode) and (about.st_dev, about.st_ino) not in visited:
                visited.add((about.st_dev, about.st_ino))
                inside = sorted(os.listdir(path))  # noqa: PTH208
                if name in self.roots or not is_results_folder(path, inside):
                    for each in inside:
                        if not is_tools_own(each):
                            yield from self._walk(
                                f"{name}/{each}" if name else each, f"{path}/{each}", ignored, visited
                            )

    def counts(self, name: str) -> bool:
        """Whether `ignore` lets a file of this name be part of the solver."""
        return not any(map(matcher(self.ignore), [name, *map(str, Path(name).parents[:-1])]))

    @property
    def skipped_names(self) -> set[str]:
        folder = self.roots.get("", "\0") + "/"
        return {path.removeprefix(folder) for path in self.skipped if path.startswith(folder)} - set(
            self.roots
        )


def own_output_files() -> list[str]:
    """The files that this command's output goes to, through `> log`, `| tee log`, nohup or sbatch."""
    paths = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == os.getpgrp() and (
                pid == os.getpid() or psutil.Process(pid).name() == "tee"
            ):
                files = psutil.Process(pid).open_files()
                paths += [file.path for file in files if file.fd in (1, 2) or pid != os.getpid()]
    return paths


def _is_config(path: str, size: int) -> bool:
    return size < 2**20 and bool(_A_CONFIG.search(Path(path).read_bytes()))


def with_digests(files: Mapping[str, Seen], known: Mapping[str, Seen]) -> dict[str, Seen]:
    """Adds each file's hash. It is reused from `known` (keyed by path) if the file is untouched."""

    def digested(seen: Seen) -> Seen:
        with suppress(OSError):
            return seen._replace(digest=digest_files([Path(seen.path)]))
        return seen._replace(digest="unreadable")

    found = {n: known[s.path] for n, s in files.items() if s.path in known and known[s.path][:4] == s[:4]}
    if large := {name: seen for name, seen in files.items() if name not in found and seen.size > _LARGE}:
        with ThreadPool(4) as pool:
            found |= zip(large, pool.map(digested, large.values(), chunksize=1), strict=True)
    return {name: found.get(name) or digested(seen) for name, seen in files.items()}


def differing(before: Mapping[str, object], now: Mapping[str, object]) -> list[str]:
    return sorted(name for name in before.keys() | now.keys() if before.get(name) != now.get(name))


@dataclass(frozen=True)
class Snapshot:
    """A solver's files and its instances as they were when the workflow started."""

    scope: SolverFiles
    files: dict[str, Seen]
    instances: Mapping[str, object]

    @property
    def digests(self) -> dict[str, str]:
        return {name: seen.digest for name, seen in sorted(self.files.items())}


class Watch:
    """Stops a study whose files no longer match its snapshot."""

    def __init__(self, snapshot: Snapshot, instances: Callable[[], Mapping[str, object]]) -> None:
        self._snapshot, self._instances = snapshot, instances
        self._checked, self._quickest = 0.0, 0.0

    @property
    def due(self) -> bool:
        pause = _A_QUICK_CHECK if self._quickest < _A_QUICK_CHECK else _BETWEEN_CHECKS * self._quickest
        return time.monotonic() > self._checked + pause

    def check(self) -> None:
        start, before = time.monotonic(), self._snapshot
        for name in differing(before.instances, self._instances())[:1]:
            raise InputError(
                f"{name} is among the instances, and "
                f"{'changed' if name in before.instances else 'appeared'} while the study ran. If that was "
                "you, start again. If the solver writes such files, have it write in its working folder, "
                "or else give their pattern under `solver.ignore`"
            )
        if (now := before.scope.scan()).keys() != before.files.keys():
            changed = sorted(now.keys() ^ before.files.keys())
        else:  # `chmod`, or saving a file as it was, changes no content
            after = replace(
                before, files=with_digests(now, {each.path: each for each in before.files.values()})
            )
            changed, self._snapshot = differing(before.digests, after.digests), after
        if changed:
            suffix = Path(changed[0]).suffix
            pattern = f'"*{suffix}"' if suffix and (changed[1:] or "/" in changed[0]) else changed[0]
            raise InputError(
                f"{listed(changed, 8)} changed while the study ran, and counts as part of the solver. If "
                "that was you, start again. If the runner builds it, build it beforehand. If the solver "
                f"writes it and no run reads it, as with a log, add `ignore: [{pattern}]` under `solver`. "
                "Any other file that the solver writes belongs in its working folder: delete the old one, "
                "and use a relative path"
            )
        self._checked = time.monotonic()
        self._quickest = min(self._quickest or self._checked - start, self._checked - start)
