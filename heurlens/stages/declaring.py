"""How a stage is declared, and how stages are run within one process."""

import inspect
import pkgutil
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from heurlens.analysis.parallel import spread
from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import to_csv
from heurlens.saving import Files, contents

T_co = TypeVar("T_co", covariant=True)
"""The newer syntax cannot declare covariance."""


class Source(Generic[T_co]):  # noqa: UP046
    """What a stage can read: another stage, or something that is given, such as a section of the config."""

    name: str

    @property
    def result(self) -> T_co:
        """As the default of a stage's argument, this declares an input, whose type mypy then checks."""
        return cast(T_co, self)

    @property
    def results(self) -> list[T_co]:
        """Like `result`, for a stage with many jobs: one per batch of runs, or one per study."""
        return cast(list[T_co], self)


@dataclass(eq=False)
class Stage(Source[T_co]):
    function: Callable[..., T_co]
    doing: str
    """What the progress display says while it runs."""
    name: str
    target: str = ""
    """One of its files, by which Snakemake can be asked for it."""
    provisional: bool = False
    """True if a later stage completes its result, and writes the files."""
    data: tuple[str, ...] = ()
    """Files and folders of the package that it reads, or imports by a name from the config."""
    solves: str = ""
    """The split whose runs it makes. Such a stage has one job for each batch."""
    shared: bool = False
    """It runs once for all studies together."""
    after: tuple[Stage[Any], ...] = ()
    """Stages that it waits for, though it does not read their results."""
    local: bool = False
    """It is too short to send to a cluster."""
    priority: int = 0
    """Of the jobs that are ready, Snakemake starts the highest first."""
    share_of_cores: float = 0
    """For a stage that can use several: the part of its study's cores that it is given."""
    module: str = ""
    """Where it is declared, which is all that its job imports. `all_stages` fills it in."""

    @cached_property
    def inputs(self) -> dict[str, Source[Any]]:
        # The annotations name types that are imported only for mypy, so they must not be evaluated.
        signature = inspect.signature(self.function, annotation_format=Format.STRING)
        return {name: each.default for name, each in signature.parameters.items()}

    def owners_of(self, source: Source[Any], study: str, studies: Iterable[str]) -> list[str]:
        """The studies whose results of `source` this stage reads. A shared result belongs to ""."""
        if isinstance(source, Stage) and source.shared:
            return [""]
        return list(studies) if self.shared else [study]

    def files(self, result: object) -> Files:
        """The files to write. A result may itself be a dict of files, or the table that `target` names."""
        if hasattr(type(result), "to_csv"):
            return {self.target: to_csv(result)}
        return result if isinstance(result, dict) else {} if self.provisional else contents(result)


def stage[T](doing: str, **scheduling: Any) -> Callable[[Callable[..., T]], Stage[T]]:
    """Declares a function to be a stage. Each of its arguments has a source's `result` as its default.

    The keywords are the fields of `Stage`.
    """
    return lambda function: Stage(function, doing, function.__name__, **scheduling)


@cache
def all_stages() -> dict[str, Stage[Any]]:
    """The stages in all modules of this folder, by name."""
    folder = str(Path(__file__).parent)
    modules = [import_module(f"{__package__}.{module.name}") for module in pkgutil.iter_modules([folder])]
    found: dict[str, Stage[Any]] = {}
    for module in modules:
        for each in vars(module).values():
            if isinstance(each, Stage) and (
                each.name not in found or each.function.__module__ == module.__name__
            ):
                each.module, found[each.name] = module.__name__, each
    return found


class Results:
    """Runs each stage once, when its result is first asked for, starting from the known results."""

    def __init__(self, known: Mapping[Source[Any], object]) -> None:
        self._known = {source.name: value for source, value in known.items()}

    def __getitem__[T](self, source: Source[T]) -> T:
        if source.name not in self._known and isinstance(source, Stage):
            self[source] = source.function(**{name: self[each] for name, each in source.inputs.items()})
        return cast(T, self._known[source.name])

    def __setitem__[T](self, source: Source[T], value: T) -> None:
        self._known[source.name] = value

    def __contains__(self, source: Source[Any]) -> bool:
        """Whether its result is known, or can be worked out."""
        return source.name in self._known or (
            isinstance(source, Stage)
            and not source.shared
            and all(each in self for each in source.inputs.values())
        )

    def work_ahead(self, *stages: Source[Any]) -> None:
        """Runs these stages in parallel. An InputError is put off until that stage's result is asked for."""
        known = set(self._known)

        def new_results(source: Source[Any]) -> dict[str, object]:
            with suppress(InputError):
                self[source]
            return {name: result for name, result in self._known.items() if name not in known}

        for found in spread(new_results, stages):
            self._known = found | self._known

    def run_all(self) -> list[tuple[Stage[Any], Any]]:
        """Each stage that is known or can be worked out, with its result."""
        return [(each, self[each]) for each in all_stages().values() if each in self]

    def files(self) -> Files:
        """The files of every stage that can run."""
        written = spread(lambda pair: pair[0].files(pair[1]), self.run_all())
        return {name: content for files in written for name, content in files.items()}
