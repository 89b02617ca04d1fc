"""Writing into a folder that may hold the user's own files."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from heurlens.design.errors import InputError
from heurlens.files import digest_of, digests_of, write_whole

RECORD = ".heurlens.json"
"""Lists the files that an earlier analysis wrote here, with their hashes."""


def require_free(folder: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Raises if one of these names belongs to a file that we did not write, or that was edited since."""
    ours = _untouched(folder)
    for path in inputs:
        if any(path.exists() and path.samefile(folder / name) for name in ours):
            raise InputError(f"{path} would be replaced by its own analysis; choose another folder")
    for name in names:
        path = folder / name
        blocked = [parent for parent in path.parents if parent.exists() and not parent.is_dir()]
        if blocked or ((path.exists() or path.is_symlink()) and name not in ours):
            taken = blocked[0] if blocked else path
            raise InputError(f"{taken} is yours, and would be overwritten; move it, or choose another folder")


def replace_files(folder: Path, files: Mapping[str, str | bytes], inputs: Iterable[Path] = ()) -> None:
    """Writes the files, and removes what is left of an earlier analysis, so that nothing stale remains."""
    require_free(folder, files, inputs)
    earlier = _untouched(folder)
    digests = digests_of(files)
    try:
        # Remove, record, then write: wherever this is interrupted, the record lists our files.
        for name in earlier:
            (folder / name).unlink()
        write_whole(folder / RECORD, json.dumps(digests, indent=1, sort_keys=True))
        for name, content in files.items():
            write_whole(folder / name, content)
    except OSError as error:
        raise InputError(f"cannot write in {folder} ({error.strerror}); choose another folder") from None


def _untouched(folder: Path) -> list[str]:
    try:
        recorded = dict(json.loads((folder / RECORD).read_bytes()))
    except OSError, ValueError, TypeError:
        return []
    inside = [name for name in recorded if (folder / name).resolve().is_relative_to(folder.resolve())]
    files = [name for name in inside if (folder / name).is_file()]
    return [name for name in files if digest_of((folder / name).read_bytes()) == recorded[name]]
