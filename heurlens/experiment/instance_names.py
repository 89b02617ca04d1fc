"""The instances that a config names: by patterns of files, or by irace's list of instances."""

import glob
import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from heurlens.design.config import InstancesConfig
from heurlens.design.errors import InputError, located
from heurlens.design.text import read_text
from heurlens.experiment.solver_files import matcher
from heurlens.fingerprint import fingerprint
from heurlens.solvers.sources import digest_files

MAX_LIST_BYTES = 50_000_000

_is_file = os.path.isfile  # unlike Path.is_file, it accepts a name of any length


class Named(NamedTuple):
    words: tuple[str, ...]
    """The solver's arguments: the file's full path (or the line's first word), then the other words."""
    path: Path | None
    further: tuple[Path, ...] = ()
    """The files that the other words name."""

    @property
    def digest(self) -> str:
        content = digest_files([*filter(None, [self.path]), *self.further])
        text = self.words[1:] if self.path else self.words
        return fingerprint(content, text) if text else content


def named_instances(config: InstancesConfig, folder: Path, ignore: Sequence[str]) -> dict[str, Named]:
    """The instances, keyed by file name and arguments; by path, if two files share a name."""
    if config.list_file:
        with located(f"list: {folder / config.list_file}"):
            found = _read_list(folder / config.list_file, folder)
    else:
        # As text, since hashing and sorting paths is slow.
        paths = {str(path): path for pattern in config.files for path in _matches(pattern, folder, ignore)}
        paths.pop(str(folder / (config.features or "")), None)
        found = [Named((text,), paths[text]) for text in sorted(paths, key=lambda text: text.split("/"))]
    uses = Counter(path.name for path in {each.path for each in found if each.path})

    def name(each: Named) -> str:
        path = each.path
        first = (
            each.words[0]
            if not path
            else path.name
            if uses[path.name] == 1
            else os.path.relpath(path, folder)
        )
        return " ".join([first, *each.words[1:]])

    return {name(each): each for each in found}


def files_of(named: Mapping[str, Named]) -> list[Path]:
    return list(dict.fromkeys(file for each in named.values() for file in (each.path, *each.further) if file))


def instance_paths(config: InstancesConfig, folder: Path, ignore: Sequence[str]) -> set[str]:
    return set(map(str, files_of(named_instances(config, folder, ignore))))


def _matches(pattern: str, folder: Path, ignore: Sequence[str]) -> list[Path]:
    plain = folder / Path(pattern).expanduser()
    wanted = glob.escape(str(plain)) + ("/*" if plain.is_dir() else "") if plain.exists() else pattern
    names = glob.glob(os.path.expanduser(wanted), root_dir=folder, recursive=True)  # noqa: PTH111, PTH207
    if not (paths := list(filter(_is_file, map(folder.joinpath, names)))):
        raise InputError(f"files: nothing matches '{pattern}' in {folder}; mend the pattern")
    ignored = matcher(ignore)
    if not (paths := [path for path in paths if not ignored(str(path))]):
        raise InputError(f"files: `solver.ignore` leaves out all that '{pattern}' matches; narrow it")
    return paths


def _read_list(path: Path, folder: Path) -> list[Named]:
    """As in irace, `#` starts a comment, and a line is split into words as a shell would."""
    found = []
    for number, line in enumerate(read_text(path, MAX_LIST_BYTES, "a list of instances").split("\n"), 1):
        line = line.partition("#")[0].strip()
        homes = (folder, path.parent)
        try:
            words = [line] if any(_is_file(home / line) for home in homes) else shlex.split(line)
        except ValueError:
            raise InputError(f"line {number} leaves a quote open; close it") from None
        if words:
            first = os.path.expanduser(words[0])  # noqa: PTH111 (Path's raises for an unknown user)
            file = next(filter(_is_file, (home / first for home in homes)), None)
            further = tuple(filter(_is_file, (folder / word for word in words[1:])))
            found.append(Named((str(file or words[0]), *words[1:]), file, further))
    return found
