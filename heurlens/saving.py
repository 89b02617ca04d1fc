"""A result's tables, documents and figures, as files."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from heurlens.design.spreadsheet import to_csv
from heurlens.files import write_whole

FORMAT_VERSION = 1
"""The result files' version. Raise it, with a migration, when an older release's files would be misread."""

Files = dict[str, str | bytes]
"""File contents, by path relative to a study's results folder."""

_PACKAGES = ("heurlens", "numba", "numpy", "pandas", "scipy")


def contents(result: object) -> Files:
    """What a result offers through `tables()`, `documents()` and `files()`, by file name."""
    tables: dict[str, Any] = getattr(result, "tables", dict)()
    return {
        **{f"{stem}.csv": to_csv(table) for stem, table in tables.items()},
        **getattr(result, "documents", dict)(),
        **getattr(result, "files", dict)(),
    }


def save(result: object, folder: Path) -> list[str]:
    """Writes a result's files under the folder, and returns their names."""
    files = contents(result)
    for name, content in files.items():
        write_whole(folder / name, content)
    return list(files)


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
