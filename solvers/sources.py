"""Fingerprints of files. A folder stands for the files under it."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


def digest_files(paths: Iterable[Path]) -> str:
    """A hash of the files' content, wherever they lie."""
    digest = hashlib.sha256()
    for file in _files(paths):
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:20]


def stat_files(paths: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """Quick, and different after any write to one of the files."""
    stats = {}
    for file in _files(paths):
        with suppress(FileNotFoundError):  # a solver's scratch file may go at any moment
            stats[str(file)] = file.stat()
    return [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats.items()]


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if "__pycache__" not in file.parts and file.is_file():
                yield file
