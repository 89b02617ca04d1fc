"""A stage's fingerprint: a hash of everything that decides its result."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from heurlens.experiment.batch import Recognised
from heurlens.experiment.study import Study
from heurlens.fingerprint import fingerprint
from heurlens.saving import versions
from heurlens.solvers.sources import digest_files
from heurlens.stages.declaring import Source, Stage
from heurlens.stages.given import RECOGNISED, Given

_PACKAGE = Path(__file__).parents[1]
_JOB = "heurlens.workflow.__main__"
# The linter forbids relative imports. Reading the lines is ten times as fast as parsing the files.
_IMPORT = re.compile(r"^ *(?:from|import) (heurlens[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


class Fingerprints:
    def __init__(self, studies: dict[str, Study], solvers: Mapping[str, Recognised]) -> None:
        self._studies, self._solvers = studies, solvers
        # pandas keeps text in pyarrow's arrays if it can, and such a result does not load without it.
        self._versions = [versions(), find_spec("pyarrow") is not None]
        self._known: dict[tuple[str, str], str] = {}

    def of(self, study: str, source: Source[Any]) -> str:
        if (study, source.name) not in self._known:
            self._known[study, source.name] = fingerprint(self._parts(study, source))
        return self._known[study, source.name]

    def _parts(self, study: str, source: Source[Any]) -> object:
        if source is RECOGNISED:
            return [self._solvers[study].version.folder.name, self._solvers[study].version.attempt]
        if isinstance(source, Given):
            stamp = source.stamp or source.read
            return stamp and stamp(self._studies[study])
        assert isinstance(source, Stage)
        inputs = [
            [owner, self.of(owner, each)]
            for each in source.inputs.values()
            for owner in source.owners_of(each, study, self._studies)
        ]
        return [_digest(_source_files(source)), self._versions, inputs]


def _source_files(stage: Stage[Any]) -> frozenset[Path]:
    """The stage's `data`, and every module of the package that its job can import."""
    return _imported_by(stage.module) | _imported_by(_JOB) | set(map(_locate, stage.data))


@cache
def _digest(files: frozenset[Path]) -> list[str]:
    return sorted(map(_digest_of_one, files))


@cache
def _digest_of_one(path: Path) -> str:
    return digest_files([path])


@cache
def _imported_by(module: str) -> frozenset[Path]:
    # The package's own __init__ names the whole API for type checkers, but imports none of it.
    found, waiting = {_PACKAGE / "__init__.py"}, list(_files_of([module]))
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _direct_imports(file)
    return frozenset(found)


@cache
def _direct_imports(file: Path) -> list[Path]:
    """Includes imports inside functions. A name after `import` may itself be a module."""
    lines = _IMPORT.findall(file.read_text(encoding="utf-8"))
    return list(_files_of(f"{module}.{name}" for module, names in lines for name in re.split(r"\W+", names)))


def _files_of(modules: Iterable[str]) -> Iterator[Path]:
    """Importing a module also runs each package above it."""
    for module in modules:
        parts = module.rstrip(".").split(".")[1:]
        for depth in range(len(parts)):
            yield from _file_of("/".join(parts[: depth + 1]))


@cache
def _file_of(name: str) -> list[Path]:
    path = _locate(name)
    return [file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()]


@cache
def _locate(name: str) -> Path:
    """Asks Python, because four of the package's folders lie outside it in a checkout."""
    top, _, rest = name.partition("/")
    spec = find_spec(f"heurlens.{top}")
    folders = spec and spec.submodule_search_locations
    return (Path(next(iter(folders))) if folders else _PACKAGE / top) / rest
